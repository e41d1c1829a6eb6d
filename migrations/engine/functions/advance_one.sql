-- Like `tidegate.advance`, for one run that is no child and goes on to its next node. Nothing shares this commit, so its time is
-- what Postgres takes to read the arguments and to set up each statement: hence plain values, and two statements.
CREATE OR REPLACE FUNCTION tidegate.advance_one(
    _now timestamptz, _run uuid, _version bigint, _step int, _epoch int, _last_event bigint, _next_node text,
    _field_names text[], _field_values text[], _field_appends boolean[], _event_ids bigint[], _event_kinds text[], _event_data text[]
) RETURNS bigint LANGUAGE plpgsql
SET plan_cache_mode = force_generic_plan SET enable_seqscan = off SET enable_bitmapscan = off SET lock_timeout = 50 AS $$
BEGIN
    IF NOT tidegate.is_about_now(_now) THEN
        RETURN NULL;
    END IF;

    UPDATE tidegate.runs
    SET status = 'running', started_at = coalesce(started_at, _now), last_event = _last_event, last_step = last_step + 1, main_steps = main_steps + 1
    WHERE id = _run AND xmin::text::bigint = _version AND tidegate.is_free(xmin, xmax, ARRAY[_run], ARRAY[_version]);
    IF NOT FOUND THEN
        RETURN NULL;
    END IF;

    WITH step AS (
        INSERT INTO tidegate.steps (run_id, step_id, node, kind, source_step, attempt, worker_id, started_at, status, finished_at)
        SELECT run_id, step_id, node, kind, source_step, epoch, worker_id, started_at, 'succeeded', _now FROM tidegate.jobs
        WHERE run_id = _run AND seat = tidegate.last_seat()
    ), fields AS (
        INSERT INTO tidegate.state_fields (run_id, step_id, field, value, appended)
        SELECT _run, _step, unnest(_field_names), unnest(_field_values)::json, unnest(_field_appends)
    ), events AS (
        INSERT INTO tidegate.events (run_id, id, kind, data, at)
        SELECT _run, unnest(_event_ids), unnest(_event_kinds), unnest(_event_data)::json, _now
    )
    UPDATE tidegate.jobs
    SET step_id = _step + 1, node = _next_node, kind = 'node', source_step = _step,
        stepped_at = _now, started_at = _now, epoch = 1, notes = 1, failures = 0, crashes = 0
    WHERE run_id = _run AND seat = tidegate.last_seat() AND CASE WHEN worker_id IS NOT NULL THEN step_id = _step AND epoch = _epoch END;
    IF NOT FOUND THEN
        RAISE 'a job was taken from its worker, though its run is unchanged' USING ERRCODE = 'serialization_failure';
    END IF;
    RETURN pg_current_xact_id()::xid::text::bigint;
END
$$;
