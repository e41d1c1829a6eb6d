-- Enqueues a run and returns its id. The run takes the highest version that a live worker holds, or else the highest.
CREATE OR REPLACE FUNCTION tidegate.submit(workflow text, input jsonb, key text DEFAULT NULL, tenant text DEFAULT 'default')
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

CREATE OR REPLACE FUNCTION tidegate.submit(workflow text, input json, key text DEFAULT NULL, tenant text DEFAULT 'default')
RETURNS uuid LANGUAGE sql AS 'SELECT tidegate.submit(workflow, input::jsonb, key, tenant)';

-- Also settles which of the three a quoted literal means.
CREATE OR REPLACE FUNCTION tidegate.submit(workflow text, input text, key text DEFAULT NULL, tenant text DEFAULT 'default')
RETURNS uuid LANGUAGE sql AS 'SELECT tidegate.submit(workflow, input::jsonb, key, tenant)';
