-- Why a run is not simply done. It changes only when a run parks, wakes or ends, so that the updates of ordinary steps touch no index.
CREATE OR REPLACE FUNCTION tidegate.standing(status text, budget_gate uuid, wait json) RETURNS text LANGUAGE sql IMMUTABLE AS $$
SELECT CASE
    WHEN status = 'succeeded' THEN NULL
    WHEN status IN ('failed', 'cancelled', 'paused') THEN status
    WHEN budget_gate IS NOT NULL THEN 'over_budget'
    WHEN wait -> 'plan' ->> 'child' IS NOT NULL THEN 'blocked_by_child'
    WHEN status = 'waiting' THEN 'waiting_for_' || (wait ->> 'for')
    ELSE 'moving' END
$$;
