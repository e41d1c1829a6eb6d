//! What differs for a step that a backtest runs.

use std::{
    fmt::Display,
    sync::{Mutex, OnceLock, PoisonError},
};

use futures::future::BoxFuture;
use serde_json::Value;
use sqlx::{PgConnection, PgPool};

use crate::model::{
    failure::{StepError, StepResult},
    ids::RunId,
    sandbox::{STOPPED, SandboxTerms},
};

pub(crate) type KeptWrite = Box<dyn for<'c> FnOnce(&'c mut PgConnection) -> BoxFuture<'c, StepResult<()>> + Send>;

/// One attempt's sandbox.
pub struct Sandbox {
    /// Those of its backtest.
    pub terms: SandboxTerms,
    /// Whether it only tries the change out, and may spend nothing.
    pub is_rehearsal: bool,
    pub(crate) original: Option<RunId>,
    /// The step that this one stands for there, and whether it began from the same.
    pub(crate) counterpart: Option<(i32, bool)>,
    pub(crate) is_trusted: bool,
    pub(crate) stop: OnceLock<StepError>,
    pub(crate) kept: Mutex<Vec<KeptWrite>>,
}

/// The error that ends a case, and is no fault of its workflow.
pub(crate) fn stopped(reason: impl Display) -> StepError {
    StepError::fatal(format!("{STOPPED}{reason}"))
}

impl Sandbox {
    /// Ends the case with this step, even if its node swallows the error.
    pub fn stop(&self, reason: impl Display) -> StepError {
        self.stop.get_or_init(|| stopped(reason)).clone()
    }

    /// The step's own writes are rolled back. This one is made with its commit, and must touch only what goes with the run.
    pub fn keep(
        &self,
        write: impl for<'c> FnOnce(&'c mut PgConnection) -> BoxFuture<'c, StepResult<()>> + Send + 'static,
    ) {
        self.kept.lock().unwrap_or_else(PoisonError::into_inner).push(Box::new(write));
    }

    /// What any step of the original recorded under `key`, or else under a key that begins with `stem`. For work whose key holds
    /// all that it depends on, such as a model's request.
    #[crate::model::compiled_once]
    pub async fn record(&self, pool: &PgPool, key: &str, stem: Option<&str>) -> StepResult<Option<Value>> {
        let query = sqlx::query_scalar(
            "SELECT value FROM tidegate.once_results WHERE run_id = $1 AND (key = $2 OR starts_with(key, $3))
             ORDER BY abs(step_id - $4), key <> $2, step_id, key LIMIT 1",
        );
        let near = self.counterpart.map(|(step, _)| step);
        Ok(query.bind(self.original).bind(key).bind(stem).bind(near).fetch_optional(pool).await?)
    }

    /// The result that `once` takes from the original. With `None`, the work may be done.
    ///
    /// A key need not say what the work depends on, so trusted code does it anew unless the step began from the same.
    #[crate::model::compiled_once]
    pub(super) async fn effect(&self, pool: &PgPool, whole_run: Option<i32>, key: &str) -> StepResult<Option<Value>> {
        let fitting = self.counterpart.filter(|(_, is_same)| *is_same || !self.is_trusted).map(|(step, _)| step);
        let query =
            sqlx::query_scalar("SELECT value FROM tidegate.once_results WHERE (run_id, step_id, key) = ($1, $2, $3)");
        match query.bind(self.original).bind(whole_run.or(fitting)).bind(key).fetch_optional(pool).await? {
            None if !self.is_trusted => {
                Err(self.stop(format_args!("once({key:?}) has no record, and may have an effect")))
            }
            record => Ok(record),
        }
    }
}
