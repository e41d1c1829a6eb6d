//! Reading what a step starts from.

use std::sync::Arc;

use serde_json::Value;

use super::{Claim, Queue};
use crate::{BranchError, Error, NodeKind, store::state, workflow::Given};

impl Queue {
    pub(super) async fn load(&self, claim: &Claim) -> Result<Given, Error> {
        let (pool, job) = (self.engine.pool(), &claim.job);
        let mut given = Given::default();
        if job.step_id == 1 {
            let query = sqlx::query_scalar("SELECT input FROM tidegate.runs WHERE id = $1");
            given.run_input = Some(query.bind(job.run_id).fetch_one(pool).await?);
        } else if let Some(state) = &claim.state {
            given.state = state.clone();
        } else if job.kind != NodeKind::Branch {
            given.state = Arc::new(state::read(pool, job.run_id, job.step_id).await?);
        }
        match (job.kind, &claim.input) {
            (NodeKind::Node, _) => {}
            (NodeKind::Gate | NodeKind::Branch, Some(input)) => given.input = input.clone(),
            (NodeKind::Gate | NodeKind::Branch, None) => {
                let query =
                    sqlx::query_scalar("SELECT input FROM tidegate.step_inputs WHERE run_id = $1 AND step_id = $2");
                given.input = query.bind(job.run_id).bind(job.step_id).fetch_one(pool).await?;
            }
            (NodeKind::Join, _) => {
                let branches: Vec<(Option<Value>, Option<String>)> = sqlx::query_as(
                    "SELECT result, error FROM tidegate.steps WHERE run_id = $1 AND step_id > $2 AND step_id < $3 ORDER BY step_id",
                )
                .bind(job.run_id)
                .bind(job.source_step)
                .bind(job.step_id)
                .fetch_all(pool)
                .await?;
                let results = branches.into_iter().map(|(result, error)| match error {
                    Some(message) => Err(BranchError { message }),
                    None => Ok(result.unwrap_or_default()),
                });
                given.branch_results = results.collect();
            }
        }
        Ok(given)
    }
}
