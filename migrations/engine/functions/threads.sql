-- The first run of a thread, from place `_from` on, that has not ended. Only the thread's index gives that order without a sort.
CREATE OR REPLACE FUNCTION tidegate.first_unfinished(_tenant text, _thread text, _from bigint) RETURNS uuid LANGUAGE plpgsql STABLE
SET enable_seqscan = off SET enable_sort = off SET jit = off AS $$
BEGIN
    RETURN (SELECT id FROM (SELECT id, finished_at FROM tidegate.runs WHERE (tenant, thread) = (_tenant, _thread) AND thread_place >= _from
                            ORDER BY thread_place OFFSET 0) later WHERE finished_at IS NULL LIMIT 1);
END
$$;

-- Gives the new run `_run` the last place in its thread, and returns the run that the thread is busy with.
CREATE OR REPLACE FUNCTION tidegate.join_thread(_tenant text, _thread text, _run uuid, _replaces boolean) RETURNS uuid LANGUAGE plpgsql
SET enable_seqscan = off SET jit = off AS $$
DECLARE
    _place bigint;
    _current bigint;
    _busy_with uuid;
BEGIN
    INSERT INTO tidegate.threads AS t (tenant, key, last_place, current_place) VALUES (_tenant, _thread, 1, 1)
    ON CONFLICT (tenant, key) DO UPDATE SET last_place = t.last_place + 1 RETURNING last_place, current_place INTO _place, _current;
    -- A later statement than the lock on the thread, so it sees the runs that the lock's last holder added.
    SELECT first INTO _busy_with FROM tidegate.first_unfinished(_tenant, _thread, _current) first;

    UPDATE tidegate.runs SET thread_place = _place WHERE id = _run;
    UPDATE tidegate.jobs SET blocked_on = '$thread' WHERE run_id = _run AND _busy_with IS NOT NULL;
    UPDATE tidegate.threads SET current_place = CASE WHEN _busy_with IS NULL THEN _place ELSE current_place END,
                                replaced_below = CASE WHEN _replaces THEN _place ELSE replaced_below END
    WHERE (tenant, key) = (_tenant, _thread);
    RETURN _busy_with;
END
$$;
