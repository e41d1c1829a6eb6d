//! Reading a run's steps and state.

use chrono::{DateTime, Utc};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::{
    client::{
        handle::Client,
        page::{Page, parse_cursor},
    },
    model::{
        error::Error,
        graph::NodeKind,
        ids::{RunId, WorkerId},
        json,
        status::{AttemptOutcome, StepStatus},
    },
    store::state,
};

/// One visit of a run to a node.
#[derive(Debug, Clone, Serialize, JsonSchema, tidegate_derive::FromRow)]
#[non_exhaustive]
pub struct Step {
    /// Its number in the run, from 1.
    pub id: i32,
    /// The node's name.
    pub node: String,
    /// The node's kind.
    pub kind: NodeKind,
    /// For a branch, its place in the fan-out, from 0.
    pub branch: Option<i32>,
    /// For a child, its run.
    pub child_run: Option<RunId>,
    /// Where it stands.
    pub status: StepStatus,
    /// Why it did not succeed.
    pub error: Option<String>,
    /// The shared limit that it waits for.
    pub blocked_on: Option<String>,
    /// For a queued step, when it is due.
    pub run_at: Option<DateTime<Utc>>,
    /// The top-level fields of the state that it changed.
    pub changed: Vec<String>,
    /// Every attempt, in order.
    #[sqlx(json)]
    pub attempts: Vec<Attempt>,
}

/// One try at a [`Step`].
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Attempt {
    /// Its number, from 1.
    pub attempt: i32,
    /// The worker that made it.
    pub worker_id: WorkerId,
    /// When the worker claimed it.
    pub started_at: DateTime<Utc>,
    /// When it ended.
    pub finished_at: Option<DateTime<Utc>>,
    /// How it ended.
    pub outcome: AttemptOutcome,
    /// Why it did not succeed.
    pub error: Option<String>,
}

/// Which steps of a run to list.
#[derive(Debug, Clone, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct StepFilter {
    /// Only those of this node.
    pub node: Option<String>,
    /// Only those with this status.
    pub status: Option<StepStatus>,
    /// The `next` of the page before.
    pub cursor: Option<String>,
    /// How many; 200 by default.
    pub limit: Option<u32>,
}

impl Client {
    /// The steps of `run` in order, unfinished ones included.
    pub async fn steps(&self, run: RunId, cursor: Option<&str>, limit: u32) -> Result<Page<Step>, Error> {
        self.steps_where(
            run,
            &StepFilter { cursor: cursor.map(str::to_owned), limit: Some(limit), ..StepFilter::default() },
        )
        .await
    }

    /// Those of the run's [`steps`](Self::steps) that match.
    pub async fn steps_where(&self, run: RunId, filter: &StepFilter) -> Result<Page<Step>, Error> {
        let limit = filter.limit.unwrap_or(200);
        self.position(run).await?;
        let steps = sqlx::query_as(
            "WITH page AS (
                 (SELECT step_id, node, kind, source_step, attempt, worker_id, started_at, finished_at,
                         NULL::timestamptz AS run_at, status, error, child_run, NULL AS blocked_on
                  FROM tidegate.steps s WHERE run_id = $1 AND step_id > $2 AND coalesce(node = $4, true) AND coalesce(status = $5, true)
                  ORDER BY step_id LIMIT $3)
                 UNION ALL
                 (SELECT step_id, node, kind, source_step, epoch, worker_id, started_at, NULL,
                         CASE WHEN worker_id IS NULL THEN run_at END,
                         CASE WHEN worker_id IS NULL THEN 'queued' ELSE 'running' END, NULL, NULL,
                         CASE WHEN worker_id IS NULL THEN blocked_on END
                  FROM tidegate.jobs WHERE run_id = $1 AND seat > $2 AND step_id > $2 AND coalesce(node = $4, true)
                    AND coalesce($5 = CASE WHEN worker_id IS NULL THEN 'queued' ELSE 'running' END, true)
                  ORDER BY seat LIMIT $3)
                 UNION ALL
                 (SELECT parent_step, parent_node, 'child', parent_source, 0, NULL, NULL, NULL, NULL, 'running', NULL, id, NULL
                  FROM tidegate.runs WHERE parent_id = $1 AND parent_step > $2 AND finished_at IS NULL
                    AND coalesce(parent_node = $4, true) AND coalesce($5 = 'running', true)
                  ORDER BY parent_step LIMIT $3)
                 ORDER BY step_id LIMIT $3
             ), changes AS (
                 SELECT step_id, array_agg(field ORDER BY field) AS fields FROM tidegate.state_fields
                 WHERE run_id = $1 AND step_id > $2 GROUP BY step_id
             )
             SELECT step_id AS id, node, kind, status, run_at, error, child_run, blocked_on,
                    coalesce(changes.fields, '{}') AS changed,
                    CASE WHEN kind IN ('branch', 'child') THEN step_id - source_step - 1 END AS branch,
                    (SELECT coalesce(json_agg(tried ORDER BY tried.attempt), '[]') FROM (
                         SELECT attempt, worker_id, started_at, finished_at, outcome, error
                         FROM tidegate.attempts a WHERE a.run_id = $1 AND a.step_id = page.step_id
                         UNION ALL
                         SELECT page.attempt, page.worker_id, page.started_at, page.finished_at, page.status, NULL
                         WHERE page.status IN ('succeeded', 'running') AND page.worker_id IS NOT NULL
                     ) tried) AS attempts
             FROM page LEFT JOIN changes USING (step_id) ORDER BY step_id",
        )
        .bind(run)
        .bind(parse_cursor::<i32>(filter.cursor.as_deref())?.unwrap_or(0))
        .bind(Page::<Step>::rows_for(limit)?)
        .bind(filter.node.as_deref().map(json::clean_text))
        .bind(filter.status)
        .fetch_all(self.pool())
        .await?;
        Ok(Page::cut(steps, limit, |step: &Step| step.id.to_string()))
    }

    /// Every step of `run`, however many pages they fill.
    #[crate::model::compiled_once]
    pub async fn all_steps(&self, run: RunId) -> Result<Vec<Step>, Error> {
        Page::all(|cursor, limit| async move { self.steps(run, cursor.as_deref(), limit).await }).await
    }

    /// The state of `run` once `step` had finished, or its latest state.
    pub async fn state(&self, run: RunId, step: Option<i32>) -> Result<Map<String, Value>, Error> {
        self.position(run).await?;
        if let Some(step) = step {
            let query =
                sqlx::query_scalar("SELECT EXISTS (SELECT FROM tidegate.steps WHERE run_id = $1 AND step_id = $2)");
            let has_finished: bool = query.bind(run).bind(step).fetch_one(self.pool()).await?;
            if !has_finished {
                return Err(Error::NotFound(format!(
                    "run {run} has no finished step {step}; list its steps for their ids"
                )));
            }
        }
        state::read(self.pool(), run, step.unwrap_or(i32::MAX)).await
    }
}
