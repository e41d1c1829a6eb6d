-- What a transition of a run needs, read without its lock; and what its next step needs to start on `_worker`, if that has
-- its lease. A child has no `run`.
CREATE OR REPLACE FUNCTION tidegate.sight(_run uuid, _worker uuid)
RETURNS TABLE (workflow text, version int, run text, run_version bigint, now timestamptz, leased uuid, is_patched boolean, state text)
LANGUAGE plpgsql STABLE ROWS 1
SET plan_cache_mode = force_generic_plan SET enable_seqscan = off SET enable_bitmapscan = off SET jit = off AS $$
#variable_conflict use_column
BEGIN
    RETURN QUERY
    SELECT workflow, version, CASE WHEN id = root_id THEN (SELECT to_json(run)::text FROM (SELECT {run_columns}) run) END,
           xmin::text::bigint, tidegate.now(), (SELECT id FROM tidegate.workers WHERE id = _worker AND renewed_at + lease > now()),
           unchecked_patch IS NOT NULL, (SELECT state::text FROM tidegate.small_state(id, main_steps, remembers) WHERE _worker IS NOT NULL)
    FROM tidegate.runs WHERE id = _run;
END
$$;
