-- The two lowest priorities mark the runs of a backtest. Jobs, children and forks all inherit a priority, so a step knows of
-- its sandbox with no query, and none can leave it.
UPDATE tidegate.runs SET priority = -32766 WHERE priority < -32766;
UPDATE tidegate.jobs SET priority = -32766 WHERE priority < -32766;

DROP FUNCTION IF EXISTS tidegate.claim_jobs, tidegate.heads;

-- Records now outlive their step, unless it has one with this mark.
ALTER TABLE tidegate.once_results ADD is_to_forget boolean NOT NULL DEFAULT false;

-- What each step of a sandboxed run stands for in the run that it replays. Step 0 names that run, if there is one.
CREATE TABLE tidegate.replays (
    run_id        uuid NOT NULL REFERENCES tidegate.runs ON DELETE CASCADE,
    step_id       int  NOT NULL,
    original_run  uuid,
    -- Set if that step began from the very same state and input.
    same_as_step  int,
    -- False if its result was copied, and its node did not run.
    is_played     boolean NOT NULL,
    PRIMARY KEY (run_id, step_id)
);

-- Runs that were chosen once, so that later backtests can be compared.
CREATE TABLE tidegate.backtest_sets (
    tenant   text NOT NULL,
    workflow text NOT NULL,
    name     text NOT NULL,
    runs     uuid[] NOT NULL,
    PRIMARY KEY (tenant, workflow, name)
);

CREATE FUNCTION tidegate.unless_sandboxed() RETURNS trigger LANGUAGE plpgsql SET enable_seqscan = off AS $$
BEGIN
    RETURN CASE WHEN (SELECT priority FROM tidegate.runs WHERE id = NEW.run_id) < -32766 THEN NULL ELSE NEW END;
END
$$;

-- Whatever writes them, nothing is sent about a sandboxed run, and a replayed decision is nobody's act.
CREATE TRIGGER unless_sandboxed BEFORE INSERT ON tidegate.deliveries FOR EACH ROW EXECUTE FUNCTION tidegate.unless_sandboxed();
CREATE TRIGGER unless_sandboxed BEFORE INSERT ON tidegate.audit
FOR EACH ROW WHEN (NEW.action = 'gate.decide' AND NEW.actor = 'deadline') EXECUTE FUNCTION tidegate.unless_sandboxed();
