//! A result that is produced inside its step's transaction.

use futures::future::BoxFuture;
use sqlx::PgConnection;

use crate::model::failure::StepResult;

pub(crate) type Write<T> = Box<dyn for<'c> FnOnce(&'c mut PgConnection) -> BoxFuture<'c, StepResult<T>> + Send>;

/// A step's result that is produced inside the step's own transaction.
///
/// A node or a branch may return this in place of its result, to write tables of its own: they commit
/// with the step or not at all. The run is locked meanwhile, so keep the closure to a few statements.
#[must_use]
pub struct Commit<T>(pub(crate) Deferred<T>);

pub(crate) enum Deferred<T> {
    Ready(T),
    InTransaction(Write<T>),
}

impl<T: 'static> Commit<T> {
    /// Runs `write` in the step's transaction, and only if this worker still holds the step.
    pub fn with(
        write: impl for<'c> FnOnce(&'c mut PgConnection) -> BoxFuture<'c, StepResult<T>> + Send + 'static,
    ) -> Self {
        Self(Deferred::InTransaction(Box::new(write)))
    }

    pub(crate) fn and_then<U: 'static>(
        self,
        convert: impl FnOnce(T) -> StepResult<U> + Send + 'static,
    ) -> StepResult<Commit<U>> {
        match self.0 {
            Deferred::Ready(value) => convert(value).map(Commit::from),
            Deferred::InTransaction(write) => {
                Ok(Commit::with(|conn| Box::pin(async move { convert(write(conn).await?) })))
            }
        }
    }
}

impl<T> From<T> for Commit<T> {
    fn from(value: T) -> Self {
        Self(Deferred::Ready(value))
    }
}
