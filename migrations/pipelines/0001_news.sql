-- What `digest` keeps between runs. A `source` is the SHA-256 of a feed's URL or a mailbox's address.

-- What a feed last answered with, to ask it only for changes.
CREATE TABLE tidegate.news_feeds (
    tenant        text NOT NULL,
    source        text NOT NULL,
    -- The feed's own address, which a web page may have led to.
    url           text NOT NULL,
    etag          text,
    last_modified text,
    PRIMARY KEY (tenant, source)
);

-- An item as one source gave it.
CREATE TABLE tidegate.news_entries (
    tenant       text NOT NULL,
    source       text NOT NULL,
    item_id      text NOT NULL,
    source_type  text NOT NULL,
    source_id    text NOT NULL,
    title        text,
    content      text NOT NULL,
    author       text,
    url          text,
    metadata     jsonb NOT NULL,
    -- Its own date, or else when it was first seen. It never changes, so no item comes back for ever.
    published_at timestamptz NOT NULL,
    -- Null while the source lists it.
    unlisted_at  timestamptz,
    -- Of its title and opening, to find the same story elsewhere.
    embedding    real[],
    embedded_by  text,
    PRIMARY KEY (tenant, source, item_id)
);

-- The key is a hash of all that the summary depends on: the item, the prompt, the topics and the model.
CREATE TABLE tidegate.news_summaries (
    tenant       text NOT NULL,
    key          text NOT NULL,
    summary      jsonb NOT NULL,
    processed_at timestamptz NOT NULL DEFAULT tidegate.now(),
    PRIMARY KEY (tenant, key)
);

-- The archive. Its embeddings are the collection `news`, under the same ids.
CREATE TABLE tidegate.news_items (
    tenant        text NOT NULL,
    item_id       text NOT NULL,
    title         text NOT NULL,
    summary       text NOT NULL,
    key_points    text[] NOT NULL,
    topics        text[] NOT NULL,
    article_type  text NOT NULL,
    original_urls text[] NOT NULL,
    source_types  text[] NOT NULL,
    published_at  timestamptz NOT NULL,
    processed_at  timestamptz NOT NULL,
    created_at    timestamptz NOT NULL DEFAULT tidegate.now(),
    PRIMARY KEY (tenant, item_id)
);

-- What the digests of a schedule or a project have held.
CREATE TABLE tidegate.news_published (
    tenant   text NOT NULL,
    audience text NOT NULL,
    item_id  text NOT NULL,
    PRIMARY KEY (tenant, audience, item_id)
);
