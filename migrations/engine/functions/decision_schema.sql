-- What a gate of a workflow takes, for a visit that has no schema of its own.
CREATE OR REPLACE FUNCTION tidegate.decision_schema(_workflow text, _version int, _gate text) RETURNS json LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN (SELECT node -> 'decision_schema' FROM tidegate.workflows w, json_array_elements(w.graph -> 'nodes') node
            WHERE (w.name, w.version) = (_workflow, _version) AND node ->> 'name' = _gate);
END
$$;
