-- A step that a backtest runs finds what its original found in the run's own collections, also where the steps that stored it were only copied.
CREATE FUNCTION tidegate.replay_collections() RETURNS trigger LANGUAGE plpgsql AS $$
DECLARE
    cutoff timestamptz := (SELECT started_at FROM tidegate.steps WHERE (run_id, step_id) = (NEW.original_run, NEW.same_as_step));
BEGIN
    INSERT INTO tidegate.collections (tenant, name, run_id, model, dimensions)
    SELECT tenant, name, NEW.run_id, model, dimensions FROM tidegate.collections
    WHERE run_id = NEW.original_run AND created_at < cutoff ORDER BY id ON CONFLICT DO NOTHING;

    WITH originals AS (
        SELECT d.*, own.id AS own_collection FROM tidegate.collections own
        JOIN tidegate.collections c ON c.run_id = NEW.original_run AND c.name = own.name
        JOIN tidegate.documents d ON d.collection_id = c.id AND d.updated_at < cutoff WHERE own.run_id = NEW.run_id
    ), copies AS (
        INSERT INTO tidegate.documents (collection_id, key, key_hash, title, text, metadata, fingerprint)
        SELECT own_collection, key, key_hash, title, text, metadata, fingerprint FROM originals ORDER BY id
        ON CONFLICT DO NOTHING RETURNING id, collection_id, key_hash
    )
    INSERT INTO tidegate.chunks (document_id, position, collection_id, indexed, text, embedding)
    SELECT n.id, k.position, n.collection_id, false, k.text, k.embedding FROM copies n
    JOIN originals o ON (o.own_collection, o.key_hash) = (n.collection_id, n.key_hash)
    JOIN tidegate.chunks k ON k.document_id = o.id ORDER BY o.id, k.position;
    RETURN NULL;
END
$$;

CREATE TRIGGER replay_collections AFTER INSERT ON tidegate.replays
FOR EACH ROW WHEN (NEW.is_played AND NEW.same_as_step IS NOT NULL) EXECUTE FUNCTION tidegate.replay_collections();
