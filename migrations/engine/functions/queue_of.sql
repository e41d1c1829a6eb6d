-- The queue of a node, from a workflow's `queues`. `*` stands for the nodes that a dynamic graph does not draw.
CREATE OR REPLACE FUNCTION tidegate.queue_of(queues jsonb, node text) RETURNS text LANGUAGE sql IMMUTABLE
AS $$ SELECT coalesce(queues ->> node, queues ->> '*', 'default') $$;
