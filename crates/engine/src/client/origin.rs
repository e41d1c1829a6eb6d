//! What a fork starts from, and what it changed.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use sqlx::types::Json;

use crate::{
    client::handle::Client,
    model::{error::Error, ids::RunId, state::Fields},
    store::state,
};

/// How a run was forked.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Origin {
    /// The original.
    pub from: RunId,
    /// The step that it does anew.
    pub step: i32,
    /// The merge patch to the state, if there was one.
    pub patch: Option<Value>,
    /// Who forked it.
    pub by: String,
}

impl Client {
    /// How `run` was forked, if it was.
    pub async fn origin(&self, run: RunId) -> Result<Option<Origin>, Error> {
        self.position(run).await?;
        let query = sqlx::query_scalar(
            "SELECT data FROM tidegate.events WHERE run_id = $1 AND kind = 'run_forked' ORDER BY id LIMIT 1",
        );
        Ok(query.bind(run).fetch_optional(self.pool()).await?.map(|Json(origin)| origin))
    }

    /// The state that `step` starts from, to which a [fork](Self::fork) applies its patch.
    /// Only a workflow's code knows the first state; without that, it is the input.
    pub async fn state_before(&self, run: RunId, step: i32) -> Result<Fields, Error> {
        let run = self.run(run).await?;
        let stored = state::read(self.pool(), run.id, step.saturating_sub(1)).await?;
        if step > 1 || !stored.is_empty() {
            return Ok(stored);
        }
        match &self.catalog.for_run(&run.workflow, run.version).await?.checks {
            Some(checks) => checks.first_state(run.input, &stored).await,
            None => Ok(run.input.as_object().cloned().unwrap_or_default()),
        }
    }

    /// The hash of a request does not cover a fork's patch.
    pub(super) async fn check_same_patch(&self, fork: RunId, patch: Option<Value>) -> Result<(), Error> {
        if self.origin(fork).await?.is_some_and(|origin| origin.patch == patch) {
            return Ok(());
        }
        Err(Error::Conflict(format!(
            "the idempotency key started run {fork} with a different patch; repeat that request, or use a new key"
        )))
    }
}
