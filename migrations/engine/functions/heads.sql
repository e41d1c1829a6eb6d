-- The functions that every step calls pin their plans: the jobs table goes from empty to a million rows faster than statistics
-- follow, and a plan that was made for the empty table would scan the full one at every step.
--
-- The first due job of each lane that a worker serves. It hops from lane to lane in the index, so one
-- tenant's backlog costs no more than one job. Jobs that were due before `_since` are passed over in the index.
-- A backtest's jobs are below the default `_lowest_priority`, so a worker that knows of no sandbox never sees one.
CREATE OR REPLACE FUNCTION tidegate.heads(_workflows text[], _queues text[], _only_run uuid, _crashes_below int,
                                          _since timestamptz DEFAULT '-infinity', _lowest_priority smallint DEFAULT -32766)
RETURNS TABLE (tenant text, workflow text, version int, queue text, priority smallint, run_at timestamptz)
LANGUAGE plpgsql STABLE ROWS 5
SET plan_cache_mode = force_generic_plan SET enable_seqscan = off SET enable_bitmapscan = off SET jit = off AS $$
#variable_conflict use_column
BEGIN
    RETURN QUERY
    WITH RECURSIVE ready AS NOT MATERIALIZED (
        SELECT * FROM tidegate.jobs WHERE worker_id IS NULL AND NOT paused AND (blocked_on IS NULL OR woken_at IS NOT NULL) AND run_at >= _since
    ), lanes AS (
        (SELECT tenant, workflow, version, queue FROM ready ORDER BY 1, 2, 3, 4 LIMIT 1)
        UNION ALL
        SELECT next.* FROM lanes l, LATERAL (
            SELECT tenant, workflow, version, queue FROM ready
            WHERE (tenant, workflow, version, queue) > (l.tenant, l.workflow, l.version, l.queue) ORDER BY 1, 2, 3, 4 LIMIT 1) next
    )
    SELECT l.*, head.* FROM lanes l, LATERAL (
        SELECT priority, run_at FROM ready
        WHERE (tenant, workflow, version, queue) = (l.tenant, l.workflow, l.version, l.queue) AND run_at <= tidegate.now()
          AND (_only_run IS NULL OR _only_run IN (run_id, root_id)) AND crashes < _crashes_below AND priority >= _lowest_priority
        ORDER BY priority DESC, run_at LIMIT 1) head
    WHERE l.workflow || '@' || l.version = ANY(_workflows) AND (_queues IS NULL OR l.queue = ANY(_queues));
END
$$;
