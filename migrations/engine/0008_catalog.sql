-- From here on, functions are code: each stands in `functions/`, and this table says which texts were applied.
CREATE TABLE tidegate.functions (
    checksum   bytea PRIMARY KEY,
    applied_at timestamptz NOT NULL DEFAULT now()
);

-- A worker that cannot read appended lists must claim nothing more. It can still store the steps that it holds.
DROP FUNCTION tidegate.claim, tidegate.store;

ALTER TABLE tidegate.workflows
    ADD remembers  boolean NOT NULL DEFAULT false,
    -- A hash of `graph`, and those of the graphs that it has replaced.
    ADD digest     text NOT NULL DEFAULT '',
    ADD superseded text[] NOT NULL DEFAULT '{}',
    -- When the code was written that last stored or confirmed it, and when it was stored.
    ADD written_at timestamptz NOT NULL DEFAULT 'epoch',
    ADD stored_at  timestamptz NOT NULL DEFAULT now();

ALTER TABLE tidegate.runs
    ADD thread          text,
    ADD thread_place    bigint,
    -- Whether its state goes on from that of its thread's `turns`.
    ADD remembers       boolean NOT NULL DEFAULT false,
    ADD context         json,
    -- A fork's patch that the workflow's code has yet to see.
    ADD unchecked_patch json;

CREATE INDEX runs_by_thread ON tidegate.runs (tenant, thread, thread_place) WHERE thread IS NOT NULL;

ALTER TYPE tidegate.run_request ADD ATTRIBUTE thread text, ADD ATTRIBUTE context json;

-- Its runs have the places from 1. Whoever gives out a place, or the turn, holds this row's lock.
CREATE TABLE tidegate.threads (
    tenant         text NOT NULL,
    key            text NOT NULL,
    last_place     bigint NOT NULL,
    -- Whose turn it is, or was last. All runs before it have ended.
    current_place  bigint NOT NULL,
    -- The runs before this one are to be cancelled.
    replaced_below bigint NOT NULL DEFAULT 0,
    PRIMARY KEY (tenant, key)
);

CREATE INDEX threads_with_waiters ON tidegate.threads (tenant, key) WHERE last_place > current_place;

-- The runs whose changes add up to a thread's state in one workflow. Those changes outlive their run.
CREATE TABLE tidegate.turns (
    tenant   text NOT NULL,
    thread   text NOT NULL,
    workflow text NOT NULL,
    place    bigint NOT NULL,
    run_id   uuid NOT NULL UNIQUE,
    PRIMARY KEY (tenant, thread, workflow, place)
);

-- With this, `value` lists the items that came at the end of the field. Step -1 holds what a fork took over from a thread.
ALTER TABLE tidegate.state_fields ADD appended boolean NOT NULL DEFAULT false;

ALTER TABLE tidegate.gates
    -- Among the visits that one step opened.
    ADD place           int NOT NULL DEFAULT 0,
    -- Set where the visit has its own.
    ADD decision_schema json,
    -- The decision was taken where the workflow's code was not at hand, so its step checks it first.
    ADD unchecked       boolean NOT NULL DEFAULT false,
    -- The last decision that the code refused then, with its author and the reason.
    ADD refusal         json;

UPDATE tidegate.gates SET decision_schema = tidegate.budget_decision_schema() WHERE name = 'over_budget';

-- Opaque bytes that steps leave for later ones, such as another framework's checkpoints.
CREATE TABLE tidegate.blobs (
    tenant  text NOT NULL,
    -- The run's thread, or its id if it has none.
    owner   text NOT NULL,
    key     text COLLATE "C" NOT NULL,
    -- Who wrote it last: the run's place in the thread, or 0, and its step.
    place   bigint NOT NULL,
    step_id int NOT NULL,
    content bytea NOT NULL,
    PRIMARY KEY (tenant, owner, key)
);
