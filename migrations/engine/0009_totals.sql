-- What a family, or a tenant on one day, has spent in the calls that are marked as counted. A check of a budget then sums only the rest.
CREATE TABLE tidegate.totals (
    -- A root's id with the day 'epoch', or a tenant.
    owner  text NOT NULL,
    day    date NOT NULL,
    usd    numeric NOT NULL,
    tokens bigint NOT NULL,
    PRIMARY KEY (owner, day)
);

ALTER TABLE tidegate.usage
    ADD in_family_total boolean NOT NULL DEFAULT false,
    ADD in_daily_total  boolean NOT NULL DEFAULT false;

CREATE INDEX usage_not_in_family_total ON tidegate.usage (root_id) WHERE NOT in_family_total;
CREATE INDEX usage_not_in_daily_total ON tidegate.usage (tenant, at) WHERE NOT in_daily_total;

ALTER TABLE tidegate.deliveries
    -- Whether an attempt has begun and has not been settled.
    ADD is_sending      boolean NOT NULL DEFAULT false,
    -- The attempts before an operator's last retry. The waits begin anew from there.
    ADD attempts_before int NOT NULL DEFAULT 0;

CREATE INDEX jobs_over_budget ON tidegate.jobs (root_id) WHERE blocked_on = '$budget';
CREATE INDEX audit_by_time ON tidegate.audit (at);

DROP FUNCTION tidegate.heads;
DROP FUNCTION IF EXISTS tidegate.claim_jobs, tidegate.store;
