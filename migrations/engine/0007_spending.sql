-- Paid calls that no run made, such as the embeddings of an import.
CREATE TABLE tidegate.tenant_usage (
    id            uuid PRIMARY KEY,
    tenant        text NOT NULL,
    service       text NOT NULL,
    state         text NOT NULL CONSTRAINT known_state CHECK (state IN ('reserved', 'estimated', 'reported')),
    input_tokens  bigint NOT NULL,
    output_tokens bigint NOT NULL,
    cost_usd      numeric,
    duration_ms   bigint,
    detail        json NOT NULL,
    at            timestamptz NOT NULL DEFAULT tidegate.now()
);

CREATE INDEX tenant_usage_by_tenant ON tidegate.tenant_usage (tenant, at);

-- A step's reservation is settled by the end of its claim. One outside a run has no claim, so time settles it.
CREATE OR REPLACE VIEW tidegate.ledger AS
SELECT run_id, id, root_id, tenant, step_id, node, attempt, service, input_tokens, output_tokens, cost_usd, duration_ms, detail, at,
       CASE WHEN state <> 'reserved' THEN state
            WHEN EXISTS (SELECT FROM tidegate.jobs j
                         WHERE (j.run_id, j.step_id, j.epoch) = (u.run_id, u.step_id, u.attempt) AND j.worker_id IS NOT NULL)
            THEN 'reserved' ELSE 'estimated' END AS state
FROM tidegate.usage u
UNION ALL
SELECT NULL::uuid, id, NULL::uuid, tenant, NULL::int, NULL::text, NULL::int, service, input_tokens, output_tokens, cost_usd, duration_ms,
       detail, at, CASE WHEN state = 'reserved' AND at < tidegate.now() - interval '10 minutes' THEN 'estimated' ELSE state END
FROM tidegate.tenant_usage;

-- The steps that a service's pause has turned away, so that waking one can end that pause and no other.
CREATE TABLE tidegate.held_steps (
    run_id  uuid NOT NULL,
    step_id int  NOT NULL,
    key     text NOT NULL,
    PRIMARY KEY (run_id, step_id, key)
);
