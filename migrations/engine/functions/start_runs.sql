-- Answers each request, in order: with its new run, or with the run that its key began and whether that differed.
CREATE OR REPLACE FUNCTION tidegate.start_runs(requests json) RETURNS TABLE (run uuid, created boolean, differs boolean)
LANGUAGE plpgsql AS $$
DECLARE
    asked tidegate.run_request[] := ARRAY(SELECT json_populate_recordset(NULL::tidegate.run_request, requests));
BEGIN
    WITH wanted AS (
        SELECT r.*, w.entry_node, w.hook_node, tidegate.queue_of(w.queues, w.entry_node) AS queue,
               w.remembers AND r.thread IS NOT NULL AS remembers,
               greatest(r.start_at, tidegate.now()) AS due,
               coalesce(r.deadline_seconds, w.deadline_seconds) AS deadline,
               coalesce(r.execution_seconds, w.execution_seconds) AS execution,
               CASE WHEN r.idempotency_key IS NOT NULL THEN tidegate.request_hash(r) END AS hash
        FROM unnest(asked) r JOIN tidegate.workflows w ON (w.name, w.version) = (r.workflow, r.version)
    ), new_runs AS (
        INSERT INTO tidegate.runs (
            id, tenant, project, workflow, version, priority, input, input_checked, idempotency_key, request_hash,
            ancestors, parent_id, parent_step, parent_node, parent_source, forked_from, forked_step, schedule,
            hook_node, deadline_seconds, deadline_at, wake_at, execution_seconds, budget, thread, remembers, context)
        SELECT id, tenant, project, workflow, version, coalesce(priority, 0), coalesce(input, 'null'),
               coalesce(input_checked, false), idempotency_key, hash, coalesce(ancestors, '{}'),
               ancestors[cardinality(ancestors)], parent_step, parent_node, parent_source, forked_from, forked_step,
               schedule, hook_node, deadline, due + make_interval(secs => deadline),
               due + make_interval(secs => deadline), execution, budget, thread, remembers, context
        -- In key order, so that two batches with the same keys cannot deadlock.
        FROM wanted ORDER BY idempotency_key, id
        ON CONFLICT (tenant, idempotency_key) WHERE idempotency_key IS NOT NULL DO NOTHING
        RETURNING id, root_id, priority
    )
    INSERT INTO tidegate.jobs (run_id, step_id, root_id, tenant, workflow, version, queue, priority, node, kind, run_at)
    SELECT id, 1, n.root_id, tenant, workflow, version, queue, n.priority, entry_node, 'node', due
    FROM new_runs n JOIN wanted USING (id);

    RETURN QUERY
    SELECT coalesce(known.id, (request).id), coalesce(known.id = (request).id, true),
           CASE WHEN known.id IS NULL THEN false ELSE known.request_hash <> tidegate.request_hash(request) END
    -- Unnested side by side, because a subscript walks the array from its start each time.
    FROM (SELECT unnest(asked) AS request, generate_subscripts(asked, 1) AS place) requests LEFT JOIN LATERAL (
        SELECT id, request_hash FROM tidegate.runs
        WHERE tenant = (request).tenant AND idempotency_key = (request).idempotency_key LIMIT 1
    ) known ON true ORDER BY place;
END
$$;
