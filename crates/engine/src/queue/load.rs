//! Reading what a step starts from.

use std::sync::Arc;

use serde_json::Value;

use crate::{
    model::{error::Error, failure::BranchError, graph::NodeKind},
    queue::{jobs::Queue, report::Claim},
    store::{connection::begin_by_keys, state},
    workflow::definition::Given,
};

impl Claim {
    /// What a plain node starts from, if its predecessor has passed it on.
    pub(super) fn at_hand(&self) -> Option<Given> {
        let state = self.state.clone().filter(|_| self.job.kind == NodeKind::Node && self.job.step_id > 1)?;
        Some(Given { state, ..Given::default() })
    }
}

impl Queue {
    /// Also says whether the run's input is still to be checked.
    #[crate::model::compiled_once]
    pub(super) async fn load(&self, claim: &Claim) -> Result<(Given, bool), Error> {
        let (pool, job) = (self.db.pool(), &claim.job);
        let mut given = Given::default();
        let mut start = claim.run_input.clone();
        if start.is_none() && (job.step_id == 1 || job.kind == NodeKind::Hook) {
            // Until a step has succeeded there is no state, unless the run was given one to begin with.
            start = sqlx::query_as(
                "SELECT input, input_checked FROM tidegate.runs WHERE id = $1 AND main_steps = 0
                 AND NOT EXISTS (SELECT FROM tidegate.state_fields WHERE run_id = $1 AND step_id >= 0)",
            )
            .bind(job.run_id)
            .fetch_optional(pool)
            .await?;
        }
        let is_input_unchecked = job.step_id == 1 && start.as_ref().is_some_and(|(_, checked)| !checked);
        given.run_input = start.map(|(input, _)| input);
        if let Some(state) = &claim.state {
            given.state = state.clone();
        } else if job.kind != NodeKind::Branch {
            given.state = Arc::new(state::read(pool, job.run_id, i32::MAX).await?);
        }
        match (job.kind, &claim.input) {
            (NodeKind::Node, _) => {}
            (NodeKind::Join, _) => {
                let mut tx = begin_by_keys(pool).await?;
                // What is past the limit is only measured.
                let branches: Vec<(Option<Value>, Option<String>, Option<i64>)> = sqlx::query_as(
                    "SELECT CASE WHEN sum(octet_length(result::text)) OVER so_far <= $4 THEN result END, error, sum(octet_length(result::text)) OVER so_far
                     FROM tidegate.steps WHERE run_id = $1 AND step_id > $2 AND step_id < $3 WINDOW so_far AS (ORDER BY step_id) ORDER BY step_id",
                )
                .bind(job.run_id)
                .bind(job.source_step)
                .bind(job.step_id)
                .bind(i64::try_from(self.db.limits().joined_bytes).unwrap_or(i64::MAX))
                .fetch_all(&mut *tx)
                .await?;
                tx.commit().await?;
                let size = branches.last().and_then(|(.., size)| *size).unwrap_or_default();
                self.db.limits().admit_joined_size(size.try_into().unwrap_or(usize::MAX))?;
                let results = branches.into_iter().map(|(result, error, _)| match error {
                    Some(message) => Err(BranchError { message }),
                    None => Ok(result.unwrap_or_default()),
                });
                given.branch_results = results.collect();
            }
            (_, Some(input)) => given.input = input.clone(),
            (_, None) => {
                let query =
                    sqlx::query_scalar("SELECT input FROM tidegate.step_inputs WHERE run_id = $1 AND step_id = $2");
                given.input = query.bind(job.run_id).bind(job.step_id).fetch_one(pool).await?;
            }
        }
        Ok((given, is_input_unchecked))
    }
}
