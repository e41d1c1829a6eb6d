//! What a node returns.

use std::{marker::PhantomData, time::Duration};

use chrono::{DateTime, Utc};
use serde::Serialize;
use serde_json::{Value, to_value};

use crate::{
    model::{
        failure::{OrFatal, StepResult},
        handles::{Child, FanOut, Gate, Gates, Node, Signal},
        limits::{BRANCHES, GATES_AT_ONCE},
        route::{FanPlan, Route, Visit},
    },
    workflow::{definition::Produced, terms::GateTerms, typed::fields_of},
};

/// The new state `S`, and where the run goes from here. `O` is the workflow's output.
#[must_use]
pub struct Next<S, O> {
    state: S,
    route: serde_json::Result<(Route, Vec<Value>)>,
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

    /// Opens `gates` once for each of `payloads`, and parks the run until all are decided.
    pub fn gates<P: Serialize, D>(gates: Gates<P, D>, payloads: impl IntoIterator<Item = P>, state: S) -> Self {
        Self::gates_with(gates, payloads.into_iter().map(|payload| (payload, GateTerms::new())), state)
    }

    /// Like [`gates`](Self::gates), with terms for each visit.
    pub fn gates_with<P: Serialize, D>(
        gates: Gates<P, D>,
        visits: impl IntoIterator<Item = (P, GateTerms<D>)>,
        state: S,
    ) -> Self {
        let visit = |(payload, terms): (P, GateTerms<D>)| {
            Ok((Visit { terms: terms.terms?, ..Visit::default() }, to_value(payload)?))
        };
        let visits: serde_json::Result<(Vec<Visit>, Vec<Value>)> =
            visits.into_iter().take(GATES_AT_ONCE + 1).map(visit).collect();
        Self::new(
            visits.map(|(each, payloads)| (Route::Gates { node: gates.0.name.to_owned(), each }, payloads)),
            state,
        )
    }

    /// Runs a branch for each of `items`, side by side, and then the join.
    pub fn fan_out<I: Serialize, R>(fan_out: FanOut<I, R>, items: impl IntoIterator<Item = I>, state: S) -> Self {
        // One past the limit is enough to be refused, and the items may have no end.
        let most = BRANCHES.try_with(|limit| (*limit).max(1).saturating_add(1)).unwrap_or(usize::MAX);
        let items: serde_json::Result<Vec<Value>> = items.into_iter().take(most).map(to_value).collect();
        Self::new(items.map(|items| (Route::FanOut(FanPlan::to(fan_out.branch)), items)), state)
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

impl<S: Serialize, O> Next<S, O> {
    pub(super) fn erase(self) -> StepResult<Produced> {
        let (route, payloads) = self.route.or_fatal()?;
        Ok(Produced::new(fields_of(self.state).or_fatal()?, route, payloads))
    }
}
