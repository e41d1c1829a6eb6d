//! A run's steps, counted by node.

use schemars::JsonSchema;
use serde::Serialize;

use crate::{
    client::handle::Client,
    model::{error::Error, ids::RunId},
};

/// How the steps of one node stand.
#[derive(Debug, Clone, Serialize, JsonSchema, tidegate_derive::FromRow)]
#[non_exhaustive]
pub struct NodeTally {
    /// The node's name.
    pub node: String,
    /// Steps that wait for a worker, a time or a limit.
    pub queued: i64,
    /// Steps that a worker holds, and child runs that have not ended.
    pub running: i64,
    /// Steps that succeeded.
    pub succeeded: i64,
    /// Steps that failed for good.
    pub failed: i64,
    /// Steps that were cancelled.
    pub cancelled: i64,
}

impl Client {
    /// Each node that the run has reached, in the order of their first steps.
    pub async fn node_tallies(&self, run: RunId) -> Result<Vec<NodeTally>, Error> {
        self.position(run).await?;
        let query = sqlx::query_as(
            "SELECT node, count(*) FILTER (WHERE status = 'queued') AS queued, count(*) FILTER (WHERE status = 'running') AS running,
                    count(*) FILTER (WHERE status = 'succeeded') AS succeeded, count(*) FILTER (WHERE status = 'failed') AS failed,
                    count(*) FILTER (WHERE status = 'cancelled') AS cancelled
             FROM (SELECT step_id, node, status FROM tidegate.steps WHERE run_id = $1
                   UNION ALL
                   SELECT step_id, node, CASE WHEN worker_id IS NULL THEN 'queued' ELSE 'running' END FROM tidegate.jobs WHERE run_id = $1
                   UNION ALL
                   SELECT parent_step, parent_node, 'running' FROM tidegate.runs WHERE parent_id = $1 AND finished_at IS NULL) step
             GROUP BY node ORDER BY min(step_id)",
        );
        Ok(query.bind(run).fetch_all(self.pool()).await?)
    }
}
