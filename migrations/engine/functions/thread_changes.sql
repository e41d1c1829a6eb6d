-- Every change that a thread's turns before `_place` made, and whether a later one of them has replaced it.
CREATE OR REPLACE FUNCTION tidegate.thread_changes(_tenant text, _thread text, _workflow text, _place bigint)
RETURNS TABLE (run_id uuid, place bigint, step_id int, field text, value json, appended boolean, is_replaced boolean)
LANGUAGE sql STABLE AS $$
    SELECT t.run_id, t.place, f.step_id, f.field, f.value, f.appended,
           count(*) FILTER (WHERE NOT f.appended) OVER (
               PARTITION BY f.field ORDER BY t.place DESC, f.step_id DESC ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING) > 0
    FROM tidegate.turns t, LATERAL (SELECT * FROM tidegate.state_fields WHERE run_id = t.run_id OFFSET 0) f
    WHERE (t.tenant, t.thread, t.workflow) = (_tenant, _thread, _workflow) AND t.place < _place
$$;
