-- While few gates are open, reading all of them looks as cheap as finding one by its key, and such a plan outlives a large batch.
-- The second condition always holds, but the planner knows that only of a query that gives the index's first column.
DROP INDEX tidegate.gates_open, tidegate.gates_open_by_family;
CREATE INDEX gates_open ON tidegate.gates (tenant, id, opened_at) WHERE closed_at IS NULL AND tenant IS NOT NULL;
CREATE INDEX gates_open_by_family ON tidegate.gates (root_id) WHERE closed_at IS NULL AND root_id IS NOT NULL;
