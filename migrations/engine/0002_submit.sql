-- Starting runs. Rust and SQL callers share `start_runs`, so an idempotency key means the same to both.

-- A UUIDv7: a random UUID with the time in its first 48 bits, and version 4 turned into 7.
CREATE FUNCTION tidegate.new_id() RETURNS uuid LANGUAGE sql VOLATILE AS $$
    SELECT encode(set_bit(set_bit(
        overlay(uuid_send(gen_random_uuid())
                PLACING substring(int8send((extract(epoch FROM clock_timestamp()) * 1000)::bigint) FROM 3) FROM 1 FOR 6),
        52, 1), 53, 1), 'hex')::uuid
$$;

CREATE TYPE tidegate.run_request AS (
    id uuid, tenant text, project text, workflow text, version int, priority smallint, input json,
    input_checked boolean, idempotency_key text, start_at timestamptz, deadline_seconds double precision,
    execution_seconds double precision, ancestors uuid[], parent_step int, parent_node text, parent_source int,
    forked_from uuid, forked_step int, schedule text, budget jsonb
);

-- Two spellings of one request have one hash: `jsonb` sorts keys, and null fields are dropped.
CREATE FUNCTION tidegate.request_hash(r tidegate.run_request) RETURNS bytea LANGUAGE sql STABLE AS $$
    SELECT sha256(convert_to(jsonb_strip_nulls(jsonb_build_array(
        r.workflow, coalesce(r.input::jsonb, 'null'), r.project, coalesce(r.priority, 0), extract(epoch FROM r.start_at),
        r.deadline_seconds, r.execution_seconds, r.forked_from, r.forked_step, r.budget))::text, 'UTF8'))
$$;

-- Answers each request, in order: with its new run, or with the run that its key began and whether that differed.
CREATE FUNCTION tidegate.start_runs(requests json) RETURNS TABLE (run uuid, created boolean, differs boolean)
LANGUAGE plpgsql AS $$
DECLARE
    asked tidegate.run_request[] := ARRAY(SELECT json_populate_recordset(NULL::tidegate.run_request, requests));
BEGIN
    WITH wanted AS (
        SELECT r.*, w.entry_node, w.hook_node, coalesce(w.queues ->> w.entry_node, 'default') AS queue,
               greatest(r.start_at, tidegate.now()) AS due,
               coalesce(r.deadline_seconds, w.deadline_seconds) AS deadline,
               coalesce(r.execution_seconds, w.execution_seconds) AS execution,
               CASE WHEN r.idempotency_key IS NOT NULL THEN tidegate.request_hash(r) END AS hash
        FROM unnest(asked) r JOIN tidegate.workflows w ON (w.name, w.version) = (r.workflow, r.version)
    ), new_runs AS (
        INSERT INTO tidegate.runs (
            id, tenant, project, workflow, version, priority, input, input_checked, idempotency_key, request_hash,
            ancestors, parent_id, parent_step, parent_node, parent_source, forked_from, forked_step, schedule,
            hook_node, deadline_seconds, deadline_at, wake_at, execution_seconds, budget)
        SELECT id, tenant, project, workflow, version, coalesce(priority, 0), coalesce(input, 'null'),
               coalesce(input_checked, false), idempotency_key, hash, coalesce(ancestors, '{}'),
               ancestors[cardinality(ancestors)], parent_step, parent_node, parent_source, forked_from, forked_step,
               schedule, hook_node, deadline, due + make_interval(secs => deadline),
               due + make_interval(secs => deadline), execution, budget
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

-- Enqueues a run and returns its id. The run takes the highest version that a live worker holds, or else the highest.
CREATE FUNCTION tidegate.submit(workflow text, input jsonb, key text DEFAULT NULL, tenant text DEFAULT 'default')
RETURNS uuid LANGUAGE plpgsql AS $$
DECLARE
    known tidegate.workflows;
    started record;
BEGIN
    SELECT * INTO known FROM tidegate.workflows w WHERE w.name = submit.workflow
    ORDER BY EXISTS (SELECT FROM tidegate.workers WHERE w.name || '@' || w.version = ANY (workflows)
                     AND only_run IS NULL AND renewed_at + lease > now()) DESC, w.version DESC LIMIT 1;
    IF NOT FOUND THEN
        RAISE 'there is no workflow "%"', workflow USING ERRCODE = 'invalid_parameter_value',
            HINT = 'Use one of: ' || coalesce((SELECT string_agg(DISTINCT name, ', ') FROM tidegate.workflows), 'none yet; start a worker');
    END IF;
    IF tenant IS NULL OR EXISTS (SELECT FROM unnest(ARRAY[key, tenant]) label
                                 WHERE btrim(label) = '' OR octet_length(label) > 255 OR label ~ '[[:cntrl:]]') THEN
        RAISE 'the key and the tenant must each be 1 to 255 bytes of text, without control characters'
            USING ERRCODE = 'invalid_parameter_value';
    END IF;
    IF octet_length(input::text) > known.input_bytes THEN
        RAISE 'the input is % bytes, over the limit of %', octet_length(input::text), known.input_bytes
            USING ERRCODE = 'program_limit_exceeded', HINT = 'Make it smaller or raise limits.input_bytes.';
    END IF;
    -- Each of these would make the run unreadable to every client, not only to its workflow.
    IF input @? format('strict $.**{%s} ? (@.type() == "array" || @.type() == "object")', known.json_depth)::jsonpath THEN
        RAISE 'the input is nested deeper than the limit of % levels', known.json_depth
            USING ERRCODE = 'program_limit_exceeded', HINT = 'Flatten it.';
    END IF;
    IF input @? 'strict $.** ? (@.type() == "number" && @.abs() > 1e308)' THEN
        RAISE 'the input holds a number above 1e308' USING ERRCODE = 'numeric_value_out_of_range', HINT = 'Give it as text.';
    END IF;
    IF input @? 'strict $.** ? (@.type() == "object").keyvalue() ? (@.key starts with "$serde_json::private::")' THEN
        RAISE 'the input has a key that begins with "$serde_json::private::", which is reserved'
            USING ERRCODE = 'invalid_parameter_value', HINT = 'Rename it.';
    END IF;

    SELECT * INTO started FROM tidegate.start_runs(json_build_array(json_build_object(
        'id', tidegate.new_id(), 'tenant', tenant, 'workflow', workflow, 'version', known.version, 'input', input,
        'idempotency_key', key)));
    IF started.differs THEN
        RAISE 'the key "%" started run % with a different request', key, started.run
            USING ERRCODE = 'unique_violation', HINT = 'Repeat that request, or use a new key.';
    END IF;
    RETURN started.run;
END
$$;

CREATE FUNCTION tidegate.submit(workflow text, input json, key text DEFAULT NULL, tenant text DEFAULT 'default')
RETURNS uuid LANGUAGE sql AS 'SELECT tidegate.submit(workflow, input::jsonb, key, tenant)';

-- Also settles which of the three a quoted literal means.
CREATE FUNCTION tidegate.submit(workflow text, input text, key text DEFAULT NULL, tenant text DEFAULT 'default')
RETURNS uuid LANGUAGE sql AS 'SELECT tidegate.submit(workflow, input::jsonb, key, tenant)';
