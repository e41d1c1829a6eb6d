//! What a node returns.

use std::{fmt, marker::PhantomData};

use futures::future::BoxFuture;
use serde::Serialize;
use serde_json::to_value;
use sqlx::PgConnection;

use super::{FanOut, Gate, Node};
use crate::{StepResult, transition::Route};

/// The new state `S`, and where the run goes from here. `O` is the workflow's output.
#[must_use]
pub struct Next<S, O> {
    pub(super) state: S,
    pub(super) route: serde_json::Result<Route>,
    output: PhantomData<fn(O)>,
}

impl<S, O> Next<S, O> {
    fn new(route: serde_json::Result<Route>, state: S) -> Self {
        Self { state, route, output: PhantomData }
    }

    /// Goes on to `node`.
    pub fn node(node: Node, state: S) -> Self {
        Self::new(Ok(Route::Node(node.name)), state)
    }

    /// Parks the run at `gate`, showing `payload`, until somebody decides.
    pub fn gate<P: Serialize, D>(gate: Gate<P, D>, payload: P, state: S) -> Self {
        Self::new(to_value(payload).map(|payload| Route::Gate { name: gate.name, payload }), state)
    }

    /// Runs a branch for each of `items`, side by side, and then the join.
    pub fn fan_out<I: Serialize, R>(fan_out: FanOut<I, R>, items: impl IntoIterator<Item = I>, state: S) -> Self {
        let items = items.into_iter().map(to_value).collect::<Result<_, _>>();
        Self::new(items.map(|items| Route::FanOut { branch: fan_out.branch, join: fan_out.join, items }), state)
    }

    /// Ends the run with `output`.
    pub fn end(output: O, state: S) -> Self
    where
        O: Serialize,
    {
        Self::new(to_value(output).map(Route::End), state)
    }
}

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

/// What a join gets from one branch.
pub type BranchResult<R> = Result<R, BranchError>;

/// The last error of a branch that failed for good.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct BranchError {
    /// The error's text.
    pub message: String,
}

impl fmt::Display for BranchError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl std::error::Error for BranchError {}
