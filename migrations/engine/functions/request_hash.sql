-- Two spellings of one request have one hash: `jsonb` sorts keys, and null fields are dropped.
CREATE OR REPLACE FUNCTION tidegate.request_hash(r tidegate.run_request) RETURNS bytea LANGUAGE sql STABLE AS $$
    SELECT sha256(convert_to(jsonb_strip_nulls(jsonb_build_array(
        r.workflow, coalesce(r.input::jsonb, 'null'), r.project, coalesce(r.priority, 0), extract(epoch FROM r.start_at),
        r.deadline_seconds, r.execution_seconds, r.forked_from, r.forked_step, r.budget)
        || CASE WHEN r.thread IS NULL AND r.context IS NULL THEN '[]' ELSE jsonb_build_array(r.thread, r.context::jsonb) END)::text, 'UTF8'))
$$;
