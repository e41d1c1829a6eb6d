-- What OpenAlex and arXiv answered, kept for a day: both ration their searches.
CREATE TABLE tidegate.scholarly_answers (
    tenant      text        NOT NULL,
    -- The SHA-256 of the request's address, which holds no key.
    request     text        NOT NULL,
    works       json        NOT NULL,
    answered_at timestamptz NOT NULL DEFAULT tidegate.now(),
    PRIMARY KEY (tenant, request)
);
CREATE INDEX scholarly_answers_by_age ON tidegate.scholarly_answers (answered_at);
