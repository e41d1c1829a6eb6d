-- An entry names the run that computes a result, or has. That run's own row says which, so no
-- transition has to keep this table in step.
CREATE TABLE tidegate.cache (
    tenant text NOT NULL,
    -- A hash of the workflow, its version and its own key.
    key    bytea NOT NULL,
    run_id uuid NOT NULL REFERENCES tidegate.runs ON DELETE CASCADE,
    hits   bigint NOT NULL DEFAULT 0,
    PRIMARY KEY (tenant, key)
);

CREATE INDEX cache_by_run ON tidegate.cache (run_id);
