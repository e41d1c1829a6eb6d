-- The Atom feed of a schedule's or a project's digests, which anybody who has its secret may read.
CREATE TABLE tidegate.news_atom (
    tenant   text NOT NULL,
    audience text NOT NULL,
    -- 244 random bits.
    secret   text NOT NULL UNIQUE DEFAULT replace(gen_random_uuid()::text || gen_random_uuid()::text, '-', ''),
    content  text NOT NULL,
    PRIMARY KEY (tenant, audience)
);
