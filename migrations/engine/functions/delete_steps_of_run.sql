-- A foreign key would cost each of a step's five rows a query. These tables are written only under the lock of
-- the run's family, which a delete needs too, so a trigger can stand in for the cascade.
CREATE OR REPLACE FUNCTION tidegate.delete_steps_of_run() RETURNS trigger LANGUAGE plpgsql
SET enable_seqscan = off SET jit = off AS $$
BEGIN
    DELETE FROM tidegate.jobs WHERE run_id = OLD.id;
    DELETE FROM tidegate.step_inputs WHERE run_id = OLD.id;
    DELETE FROM tidegate.steps WHERE run_id = OLD.id;
    IF NOT (OLD.remembers AND OLD.status = 'succeeded') THEN
        DELETE FROM tidegate.state_fields WHERE run_id = OLD.id;
    END IF;
    -- A thread that was named after the run goes on from its blobs.
    DELETE FROM tidegate.blobs WHERE (tenant, owner) = (OLD.tenant, OLD.id::text)
    AND NOT EXISTS (SELECT FROM tidegate.threads WHERE (tenant, key) = (OLD.tenant, OLD.id::text));
    DELETE FROM tidegate.events WHERE run_id = OLD.id;
    DELETE FROM tidegate.totals WHERE (owner, day) = (OLD.id::text, 'epoch');
    RETURN NULL;
END
$$;
