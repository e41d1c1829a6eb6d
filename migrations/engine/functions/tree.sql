-- A run and its descendants; with `_awaited`, only those that it is waiting for.
--
-- After one wide fan-out, the statistics say that a parent has nearly all runs for children. Left to itself, the planner
-- then scans the table once for each of them.
CREATE OR REPLACE FUNCTION tidegate.tree(_run uuid, _awaited boolean DEFAULT false) RETURNS SETOF uuid LANGUAGE plpgsql STABLE ROWS 2
SET plan_cache_mode = force_generic_plan SET enable_seqscan = off SET enable_bitmapscan = off SET jit = off AS $$
BEGIN
    RETURN QUERY
    WITH RECURSIVE tree AS (
        SELECT id, standing FROM tidegate.runs WHERE id = _run
        UNION ALL
        SELECT child.id, child.standing FROM tree, LATERAL (
            SELECT id, standing, finished_at FROM tidegate.runs WHERE parent_id = tree.id OFFSET 0) child
        WHERE (NOT _awaited OR tree.standing = 'blocked_by_child') AND (NOT _awaited OR child.finished_at IS NULL))
    SELECT id FROM tree;
END
$$;
