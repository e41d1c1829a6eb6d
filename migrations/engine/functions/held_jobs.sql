-- Those of the given jobs that a worker holds.
CREATE OR REPLACE FUNCTION tidegate.held_jobs(_runs uuid[], _steps int[]) RETURNS SETOF tidegate.jobs LANGUAGE plpgsql STABLE
SET plan_cache_mode = force_generic_plan SET enable_seqscan = off SET enable_bitmapscan = off SET jit = off AS $$
BEGIN
    RETURN QUERY
    SELECT j.* FROM unnest(_runs, _steps) AS k (run_id, step_id), LATERAL (SELECT * FROM tidegate.job(k.run_id, k.step_id) OFFSET 0) j
    WHERE j.worker_id IS NOT NULL;
END
$$;
