//! Locks runs and stores what their transitions decided.

use std::collections::BTreeMap;

use chrono::{DateTime, Utc};
use serde::Serialize;
use sqlx::PgConnection;

use super::rows::{JobKey, JobRow, RunRow, Writes, job_columns};
use crate::{Error, RunId};

/// Runs whose row locks the current transaction holds.
pub(crate) struct LockedRuns {
    pub runs: BTreeMap<RunId, RunRow>,
    pub now: DateTime<Utc>,
}

/// Locks in id order, so that two batches cannot deadlock. `NO KEY` leaves foreign-key checks free.
pub(crate) async fn lock_runs(conn: &mut PgConnection, ids: &[RunId]) -> Result<LockedRuns, Error> {
    #[derive(sqlx::FromRow)]
    struct Locked {
        #[sqlx(flatten)]
        run: RunRow,
        now: DateTime<Utc>,
    }
    let rows: Vec<Locked> = sqlx::query_as(
        "SELECT id, tenant, workflow, version, priority, status, last_event, last_step, main_steps,
                fan_out_step, join_node, pending_branches, finished_at, tidegate.now() AS now
         FROM tidegate.runs WHERE id = ANY($1) ORDER BY id FOR NO KEY UPDATE",
    )
    .bind(ids)
    .fetch_all(conn)
    .await?;
    let now = rows.first().map_or_else(Utc::now, |row| row.now);
    Ok(LockedRuns { runs: rows.into_iter().map(|row| (row.run.id, row.run)).collect(), now })
}

/// Reads those of `keys` that a worker holds. A held job changes only under its run's lock, so call
/// this after [`lock_runs`]: as a later statement it sees what the lock's last holder wrote.
pub(crate) async fn held_jobs(conn: &mut PgConnection, keys: &[JobKey]) -> Result<BTreeMap<JobKey, JobRow>, Error> {
    let (runs, steps): (Vec<RunId>, Vec<i32>) = keys.iter().copied().unzip();
    let jobs: Vec<JobRow> = sqlx::query_as(concat!(
        "SELECT ",
        job_columns!(),
        " FROM unnest($1::uuid[], $2::int[]) AS k (run_id, step_id)
          JOIN tidegate.jobs j USING (run_id, step_id) WHERE j.worker_id IS NOT NULL"
    ))
    .bind(runs)
    .bind(steps)
    .fetch_all(conn)
    .await?;
    Ok(jobs.into_iter().map(|job| (job.key(), job)).collect())
}

// Reading rows from JSON turns a JSON null into an SQL null; `coalesce` turns it back.
const STORE: &str = "
WITH done_jobs AS (
    DELETE FROM tidegate.jobs j USING unnest($1::uuid[], $2::int[]) AS d (run_id, step_id)
    WHERE (j.run_id, j.step_id) = (d.run_id, d.step_id)
), put_jobs AS (
    INSERT INTO tidegate.jobs (run_id, step_id, tenant, workflow, version, priority, node, kind, source_step,
                               run_at, epoch, worker_id, started_at, notes, failures, crashes)
    SELECT run_id, step_id, tenant, workflow, version, priority, node, kind, source_step,
           run_at, epoch, worker_id, started_at, notes, failures, crashes
    FROM json_populate_recordset(NULL::tidegate.jobs, $3::json)
    ON CONFLICT (run_id, step_id) DO UPDATE
    SET run_at = excluded.run_at, worker_id = excluded.worker_id, started_at = excluded.started_at,
        notes = excluded.notes, failures = excluded.failures, crashes = excluded.crashes
), put_inputs AS (
    INSERT INTO tidegate.step_inputs (run_id, step_id, input)
    SELECT run_id, step_id, coalesce(input, 'null') FROM json_populate_recordset(NULL::tidegate.step_inputs, $4::json)
), put_steps AS (
    INSERT INTO tidegate.steps (run_id, step_id, node, kind, source_step, attempt, worker_id, started_at,
                                finished_at, result, error)
    SELECT run_id, step_id, node, kind, source_step, attempt, worker_id, started_at, finished_at, result, error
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
    INSERT INTO tidegate.gates (id, run_id, tenant, step_id, name, payload, opened_at)
    SELECT id, run_id, tenant, step_id, name, coalesce(payload, 'null'), opened_at
    FROM json_populate_recordset(NULL::tidegate.gates, $9::json)
)
UPDATE tidegate.runs r
SET status = n.status, last_event = n.last_event, last_step = n.last_step, main_steps = n.main_steps,
    fan_out_step = n.fan_out_step, join_node = n.join_node, pending_branches = n.pending_branches,
    finished_at = n.finished_at, output = coalesce(n.output, r.output), error = coalesce(n.error, r.error)
FROM json_populate_recordset(NULL::tidegate.runs, $10::json) n
WHERE r.id = n.id AND r.id = ANY($11)";

/// Writes `locked` and `writes` in one statement, and one more for each artifact.
pub(crate) async fn store(conn: &mut PgConnection, locked: &LockedRuns, writes: &Writes) -> Result<(), Error> {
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
        .bind(text(&locked.runs.values().collect::<Vec<_>>())?)
        .bind(locked.runs.keys().copied().collect::<Vec<_>>())
        .execute(&mut *conn)
        .await?;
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

/// JSON as text, to be cast with `::json`. sqlx would bind it as `jsonb`, which reorders keys.
pub(crate) fn text(value: &impl Serialize) -> Result<String, Error> {
    serde_json::to_string(value).map_err(|error| sqlx::Error::Encode(error.into()).into())
}
