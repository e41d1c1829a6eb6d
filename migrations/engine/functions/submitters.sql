-- Who submitted the family `_root`, as a list.
CREATE OR REPLACE FUNCTION tidegate.submitters(_root uuid) RETURNS json LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN ('[]'::jsonb || coalesce((SELECT submitted_by::jsonb FROM tidegate.runs WHERE id = _root), '[]'))::json;
END
$$;
