CREATE EXTENSION IF NOT EXISTS vector WITH SCHEMA public;

-- A collection with a run belongs to that run alone, and goes with it.
CREATE TABLE tidegate.collections (
    id         bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    tenant     text NOT NULL,
    name       text NOT NULL,
    run_id     uuid REFERENCES tidegate.runs ON DELETE CASCADE,
    -- Vectors of two models cannot be compared, so a collection keeps to the one that it began with.
    model      text NOT NULL,
    dimensions int  NOT NULL,
    created_at timestamptz NOT NULL DEFAULT tidegate.now(),
    UNIQUE NULLS NOT DISTINCT (run_id, tenant, name)
);

CREATE TABLE tidegate.documents (
    id            bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    collection_id bigint NOT NULL REFERENCES tidegate.collections ON DELETE CASCADE,
    key           text  NOT NULL,
    -- A key can be a URL that is too long for an index.
    key_hash      bytea NOT NULL,
    title         text  NOT NULL,
    text          text  NOT NULL,
    metadata      jsonb NOT NULL,
    -- A hash of the title, text and metadata, to tell what an import would change.
    fingerprint   bytea NOT NULL,
    updated_at    timestamptz NOT NULL DEFAULT tidegate.now(),
    UNIQUE (collection_id, key_hash)
);

CREATE INDEX documents_by_fingerprint ON tidegate.documents (collection_id, fingerprint);

CREATE TABLE tidegate.chunks (
    document_id   bigint NOT NULL REFERENCES tidegate.documents ON DELETE CASCADE,
    position      int    NOT NULL,
    collection_id bigint NOT NULL,
    -- False in a run's own collection, which is always searched exactly.
    indexed       boolean NOT NULL,
    text          text   NOT NULL,
    embedding     vector NOT NULL,
    PRIMARY KEY (document_id, position)
);

-- A vector does not compress, and a search would pay for every one that was moved out of its row.
ALTER TABLE tidegate.chunks ALTER embedding SET STORAGE MAIN;

CREATE INDEX chunks_by_collection ON tidegate.chunks (collection_id);

-- An HNSW index holds one size of vector. This is the default model's; the first collection of another size adds its own.
CREATE INDEX chunks_hnsw_384 ON tidegate.chunks USING hnsw ((embedding::vector(384)) vector_cosine_ops)
    WHERE indexed AND vector_dims(embedding) = 384;

-- A fork gets its own copy of what the original had stored before the step that is run again.
CREATE FUNCTION tidegate.fork_collections() RETURNS trigger LANGUAGE plpgsql AS $$
DECLARE
    cutoff timestamptz := coalesce(
        (SELECT started_at FROM tidegate.steps WHERE (run_id, step_id) = (NEW.forked_from, NEW.forked_step)), 'infinity');
BEGIN
    WITH new_collections AS (
        INSERT INTO tidegate.collections (tenant, name, run_id, model, dimensions, created_at)
        SELECT tenant, name, NEW.id, model, dimensions, created_at FROM tidegate.collections
        WHERE run_id = NEW.forked_from AND created_at < cutoff RETURNING id, name
    ), originals AS (
        SELECT d.*, n.id AS new_collection FROM new_collections n
        JOIN tidegate.collections c ON c.run_id = NEW.forked_from AND c.name = n.name
        JOIN tidegate.documents d ON d.collection_id = c.id AND d.updated_at < cutoff
    ), new_documents AS (
        INSERT INTO tidegate.documents (collection_id, key, key_hash, title, text, metadata, fingerprint, updated_at)
        SELECT new_collection, key, key_hash, title, text, metadata, fingerprint, updated_at FROM originals
        RETURNING id, collection_id, key_hash
    )
    INSERT INTO tidegate.chunks (document_id, position, collection_id, indexed, text, embedding)
    SELECT n.id, k.position, n.collection_id, false, k.text, k.embedding FROM new_documents n
    JOIN originals o ON (o.new_collection, o.key_hash) = (n.collection_id, n.key_hash)
    JOIN tidegate.chunks k ON k.document_id = o.id;
    RETURN NULL;
END
$$;

CREATE TRIGGER fork_collections AFTER INSERT ON tidegate.runs
    FOR EACH ROW WHEN (NEW.forked_from IS NOT NULL) EXECUTE FUNCTION tidegate.fork_collections();
