//! Stores what a round of transitions decided.

use serde::Serialize;
use sqlx::PgConnection;

use super::rows::{RunRow, Writes};
use crate::{Error, RunId, outbox::notices};

// Reading rows from JSON turns a JSON null into an SQL null; `coalesce` turns it back.
const STORE: &str = "
WITH done_jobs AS (
    DELETE FROM tidegate.jobs j USING unnest($1::uuid[], $2::int[]) AS d (run_id, step_id)
    WHERE (j.run_id, j.step_id) = (d.run_id, d.step_id)
), put_jobs AS (
    INSERT INTO tidegate.jobs (run_id, step_id, root_id, tenant, workflow, version, queue, priority, node, kind,
                               source_step, run_at, paused, blocked_on, woken_at, epoch, worker_id, started_at,
                               notes, failures, crashes)
    SELECT run_id, step_id, root_id, tenant, workflow, version,
           coalesce((SELECT w.queues ->> j.node FROM tidegate.workflows w
                     WHERE (w.name, w.version) = (j.workflow COLLATE \"default\", j.version)), 'default'),
           priority, node, kind, source_step, run_at, paused, blocked_on, woken_at, epoch, worker_id, started_at,
           notes, failures, crashes
    FROM json_populate_recordset(NULL::tidegate.jobs, $3::json) j
    ON CONFLICT (run_id, step_id) DO UPDATE
    SET run_at = excluded.run_at, paused = excluded.paused, blocked_on = excluded.blocked_on,
        woken_at = excluded.woken_at, worker_id = excluded.worker_id, started_at = excluded.started_at,
        notes = excluded.notes, failures = excluded.failures, crashes = excluded.crashes
), put_inputs AS (
    INSERT INTO tidegate.step_inputs (run_id, step_id, input)
    SELECT run_id, step_id, coalesce(input, 'null') FROM json_populate_recordset(NULL::tidegate.step_inputs, $4::json)
), put_steps AS (
    INSERT INTO tidegate.steps (run_id, step_id, node, kind, source_step, status, attempt, worker_id, started_at,
                                finished_at, child_run, route, result, error)
    SELECT run_id, step_id, node, kind, source_step, status, attempt, worker_id, started_at,
           finished_at, child_run, route, result, error
    FROM json_populate_recordset(NULL::tidegate.steps, $5::json)
    RETURNING run_id, step_id, error
), spent_records AS (
    DELETE FROM tidegate.once_results o USING put_steps s
    WHERE (o.run_id, o.step_id) = (s.run_id, s.step_id) AND s.error IS NULL
), put_attempts AS (
    INSERT INTO tidegate.attempts (run_id, step_id, attempt, worker_id, started_at, finished_at, outcome, error)
    SELECT run_id, step_id, attempt, worker_id, started_at, finished_at, outcome, error
    FROM json_populate_recordset(NULL::tidegate.attempts, $6::json)
), put_fields AS (
    INSERT INTO tidegate.state_fields (run_id, step_id, field, value)
    SELECT run_id, step_id, field, CASE WHEN NOT removed THEN coalesce(value, 'null') END
    FROM json_to_recordset($7::json) AS f (run_id uuid, step_id int, field text, value json, removed bool)
), put_events AS (
    INSERT INTO tidegate.events (run_id, id, kind, data, at)
    SELECT run_id, id, kind, data, at FROM json_populate_recordset(NULL::tidegate.events, $8::json)
), put_gates AS (
    INSERT INTO tidegate.gates (id, run_id, root_id, tenant, step_id, name, payload, groups, opened_at, deadline_at)
    SELECT id, run_id, root_id, tenant, step_id, name, coalesce(payload, 'null'), groups, opened_at, deadline_at
    FROM json_populate_recordset(NULL::tidegate.gates, $9::json)
)
UPDATE tidegate.runs r
SET status = n.status, paused = n.paused, last_event = n.last_event, last_step = n.last_step, main_steps = n.main_steps,
    wait = n.wait, wake_at = n.wake_at, deadline_at = n.deadline_at, meter = n.meter, started_at = n.started_at,
    finished_at = n.finished_at, output = coalesce(n.output, r.output), error = n.error, budget_gate = n.budget_gate
FROM json_populate_recordset(NULL::tidegate.runs, $10::json) n
WHERE r.id = n.id AND r.id = ANY($11)";

const REOPEN_STEPS: &str = "
DELETE FROM tidegate.steps s USING json_array_elements($1::json) key
WHERE (s.run_id, s.step_id) = ((key ->> 0)::uuid, (key ->> 1)::int)";

const FORGET_SPOILT: &str = "
DELETE FROM tidegate.once_results WHERE spoilt AND run_id IN (SELECT json_array_elements_text($1::json)::uuid)";

const UNBLOCK: &str = "
UPDATE tidegate.jobs SET blocked_on = NULL, woken_at = NULL
WHERE blocked_on = '$budget' AND root_id IN (SELECT json_array_elements_text($1::json)::uuid)";

const DELIVER_SIGNALS: &str = "
UPDATE tidegate.signals s SET delivered = true FROM json_array_elements($1::json) key
WHERE (s.run_id, s.id) = ((key ->> 0)::uuid, (key ->> 1)::bigint)";

// A gate that is open to everyone stays so when it is escalated.
const CHANGE_GATES: &str = "
    WITH changed AS (
UPDATE tidegate.gates g
SET status = c.status, decided_by = c.decided_by,
    decision = CASE WHEN c.decided_by IS NOT NULL THEN coalesce(c.decision, 'null') END,
    groups = CASE WHEN c.added_group IS NULL OR g.groups = '{}' THEN g.groups ELSE g.groups || c.added_group END,
    closed_at = CASE WHEN c.status <> 'open' THEN c.at END
FROM json_to_recordset($1::json) AS c (id uuid, status text, added_group text, decision json, decided_by text, at timestamptz)
WHERE g.id = c.id RETURNING g.*)
    INSERT INTO tidegate.audit (tenant, id, at, actor, action, run_id, detail)
    SELECT tenant, tidegate.new_id(), closed_at, decided_by, 'gate.decide', run_id,
           json_build_object('gate_id', id, 'gate', name, 'action', left(decision ->> 'action', 100))
    FROM changed WHERE decided_by IS NOT NULL";

const START_CHILDREN: &str = "
SELECT FROM tidegate.start_runs((
    SELECT json_agg(request) FROM (
        SELECT c.*, p.tenant, p.project, p.priority, p.ancestors || p.id AS ancestors, i.input
        FROM json_to_recordset($1::json) AS c (id uuid, parent_id uuid, parent_step int, parent_node text,
                                               parent_source int, workflow text, version int)
        JOIN tidegate.runs p ON p.id = c.parent_id
        JOIN tidegate.step_inputs i ON (i.run_id, i.step_id) = (c.parent_id, c.parent_step)
    ) request))";

/// Writes all that a step usually does in one statement, and each rarer kind of row in one more.
pub(crate) async fn store(conn: &mut PgConnection, runs: &[&RunRow], writes: &Writes) -> Result<(), Error> {
    unless_empty(conn, REOPEN_STEPS, &writes.reopened_steps).await?;
    let (done_runs, done_steps): (Vec<RunId>, Vec<i32>) =
        writes.jobs.iter().filter(|(_, job)| job.is_none()).map(|(key, _)| *key).unzip();
    sqlx::query(STORE)
        .bind(done_runs)
        .bind(done_steps)
        .bind(text(&writes.jobs.values().flatten().collect::<Vec<_>>())?)
        .bind(text(&writes.inputs)?)
        .bind(text(&writes.steps)?)
        .bind(text(&writes.attempts)?)
        .bind(text(&writes.fields)?)
        .bind(text(&writes.events)?)
        .bind(text(&writes.gates)?)
        .bind(text(&runs)?)
        .bind(runs.iter().map(|run| run.id).collect::<Vec<_>>())
        .execute(&mut *conn)
        .await?;
    unless_empty(conn, CHANGE_GATES, &writes.gate_changes.values().collect::<Vec<_>>()).await?;
    unless_empty(conn, notices::POST, &notices::of(runs, &writes.events)).await?;
    unless_empty(conn, DELIVER_SIGNALS, &writes.delivered_signals).await?;
    unless_empty(conn, FORGET_SPOILT, &writes.retried).await?;
    unless_empty(conn, UNBLOCK, &writes.unblocked).await?;
    unless_empty(conn, START_CHILDREN, &writes.children).await?;
    for ((run_id, step_id), artifact) in &writes.artifacts {
        sqlx::query(
            "INSERT INTO tidegate.artifacts (run_id, step_id, name, media_type, content) VALUES ($1, $2, $3, $4, $5)",
        )
        .bind(run_id)
        .bind(step_id)
        .bind(&artifact.name)
        .bind(&artifact.media_type)
        .bind(&artifact.content)
        .execute(&mut *conn)
        .await?;
    }
    Ok(())
}

async fn unless_empty(conn: &mut PgConnection, statement: &'static str, rows: &[impl Serialize]) -> Result<(), Error> {
    if !rows.is_empty() {
        sqlx::query(statement).bind(text(&rows)?).execute(conn).await?;
    }
    Ok(())
}

/// JSON as text, to be cast with `::json`. sqlx would bind it as `jsonb`, which reorders keys.
pub(crate) fn text(value: &impl Serialize) -> Result<String, Error> {
    serde_json::to_string(value).map_err(|error| sqlx::Error::Encode(error.into()).into())
}
