-- The collection `bible`. It is looked up by reference, and so has no embeddings. A book is its OSIS id.

-- A part is a language's translation, or `references`. An import replaces a part whole.
CREATE TABLE tidegate.bible_parts (
    tenant  text NOT NULL,
    part    text NOT NULL,
    -- A hash of its content, which is part of the key that studies are cached under.
    version text NOT NULL,
    PRIMARY KEY (tenant, part)
);

CREATE TABLE tidegate.bible_verses (
    tenant   text NOT NULL,
    language text NOT NULL,
    book     text NOT NULL,
    chapter  int  NOT NULL,
    verse    int  NOT NULL,
    text     text NOT NULL,
    PRIMARY KEY (tenant, language, book, chapter, verse)
);

-- All of one chapter's cross-references, as a list of [verse, votes, book, chapter, first verse, last verse].
CREATE TABLE tidegate.bible_references (
    tenant  text NOT NULL,
    book    text NOT NULL,
    chapter int  NOT NULL,
    targets json NOT NULL,
    PRIMARY KEY (tenant, book, chapter)
);
