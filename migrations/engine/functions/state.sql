-- The changes that make up a run's state once step `_as_of` had finished, the oldest of each field first: its last whole
-- value, and what was appended since. Those of the run's thread come before its own.
CREATE OR REPLACE FUNCTION tidegate.state(_run uuid, _as_of int) RETURNS TABLE (field text, value json, appended boolean)
LANGUAGE plpgsql STABLE
SET plan_cache_mode = force_generic_plan SET enable_seqscan = off SET enable_bitmapscan = off SET jit = off AS $$
#variable_conflict use_column
DECLARE
    _in record;
BEGIN
    SELECT tenant, thread, workflow, thread_place INTO _in FROM tidegate.runs WHERE id = _run AND remembers;
    IF FOUND THEN
        RETURN QUERY
        SELECT field, value, appended FROM tidegate.thread_changes(_in.tenant, _in.thread, _in.workflow, _in.thread_place)
        WHERE NOT is_replaced ORDER BY field, place, step_id;
    END IF;

    -- It hops from field to field in the index, so the cost does not grow with the number of steps.
    RETURN QUERY
    WITH RECURSIVE names AS (
        SELECT min(field) AS field FROM tidegate.state_fields WHERE run_id = _run
        UNION ALL
        SELECT (SELECT min(field) FROM tidegate.state_fields WHERE run_id = _run AND field > names.field)
        FROM names WHERE field IS NOT NULL
    )
    SELECT names.field, change.value, change.appended FROM names, LATERAL (
        SELECT step_id, value, appended FROM tidegate.state_fields
        WHERE run_id = _run AND field = names.field AND step_id <= _as_of AND step_id >= coalesce((
            SELECT step_id FROM tidegate.state_fields
            WHERE run_id = _run AND field = names.field AND step_id <= _as_of AND NOT appended ORDER BY step_id DESC LIMIT 1), -1)
        OFFSET 0
    ) change ORDER BY names.field, change.step_id;
END
$$;
