//! What an attempt at a step wants stored.

use std::{sync::Arc, time::Duration};

use serde_json::Value;

use crate::{
    machine::{
        rows::{JobKey, JobRow},
        wait::{OpenGate, Panel},
    },
    model::{
        artifact::{Artifact, Blob},
        budget::Shortfall,
        caption::Caption,
        ids::RunId,
        route::Route,
        state::{Change, Fields},
        status::AttemptOutcome,
    },
};

/// An event of an attempt in progress.
#[derive(Debug, Clone)]
pub(crate) enum Note {
    Started,
    Progress(String, Option<Value>),
    Token(String),
    /// The tokens so far are void, for this reason, though the attempt goes on.
    Retracted(String),
}

#[derive(Debug, Clone)]
#[allow(clippy::large_enum_variant, reason = "the large one is the usual one")]
pub(crate) enum Outcome {
    Succeeded(Success),
    /// With `retry_after`, the step runs again; without, it has failed.
    Unfinished {
        how: AttemptOutcome,
        message: String,
        retry_after: Option<Duration>,
    },
    /// The step runs again when the shared limit `key` has room.
    Blocked {
        key: String,
        message: String,
    },
    /// The step runs again when the budget has changed.
    OverBudget(Shortfall),
    /// The step did not run, since the workflow's code refuses these decisions, each for a reason.
    Refused(Vec<(OpenGate, String)>, Option<Panel>),
    /// With what died, unless it was the worker.
    Crashed(Option<String>),
}

#[derive(Debug, Clone)]
pub(crate) struct Success {
    pub route: Route,
    /// A gate's payload, a fan-out's items, a branch's result or the run's output.
    pub payloads: Vec<Value>,
    pub changes: Vec<(String, Change)>,
    /// The whole new state, for a successor that starts on this worker.
    pub state: Arc<Fields>,
    pub artifacts: Vec<Artifact>,
    pub blobs: Vec<Blob>,
    /// Set if it may differ from the stored one.
    pub caption: Option<Caption>,
    /// Whether what `once` recorded in this step is to go.
    pub forgets_records: bool,
}

/// Names one claim of one job. The epoch is the fencing token: every later claim has a higher one.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct ClaimId {
    pub(crate) root_id: RunId,
    pub(crate) run_id: RunId,
    step_id: i32,
    pub(crate) epoch: i32,
}

impl ClaimId {
    pub(crate) fn of(job: &JobRow) -> Self {
        Self { root_id: job.root_id, run_id: job.run_id, step_id: job.step_id, epoch: job.epoch }
    }

    /// The root of its run's family. Commits for one family take turns.
    pub fn family(&self) -> RunId {
        self.root_id
    }

    pub(crate) fn key(&self) -> JobKey {
        (self.run_id, self.step_id)
    }
}

/// An attempt's events and, at its end, its outcome. Storing it twice does no harm.
#[derive(Debug)]
pub(crate) struct Account {
    pub claim: ClaimId,
    /// The number of the first of `notes` in the attempt, from 0.
    pub first_note: i32,
    pub notes: Vec<Note>,
    pub outcome: Option<Outcome>,
}

impl Account {
    /// Ends an attempt whose own events are not at hand.
    pub fn ending(claim: ClaimId, outcome: Outcome) -> Self {
        Self { claim, first_note: 0, notes: vec![Note::Started], outcome: Some(outcome) }
    }
}

/// A step that was in this many crashes runs apart from other such steps.
pub(crate) const CRASHES_TO_SUSPECT: i32 = 2;
