-- What LangGraph apps remember across threads.
CREATE TABLE tidegate.store_items (
    tenant     text NOT NULL,
    namespace  text[] COLLATE "C" NOT NULL,
    key        text COLLATE "C" NOT NULL,
    value      json NOT NULL,
    -- Its embeddings, one after another, each of `dimensions` numbers. Only a search by meaning needs pgvector.
    vectors    real[] NOT NULL,
    dimensions int NOT NULL,
    lifetime   interval,
    expires_at timestamptz,
    created_at timestamptz NOT NULL DEFAULT tidegate.now(),
    updated_at timestamptz NOT NULL DEFAULT tidegate.now(),
    PRIMARY KEY (tenant, namespace, key)
);

CREATE INDEX store_items_expiring ON tidegate.store_items (expires_at) WHERE expires_at IS NOT NULL;
