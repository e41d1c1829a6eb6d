//! What keeps a gate from waiting for ever.

use std::{marker::PhantomData, time::Duration};

use serde::Serialize;

use crate::model::{
    handles::Node,
    people::FourEyes,
    route::{Expiry, Terms},
};

/// Who may decide one visit to a gate, and what happens while nobody does. Times count from its opening.
#[must_use]
pub struct GateTerms<Decision> {
    pub(super) terms: serde_json::Result<Terms>,
    decision: PhantomData<fn(Decision)>,
}

impl<Decision> Default for GateTerms<Decision> {
    fn default() -> Self {
        Self::new()
    }
}

impl<Decision> GateTerms<Decision> {
    /// Any reviewer may decide, at any time.
    pub fn new() -> Self {
        Self { terms: Ok(Terms::default()), decision: PhantomData }
    }

    fn with(self, change: impl FnOnce(Terms) -> serde_json::Result<Terms>) -> Self {
        Self { terms: self.terms.and_then(change), ..self }
    }

    /// Only reviewers in `group` may decide, beside admins.
    pub fn group(self, group: impl Into<String>) -> Self {
        self.with(|terms| Ok(Terms { group: Some(group.into()), ..terms }))
    }

    /// An approval takes effect once so many different `people` have given the same one, notes aside.
    /// Every decision is an approval but for `false` and the actions `reject` and `abandon`.
    pub fn quorum(self, people: u32) -> Self {
        self.with_four_eyes(|rule| rule.quorum = people)
    }

    /// Whoever submitted the run may not approve, even as an admin.
    pub fn not_by_submitter(self) -> Self {
        self.with_four_eyes(|rule| rule.not_by_submitter = true)
    }

    /// Like `reject`, `action` is no approval: one person may take it, and so may the submitter.
    pub fn one_may(self, action: impl Into<String>) -> Self {
        self.with_four_eyes(|rule| rule.one_may.push(action.into()))
    }

    fn with_four_eyes(self, change: impl FnOnce(&mut FourEyes)) -> Self {
        self.with(|mut terms| {
            change(terms.four_eyes.get_or_insert_default());
            Ok(terms)
        })
    }

    /// After the decision, the run has `time` left of its [executing time](crate::Workflow::execution_deadline), whatever it had before.
    /// It never gets more than its whole limit, and a run without a limit stays without.
    pub fn then_execute_within(self, time: Duration) -> Self {
        self.with(|terms| Ok(Terms { then_execute_within: Some(time), ..terms }))
    }

    /// Sends a `gate_reminder` event this often.
    pub fn remind_every(self, interval: Duration) -> Self {
        self.with(|terms| Ok(Terms { remind_every: Some(interval), ..terms }))
    }

    /// After `wait`, sends a `gate_escalated` event and lets `group` decide too.
    pub fn escalate_after(self, wait: Duration, group: impl Into<String>) -> Self {
        self.with(|terms| Ok(Terms { escalation: Some((wait, group.into())), ..terms }))
    }

    /// After `wait`, takes `decision` in the name of `deadline`. It replaces any other deadline.
    pub fn decide_after(self, wait: Duration, decision: Decision) -> Self
    where
        Decision: Serialize,
    {
        self.with(|terms| {
            Ok(Terms { deadline: Some((wait, Expiry::Decide(serde_json::to_value(decision)?))), ..terms })
        })
    }

    /// After `wait`, closes the gate undecided and goes on to `node`, which must be an edge of the
    /// gate. It replaces any other deadline.
    pub fn reroute_after(self, wait: Duration, node: Node) -> Self {
        self.with(|terms| Ok(Terms { deadline: Some((wait, Expiry::GoTo(node.name.to_owned()))), ..terms }))
    }
}
