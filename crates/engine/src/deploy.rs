//! Whether code fits the runs that are stored: at start-up, at a move, and after a patch.

use std::collections::BTreeMap;

use serde_json::Value;
use sqlx::PgConnection;

use crate::{
    DEFAULT_QUEUE, Definition, Engine, Error, NodeKind, RunId,
    store::{
        rows::{RunRow, run_columns},
        state::{self, Fields},
        write::text,
    },
};

const RUNS_PER_READ: i64 = 500;

/// Stores `definition`'s graph. One that has changed under its version is refused if an unfinished run would break.
pub(crate) async fn register(engine: &Engine, definition: &Definition) -> Result<(), Error> {
    let (graph, limits) = (&definition.graph, engine.limits());
    let (json, mut conn) = (text(graph)?, engine.pool().acquire().await?);
    let stored = sqlx::query_scalar("SELECT graph::text FROM tidegate.workflows WHERE (name, version) = ($1, $2)");
    let stored: Option<String> = stored.bind(&graph.name).bind(graph.version).fetch_optional(&mut *conn).await?;
    if stored.is_some_and(|stored| stored != json) {
        refuse_if_runs_would_break(&mut conn, definition).await?;
    }
    let queues = graph.nodes.iter().filter(|node| node.queue != DEFAULT_QUEUE).map(|node| (node.name, &node.queue));
    sqlx::query(
        "WITH changed AS (
             INSERT INTO tidegate.workflows AS w (name, version, graph, entry_node, hook_node, queues, deadline_seconds,
                                                  execution_seconds, input_bytes, json_depth)
             VALUES ($1, $2, $3::json, $4, $5, $6::jsonb, $7, $8, $9, $10)
             ON CONFLICT (name, version) DO UPDATE
             SET graph = $3::json, entry_node = $4, hook_node = $5, queues = $6::jsonb, deadline_seconds = $7,
                 execution_seconds = $8, input_bytes = $9, json_depth = $10
             WHERE (w.graph::text, w.input_bytes, w.json_depth) <> ($3, $9, $10) RETURNING queues
         ), misplaced AS MATERIALIZED (
             SELECT run_id, step_id, coalesce(queues ->> node, 'default') AS queue FROM changed, tidegate.jobs j
             WHERE (workflow, version) = ($1, $2) AND j.queue <> coalesce(queues ->> node, 'default') FOR UPDATE OF j SKIP LOCKED
         )
         UPDATE tidegate.jobs j SET queue = m.queue FROM misplaced m WHERE (j.run_id, j.step_id) = (m.run_id, m.step_id)",
    )
    .bind(&graph.name)
    .bind(graph.version)
    .bind(json)
    .bind(graph.nodes.first().map(|entry| entry.name))
    .bind(graph.hook())
    .bind(text(&queues.collect::<BTreeMap<_, _>>())?)
    .bind(graph.deadline_seconds)
    .bind(graph.execution_seconds)
    .bind(i64::try_from(limits.input_bytes).unwrap_or(i64::MAX))
    .bind(i32::try_from(limits.json_levels()).unwrap_or_default())
    .execute(&mut *conn)
    .await?;
    Ok(())
}

async fn refuse_if_runs_would_break(conn: &mut PgConnection, definition: &Definition) -> Result<(), Error> {
    let (graph, mut after) = (&definition.graph, None::<RunId>);
    loop {
        let page = sqlx::query_as(concat!(
            "SELECT ",
            run_columns!(),
            " FROM tidegate.runs WHERE (workflow, version) = ($1, $2) AND finished_at IS NULL
              AND ($3::uuid IS NULL OR id > $3) ORDER BY id LIMIT $4"
        ));
        let runs: Vec<RunRow> =
            page.bind(&graph.name).bind(graph.version).bind(after).bind(RUNS_PER_READ).fetch_all(&mut *conn).await?;
        for run in &runs {
            let jobs = sqlx::query_as("SELECT DISTINCT node, kind FROM tidegate.jobs WHERE run_id = $1");
            let jobs: Vec<(String, NodeKind)> = jobs.bind(run.id).fetch_all(&mut *conn).await?;
            let hook = run.hook_node.iter().map(|hook| (hook.as_str(), NodeKind::Hook));
            let due = jobs.iter().map(|(node, kind)| (node.as_str(), *kind)).chain(hook);
            if let Some(misfit) = misfit(conn, definition, run, due.collect()).await? {
                let fault = format!(
                    "version {} has changed, and the unfinished run {} would break: {misfit}. Give the new graph a \
                     higher version, and keep the old one registered until its runs have ended or were moved",
                    graph.version, run.id
                );
                return Err(Error::Graph { workflow: graph.name.clone(), fault });
            }
        }
        let Some(last) = runs.last() else { return Ok(()) };
        after = Some(last.id);
    }
}

/// Why `definition` cannot go on with `run`, which is `due` at some nodes and may wait for others.
pub(crate) async fn misfit(
    conn: &mut PgConnection,
    definition: &Definition,
    run: &RunRow,
    due: Vec<(&str, NodeKind)>,
) -> Result<Option<String>, Error> {
    let mut needed = due.into_iter().chain(run.wait.iter().flat_map(|wait| wait.nodes()));
    if let Some((node, kind)) =
        needed.find(|(node, kind)| definition.graph.node(node).is_none_or(|found| found.kind != *kind))
    {
        return Ok(Some(format!("it needs the {kind} `{node}`, which is gone")));
    }
    let fault = match Start::of(conn, run.id).await? {
        Start::State(fields) => (definition.check_state)(&fields).err(),
        // An input that nobody has checked may be unreadable to any version. Its first step will say so.
        Start::Input { input, is_checked } => (definition.first_state)(&input).err().filter(|_| is_checked),
    };
    Ok(fault.map(|fault| format!("what it stored cannot be read ({fault})")))
}

/// What a run's next step starts from.
enum Start {
    Input { input: Value, is_checked: bool },
    State(Fields),
}

impl Start {
    async fn of(conn: &mut PgConnection, run: RunId) -> Result<Self, Error> {
        let fields = state::read(&mut *conn, run, i32::MAX).await?;
        if !fields.is_empty() {
            return Ok(Self::State(fields));
        }
        let unstarted = sqlx::query_as(
            "SELECT input, input_checked FROM tidegate.runs
             WHERE id = $1 AND NOT EXISTS (SELECT FROM tidegate.steps WHERE run_id = $1 AND status = 'succeeded' AND kind <> 'hook')",
        );
        let unstarted = unstarted.bind(run).fetch_optional(conn).await?;
        Ok(unstarted.map_or(Self::State(fields), |(input, is_checked)| Self::Input { input, is_checked }))
    }
}

/// Applies a merge patch to `run`'s latest state, as a part of `step`, if `definition` can read the result.
pub(crate) async fn patch_state(
    conn: &mut PgConnection,
    definition: &Definition,
    run: RunId,
    step: i32,
    patch: Value,
) -> Result<(), Error> {
    let (stored, before) = match Start::of(conn, run).await? {
        Start::State(fields) => (fields.clone(), fields),
        Start::Input { input, .. } => (Fields::new(), (definition.first_state)(&input)?),
    };
    let mut after = Value::Object(before.clone());
    json_patch::merge(&mut after, &patch);
    let Value::Object(after) = after else {
        return Err(Error::invalid("patch", "must be a JSON object with the fields of the state to change"));
    };
    let in_patch = |error| match error {
        Error::Invalid { field, message } => Error::invalid(field.replacen("state", "patch", 1), message),
        other => other,
    };
    // A misspelt field would be dropped at the next step, and the patch would seem to do nothing.
    let is_patched = |path: &&String| {
        patch.get(path).is_some() || patch.pointer(&format!("/{}", path.replace("?.", "").replace('.', "/"))).is_some()
    };
    if let Some(unknown) = (definition.check_state)(&after).map_err(in_patch)?.iter().find(is_patched) {
        return Err(Error::invalid(
            format!("patch.{}", unknown.replace("?.", "")),
            "is no field of the state; see the run's state for its fields",
        ));
    }
    state::amend(conn, run, step, state::changes(&stored, &after)).await
}
