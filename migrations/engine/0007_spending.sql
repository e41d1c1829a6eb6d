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

-- The runs' ledger and these calls together. What reads one run keeps to `ledger`, which its indexes serve.
-- A reservation outside a run has no claim whose end would settle it, so time does.
CREATE VIEW tidegate.spending AS
SELECT id, run_id, root_id, tenant, service, input_tokens, output_tokens, cost_usd, at, state FROM tidegate.ledger
UNION ALL
SELECT id, NULL::uuid, NULL::uuid, tenant, service, input_tokens, output_tokens, cost_usd, at,
       CASE WHEN state = 'reserved' AND at < tidegate.now() - interval '10 minutes' THEN 'estimated' ELSE state END
FROM tidegate.tenant_usage;

-- The steps that a service's pause has turned away, so that waking one can end that pause and no other.
CREATE TABLE tidegate.held_steps (
    run_id  uuid NOT NULL,
    step_id int  NOT NULL,
    key     text NOT NULL,
    PRIMARY KEY (run_id, step_id, key)
);
