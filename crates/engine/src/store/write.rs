//! Stores what a round of transitions decided.

use chrono::{DateTime, Utc};
use serde::Serialize;
use sqlx::{PgConnection, Postgres, postgres::PgArguments, query::QueryScalar};

use crate::{
    machine::{
        notices,
        rows::{EventRow, FieldRow, RunRow, Writes},
        stride::{Stride, Strides},
    },
    model::{error::Error, ids::RunId},
    store::{captions, db::Db},
};

macro_rules! store {
    () => {
        "tidegate.store($1, $2::json, $3, $4, $5::json, $6::json, $7::json, $8::json, $9::json, $10::json,
                        $11::json, $12::json, $13::json, $14::json, $15, $16, $17, $18::json, $19, $20)"
    };
}

const STORE: &str = concat!("SELECT ", store!());
const ADVANCE: &str =
    "SELECT tidegate.advance($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13, $14, $15, $16, $17, $18)";
const ADVANCE_ONE: &str = "SELECT tidegate.advance_one($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13)";
/// The first locks and checks the runs of both.
const STORE_AND_ADVANCE: &str = concat!(
    "SELECT CASE WHEN ",
    store!(),
    " IS NOT NULL THEN tidegate.advance($21, $22, $23, $24, $25, $26, $27, $28, $29, $30, $31, $32, $33, $34, $35, $36, $37, $38) END"
);

const REOPEN_STEPS: &str = "
DELETE FROM tidegate.steps WHERE ctid = ANY(ARRAY(
    SELECT (SELECT ctid FROM tidegate.steps WHERE (run_id, step_id) = ((key ->> 0)::uuid, (key ->> 1)::int)) FROM json_array_elements($1::json) key))";

const FORGET_SPOILT: &str = "
DELETE FROM tidegate.once_results WHERE spoilt AND run_id IN (SELECT json_array_elements_text($1::json)::uuid)";

const UNBLOCK: &str = "
UPDATE tidegate.jobs SET blocked_on = NULL, woken_at = NULL
WHERE blocked_on = '$budget' AND root_id IN (SELECT json_array_elements_text($1::json)::uuid)";

const DELIVER_SIGNALS: &str = "
UPDATE tidegate.signals s SET delivered = true FROM json_array_elements($1::json) key
WHERE (s.run_id, s.id) = ((key ->> 0)::uuid, (key ->> 1)::bigint)";

const REMEMBER: &str = "
INSERT INTO tidegate.turns SELECT tenant, thread, workflow, thread_place, r.id
FROM json_array_elements_text($1::json) run, LATERAL (SELECT * FROM tidegate.runs WHERE id = run::uuid OFFSET 0) r";

const START_CHILDREN: &str = "
SELECT FROM tidegate.start_runs((
    SELECT json_agg(request) FROM (
        SELECT c.*, p.tenant, p.project, p.priority, p.ancestors || c.parent_id AS ancestors,
               (SELECT input FROM tidegate.step_inputs WHERE (run_id, step_id) = (c.parent_id, c.parent_step))
        FROM json_to_recordset($1::json) AS c (id uuid, parent_id uuid, parent_step int, parent_node text,
                                               parent_source int, workflow text, version int),
             LATERAL (SELECT tenant, project, priority, ancestors FROM tidegate.runs WHERE id = c.parent_id OFFSET 0) p
    ) request))";

/// What a writer that holds no lock takes for granted. The lists are in the order of the runs' ids.
pub(crate) struct Assumptions {
    pub now: DateTime<Utc>,
    pub runs: Vec<RunId>,
    pub versions: Vec<i64>,
    pub roots_of_children: Vec<RunId>,
    /// That of each finished job, strides aside.
    pub epochs: Vec<i32>,
}

/// Like [`store`], in one statement. Writes nothing and returns `None` if an assumption is wrong, or
/// if `writes` would take more statements.
#[crate::model::compiled_once]
pub(crate) async fn store_if_unchanged(
    db: &Db,
    runs: &[&RunRow],
    writes: &Writes,
    strides: &Strides<'_>,
    assumed: &Assumptions,
) -> Result<Option<i64>, Error> {
    if writes.has_rare_rows() {
        return Ok(None);
    }
    let query = if strides.each.is_empty() {
        bind_store(sqlx::query_scalar(STORE), runs, writes, Some(assumed))?
    } else if runs.is_empty() && writes.is_empty() {
        match &strides.each[..] {
            [lone] if lone.next_node.is_some() && lone.run.parent_id.is_none() => advance_one(lone, strides, assumed)?,
            _ => bind_advance(sqlx::query_scalar(ADVANCE), strides, assumed, true)?,
        }
    } else {
        let query = bind_store(sqlx::query_scalar(STORE_AND_ADVANCE), runs, writes, Some(assumed))?;
        bind_advance(query, strides, assumed, false)?
    };
    let mut line = db.lines().take().await?;
    let version = match query.fetch_one(&mut *line).await.map_err(Error::from) {
        Err(error) if error.is_timeout() || error.is_overtaken() => return Ok(None),
        stored => stored?,
    };
    db.lines().keep(line);
    Ok(version)
}

type Query<'q> = QueryScalar<'q, Postgres, Option<i64>, PgArguments>;

fn bind_advance<'q>(
    query: Query<'q>,
    strides: &'q Strides,
    assumed: &'q Assumptions,
    must_lock: bool,
) -> Result<Query<'q>, Error> {
    let Strides { each, fields, events } = strides;
    Ok(query
        .bind(assumed.now)
        .bind(must_lock.then_some(&assumed.roots_of_children))
        .bind(column(each, |stride| stride.run.id))
        .bind(column(each, |stride| stride.version))
        .bind(column(each, |stride| stride.job.step_id))
        .bind(column(each, |stride| stride.job.epoch))
        .bind(column(each, |stride| stride.run.last_event))
        .bind(column(each, |stride| stride.notes))
        .bind(column(each, |stride| stride.next_node.as_deref()))
        .bind(column(fields, |field| field.run_id))
        .bind(column(fields, |field| field.step_id))
        .bind(column(fields, |field| field.field.as_str()))
        .bind(values_of(fields)?)
        .bind(column(fields, |field| field.appended))
        .bind(column(events, |event| event.run_id))
        .bind(column(events, |event| event.id))
        .bind(column(events, |event| event.kind))
        .bind(data_of(events)?))
}

fn advance_one<'q>(stride: &'q Stride, rows: &'q Strides, assumed: &Assumptions) -> Result<Query<'q>, Error> {
    Ok(sqlx::query_scalar(ADVANCE_ONE)
        .bind(assumed.now)
        .bind(stride.run.id)
        .bind(stride.version)
        .bind(stride.job.step_id)
        .bind(stride.job.epoch)
        .bind(stride.run.last_event)
        .bind(stride.next_node.as_deref())
        .bind(column(&rows.fields, |field| field.field.as_str()))
        .bind(values_of(&rows.fields)?)
        .bind(column(&rows.fields, |field| field.appended))
        .bind(column(&rows.events, |event| event.id))
        .bind(column(&rows.events, |event| event.kind))
        .bind(data_of(&rows.events)?))
}

fn column<'a, R, T>(rows: &'a [R], of: impl Fn(&'a R) -> T) -> Vec<T> {
    rows.iter().map(of).collect()
}

fn values_of(fields: &[FieldRow]) -> Result<Vec<Option<String>>, Error> {
    fields.iter().map(|field| field.value.as_ref().map(text).transpose()).collect()
}

fn data_of(events: &[EventRow]) -> Result<Vec<String>, Error> {
    events.iter().map(|event| text(&event.data)).collect()
}

fn bind_store<'q>(
    query: Query<'q>,
    runs: &[&RunRow],
    writes: &'q Writes,
    assumed: Option<&'q Assumptions>,
) -> Result<Query<'q>, Error> {
    fn rows(rows: &[impl Serialize]) -> Result<Option<String>, Error> {
        (!rows.is_empty()).then(|| text(&rows)).transpose()
    }
    let (done_runs, done_steps): (Vec<RunId>, Vec<i32>) =
        writes.jobs.iter().filter(|(_, job)| job.is_none()).map(|(key, _)| *key).unzip();
    Ok(query
        .bind(assumed.map_or_else(|| runs.iter().map(|run| run.id).collect(), |assumed| assumed.runs.clone()))
        .bind(rows(runs)?)
        .bind(done_runs)
        .bind(done_steps)
        .bind(rows(&writes.jobs.values().flatten().collect::<Vec<_>>())?)
        .bind(rows(&writes.inputs)?)
        .bind(rows(&writes.steps)?)
        .bind(rows(&writes.spent_records)?)
        .bind(rows(&writes.attempts)?)
        .bind(rows(&writes.fields)?)
        .bind(rows(&writes.events)?)
        .bind(rows(&writes.gates)?)
        .bind(rows(&writes.gate_changes.values().collect::<Vec<_>>())?)
        .bind(rows(&notices::of(runs, &writes.events))?)
        .bind(assumed.map(|assumed| assumed.now))
        .bind(assumed.map(|assumed| &assumed.versions))
        .bind(assumed.map(|assumed| &assumed.epochs))
        .bind(rows(&Vec::from_iter(writes.blobs.iter().map(|((run, step), (key, _))| (run, step, key))))?)
        .bind(Vec::from_iter(writes.blobs.iter().map(|(_, (_, content))| content.as_slice())))
        .bind(assumed.map(|assumed| &assumed.roots_of_children)))
}

/// Writes all that a step usually does in one statement, and each rarer kind of row in one more.
/// Returns the version that the runs' rows now have.
pub(crate) async fn store(conn: &mut PgConnection, runs: &[&RunRow], writes: &Writes) -> Result<i64, Error> {
    unless_empty(conn, REOPEN_STEPS, &writes.reopened_steps).await?;
    let version = bind_store(sqlx::query_scalar(STORE), runs, writes, None)?.fetch_one(&mut *conn).await?;
    unless_empty(conn, DELIVER_SIGNALS, &writes.delivered_signals).await?;
    unless_empty(conn, FORGET_SPOILT, &writes.retried).await?;
    unless_empty(conn, UNBLOCK, &writes.unblocked).await?;
    unless_empty(conn, REMEMBER, &writes.remembered).await?;
    unless_empty(conn, START_CHILDREN, &writes.children).await?;
    if !writes.captions.is_empty() {
        captions::store(&mut *conn, &writes.captions).await?;
    }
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
    Ok(version.unwrap_or_default())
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
