//! What a node returns.

use std::{fmt, marker::PhantomData, time::Duration};

use chrono::{DateTime, Utc};
use futures::future::BoxFuture;
use serde::Serialize;
use serde_json::{Value, to_value};
use sqlx::PgConnection;

use super::{Child, FanOut, Gate, GateTerms, Node, Signal};
use crate::{
    StepResult,
    limits::BRANCHES,
    transition::{FanPlan, Route},
};

/// The new state `S`, and where the run goes from here. `O` is the workflow's output.
#[must_use]
pub struct Next<S, O> {
    pub(super) state: S,
    pub(super) route: serde_json::Result<(Route, Vec<Value>)>,
    output: PhantomData<fn(O)>,
}

impl<S, O> Next<S, O> {
    fn new(route: serde_json::Result<(Route, Vec<Value>)>, state: S) -> Self {
        Self { state, route, output: PhantomData }
    }

    fn plain(route: Route, state: S) -> Self {
        Self::new(Ok((route, Vec::new())), state)
    }

    /// Goes on to `node`.
    pub fn node(node: Node, state: S) -> Self {
        Self::plain(Route::Node { node: node.name.to_owned() }, state)
    }

    /// Parks the run at `gate`, showing `payload`, until somebody decides.
    pub fn gate<P: Serialize, D>(gate: Gate<P, D>, payload: P, state: S) -> Self {
        Self::gate_with(gate, payload, GateTerms::new(), state)
    }

    /// Like [`gate`](Self::gate), with `terms` that say who may decide and what happens if nobody does.
    pub fn gate_with<P: Serialize, D>(gate: Gate<P, D>, payload: P, terms: GateTerms<D>, state: S) -> Self {
        let route = terms.terms.map(|terms| Route::Gate { node: gate.name.to_owned(), terms });
        Self::new(route.and_then(|route| Ok((route, vec![to_value(payload)?]))), state)
    }

    /// Runs a branch for each of `items`, side by side, and then the join.
    pub fn fan_out<I: Serialize, R>(fan_out: FanOut<I, R>, items: impl IntoIterator<Item = I>, state: S) -> Self {
        // One past the limit is enough to be refused, and the items may have no end.
        let most = BRANCHES.try_with(|limit| (*limit).max(1).saturating_add(1)).unwrap_or(usize::MAX);
        let route = items.into_iter().take(most).map(to_value).collect::<Result<Vec<_>, _>>().map(|items| {
            let count = i32::try_from(items.len()).unwrap_or(i32::MAX);
            (Route::FanOut(FanPlan { branch: fan_out.branch.to_owned(), count, ..FanPlan::default() }), items)
        });
        Self::new(route, state)
    }

    /// Starts a run of `child`'s workflow on `input`, and waits for it to end.
    pub fn child<I: Serialize, R>(child: Child<I, R>, input: I, state: S) -> Self {
        Self::fan_out(child.0, [input], state)
    }

    /// Goes on to `node` after `length`, by the database's clock. Meanwhile the run holds nothing.
    pub fn sleep(length: Duration, node: Node, state: S) -> Self {
        Self::plain(Route::Sleep { node: node.name.to_owned(), length, until: None }, state)
    }

    /// Goes on to `node` at `time`, or at once if that has passed.
    pub fn sleep_until(time: DateTime<Utc>, node: Node, state: S) -> Self {
        Self::plain(Route::Sleep { node: node.name.to_owned(), length: Duration::ZERO, until: Some(time) }, state)
    }

    /// Parks the run until `signal` comes. One that came earlier is taken at once.
    pub fn signal<P>(signal: Signal<P>, state: S) -> Self {
        Self::plain(Route::Signal { node: signal.name.to_owned(), timeout: None }, state)
    }

    /// Like [`signal`](Self::signal), but after `timeout` it goes on to `otherwise`, which must be an edge of the signal.
    pub fn signal_or<P>(signal: Signal<P>, timeout: Duration, otherwise: Node, state: S) -> Self {
        Self::plain(
            Route::Signal { node: signal.name.to_owned(), timeout: Some((timeout, otherwise.name.to_owned())) },
            state,
        )
    }

    /// Ends the run with `output`.
    pub fn end(output: O, state: S) -> Self
    where
        O: Serialize,
    {
        Self::new(to_value(output).map(|output| (Route::End, vec![output])), state)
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
