-- Payloads are `json`, not `jsonb`: they are read whole, and their key order is kept for display.
-- A run and its descendants are a family, guarded by the row lock of its root.
-- Lock order, everywhere: roots by id, then their families' other rows.

-- The clock of timers and timestamps. Tests replace it; leases use the real clock.
CREATE FUNCTION tidegate.now() RETURNS timestamptz
    LANGUAGE sql STABLE AS 'SELECT statement_timestamp()';

-- What a process needs in order to describe or start runs of a workflow that it cannot execute.
CREATE TABLE tidegate.workflows (
    name              text NOT NULL,
    version           int  NOT NULL,
    graph             json NOT NULL,
    entry_node        text NOT NULL,
    hook_node         text,
    -- From node to queue, for the nodes that are not in the default one.
    queues            jsonb NOT NULL,
    deadline_seconds  double precision,
    execution_seconds double precision,
    input_bytes       bigint NOT NULL,
    json_depth        int NOT NULL,
    PRIMARY KEY (name, version)
);

CREATE TABLE tidegate.runs (
    id                uuid PRIMARY KEY,
    tenant            text NOT NULL,
    project           text,
    workflow          text NOT NULL,
    version           int  NOT NULL,
    priority          smallint NOT NULL,
    status            text NOT NULL DEFAULT 'queued',
    input             json NOT NULL,
    -- False where the workflow's code was not at hand to check the input; the first step then does.
    input_checked     boolean NOT NULL,
    output            json,
    -- Set as soon as the run fails, which is before it ends if it has a failure hook.
    error             json,
    idempotency_key   text,
    request_hash      bytea,
    -- From the root down to the parent.
    ancestors         uuid[] NOT NULL,
    root_id           uuid NOT NULL GENERATED ALWAYS AS (coalesce(ancestors[1], id)) STORED,
    parent_id         uuid REFERENCES tidegate.runs ON DELETE CASCADE,
    -- The parent's step that this run is: its id, its node and its source step.
    parent_step       int,
    parent_node       text,
    parent_source     int,
    forked_from       uuid,
    forked_step       int,
    schedule          text,
    paused            boolean NOT NULL DEFAULT false,
    -- Counters are raised under the family's lock, which is what keeps them free of gaps.
    last_event        bigint NOT NULL DEFAULT 0,
    last_step         int NOT NULL DEFAULT 1,
    main_steps        int NOT NULL DEFAULT 0,
    -- What the run waits for: a decision, a time, a signal or its branches.
    wait              json,
    -- The earliest of all its timers.
    wake_at           timestamptz,
    hook_node         text,
    deadline_seconds  double precision,
    deadline_at       timestamptz,
    execution_seconds double precision,
    -- How long it has executed. Kept only under a limit on that.
    meter             json,
    -- What a root and its descendants may spend, and the gate at which they wait for more.
    budget            jsonb,
    budget_gate       uuid,
    created_at        timestamptz NOT NULL DEFAULT tidegate.now(),
    started_at        timestamptz,
    finished_at       timestamptz,
    -- Why a run is not simply done. It changes only when a run parks, wakes or ends, so that the updates
    -- of ordinary steps touch no index.
    standing          text GENERATED ALWAYS AS (CASE
        WHEN status = 'succeeded' THEN NULL
        WHEN status IN ('failed', 'cancelled', 'paused') THEN status
        WHEN budget_gate IS NOT NULL THEN 'over_budget'
        WHEN wait -> 'plan' ->> 'child' IS NOT NULL THEN 'blocked_by_child'
        WHEN status = 'waiting' THEN 'waiting_for_' || (wait ->> 'for')
        ELSE 'moving' END) STORED,
    -- The tick that started it, which is before `created_at` if the tick was made up for.
    scheduled_for     timestamptz,
    cached_from       uuid,
    CONSTRAINT known_status CHECK (
        status IN ('queued', 'running', 'waiting', 'paused', 'succeeded', 'failed', 'cancelled')),
    CONSTRAINT finished_runs_have_a_finish_time CHECK (
        (status IN ('succeeded', 'failed', 'cancelled')) = (finished_at IS NOT NULL)),
    CONSTRAINT finished_runs_wait_for_nothing CHECK (finished_at IS NULL OR (wait IS NULL AND wake_at IS NULL))
) WITH (fillfactor = 70);

CREATE INDEX runs_by_tenant ON tidegate.runs (tenant, id);
CREATE INDEX runs_unfinished ON tidegate.runs (tenant, workflow, id) WHERE finished_at IS NULL;
CREATE INDEX runs_finished ON tidegate.runs (finished_at) WHERE finished_at IS NOT NULL AND parent_id IS NULL;
CREATE INDEX runs_to_wake ON tidegate.runs (wake_at) WHERE wake_at IS NOT NULL;
CREATE UNIQUE INDEX runs_by_parent ON tidegate.runs (parent_id, parent_step) WHERE parent_id IS NOT NULL;
CREATE UNIQUE INDEX runs_by_idempotency_key ON tidegate.runs (tenant, idempotency_key)
    WHERE idempotency_key IS NOT NULL;

-- One lease covers all of a worker's jobs. A job whose worker has no row here is an orphan.
CREATE TABLE tidegate.workers (
    id              uuid PRIMARY KEY,
    name            text NOT NULL,
    workflows       text[] NOT NULL,
    -- Null for all.
    queues          text[],
    -- Set if it works on one run's family alone.
    only_run        uuid,
    slots           int NOT NULL,
    lease           interval NOT NULL,
    started_at      timestamptz NOT NULL DEFAULT now(),
    renewed_at      timestamptz NOT NULL DEFAULT now(),
    -- Since when this worker has renewed without a gap, and so can vouch that the database was up.
    connected_since timestamptz NOT NULL DEFAULT now()
) WITH (fillfactor = 50);

-- A step that has not finished. The row goes when the step's row in `steps` is written.
CREATE TABLE tidegate.jobs (
    run_id      uuid NOT NULL,
    step_id     int  NOT NULL,
    root_id     uuid NOT NULL,
    -- These four are the job's lane. They sort as bytes, as the workers that take turns over them do.
    tenant      text COLLATE "C" NOT NULL,
    workflow    text COLLATE "C" NOT NULL,
    version     int  NOT NULL,
    queue       text COLLATE "C" NOT NULL,
    priority    smallint NOT NULL,
    node        text NOT NULL,
    kind        text NOT NULL,
    -- The step that led here; for a branch and a join, the one whose id the branches' ids follow.
    source_step int NOT NULL DEFAULT 0,
    run_at      timestamptz NOT NULL,
    paused      boolean NOT NULL DEFAULT false,
    -- The shared limit that turned it away, and when it was told to try again.
    blocked_on  text,
    woken_at    timestamptz,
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

CREATE INDEX jobs_ready ON tidegate.jobs (tenant, workflow, version, queue, priority DESC, run_at)
    WHERE worker_id IS NULL AND NOT paused AND (blocked_on IS NULL OR woken_at IS NOT NULL);
CREATE INDEX jobs_held ON tidegate.jobs (worker_id) WHERE worker_id IS NOT NULL;
CREATE INDEX jobs_blocked ON tidegate.jobs (blocked_on, priority DESC, run_at)
    WHERE blocked_on IS NOT NULL AND woken_at IS NULL AND NOT paused;
CREATE INDEX jobs_woken ON tidegate.jobs (blocked_on) WHERE woken_at IS NOT NULL;

-- A branch's item, a gate's decision or a signal's payload, kept out of the job row.
CREATE TABLE tidegate.step_inputs (
    run_id  uuid NOT NULL,
    step_id int  NOT NULL,
    input   json NOT NULL,
    PRIMARY KEY (run_id, step_id)
);

-- A finished step, with its last attempt. A child run, and a step that never started, have had none.
CREATE TABLE tidegate.steps (
    run_id      uuid NOT NULL,
    step_id     int  NOT NULL,
    node        text NOT NULL,
    kind        text NOT NULL,
    source_step int  NOT NULL,
    status      text NOT NULL CONSTRAINT known_status CHECK (status IN ('succeeded', 'failed', 'cancelled')),
    attempt     int  NOT NULL,
    worker_id   uuid,
    started_at  timestamptz,
    finished_at timestamptz NOT NULL,
    child_run   uuid,
    -- Where it led, unless straight to a node or the end. A retry or a fork takes that way again.
    route       json,
    -- What a branch gives its join.
    result      json,
    error       text,
    PRIMARY KEY (run_id, step_id),
    CONSTRAINT steps_that_fell_short_say_why CHECK ((status = 'succeeded') = (error IS NULL))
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
-- Step 0 holds the state of a run that was given one to begin with.
CREATE TABLE tidegate.state_fields (
    run_id  uuid NOT NULL,
    field   text NOT NULL,
    step_id int  NOT NULL,
    value   json,
    PRIMARY KEY (run_id, field, step_id)
);

-- What `once` recorded for a step that has not yet succeeded. Step 0 holds what is recorded for the whole run.
CREATE TABLE tidegate.once_results (
    run_id  uuid NOT NULL REFERENCES tidegate.runs ON DELETE CASCADE,
    step_id int  NOT NULL,
    key     text NOT NULL,
    value   json NOT NULL,
    -- An operator's retry forgets it.
    spoilt  boolean NOT NULL DEFAULT false,
    PRIMARY KEY (run_id, step_id, key)
);

CREATE TABLE tidegate.events (
    run_id uuid   NOT NULL,
    id     bigint NOT NULL,
    kind   text   NOT NULL,
    data   json   NOT NULL,
    at     timestamptz NOT NULL,
    PRIMARY KEY (run_id, id)
);

-- A foreign key would cost each of a step's five rows a query. These tables are written only under the lock of
-- the run's family, which a delete needs too, so a trigger can stand in for the cascade.
CREATE FUNCTION tidegate.delete_steps_of_run() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    DELETE FROM tidegate.jobs WHERE run_id = OLD.id;
    DELETE FROM tidegate.step_inputs WHERE run_id = OLD.id;
    DELETE FROM tidegate.steps WHERE run_id = OLD.id;
    DELETE FROM tidegate.state_fields WHERE run_id = OLD.id;
    DELETE FROM tidegate.events WHERE run_id = OLD.id;
    RETURN NULL;
END
$$;

CREATE TRIGGER delete_steps_of_run AFTER DELETE ON tidegate.runs FOR EACH ROW EXECUTE FUNCTION tidegate.delete_steps_of_run();

-- One row for each visit to a gate.
CREATE TABLE tidegate.gates (
    id          uuid PRIMARY KEY,
    run_id      uuid NOT NULL REFERENCES tidegate.runs ON DELETE CASCADE,
    root_id     uuid NOT NULL,
    tenant      text NOT NULL,
    step_id     int  NOT NULL,
    name        text NOT NULL,
    payload     json NOT NULL,
    -- Who may decide. Empty for every reviewer.
    groups      text[] NOT NULL,
    opened_at   timestamptz NOT NULL,
    deadline_at timestamptz,
    status      text NOT NULL DEFAULT 'open'
                CONSTRAINT known_status CHECK (status IN ('open', 'decided', 'expired', 'cancelled')),
    decision    json,
    decided_by  text,
    closed_at   timestamptz,
    CONSTRAINT closed_gates_have_a_time CHECK ((status = 'open') = (closed_at IS NULL)),
    CONSTRAINT decisions_have_an_author CHECK (decision IS NULL OR (decided_by IS NOT NULL AND status <> 'open'))
);

CREATE INDEX gates_by_run ON tidegate.gates (run_id, step_id);
CREATE INDEX gates_open ON tidegate.gates (tenant, id, opened_at) WHERE closed_at IS NULL;
CREATE INDEX gates_over_budget ON tidegate.gates (tenant) WHERE closed_at IS NULL AND name = 'over_budget';
CREATE INDEX gates_open_by_family ON tidegate.gates (root_id) WHERE closed_at IS NULL;

CREATE TABLE tidegate.signals (
    run_id          uuid NOT NULL REFERENCES tidegate.runs ON DELETE CASCADE,
    -- The number of the event that announced it, so signals are delivered in the order that they came.
    id              bigint NOT NULL,
    name            text NOT NULL,
    payload         json NOT NULL,
    idempotency_key text,
    delivered       boolean NOT NULL DEFAULT false,
    PRIMARY KEY (run_id, id),
    UNIQUE (run_id, idempotency_key)
);

-- A later step may write a name again; readers get the newest.
CREATE TABLE tidegate.artifacts (
    run_id     uuid  NOT NULL REFERENCES tidegate.runs ON DELETE CASCADE,
    name       text  NOT NULL,
    step_id    int   NOT NULL,
    media_type text  NOT NULL,
    content    bytea NOT NULL,
    PRIMARY KEY (run_id, name, step_id)
);

-- Each call to a paid service. A worker may write it without its lease.
CREATE TABLE tidegate.usage (
    run_id        uuid NOT NULL REFERENCES tidegate.runs ON DELETE CASCADE,
    id            uuid NOT NULL,
    root_id       uuid NOT NULL,
    tenant        text NOT NULL,
    step_id       int  NOT NULL,
    node          text NOT NULL,
    attempt       int  NOT NULL,
    service       text NOT NULL,
    -- `reserved` holds a call's worst case until it has ended; `estimated` is for one that never said what it used.
    state         text NOT NULL CONSTRAINT known_state CHECK (state IN ('reserved', 'estimated', 'reported')),
    input_tokens  bigint NOT NULL,
    output_tokens bigint NOT NULL,
    -- Null when the price is unknown.
    cost_usd      numeric,
    duration_ms   bigint,
    detail        json NOT NULL,
    at            timestamptz NOT NULL DEFAULT tidegate.now(),
    PRIMARY KEY (run_id, id)
);

CREATE INDEX usage_by_family ON tidegate.usage (root_id);
CREATE INDEX usage_by_tenant ON tidegate.usage (tenant, at);

-- A reservation whose claim has ended, by a takeover or in any other way, is settled at its worst case by that very fact.
CREATE VIEW tidegate.ledger AS
SELECT run_id, id, root_id, tenant, step_id, node, attempt, service, input_tokens, output_tokens, cost_usd, duration_ms, detail, at,
       CASE WHEN state <> 'reserved' THEN state
            WHEN EXISTS (SELECT FROM tidegate.jobs j
                         WHERE (j.run_id, j.step_id, j.epoch) = (u.run_id, u.step_id, u.attempt) AND j.worker_id IS NOT NULL)
            THEN 'reserved' ELSE 'estimated' END AS state
FROM tidegate.usage u;

-- What a tenant may spend in a day, UTC.
CREATE TABLE tidegate.budgets (
    tenant text PRIMARY KEY,
    budget jsonb NOT NULL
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

-- A limit that all workers share. Whoever takes from it holds this row's lock.
CREATE TABLE tidegate.limits (
    key        text PRIMARY KEY,
    at_once    int,
    -- How many uses, and what sum of their amounts, its window may hold.
    rate       bigint,
    volume     bigint,
    -- The amount that was asked for last, to tell for how many waiters there is room.
    wanted     bigint NOT NULL DEFAULT 0,
    held_until timestamptz,
    used_at    timestamptz NOT NULL
);

-- A permit counts only while its claim stands, so no crash, cancel or timeout can leak one.
CREATE TABLE tidegate.permits (
    key     text NOT NULL REFERENCES tidegate.limits ON DELETE CASCADE,
    id      uuid NOT NULL,
    run_id  uuid NOT NULL,
    step_id int  NOT NULL,
    epoch   int  NOT NULL,
    PRIMARY KEY (key, id)
);

-- What counts against a limit's rate, until it leaves the window.
CREATE TABLE tidegate.limit_uses (
    key        text NOT NULL REFERENCES tidegate.limits ON DELETE CASCADE,
    id         uuid NOT NULL,
    amount     bigint NOT NULL,
    expires_at timestamptz NOT NULL,
    PRIMARY KEY (key, id)
);

CREATE TABLE tidegate.schedules (
    tenant      text NOT NULL,
    name        text NOT NULL,
    workflow    text NOT NULL,
    input       json NOT NULL,
    project     text,
    priority    smallint NOT NULL,
    cron        text NOT NULL,
    time_zone   text NOT NULL,
    missed      text NOT NULL,
    overlap     text NOT NULL,
    paused      boolean NOT NULL,
    from_config boolean NOT NULL,
    -- Null once the cron line has no more ticks.
    next_tick   timestamptz,
    last_tick   timestamptz,
    last_run    uuid,
    last_skipped_tick timestamptz,
    PRIMARY KEY (tenant, name)
);

CREATE INDEX schedules_due ON tidegate.schedules (next_tick) WHERE NOT paused;

-- What the engine's own gate takes. It is in no workflow's graph.
CREATE FUNCTION tidegate.budget_decision_schema() RETURNS json LANGUAGE sql IMMUTABLE AS $$ SELECT '{
    "type": "object", "required": ["action"], "additionalProperties": false,
    "properties": {
        "action": {"enum": ["raise", "end"], "description": "`raise` sets a higher budget; `end` cancels the run."},
        "usd": {"type": ["number", "null"], "description": "The whole new budget in money.", "x-tidegate": {"actions": ["raise"]}},
        "tokens": {"type": ["integer", "null"], "description": "The whole new budget in tokens.", "x-tidegate": {"actions": ["raise"]}}
    }}'::json $$;
