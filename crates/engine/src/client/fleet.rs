//! The workers, and the work that waits for them.

use chrono::{DateTime, Utc};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use sqlx::AssertSqlSafe;

use crate::{
    client::handle::Client,
    model::{
        error::Error,
        ids::{RunId, WorkerId},
    },
};

/// A worker process. Workers serve every tenant; what they run for others is only counted.
#[derive(Debug, Clone, Serialize, JsonSchema, tidegate_derive::FromRow)]
#[non_exhaustive]
pub struct WorkerInfo {
    /// Its id.
    pub id: WorkerId,
    /// Its host and process id.
    pub name: String,
    /// False once its lease has run out. The next live worker removes it.
    pub alive: bool,
    /// What it can run, each as `name@version`.
    pub workflows: Vec<String>,
    /// The queues that it serves; all if null.
    pub queues: Option<Vec<String>>,
    /// Whether it works on one run alone, as `tidegate run` does.
    pub single_run: bool,
    /// How many steps it runs at once.
    pub slots: i32,
    /// How many it runs now.
    pub busy: i64,
    /// Those of them that are this tenant's.
    #[sqlx(json)]
    pub running: Vec<RunningStep>,
    /// When it began.
    pub started_at: DateTime<Utc>,
    /// When it last renewed its lease.
    pub renewed_at: DateTime<Utc>,
}

/// A step that a worker holds.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct RunningStep {
    /// Its run.
    pub run_id: RunId,
    /// The run's workflow.
    pub workflow: String,
    /// Its number in the run.
    pub step: i32,
    /// Its node.
    pub node: String,
    /// When this attempt began.
    pub started_at: DateTime<Utc>,
}

/// A tenant's unfinished steps of one version of a workflow, in one queue.
#[derive(Debug, Clone, Serialize, JsonSchema, tidegate_derive::FromRow)]
#[non_exhaustive]
pub struct QueueDepth {
    /// The queue.
    pub queue: String,
    /// The workflow.
    pub workflow: String,
    /// Its version.
    pub version: i32,
    /// Steps that are due and wait for a slot.
    pub ready: i64,
    /// Steps that a worker holds.
    pub running: i64,
    /// Steps that are due later, after a backoff or at their run's start.
    pub scheduled: i64,
    /// Steps that wait for a shared limit, a budget or another run.
    pub blocked: i64,
    /// Steps of paused runs.
    pub paused: i64,
    /// How long the oldest ready step has been due.
    pub oldest_ready_seconds: Option<f64>,
    /// The live workers that take such steps.
    pub workers: i64,
}

impl Client {
    /// Every worker that holds a lease, or whose lease nobody has ended yet.
    pub async fn workers(&self) -> Result<Vec<WorkerInfo>, Error> {
        let query = format!(
            "SELECT id, name, {ALIVE} AS alive, workflows, queues, only_run IS NOT NULL AS single_run, slots, w.started_at, renewed_at, held.*
             FROM tidegate.workers w, LATERAL (
                 SELECT count(*) AS busy, coalesce(json_agg(json_build_object(
                     'run_id', run_id, 'workflow', workflow, 'step', step_id, 'node', node, 'started_at', j.started_at)
                     ORDER BY j.started_at) FILTER (WHERE tenant = $1), '[]') AS running
                 FROM tidegate.jobs j WHERE worker_id = w.id) held ORDER BY id"
        );
        Ok(sqlx::query_as(AssertSqlSafe(query)).bind(&self.tenant).fetch_all(self.pool()).await?)
    }

    /// The depth of each queue that holds a step of this tenant.
    pub async fn queues(&self) -> Result<Vec<QueueDepth>, Error> {
        let query = format!(
            "SELECT queue, workflow, version, count(*) FILTER (WHERE state = 'ready') AS ready,
                    count(*) FILTER (WHERE state = 'running') AS running, count(*) FILTER (WHERE state = 'scheduled') AS scheduled,
                    count(*) FILTER (WHERE state = 'blocked') AS blocked, count(*) FILTER (WHERE state = 'paused') AS paused,
                    extract(epoch FROM tidegate.now() - min(run_at) FILTER (WHERE state = 'ready'))::float8 AS oldest_ready_seconds,
                    (SELECT count(*) FROM tidegate.workers w WHERE {ALIVE} AND only_run IS NULL
                        AND workflow || '@' || version = ANY(workflows) AND (queues IS NULL OR queue = ANY(queues))) AS workers
             FROM tidegate.jobs, LATERAL (SELECT CASE WHEN worker_id IS NOT NULL THEN 'running' WHEN paused THEN 'paused'
                 WHEN blocked_on IS NOT NULL AND woken_at IS NULL THEN 'blocked'
                 WHEN run_at > tidegate.now() THEN 'scheduled' ELSE 'ready' END AS state) job
             WHERE tenant = $1 GROUP BY 1, 2, 3 ORDER BY 1, 2, 3"
        );
        Ok(sqlx::query_as(AssertSqlSafe(query)).bind(&self.tenant).fetch_all(self.pool()).await?)
    }
}

/// A worker `w` whose lease stands.
pub(crate) const ALIVE: &str = "w.renewed_at + w.lease > now()";
