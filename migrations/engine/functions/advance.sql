-- Stores strides, which are what most steps come to: a run counts on, and its job stays with its worker, at the same step or at
-- the next. It assumes and answers as `tidegate.store` does. `_roots_of_children` is null where `store` has the locks.
--
-- Rows come as a list for each column, which Postgres reads far sooner than JSON. `_runs` is in order, so `width_bucket` finds
-- a run's place in its lists. That takes no join, which could be planned as a scan of a whole table.
CREATE OR REPLACE FUNCTION tidegate.advance(
    _now timestamptz, _roots_of_children uuid[],
    -- Each run with its job: as they were, and then how many events they have now, and the next node or null.
    _runs uuid[], _versions bigint[], _steps int[], _epochs int[], _last_events bigint[], _notes int[], _next_nodes text[],
    _field_runs uuid[], _field_steps int[], _field_names text[], _field_values text[], _field_appends boolean[],
    _event_runs uuid[], _event_ids bigint[], _event_kinds text[], _event_data text[]
) RETURNS bigint LANGUAGE plpgsql
SET plan_cache_mode = force_generic_plan SET enable_seqscan = off SET enable_bitmapscan = off SET lock_timeout = 50 AS $$
DECLARE
    _count CONSTANT int := cardinality(_runs);
    _moving CONSTANT int := cardinality(array_remove(_next_nodes, NULL));
    _moved int := 0;
    _stayed int := 0;
BEGIN
    IF NOT tidegate.is_about_now(_now)
       OR _roots_of_children IS NOT NULL AND NOT tidegate.lock_unchanged(_runs, _versions, _roots_of_children) THEN
        RETURN NULL;
    END IF;

    UPDATE tidegate.runs
    SET status = 'running', started_at = coalesce(started_at, _now), last_event = _last_events[width_bucket(id, _runs)],
        last_step = last_step + num_nonnulls(_next_nodes[width_bucket(id, _runs)]),
        main_steps = main_steps + num_nonnulls(_next_nodes[width_bucket(id, _runs)])
    WHERE id = ANY(_runs) AND xmin::text::bigint = _versions[width_bucket(id, _runs)];
    -- The fence does not rest on the caller's locks alone.
    IF NOT FOUND THEN
        RETURN NULL;
    END IF;

    -- Inside a `CASE`, the test of the worker tempts the planner to no other index.
    IF _moving > 0 THEN
        INSERT INTO tidegate.steps (run_id, step_id, node, kind, source_step, attempt, worker_id, started_at, status, finished_at)
        SELECT run_id, step_id, node, kind, source_step, epoch, worker_id, started_at, 'succeeded', _now FROM tidegate.jobs
        WHERE run_id = ANY(_runs) AND seat = tidegate.last_seat() AND _next_nodes[width_bucket(run_id, _runs)] IS NOT NULL;

        UPDATE tidegate.jobs
        SET step_id = step_id + 1, node = _next_nodes[width_bucket(run_id, _runs)], kind = 'node', source_step = step_id,
            stepped_at = _now, started_at = _now, epoch = 1, notes = 1, failures = 0, crashes = 0
        WHERE run_id = ANY(_runs) AND seat = tidegate.last_seat() AND CASE
            WHEN worker_id IS NOT NULL AND _next_nodes[width_bucket(run_id, _runs)] IS NOT NULL
            THEN step_id = _steps[width_bucket(run_id, _runs)] AND epoch = _epochs[width_bucket(run_id, _runs)] END;
        GET DIAGNOSTICS _moved = ROW_COUNT;
    END IF;
    IF _moving < _count THEN
        UPDATE tidegate.jobs SET notes = _notes[width_bucket(run_id, _runs)]
        WHERE run_id = ANY(_runs) AND seat = tidegate.last_seat() AND CASE
            WHEN worker_id IS NOT NULL AND _next_nodes[width_bucket(run_id, _runs)] IS NULL
            THEN step_id = _steps[width_bucket(run_id, _runs)] AND epoch = _epochs[width_bucket(run_id, _runs)] END;
        GET DIAGNOSTICS _stayed = ROW_COUNT;
    END IF;
    IF _moved + _stayed < _count THEN
        RAISE 'a job was taken from its worker, though its run is unchanged' USING ERRCODE = 'serialization_failure';
    END IF;

    IF _field_runs <> '{}' THEN
        INSERT INTO tidegate.state_fields (run_id, step_id, field, value, appended)
        SELECT unnest(_field_runs), unnest(_field_steps), unnest(_field_names), unnest(_field_values)::json, unnest(_field_appends);
    END IF;
    INSERT INTO tidegate.events (run_id, id, kind, data, at)
    SELECT unnest(_event_runs), unnest(_event_ids), unnest(_event_kinds), unnest(_event_data)::json, _now;
    RETURN pg_current_xact_id()::xid::text::bigint;
END
$$;
