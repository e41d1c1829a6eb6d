-- Whether a writer's idea of the time is near enough to the database's, and not ahead of it.
CREATE OR REPLACE FUNCTION tidegate.is_about_now(_time timestamptz) RETURNS boolean LANGUAGE sql STABLE
AS $$ SELECT tidegate.now() BETWEEN _time AND _time + interval '250 ms' $$;

-- Locks the runs and their families without waiting, and says whether all are locked and still have the given versions.
-- `_runs` is in order. It is planned under its callers' settings.
CREATE OR REPLACE FUNCTION tidegate.lock_unchanged(_runs uuid[], _versions bigint[], _roots_of_children uuid[])
RETURNS boolean LANGUAGE plpgsql AS $$
DECLARE
    _found bigint;
BEGIN
    IF _roots_of_children <> '{}' THEN
        PERFORM FROM tidegate.runs WHERE id = ANY(_roots_of_children) FOR NO KEY UPDATE SKIP LOCKED;
        GET DIAGNOSTICS _found = ROW_COUNT;
        IF _found < cardinality(_roots_of_children) THEN
            RETURN false;
        END IF;
    END IF;
    PERFORM FROM tidegate.runs WHERE id = ANY(_runs) AND xmin::text::bigint = _versions[width_bucket(id, _runs)]
    FOR NO KEY UPDATE SKIP LOCKED;
    GET DIAGNOSTICS _found = ROW_COUNT;
    RETURN _found = cardinality(_runs);
END
$$;

-- Whether a lone run's row can be written without a wait. A row that no other transaction has ever locked needs no lock to tell.
CREATE OR REPLACE FUNCTION tidegate.is_free(_xmin xid, _xmax xid, _runs uuid[], _versions bigint[]) RETURNS boolean LANGUAGE sql
AS $$ SELECT CASE WHEN _xmax = '0' OR _xmax = _xmin THEN true ELSE tidegate.lock_unchanged(_runs, _versions, NULL) END $$;
