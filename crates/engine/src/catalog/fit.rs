//! Whether a workflow's code can go on with the runs that are stored.

use serde_json::Value;
use sqlx::PgConnection;

use crate::{
    catalog::known::Known,
    machine::rows::{RunRow, run_columns},
    model::{error::Error, graph::NodeKind, ids::RunId, state::Fields},
    store::state,
};

const RUNS_PER_READ: usize = 500;

/// The first of at most `most` unfinished runs of its version that `known` would break, and how.
pub(crate) async fn first_misfit(
    conn: &mut PgConnection,
    known: &Known,
    most: i64,
) -> Result<Option<(RunId, String)>, Error> {
    let unfinished = sqlx::query_scalar(
        "SELECT id FROM tidegate.runs WHERE (workflow, version) = ($1, $2) AND finished_at IS NULL LIMIT $3",
    );
    let ids: Vec<RunId> =
        unfinished.bind(&known.graph.name).bind(known.graph.version).bind(most).fetch_all(&mut *conn).await?;
    for ids in ids.chunks(RUNS_PER_READ) {
        let runs = sqlx::query_as(concat!(
            "SELECT ",
            run_columns!(),
            " FROM tidegate.runs WHERE id = ANY($1) AND finished_at IS NULL"
        ));
        let runs: Vec<RunRow> = runs.bind(ids).fetch_all(&mut *conn).await?;
        let jobs = sqlx::query_as("SELECT DISTINCT run_id, node, kind FROM tidegate.jobs WHERE run_id = ANY($1)");
        let jobs: Vec<(RunId, String, NodeKind)> = jobs.bind(ids).fetch_all(&mut *conn).await?;
        for run in &runs {
            let hook = run.hook_node.iter().map(|hook| (hook.as_str(), NodeKind::Hook));
            let due =
                jobs.iter().filter(|job| job.0 == run.id).map(|(_, node, kind)| (node.as_str(), *kind)).chain(hook);
            if let Some(misfit) = misfit(conn, known, run, due.collect()).await? {
                return Ok(Some((run.id, misfit)));
            }
        }
    }
    Ok(None)
}

/// Why `known` cannot go on with `run`, which is `due` at some nodes and may wait for others.
pub(crate) async fn misfit(
    conn: &mut PgConnection,
    known: &Known,
    run: &RunRow,
    due: Vec<(&str, NodeKind)>,
) -> Result<Option<String>, Error> {
    let mut needed = due.into_iter().chain(run.wait.iter().flat_map(|wait| wait.nodes()));
    if let Some((node, kind)) = needed.find(|(node, kind)| known.graph.node_for(node, *kind).is_none()) {
        return Ok(Some(format!("it needs the {kind} `{node}`, which is gone")));
    }
    let start = Start::of(conn, run.id).await?;
    let fault = match start.is_unstarted {
        // The state of a dynamic graph is only a view of what its own code keeps.
        _ if known.graph.dynamic => None,
        false => known.read_state(&start.state).err(),
        // An input that nobody has checked may be unreadable to any version. Its first step will say so.
        true => known.read_input(&start.input).err().filter(|_| start.is_checked),
    };
    Ok(fault.map(|fault| format!("what it stored cannot be read ({fault})")))
}

/// What a run's next step starts from.
pub(crate) struct Start {
    pub input: Value,
    pub is_checked: bool,
    /// Whether it starts from the input. The state is then what the run's thread left, if anything.
    pub is_unstarted: bool,
    pub state: Fields,
}

impl Start {
    pub async fn of(conn: &mut PgConnection, run: RunId) -> Result<Self, Error> {
        let state = state::read(&mut *conn, run, i32::MAX).await?;
        let read = sqlx::query_as(
            "SELECT input, input_checked, NOT EXISTS (SELECT FROM tidegate.state_fields WHERE run_id = $1 AND step_id >= 0)
                    AND NOT EXISTS (SELECT FROM tidegate.steps WHERE run_id = $1 AND status = 'succeeded' AND kind <> 'hook')
             FROM tidegate.runs WHERE id = $1",
        );
        let (input, is_checked, is_unstarted) =
            read.bind(run).fetch_optional(conn).await?.unwrap_or((Value::Null, false, true));
        Ok(Self { input, is_checked, is_unstarted, state })
    }
}
