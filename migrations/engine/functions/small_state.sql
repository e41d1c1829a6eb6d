-- A run's state, if it is small and simple enough to come with a claim, and how many fields it has stored. This reads every change of
-- the state, so a long run is left to the worker's own read. It is planned as a part of the query that names it.
CREATE OR REPLACE FUNCTION tidegate.small_state(_run uuid, _main_steps int, _remembers boolean)
RETURNS TABLE (fields bigint, state json) LANGUAGE sql STABLE AS $$
    SELECT count(*),
           CASE WHEN _main_steps <= 100 AND NOT _remembers AND bool_and(NOT appended AND coalesce(pg_column_size(value), 0) <= 2000) IS NOT FALSE
                THEN coalesce(json_object_agg(field, value ORDER BY field) FILTER (WHERE pg_column_size(value) <= 2000), '{}') END
    FROM (SELECT DISTINCT ON (field) field, value, appended FROM tidegate.state_fields
          WHERE run_id = _run AND _main_steps <= 100 ORDER BY field DESC, step_id DESC) latest
$$;
