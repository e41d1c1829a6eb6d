-- Payloads are `json`, not `jsonb`: they are read whole, and their key order is kept for display.
-- Lock order, everywhere: runs by id, then their other rows.

-- The clock of timers and timestamps. Tests replace it; leases use the real clock.
CREATE FUNCTION tidegate.now() RETURNS timestamptz
    LANGUAGE sql STABLE AS 'SELECT statement_timestamp()';

-- Each workflow's graph and schemas, so that a process can describe runs that it cannot execute.
CREATE TABLE tidegate.workflows (
    name    text NOT NULL,
    version int  NOT NULL,
    graph   json NOT NULL,
    PRIMARY KEY (name, version)
);

CREATE TABLE tidegate.runs (
    id               uuid PRIMARY KEY,
    tenant           text NOT NULL,
    project          text,
    workflow         text NOT NULL,
    version          int  NOT NULL,
    priority         smallint NOT NULL DEFAULT 0,
    status           text NOT NULL DEFAULT 'queued',
    input            json NOT NULL,
    output           json,
    error            json,
    idempotency_key  text,
    request_hash     bytea,
    -- Counters are raised under this row's lock, which is what keeps them free of gaps.
    last_event       bigint NOT NULL DEFAULT 0,
    last_step        int NOT NULL DEFAULT 1,
    main_steps       int NOT NULL DEFAULT 0,
    -- The fan-out in progress: the step that began it, its join, and the branches still out.
    fan_out_step     int,
    join_node        text,
    pending_branches int NOT NULL DEFAULT 0,
    created_at       timestamptz NOT NULL DEFAULT tidegate.now(),
    finished_at      timestamptz,
    CONSTRAINT known_status CHECK (
        status IN ('queued', 'running', 'waiting', 'paused', 'succeeded', 'failed', 'cancelled')),
    CONSTRAINT finished_runs_have_a_finish_time CHECK (
        (status IN ('succeeded', 'failed', 'cancelled')) = (finished_at IS NOT NULL)),
    CONSTRAINT pending_branches_have_a_join CHECK ((pending_branches > 0) = (join_node IS NOT NULL))
) WITH (fillfactor = 70);

CREATE INDEX runs_by_tenant ON tidegate.runs (tenant, id);
CREATE INDEX runs_unfinished ON tidegate.runs (tenant, workflow, id) WHERE finished_at IS NULL;
CREATE UNIQUE INDEX runs_by_idempotency_key ON tidegate.runs (tenant, idempotency_key)
    WHERE idempotency_key IS NOT NULL;

-- One lease covers all of a worker's jobs. A job whose worker has no row here is an orphan.
CREATE TABLE tidegate.workers (
    id              uuid PRIMARY KEY,
    name            text NOT NULL,
    workflows       text[] NOT NULL,
    slots           int NOT NULL,
    lease           interval NOT NULL,
    started_at      timestamptz NOT NULL DEFAULT now(),
    renewed_at      timestamptz NOT NULL DEFAULT now(),
    -- Since when this worker has renewed without a gap, and so can vouch that the database was up.
    connected_since timestamptz NOT NULL DEFAULT now()
) WITH (fillfactor = 50);

-- A step that has not finished. The row goes when the step's row in `steps` is written.
CREATE TABLE tidegate.jobs (
    run_id      uuid NOT NULL REFERENCES tidegate.runs ON DELETE CASCADE,
    step_id     int  NOT NULL,
    tenant      text NOT NULL,
    workflow    text NOT NULL,
    version     int  NOT NULL,
    priority    smallint NOT NULL,
    node        text NOT NULL,
    kind        text NOT NULL CONSTRAINT known_kind CHECK (kind IN ('node', 'gate', 'branch', 'join')),
    -- The step that led here; for a branch and a join, the one that began the fan-out.
    source_step int NOT NULL DEFAULT 0,
    run_at      timestamptz NOT NULL,
    -- The fencing token: every claim raises it.
    epoch       int NOT NULL DEFAULT 0,
    worker_id   uuid,
    started_at  timestamptz,
    -- How many of this attempt's events are stored, so that a write sent twice is applied once.
    notes       int NOT NULL DEFAULT 0,
    failures    int NOT NULL DEFAULT 0,
    crashes     int NOT NULL DEFAULT 0,
    PRIMARY KEY (run_id, step_id),
    CONSTRAINT held_jobs_have_a_start_time CHECK ((worker_id IS NULL) = (started_at IS NULL))
) WITH (autovacuum_vacuum_scale_factor = 0, autovacuum_vacuum_threshold = 2000);

CREATE INDEX jobs_waiting ON tidegate.jobs (priority DESC, run_at) WHERE worker_id IS NULL;
CREATE INDEX jobs_held ON tidegate.jobs (worker_id) WHERE worker_id IS NOT NULL;

-- A branch's item or a gate's decision, kept out of the job row.
CREATE TABLE tidegate.step_inputs (
    run_id  uuid NOT NULL REFERENCES tidegate.runs ON DELETE CASCADE,
    step_id int  NOT NULL,
    input   json NOT NULL,
    PRIMARY KEY (run_id, step_id)
);

-- A finished step, with its last attempt.
CREATE TABLE tidegate.steps (
    run_id      uuid NOT NULL REFERENCES tidegate.runs ON DELETE CASCADE,
    step_id     int  NOT NULL,
    node        text NOT NULL,
    kind        text NOT NULL,
    source_step int  NOT NULL,
    attempt     int  NOT NULL,
    worker_id   uuid NOT NULL,
    started_at  timestamptz NOT NULL,
    finished_at timestamptz NOT NULL,
    -- What a branch gives its join.
    result      json,
    -- Null when the step succeeded.
    error       text,
    PRIMARY KEY (run_id, step_id)
);

-- Every attempt that did not succeed.
CREATE TABLE tidegate.attempts (
    run_id      uuid NOT NULL REFERENCES tidegate.runs ON DELETE CASCADE,
    step_id     int  NOT NULL,
    attempt     int  NOT NULL,
    worker_id   uuid NOT NULL,
    started_at  timestamptz NOT NULL,
    finished_at timestamptz NOT NULL,
    outcome     text NOT NULL,
    error       text NOT NULL,
    PRIMARY KEY (run_id, step_id, attempt)
);

-- The state, as a row for each top-level field that a step changed. A null value removes the field.
CREATE TABLE tidegate.state_fields (
    run_id  uuid NOT NULL REFERENCES tidegate.runs ON DELETE CASCADE,
    field   text NOT NULL,
    step_id int  NOT NULL,
    value   json,
    PRIMARY KEY (run_id, field, step_id)
);

-- What `once` recorded for a step that has not yet succeeded.
CREATE TABLE tidegate.once_results (
    run_id  uuid NOT NULL REFERENCES tidegate.runs ON DELETE CASCADE,
    step_id int  NOT NULL,
    key     text NOT NULL,
    value   json NOT NULL,
    PRIMARY KEY (run_id, step_id, key)
);

CREATE TABLE tidegate.events (
    run_id uuid   NOT NULL REFERENCES tidegate.runs ON DELETE CASCADE,
    id     bigint NOT NULL,
    kind   text   NOT NULL,
    data   json   NOT NULL,
    at     timestamptz NOT NULL,
    PRIMARY KEY (run_id, id)
);

-- One row for each visit to a gate.
CREATE TABLE tidegate.gates (
    id         uuid PRIMARY KEY,
    run_id     uuid NOT NULL REFERENCES tidegate.runs ON DELETE CASCADE,
    tenant     text NOT NULL,
    step_id    int  NOT NULL,
    name       text NOT NULL,
    payload    json NOT NULL,
    opened_at  timestamptz NOT NULL,
    decision   json,
    decided_by text,
    closed_at  timestamptz,
    CONSTRAINT decisions_have_an_author_and_a_time CHECK (
        decision IS NULL OR (decided_by IS NOT NULL AND closed_at IS NOT NULL))
);

CREATE INDEX gates_by_run ON tidegate.gates (run_id, step_id);
CREATE INDEX gates_open ON tidegate.gates (tenant, id) WHERE closed_at IS NULL;

-- A later step may write a name again; readers get the newest.
CREATE TABLE tidegate.artifacts (
    run_id     uuid  NOT NULL REFERENCES tidegate.runs ON DELETE CASCADE,
    name       text  NOT NULL,
    step_id    int   NOT NULL,
    media_type text  NOT NULL,
    content    bytea NOT NULL,
    PRIMARY KEY (run_id, name, step_id)
);

-- What steps spent. The one table that a worker may write without its lease.
CREATE TABLE tidegate.usage (
    run_id        uuid NOT NULL REFERENCES tidegate.runs ON DELETE CASCADE,
    id            uuid NOT NULL,
    step_id       int  NOT NULL,
    attempt       int  NOT NULL,
    service       text NOT NULL,
    input_tokens  bigint NOT NULL,
    output_tokens bigint NOT NULL,
    -- Null when the price is unknown.
    cost_usd      double precision,
    at            timestamptz NOT NULL DEFAULT tidegate.now(),
    PRIMARY KEY (run_id, id)
);

CREATE TABLE tidegate.api_keys (
    id         uuid PRIMARY KEY,
    tenant     text NOT NULL,
    name       text NOT NULL,
    role       text NOT NULL CONSTRAINT known_role CHECK (role IN ('viewer', 'submitter', 'reviewer', 'admin')),
    groups     text[] NOT NULL,
    hash       bytea NOT NULL UNIQUE,
    created_at timestamptz NOT NULL DEFAULT tidegate.now(),
    revoked_at timestamptz
);
