-- The reads that clients repeat. As plain statements they would keep a plan that was made while their table was small, and scan it.

CREATE OR REPLACE FUNCTION tidegate.position_of(_run uuid, _tenant text) RETURNS TABLE (status text, last_event bigint, root_id uuid)
LANGUAGE plpgsql STABLE ROWS 1 SET enable_seqscan = off AS $$
BEGIN
    -- Compared in this way, the tenant tempts the planner to none of its indexes.
    RETURN QUERY SELECT r.status, r.last_event, r.root_id FROM tidegate.runs r WHERE r.id = _run AND r.tenant || '' = _tenant;
END
$$;

CREATE OR REPLACE FUNCTION tidegate.events_after(_run uuid, _after bigint, _most bigint) RETURNS SETOF tidegate.events
LANGUAGE plpgsql STABLE SET enable_seqscan = off SET enable_bitmapscan = off AS $$
BEGIN
    RETURN QUERY SELECT * FROM tidegate.events WHERE run_id = _run AND id > _after ORDER BY id LIMIT _most;
END
$$;

CREATE OR REPLACE FUNCTION tidegate.gate(_gate uuid) RETURNS SETOF tidegate.gates
LANGUAGE plpgsql STABLE ROWS 1 SET enable_seqscan = off AS $$
BEGIN
    RETURN QUERY SELECT * FROM tidegate.gates WHERE id = _gate;
END
$$;
