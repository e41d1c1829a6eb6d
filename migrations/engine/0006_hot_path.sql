-- The calls that every step makes. As functions they take one round trip each, and can
-- pin their plans: the jobs table goes from empty to a million rows faster than statistics follow, and a plan
-- that was made for the empty table would scan the full one at every step.

-- The first due job of each lane that a worker serves. It hops from lane to lane in the index, so one
-- tenant's backlog costs no more than one job.
CREATE FUNCTION tidegate.heads(_workflows text[], _queues text[], _only_run uuid, _crashes_below int)
RETURNS TABLE (tenant text, workflow text, version int, queue text, priority smallint, run_at timestamptz)
LANGUAGE plpgsql STABLE ROWS 5
SET plan_cache_mode = force_generic_plan SET enable_seqscan = off SET enable_bitmapscan = off SET jit = off AS $$
#variable_conflict use_column
BEGIN
    RETURN QUERY
    WITH RECURSIVE ready AS NOT MATERIALIZED (
        SELECT * FROM tidegate.jobs WHERE worker_id IS NULL AND NOT paused AND (blocked_on IS NULL OR woken_at IS NOT NULL)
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
          AND (_only_run IS NULL OR _only_run IN (run_id, root_id)) AND crashes < _crashes_below
        ORDER BY priority DESC, run_at LIMIT 1) head
    WHERE l.workflow || '@' || l.version = ANY(_workflows) AND (_queues IS NULL OR l.queue = ANY(_queues));
END
$$;

-- Claims up to `_slots` due jobs, shared among the tenants after `_last_served`, with at most one suspect among
-- them. With each comes what its step starts from, as far as that is small, and its run's row with its version.
CREATE FUNCTION tidegate.claim(_workflows text[], _queues text[], _only_run uuid, _crashes_below int, _worker uuid,
                               _slots bigint, _last_served text, _crashes_to_suspect int)
RETURNS TABLE (job tidegate.jobs, run json, run_version bigint, run_input json, input_checked boolean, step_input json, state json)
LANGUAGE plpgsql ROWS 10
SET plan_cache_mode = force_generic_plan SET enable_seqscan = off SET enable_bitmapscan = off SET jit = off AS $$
#variable_conflict use_column
DECLARE
    _small CONSTANT int := 2000;
    _short CONSTANT int := 100;
    _picked tid[];
BEGIN
    WITH heads AS MATERIALIZED (
        SELECT tenant COLLATE "C", workflow COLLATE "C", version, queue COLLATE "C"
        FROM tidegate.heads(_workflows, _queues, _only_run, _crashes_below)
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
              AND (tenant, workflow, version, queue) = (l.tenant, l.workflow, l.version, l.queue) AND run_at <= tidegate.now()
              AND (_only_run IS NULL OR _only_run IN (run_id, root_id)) AND crashes < _crashes_below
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
        WHERE ctid = ANY(_picked) RETURNING j, run_id, step_id, root_id, kind
    )
    SELECT c.j, r.run, r.run_version, CASE WHEN r.is_new AND s.fields = 0 THEN r.input END, r.input_checked,
           CASE WHEN c.kind NOT IN ('node', 'join') THEN (
               SELECT input FROM tidegate.step_inputs i
               WHERE (i.run_id, i.step_id) = (c.run_id, c.step_id) AND pg_column_size(input) <= _small) END,
           CASE WHEN r.main_steps <= _short AND coalesce(s.largest, 0) <= _small THEN s.state END
    FROM claimed c LEFT JOIN LATERAL (
        SELECT xmin::text::bigint AS run_version, main_steps, c.step_id = 1 AND main_steps = 0 AS is_new, input_checked,
               CASE WHEN pg_column_size(input) <= _small THEN input END AS input,
               CASE WHEN id = root_id THEN json_build_object(
                   'id', id, 'root_id', root_id, 'depth', 0, 'tenant', tenant, 'workflow', workflow, 'version', version,
                   'priority', priority, 'hook_node', hook_node, 'deadline_seconds', deadline_seconds,
                   'execution_seconds', execution_seconds, 'created_at', created_at, 'budget', budget, 'budget_gate', budget_gate,
                   'status', status, 'paused', paused, 'last_event', last_event, 'last_step', last_step, 'main_steps', main_steps,
                   'wait', wait, 'wake_at', wake_at, 'deadline_at', deadline_at, 'meter', meter, 'started_at', started_at,
                   'finished_at', finished_at, 'error', error) END AS run
        FROM tidegate.runs WHERE id = c.run_id AND c.kind <> 'branch' LIMIT 1
    ) r ON true LEFT JOIN LATERAL (
        -- This reads every change of the state, so a long run is left to the worker's own read.
        SELECT count(*) AS fields, max(pg_column_size(value)) AS largest,
               coalesce(json_object_agg(field, value ORDER BY field) FILTER (WHERE pg_column_size(value) <= _small), '{}') AS state
        FROM (SELECT DISTINCT ON (field) field, value FROM tidegate.state_fields f
              WHERE f.run_id = c.run_id AND r.main_steps <= _short ORDER BY field DESC, f.step_id DESC) latest
    ) s ON true;
END
$$;

-- Those of the given jobs that a worker holds.
CREATE FUNCTION tidegate.held_jobs(_runs uuid[], _steps int[]) RETURNS SETOF tidegate.jobs LANGUAGE plpgsql STABLE
SET plan_cache_mode = force_generic_plan SET enable_seqscan = off SET enable_bitmapscan = off SET jit = off AS $$
BEGIN
    RETURN QUERY
    SELECT j.* FROM unnest(_runs, _steps) AS k (run_id, step_id), LATERAL (
        SELECT * FROM tidegate.jobs WHERE (run_id, step_id) = (k.run_id, k.step_id) OFFSET 0) j
    WHERE j.worker_id IS NOT NULL;
END
$$;

-- Stores what a round of transitions decided, and returns the version that the runs' rows now have. A kind of
-- row that the round has none of is null.
--
-- A caller that does not hold the families' locks states what it assumed: the time, each run's version, and each
-- finished job's epoch. If any of that is not so, nothing is written and the version is null.
--
-- Reading rows from JSON turns a JSON null into an SQL null; `coalesce` turns it back.
CREATE FUNCTION tidegate.store(
    _run_ids uuid[], _runs json, _done_runs uuid[], _done_steps int[], _jobs json, _inputs json, _steps json, _spent json,
    _attempts json, _fields json, _events json, _gates json, _gate_changes json, _notices json,
    _assumed_now timestamptz, _assumed_versions bigint[], _assumed_epochs int[]
) RETURNS bigint LANGUAGE plpgsql
SET plan_cache_mode = force_generic_plan SET enable_seqscan = off SET enable_bitmapscan = off SET jit = off AS $$
DECLARE
    _found bigint;
    _done tid[];
BEGIN
    IF _assumed_now IS NOT NULL THEN
        IF tidegate.now() NOT BETWEEN _assumed_now AND _assumed_now + interval '25 ms' THEN
            RETURN NULL;
        END IF;
        PERFORM FROM tidegate.runs
        WHERE id = ANY(_run_ids) AND xmin::text::bigint = _assumed_versions[array_position(_run_ids, id)]
        ORDER BY id FOR NO KEY UPDATE;
        GET DIAGNOSTICS _found = ROW_COUNT;
        IF _found < cardinality(_run_ids) THEN
            RETURN NULL;
        END IF;
    END IF;

    IF _done_runs <> '{}' THEN
        -- A subquery for each job, since a join could be turned into a scan of all jobs.
        _done := ARRAY(
            SELECT (SELECT ctid FROM tidegate.jobs j WHERE (j.run_id, j.step_id) = (d.run_id, d.step_id)
                    AND (d.epoch IS NULL OR (j.epoch = d.epoch AND j.worker_id IS NOT NULL)))
            FROM unnest(_done_runs, _done_steps, _assumed_epochs) AS d (run_id, step_id, epoch));
        IF _assumed_now IS NOT NULL AND array_position(_done, NULL) IS NOT NULL THEN
            RETURN NULL;
        END IF;
        DELETE FROM tidegate.jobs WHERE ctid = ANY(_done);
        GET DIAGNOSTICS _found = ROW_COUNT;
        -- A row that was changed meanwhile has a new address.
        IF _found < cardinality(_done) THEN
            DELETE FROM tidegate.jobs j USING unnest(_done_runs, _done_steps) AS d (run_id, step_id)
            WHERE (j.run_id, j.step_id) = (d.run_id, d.step_id);
        END IF;
    END IF;

    UPDATE tidegate.runs r
    SET status = n.status, paused = n.paused, last_event = n.last_event, last_step = n.last_step, main_steps = n.main_steps,
        wait = n.wait, wake_at = n.wake_at, deadline_at = n.deadline_at, meter = n.meter, started_at = n.started_at,
        finished_at = n.finished_at, output = coalesce(n.output, r.output), error = n.error, budget_gate = n.budget_gate
    FROM json_to_recordset(_runs) AS n (
        id uuid, status text, paused bool, last_event bigint, last_step int, main_steps int, wait json, wake_at timestamptz,
        deadline_at timestamptz, meter json, started_at timestamptz, finished_at timestamptz, output json, error json, budget_gate uuid)
    WHERE r.id = n.id AND r.id = ANY(_run_ids);

    IF _jobs IS NOT NULL THEN
        INSERT INTO tidegate.jobs (run_id, step_id, root_id, tenant, workflow, version, queue, priority, node, kind, source_step,
                                   run_at, paused, blocked_on, woken_at, epoch, worker_id, started_at, notes, failures, crashes)
        SELECT run_id, step_id, root_id, tenant, workflow, version,
               coalesce((SELECT w.queues ->> j.node FROM tidegate.workflows w
                         WHERE (w.name, w.version) = (j.workflow COLLATE "default", j.version)), 'default'),
               priority, node, kind, source_step, run_at, paused, blocked_on, woken_at, epoch, worker_id, started_at,
               notes, failures, crashes
        FROM json_populate_recordset(NULL::tidegate.jobs, _jobs) j
        ON CONFLICT (run_id, step_id) DO UPDATE
        SET run_at = excluded.run_at, paused = excluded.paused, blocked_on = excluded.blocked_on,
            woken_at = excluded.woken_at, worker_id = excluded.worker_id, started_at = excluded.started_at,
            notes = excluded.notes, failures = excluded.failures, crashes = excluded.crashes;
    END IF;
    IF _inputs IS NOT NULL THEN
        INSERT INTO tidegate.step_inputs (run_id, step_id, input)
        SELECT run_id, step_id, coalesce(input, 'null') FROM json_populate_recordset(NULL::tidegate.step_inputs, _inputs);
    END IF;
    IF _steps IS NOT NULL THEN
        INSERT INTO tidegate.steps SELECT * FROM json_populate_recordset(NULL::tidegate.steps, _steps);
    END IF;
    IF _spent IS NOT NULL THEN
        DELETE FROM tidegate.once_results WHERE ctid = ANY(ARRAY(
            SELECT o.ctid FROM json_array_elements(_spent) step, LATERAL (
                SELECT ctid FROM tidegate.once_results WHERE (run_id, step_id) = ((step ->> 0)::uuid, (step ->> 1)::int) OFFSET 0) o));
    END IF;
    IF _attempts IS NOT NULL THEN
        INSERT INTO tidegate.attempts SELECT * FROM json_populate_recordset(NULL::tidegate.attempts, _attempts);
    END IF;
    IF _fields IS NOT NULL THEN
        INSERT INTO tidegate.state_fields (run_id, step_id, field, value)
        SELECT run_id, step_id, field, CASE WHEN NOT removed THEN coalesce(value, 'null') END
        FROM json_to_recordset(_fields) AS f (run_id uuid, step_id int, field text, value json, removed bool);
    END IF;
    IF _events IS NOT NULL THEN
        INSERT INTO tidegate.events SELECT * FROM json_populate_recordset(NULL::tidegate.events, _events);
    END IF;
    IF _gates IS NOT NULL THEN
        INSERT INTO tidegate.gates (id, run_id, root_id, tenant, step_id, name, payload, groups, opened_at, deadline_at)
        SELECT id, run_id, root_id, tenant, step_id, name, coalesce(payload, 'null'), groups, opened_at, deadline_at
        FROM json_populate_recordset(NULL::tidegate.gates, _gates);
    END IF;
    IF _gate_changes IS NOT NULL THEN
        -- A gate that is open to everyone stays so when it is escalated.
        WITH changed AS (
            UPDATE tidegate.gates g
            SET status = c.status, decided_by = c.decided_by,
                decision = CASE WHEN c.decided_by IS NOT NULL THEN coalesce(c.decision, 'null') END,
                groups = CASE WHEN c.added_group IS NULL OR g.groups = '{}' THEN g.groups ELSE g.groups || c.added_group END,
                closed_at = CASE WHEN c.status <> 'open' THEN c.at END
            FROM json_to_recordset(_gate_changes)
                 AS c (id uuid, status text, added_group text, decision json, decided_by text, at timestamptz)
            WHERE g.id = c.id AND g.run_id = ANY(_run_ids) RETURNING g.*)
        INSERT INTO tidegate.audit (tenant, id, at, actor, action, run_id, detail)
        SELECT tenant, tidegate.new_id(), closed_at, decided_by, 'gate.decide', run_id,
               json_build_object('gate_id', id, 'gate', name, 'action', left(decision ->> 'action', 100))
        FROM changed WHERE decided_by IS NOT NULL;
    END IF;
    IF _notices IS NOT NULL THEN
        -- After the gates, whose groups it reads.
        INSERT INTO tidegate.deliveries (run_id, id, tenant, scope, destination, occasion, event_id, gate_id, due_at, created_at)
        SELECT n.run_id, tidegate.new_id(), n.tenant, d.tenant, d.name, n.occasion, n.event_id, n.gate_id, due, due
        FROM tidegate.destinations d
        JOIN json_to_recordset(_notices) AS n (run_id uuid, event_id bigint, tenant text, workflow text, is_child bool,
                                               occasion text, gate_id uuid, is_timer bool, at timestamptz)
          ON d.tenant IN ('', n.tenant) AND n.occasion = ANY(d.occasions) AND (d.workflows = '{}' OR n.workflow = ANY(d.workflows))
        CROSS JOIN LATERAL (SELECT CASE WHEN n.is_timer THEN n.at + d.overdue_after ELSE n.at END AS due) timer
        WHERE NOT d.is_gone AND d.wanted_until > now() AND due IS NOT NULL AND CASE
            WHEN n.gate_id IS NULL THEN d.children OR NOT n.is_child
            ELSE d.groups = '{}' OR (SELECT g.groups = '{}' OR g.groups && d.groups FROM tidegate.gates g WHERE g.id = n.gate_id) END;
    END IF;
    RETURN pg_current_xact_id()::xid::text::bigint;
END
$$;
