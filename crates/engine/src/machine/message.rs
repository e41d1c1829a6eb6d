//! What runs tell each other, and what a transition needs to act on it.

use serde_json::Value;

use crate::{
    machine::rows::{JobRow, RunRow},
    model::{budget::Shortfall, graph::NodeKind, ids::RunId, route::Route, status::StepStatus},
};

/// What one run, or an operator, tells a run.
#[derive(Debug, Clone)]
pub(crate) enum Message {
    /// The run has failed: stop all that it still has going.
    Halt,
    Cancel {
        by: String,
    },
    SetPaused {
        paused: bool,
        by: String,
    },
    Retry {
        by: String,
    },
    /// Deliver a signal, if the run waits for one that has come.
    CheckSignals,
    /// To itself, after its children were told: start those that the pause held back.
    Resumed,
    ChildEnded(ChildEnd),
    ChildParked(bool),
    /// To a root: a step of its family has met a budget.
    OverBudget(Shortfall),
}

/// A child run as it ended.
#[derive(Debug, Clone)]
pub(crate) struct ChildEnd {
    pub child: Box<RunRow>,
    pub was_parked: bool,
}

/// All that a run has going.
#[derive(Debug, Default)]
pub(crate) struct Live {
    pub jobs: Vec<JobRow>,
    pub children: Vec<RunId>,
}

/// How a run that has nothing going came to stand where it does.
#[derive(Debug, Default)]
pub(crate) struct History {
    /// The last step that succeeded, outside branches and hooks; 0 if there is none.
    pub last_step: i32,
    pub route: Option<Route>,
    /// What the gates that it opened showed.
    pub gate_payloads: Vec<Value>,
    /// The steps after it but for hooks, in order.
    pub later: Vec<PastStep>,
}

#[derive(Debug, Clone, tidegate_derive::FromRow)]
pub(crate) struct PastStep {
    pub step_id: i32,
    pub node: String,
    pub kind: NodeKind,
    pub source_step: i32,
    pub status: StepStatus,
    pub attempt: i32,
    pub child_run: Option<RunId>,
}

impl PastStep {
    pub fn had_begun(&self) -> bool {
        self.attempt > 0 || self.child_run.is_some()
    }
}
