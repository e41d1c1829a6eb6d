-- Claims up to `_slots` due jobs, shared among the tenants after `_last_served`, with at most one suspect among
-- them. With each comes what its step starts from, as far as that is small, and its run's row with its version.
CREATE OR REPLACE FUNCTION tidegate.claim_jobs(_workflows text[], _queues text[], _only_run uuid, _crashes_below int, _worker uuid,
                                               _slots bigint, _last_served text, _crashes_to_suspect int, _since timestamptz,
                                               _lowest_priority smallint DEFAULT -32766)
RETURNS TABLE (job tidegate.jobs, run json, run_version bigint, run_input json, input_checked boolean, step_input json, state json,
               has_unchecked boolean)
LANGUAGE plpgsql ROWS 10
SET plan_cache_mode = force_generic_plan SET enable_seqscan = off SET enable_bitmapscan = off SET jit = off AS $$
#variable_conflict use_column
DECLARE
    _small CONSTANT int := 2000;
    _picked tid[];
BEGIN
    WITH heads AS MATERIALIZED (
        SELECT tenant COLLATE "C", workflow COLLATE "C", version, queue COLLATE "C"
        FROM tidegate.heads(_workflows, _queues, _only_run, _crashes_below, _since, _lowest_priority)
    ), turns AS MATERIALIZED (
        SELECT tenant, row_number() OVER (ORDER BY tenant <= _last_served, tenant) AS turn FROM heads
        WHERE EXISTS (SELECT FROM tidegate.workers WHERE id = _worker AND renewed_at + lease > now())
        GROUP BY tenant ORDER BY turn LIMIT _slots
    ), candidates AS (
        SELECT due.*, turn, row_number() OVER (PARTITION BY tenant ORDER BY due.priority DESC, due.run_at) AS place,
               row_number() OVER (PARTITION BY due.suspect ORDER BY turn, due.run_at) AS among_its_kind
        FROM turns JOIN heads l USING (tenant), LATERAL (
            SELECT ctid AS address, priority, run_at, crashes >= _crashes_to_suspect AS suspect FROM tidegate.jobs
            WHERE worker_id IS NULL AND NOT paused AND (blocked_on IS NULL OR woken_at IS NOT NULL)
              AND (tenant, workflow, version, queue) = (l.tenant, l.workflow, l.version, l.queue) AND run_at BETWEEN _since AND tidegate.now()
              AND (_only_run IS NULL OR _only_run IN (run_id, root_id)) AND crashes < _crashes_below AND priority >= _lowest_priority
            ORDER BY priority DESC, run_at
            LIMIT (SELECT ceil(_slots::float8 / greatest(count(*), 1))::bigint FROM turns) FOR UPDATE SKIP LOCKED) due
    )
    SELECT ARRAY(SELECT address FROM candidates WHERE NOT suspect OR among_its_kind = 1 ORDER BY place, turn LIMIT _slots)
    INTO _picked;
    IF _picked = '{}' THEN
        RETURN;
    END IF;

    RETURN QUERY
    WITH claimed AS (
        UPDATE tidegate.jobs j SET worker_id = _worker, epoch = epoch + 1, started_at = tidegate.now()
        WHERE ctid = ANY(_picked) RETURNING j, run_id, step_id, source_step, kind
    )
    SELECT c.j, r.run, r.run_version, CASE WHEN r.is_new AND s.fields = 0 THEN r.input END, r.input_checked,
           CASE WHEN c.kind NOT IN ('node', 'join') THEN (
               SELECT input FROM tidegate.step_inputs i
               WHERE (i.run_id, i.step_id) = (c.run_id, c.step_id) AND pg_column_size(input) <= _small) END,
           s.state,
           coalesce(r.is_patched, false) OR c.kind IN ('gate', 'gates') AND EXISTS (
               SELECT FROM tidegate.gates g WHERE (g.run_id, g.step_id) = (c.run_id, c.source_step) AND unchecked OFFSET 0)
    FROM claimed c LEFT JOIN LATERAL (
        SELECT xmin::text::bigint AS run_version, main_steps, c.step_id = 1 AND main_steps = 0 AS is_new, input_checked,
               CASE WHEN pg_column_size(input) <= _small THEN input END AS input,
               remembers, unchecked_patch IS NOT NULL AS is_patched,
               (SELECT to_json(run) FROM (SELECT {run_columns}) run) AS run
        FROM tidegate.runs WHERE id = c.run_id AND c.kind <> 'branch' LIMIT 1
    ) r ON true, tidegate.small_state(c.run_id, r.main_steps, r.remembers) s;
END
$$;
