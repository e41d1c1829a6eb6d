-- What operators ask about: why a run stands still, who did what, and who has been told.

CREATE INDEX runs_by_standing ON tidegate.runs (tenant, standing, id, finished_at) WHERE standing IS NOT NULL;
CREATE INDEX runs_by_workflow ON tidegate.runs (tenant, workflow, id);
CREATE INDEX runs_by_project ON tidegate.runs (tenant, project, id) WHERE project IS NOT NULL;
CREATE INDEX runs_by_schedule ON tidegate.runs (tenant, schedule, id) WHERE schedule IS NOT NULL;
CREATE INDEX runs_by_time ON tidegate.runs (tenant, created_at, id);

-- It has no foreign key, so that it outlives the runs that it names.
CREATE TABLE tidegate.audit (
    tenant  text NOT NULL,
    id      uuid NOT NULL,
    at      timestamptz NOT NULL DEFAULT tidegate.now(),
    actor   text NOT NULL,
    action  text NOT NULL,
    run_id  uuid,
    detail  json NOT NULL,
    PRIMARY KEY (tenant, id)
);

CREATE INDEX audit_by_run ON tidegate.audit (run_id) WHERE run_id IS NOT NULL;

-- Who wants to hear of what. Addresses and secrets stay in the config of the processes that deliver;
-- this row lets any process, with any config, write the notices.
CREATE TABLE tidegate.destinations (
    -- Empty for every tenant.
    tenant        text NOT NULL,
    name          text NOT NULL,
    occasions     text[] NOT NULL,
    -- Empty for all.
    workflows     text[] NOT NULL,
    groups        text[] NOT NULL,
    children      boolean NOT NULL,
    overdue_after interval,
    -- Processes that deliver to it keep moving this on.
    wanted_until  timestamptz NOT NULL,
    is_gone       boolean NOT NULL DEFAULT false,
    PRIMARY KEY (tenant, name)
);

-- A notice to one destination, written in the transaction of the event that it is about.
CREATE TABLE tidegate.deliveries (
    run_id      uuid NOT NULL REFERENCES tidegate.runs ON DELETE CASCADE,
    id          uuid NOT NULL,
    tenant      text NOT NULL,
    -- With `destination`, the key of its row in `destinations`.
    scope       text NOT NULL,
    destination text NOT NULL,
    occasion    text NOT NULL,
    event_id    bigint NOT NULL,
    gate_id     uuid,
    status      text NOT NULL DEFAULT 'pending' CONSTRAINT known_status CHECK (status IN ('pending', 'delivered', 'failed')),
    attempts    int NOT NULL DEFAULT 0,
    -- While an attempt is under way, this is when it counts as lost.
    due_at      timestamptz,
    error       text,
    created_at  timestamptz NOT NULL,
    PRIMARY KEY (run_id, id),
    CONSTRAINT pending_deliveries_are_due CHECK ((status = 'pending') = (due_at IS NOT NULL))
);

CREATE INDEX deliveries_due ON tidegate.deliveries (scope, destination, due_at) WHERE due_at IS NOT NULL;
CREATE INDEX deliveries_by_tenant ON tidegate.deliveries (tenant, id);
CREATE INDEX deliveries_in_trouble ON tidegate.deliveries (tenant, id) WHERE error IS NOT NULL;
