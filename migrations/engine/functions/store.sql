-- Stores what a round of transitions decided, and returns the version that the runs' rows now have. A kind of
-- row that the round has none of is null.
--
-- A caller that does not hold the families' locks states what it assumed: the time, each run's version, and each
-- finished job's epoch. If any of that is not so, or a family is locked, nothing is written and the version is null.
--
-- A row that contradicts itself would be a fault of ours. It gets a null in a column that takes none, and so is refused.
--
-- Reading rows from JSON turns a JSON null into an SQL null; `coalesce` turns it back.
CREATE OR REPLACE FUNCTION tidegate.store(
    _run_ids uuid[], _runs json, _done_runs uuid[], _done_steps int[], _jobs json, _inputs json, _steps json, _spent json,
    _attempts json, _fields json, _events json, _gates json, _gate_changes json, _notices json,
    _assumed_now timestamptz, _assumed_versions bigint[], _assumed_epochs int[],
    _blobs json DEFAULT NULL, _blob_contents bytea[] DEFAULT NULL, _roots_of_children uuid[] DEFAULT NULL
) RETURNS bigint LANGUAGE plpgsql
SET plan_cache_mode = force_generic_plan SET enable_seqscan = off SET enable_bitmapscan = off SET jit = off AS $$
DECLARE
    _found bigint;
    _done tid[];
    _timeout text;
    -- Set for a lone run, whose update is its lock.
    _version bigint;
BEGIN
    IF _assumed_now IS NOT NULL THEN
        _timeout := set_config('lock_timeout', '50ms', true);
        IF NOT tidegate.is_about_now(_assumed_now) THEN
            RETURN NULL;
        ELSIF cardinality(_run_ids) = 1 AND _runs IS NOT NULL AND _roots_of_children = '{}' THEN
            _version := _assumed_versions[1];
        ELSIF NOT tidegate.lock_unchanged(_run_ids, _assumed_versions, _roots_of_children) THEN
            RETURN NULL;
        END IF;
    END IF;

    IF _done_runs <> '{}' THEN
        -- A subquery for each job, since a join could be turned into a scan of all jobs.
        _done := ARRAY(
            SELECT (SELECT ctid FROM tidegate.jobs j
                    WHERE (j.run_id, j.step_id) = (d.run_id, d.step_id) AND seat IN (d.step_id, tidegate.last_seat())
                    AND (d.epoch IS NULL OR (j.epoch = d.epoch AND j.worker_id IS NOT NULL)))
            FROM unnest(_done_runs, _done_steps, _assumed_epochs) AS d (run_id, step_id, epoch));
        IF _assumed_now IS NOT NULL AND array_position(_done, NULL) IS NOT NULL THEN
            RETURN NULL;
        END IF;
    END IF;

    IF _runs IS NOT NULL THEN
        UPDATE tidegate.runs r
        SET budget_gate = n.budget_gate, paused = n.paused, last_event = n.last_event, last_step = n.last_step, main_steps = n.main_steps,
            wait = n.wait, wake_at = n.wake_at, deadline_at = n.deadline_at, meter = n.meter, started_at = n.started_at,
            finished_at = n.finished_at, error = n.error, output = coalesce(n.output, r.output),
            standing = tidegate.standing(n.status, n.budget_gate, n.wait),
            status = CASE WHEN n.finished_at IS NULL AND n.status IN ('queued', 'running', 'waiting', 'paused')
                            OR n.finished_at IS NOT NULL AND n.status IN ('succeeded', 'failed', 'cancelled')
                               AND n.wait IS NULL AND n.wake_at IS NULL THEN n.status END
        FROM json_to_recordset(_runs)
             AS n (id uuid, status text, budget_gate uuid, paused bool, last_event bigint, last_step int, main_steps int, wait json,
                   wake_at timestamptz, deadline_at timestamptz, meter json, started_at timestamptz, finished_at timestamptz,
                   error json, output json)
        WHERE r.id = n.id AND r.id = ANY(_run_ids)
          AND (_version IS NULL OR r.xmin::text::bigint = _version AND tidegate.is_free(r.xmin, r.xmax, _run_ids, _assumed_versions));
        IF _version IS NOT NULL AND NOT FOUND THEN
            RETURN NULL;
        END IF;
    END IF;

    IF _done IS NOT NULL THEN
        DELETE FROM tidegate.jobs WHERE ctid = ANY(_done);
        GET DIAGNOSTICS _found = ROW_COUNT;
        -- A row that was changed meanwhile has a new address.
        IF _found < cardinality(_done) THEN
            DELETE FROM tidegate.jobs j USING unnest(_done_runs, _done_steps) AS d (run_id, step_id)
            WHERE (j.run_id, j.step_id) = (d.run_id, d.step_id) AND seat IN (d.step_id, tidegate.last_seat());
        END IF;
    END IF;
    IF _jobs IS NOT NULL THEN
        INSERT INTO tidegate.jobs AS was (run_id, seat, step_id, root_id, tenant, workflow, version, queue, priority, node, kind, source_step,
                                          run_at, paused, blocked_on, woken_at, epoch, worker_id, started_at, notes, failures, crashes)
        SELECT run_id, CASE WHEN kind = 'branch' THEN step_id ELSE tidegate.last_seat() END, step_id, root_id, tenant, workflow, version,
               coalesce((SELECT tidegate.queue_of(w.queues, j.node) FROM tidegate.workflows w
                         WHERE (w.name, w.version) = (j.workflow COLLATE "default", j.version)), 'default'),
               priority, node, kind, source_step, run_at, paused, blocked_on, woken_at,
               CASE WHEN (worker_id IS NULL) = (started_at IS NULL) THEN epoch END, worker_id, started_at, notes, failures, crashes
        FROM json_populate_recordset(NULL::tidegate.jobs, _jobs) j
        ON CONFLICT (run_id, seat) DO UPDATE
        SET step_id = CASE WHEN was.step_id = excluded.step_id THEN was.step_id END,
            queue = excluded.queue, run_at = excluded.run_at, paused = excluded.paused, blocked_on = excluded.blocked_on,
            woken_at = excluded.woken_at, worker_id = excluded.worker_id, started_at = excluded.started_at,
            notes = excluded.notes, failures = excluded.failures, crashes = excluded.crashes;
    END IF;
    IF _inputs IS NOT NULL THEN
        INSERT INTO tidegate.step_inputs (run_id, step_id, input)
        SELECT run_id, step_id, coalesce(input, 'null') FROM json_populate_recordset(NULL::tidegate.step_inputs, _inputs);
    END IF;
    IF _steps IS NOT NULL THEN
        INSERT INTO tidegate.steps (run_id, step_id, node, kind, source_step, attempt, worker_id, started_at, finished_at,
                                    child_run, route, result, error, status)
        SELECT run_id, step_id, node, kind, source_step, attempt, worker_id, started_at, finished_at, child_run, route, result, error,
               CASE WHEN status = 'succeeded' AND error IS NULL OR status IN ('failed', 'cancelled') AND error IS NOT NULL THEN status END
        FROM json_populate_recordset(NULL::tidegate.steps, _steps);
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
        INSERT INTO tidegate.state_fields (run_id, step_id, field, value, appended)
        SELECT run_id, step_id, field, CASE WHEN NOT removed THEN coalesce(value, 'null') END, appended IS TRUE
        FROM json_to_recordset(_fields) AS f (run_id uuid, step_id int, field text, value json, removed bool, appended bool);
    END IF;
    IF _blobs IS NOT NULL THEN
        INSERT INTO tidegate.blobs (tenant, owner, key, place, step_id, content)
        SELECT DISTINCT ON (1, 2, 3) r.tenant, coalesce(r.thread, r.id::text), b.about ->> 2, coalesce(r.thread_place, 0), (b.about ->> 1)::int, b.content
        FROM ROWS FROM (json_array_elements(_blobs), unnest(_blob_contents)) WITH ORDINALITY AS b (about, content, number),
             LATERAL (SELECT id, tenant, thread, thread_place FROM tidegate.runs WHERE id = (b.about ->> 0)::uuid OFFSET 0) r
        ORDER BY 1, 2, 3, number DESC
        ON CONFLICT (tenant, owner, key) DO UPDATE SET place = excluded.place, step_id = excluded.step_id, content = excluded.content;
    END IF;
    IF _events IS NOT NULL THEN
        INSERT INTO tidegate.events SELECT * FROM json_populate_recordset(NULL::tidegate.events, _events);
    END IF;
    IF _gates IS NOT NULL THEN
        INSERT INTO tidegate.gates (id, run_id, root_id, tenant, step_id, place, name, payload, decision_schema, groups, opened_at, deadline_at, four_eyes)
        SELECT id, run_id, root_id, tenant, step_id, coalesce(place, 0), name, coalesce(payload, 'null'), decision_schema,
               groups, opened_at, deadline_at, four_eyes
        FROM json_populate_recordset(NULL::tidegate.gates, _gates);
    END IF;
    IF _gate_changes IS NOT NULL THEN
        -- A gate that is open to everyone stays so when it is escalated.
        WITH changed AS (
            UPDATE tidegate.gates g
            SET status = c.status, decided_by = c.decided_by, decided_by_key = c.decided_by_key, unchecked = c.unchecked IS TRUE,
                refusal = CASE WHEN c.refusal IS NULL THEN g.refusal
                               ELSE json_build_object('decision', g.decision, 'decided_by', g.decided_by, 'reason', c.refusal) END,
                decision = CASE WHEN c.decided_by IS NOT NULL THEN coalesce(c.decision, 'null') END,
                groups = CASE WHEN c.added_group IS NULL OR g.groups = '{}' THEN g.groups ELSE g.groups || c.added_group END,
                closed_at = CASE WHEN c.status <> 'open' THEN c.at END
            FROM json_to_recordset(_gate_changes)
                 AS c (id text, status text, added_group text, decision json, decided_by text, decided_by_key uuid, unchecked bool,
                       refusal text, at timestamptz)
            -- Compared as text, the ids tempt the planner to no merge with all gates.
            WHERE g.run_id = ANY(_run_ids) AND g.id::text = c.id
            RETURNING g.id, g.tenant, g.run_id, g.name, g.decision, g.decided_by, g.decided_by_key, g.closed_at)
        INSERT INTO tidegate.audit (tenant, id, at, actor, key_id, action, run_id, detail)
        SELECT tenant, tidegate.new_entry_id(), closed_at, decided_by, decided_by_key, 'gate.decide', run_id,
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
