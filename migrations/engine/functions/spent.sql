-- What is spent, and what is reserved by calls other than `_except`: by the family of `_root` if that is given, or else by the tenant today.
--
-- With `_fold`, for which the caller holds that budget's lock, the calls that have ended go into a total once they are many. So the
-- cost of a check does not grow with the calls before it.
CREATE OR REPLACE FUNCTION tidegate.spent(_tenant text, _root uuid, _except uuid, _fold boolean,
                                          OUT spent_usd float8, OUT spent_tokens bigint, OUT reserved_usd float8, OUT reserved_tokens bigint)
LANGUAGE plpgsql
SET plan_cache_mode = force_generic_plan SET enable_seqscan = off SET enable_bitmapscan = off SET jit = off AS $$
DECLARE
    _midnight CONSTANT timestamptz := date_trunc('day', tidegate.now(), 'UTC');
    _owner CONSTANT text := coalesce(_root::text, _tenant);
    _day CONSTANT date := CASE WHEN _root IS NULL THEN (_midnight AT TIME ZONE 'UTC')::date ELSE 'epoch' END;
    _ended bigint;
BEGIN
    WITH uncounted AS (
        SELECT run_id, id, state FROM tidegate.usage WHERE _root IS NOT NULL AND root_id = _root AND NOT in_family_total
        UNION ALL
        SELECT run_id, id, state FROM tidegate.usage WHERE _root IS NULL AND tenant = _tenant AND at >= _midnight AND NOT in_daily_total
    ), calls AS (
        SELECT l.*, u.state <> 'reserved' AS has_ended FROM uncounted u, LATERAL (
            SELECT state, cost_usd, input_tokens + output_tokens AS tokens FROM tidegate.ledger WHERE (run_id, id) = (u.run_id, u.id) OFFSET 0) l
        WHERE u.id <> _except
        UNION ALL
        SELECT state, cost_usd, input_tokens + output_tokens, false FROM tidegate.spending
        WHERE _root IS NULL AND run_id IS NULL AND tenant = _tenant AND at >= _midnight AND id <> _except
        UNION ALL
        SELECT 'reported', usd, tokens, false FROM tidegate.totals WHERE (owner, day) = (_owner, _day)
    )
    SELECT coalesce(sum(cost_usd) FILTER (WHERE state <> 'reserved'), 0), coalesce(sum(tokens) FILTER (WHERE state <> 'reserved'), 0),
           coalesce(sum(cost_usd) FILTER (WHERE state = 'reserved'), 0), coalesce(sum(tokens) FILTER (WHERE state = 'reserved'), 0),
           count(*) FILTER (WHERE has_ended)
    INTO spent_usd, spent_tokens, reserved_usd, reserved_tokens, _ended FROM calls;

    IF _fold AND _ended >= 50 THEN
        -- A row that is being written is left for the next time, so that no lock is waited for.
        WITH ended AS (
            SELECT ARRAY(SELECT ctid FROM tidegate.usage WHERE _root IS NOT NULL AND root_id = _root AND NOT in_family_total
                         AND state <> 'reserved' FOR NO KEY UPDATE SKIP LOCKED)
                || ARRAY(SELECT ctid FROM tidegate.usage WHERE _root IS NULL AND tenant = _tenant AND at >= _midnight AND NOT in_daily_total
                         AND state <> 'reserved' FOR NO KEY UPDATE SKIP LOCKED) AS addresses
        ), counted AS (
            UPDATE tidegate.usage SET in_family_total = in_family_total OR _root IS NOT NULL, in_daily_total = in_daily_total OR _root IS NULL
            WHERE ctid = ANY((SELECT addresses FROM ended)::tid[]) RETURNING cost_usd, input_tokens + output_tokens AS tokens
        )
        INSERT INTO tidegate.totals AS t SELECT _owner, _day, coalesce(sum(cost_usd), 0), coalesce(sum(tokens), 0) FROM counted
        ON CONFLICT (owner, day) DO UPDATE SET usd = t.usd + excluded.usd, tokens = t.tokens + excluded.tokens;
    END IF;
END
$$;
