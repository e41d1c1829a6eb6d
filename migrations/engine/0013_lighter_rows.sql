-- Postgres parses and plans the expressions of a table anew for each statement that writes to it, which took a quarter of a
-- lone step. So these are now in `start_runs` and `store`, whose plans it keeps.
ALTER TABLE tidegate.runs
    ALTER root_id DROP EXPRESSION, ALTER standing DROP EXPRESSION, ALTER standing SET DEFAULT 'moving',
    DROP CONSTRAINT known_status, DROP CONSTRAINT finished_runs_have_a_finish_time, DROP CONSTRAINT finished_runs_wait_for_nothing;
ALTER TABLE tidegate.steps DROP CONSTRAINT known_status, DROP CONSTRAINT steps_that_fell_short_say_why;
ALTER TABLE tidegate.jobs DROP CONSTRAINT held_jobs_have_a_start_time;

-- A run has at most one job that is no branch. That job has the last seat, and a branch the seat of its step id. So seats are
-- in the order of steps, and a job can go from step to step with no change to any index.
CREATE FUNCTION tidegate.last_seat() RETURNS int LANGUAGE sql IMMUTABLE AS 'SELECT 2147483647';

ALTER TABLE tidegate.jobs
    ADD seat int NOT NULL DEFAULT tidegate.last_seat(),
    -- When it came to its step in that way. This stands for `run_at`, which is indexed.
    ADD stepped_at timestamptz;
UPDATE tidegate.jobs SET seat = step_id WHERE kind = 'branch';
ALTER TABLE tidegate.jobs DROP CONSTRAINT jobs_pkey, ADD PRIMARY KEY (run_id, seat);

-- The job of a step, if it has one. It is planned as a part of the query that names it.
CREATE FUNCTION tidegate.job(_run uuid, _step int) RETURNS SETOF tidegate.jobs LANGUAGE sql STABLE
AS 'SELECT * FROM tidegate.jobs WHERE run_id = _run AND seat IN (_step, tidegate.last_seat()) AND step_id = _step';

CREATE OR REPLACE VIEW tidegate.ledger AS
SELECT run_id, id, root_id, tenant, step_id, node, attempt, service, input_tokens, output_tokens, cost_usd, duration_ms, detail, at,
       CASE WHEN state <> 'reserved' THEN state
            WHEN EXISTS (SELECT FROM tidegate.job(u.run_id, u.step_id) j WHERE j.epoch = u.attempt AND j.worker_id IS NOT NULL)
            THEN 'reserved' ELSE 'estimated' END AS state
FROM tidegate.usage u;

-- Runs that began together share a page, and one commit writes them all. A version that finds no room there costs an entry in every index.
ALTER TABLE tidegate.runs SET (fillfactor = 40);
ALTER TABLE tidegate.jobs SET (fillfactor = 40);
