-- Answers each request, in order: with its new run, or with the run that its key began and whether that differed.
--
-- It joins no two lists, and looks each row up by its key: a plan that was made for one request also serves ten thousand.
CREATE OR REPLACE FUNCTION tidegate.start_runs(requests json) RETURNS TABLE (run uuid, created boolean, differs boolean)
LANGUAGE plpgsql
SET plan_cache_mode = force_generic_plan SET enable_seqscan = off SET enable_bitmapscan = off SET enable_sort = off SET jit = off AS $$
DECLARE
    asked tidegate.run_request[] := ARRAY(SELECT json_populate_recordset(NULL::tidegate.run_request, requests));
BEGIN
    INSERT INTO tidegate.runs (
        id, submitted_by, tenant, project, workflow, version, priority, input, input_checked, idempotency_key, request_hash,
        ancestors, root_id, parent_id, parent_step, parent_node, parent_source, forked_from, forked_step, schedule,
        hook_node, deadline_seconds, deadline_at, wake_at, execution_seconds, budget, thread, remembers, context)
    SELECT id, submitted_by, tenant, project, workflow, version, coalesce(priority, 0), coalesce(input, 'null'),
           coalesce(input_checked, false), idempotency_key, CASE WHEN idempotency_key IS NOT NULL THEN tidegate.request_hash(r) END,
           coalesce(ancestors, '{}'), coalesce(ancestors[1], id), ancestors[cardinality(ancestors)], parent_step, parent_node, parent_source,
           forked_from, forked_step, schedule, w.hook_node, w.deadline, w.deadline_at, w.deadline_at, w.execution, budget, thread, w.remembers, context
    FROM unnest(asked) r, LATERAL (
        SELECT hook_node, remembers AND r.thread IS NOT NULL AS remembers, coalesce(r.execution_seconds, execution_seconds) AS execution,
               coalesce(r.deadline_seconds, deadline_seconds) AS deadline,
               greatest(r.start_at, tidegate.now()) + make_interval(secs => coalesce(r.deadline_seconds, deadline_seconds)) AS deadline_at
        FROM tidegate.workflows WHERE (name, version) = (r.workflow, r.version) OFFSET 0) w
    -- In key order, so that two batches with the same keys cannot deadlock.
    ORDER BY idempotency_key, id
    ON CONFLICT (tenant, idempotency_key) WHERE idempotency_key IS NOT NULL DO NOTHING;

    IF EXISTS (SELECT FROM unnest(asked) WHERE title IS NOT NULL) THEN
        INSERT INTO tidegate.captions (run_id, tenant, title, words)
        SELECT id, tenant, title, array_to_tsvector(words) FROM unnest(asked) r
        WHERE title IS NOT NULL AND (SELECT true FROM tidegate.runs WHERE id = r.id);
    END IF;

    -- Unnested side by side, because a subscript walks the array from its start each time.
    RETURN QUERY
    WITH answers AS MATERIALIZED (
        SELECT request, place, known.*
        FROM (SELECT unnest(asked) AS request, generate_subscripts(asked, 1) AS place) requests LEFT JOIN LATERAL (
            -- In a small table, any index that begins with the tenant seems as good. Only the right one gives this order without a sort.
            SELECT id AS known_id, request_hash, idempotency_key AS key FROM tidegate.runs
            WHERE tenant = (request).tenant AND idempotency_key >= (request).idempotency_key ORDER BY idempotency_key LIMIT 1
        ) known ON key = (request).idempotency_key
    ), jobs AS (
        INSERT INTO tidegate.jobs (run_id, step_id, root_id, tenant, workflow, version, queue, priority, node, kind, run_at)
        SELECT (request).id, 1, coalesce((request).ancestors[1], (request).id), (request).tenant, (request).workflow, (request).version,
               w.queue, coalesce((request).priority, 0), w.entry_node, 'node', greatest((request).start_at, tidegate.now())
        FROM answers, LATERAL (
            SELECT entry_node, tidegate.queue_of(queues, entry_node) AS queue FROM tidegate.workflows
            WHERE (name, version) = ((request).workflow, (request).version) OFFSET 0) w
        WHERE coalesce(known_id = (request).id, true)
    )
    SELECT coalesce(known_id, (request).id), coalesce(known_id = (request).id, true),
           CASE WHEN known_id IS NULL THEN false ELSE request_hash <> tidegate.request_hash(request) END
    FROM answers ORDER BY place;
END
$$;
