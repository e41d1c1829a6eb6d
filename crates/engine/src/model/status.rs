//! Where runs, steps, attempts and gates stand, and the kinds of event.

use std::{fmt, str::FromStr};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::model::{error::Error, json};

/// Where a run stands.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema, tidegate_derive::Column)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum RunStatus {
    /// No worker has started it yet.
    Queued,
    /// It has a step that is running, due or waiting for a retry.
    Running,
    /// It waits for a decision, a signal or a time, or only for children that do.
    Waiting,
    /// An operator holds it.
    Paused,
    /// It ended with an output.
    Succeeded,
    /// It ended with an error.
    Failed,
    /// An operator ended it.
    Cancelled,
}

impl RunStatus {
    /// Whether the run has ended.
    pub fn is_finished(self) -> bool {
        matches!(self, Self::Succeeded | Self::Failed | Self::Cancelled)
    }

    pub(crate) fn is_parked(self) -> bool {
        matches!(self, Self::Waiting | Self::Paused)
    }

    /// Whether the run goes on without anybody acting.
    pub fn is_moving(self) -> bool {
        matches!(self, Self::Queued | Self::Running)
    }
}

impl fmt::Display for RunStatus {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

impl FromStr for RunStatus {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        json::decode("status", &text.into())
    }
}

/// Why a run failed.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct RunError {
    /// The step that failed.
    pub step: i32,
    /// Its node.
    pub node: String,
    /// Its last error.
    pub message: String,
    /// Whether a deadline of the run ended it, at that step.
    pub past_deadline: bool,
}

/// Where a [`Step`] stands.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema, tidegate_derive::Column)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum StepStatus {
    /// It waits for its time or for a worker.
    Queued,
    /// A worker holds it, or its child run has not ended.
    Running,
    /// It committed.
    Succeeded,
    /// It will not be tried again.
    Failed,
    /// It was stopped, because its run was cancelled or failed elsewhere.
    Cancelled,
}

impl fmt::Display for StepStatus {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

/// How an attempt ended.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum AttemptOutcome {
    /// It has not ended.
    Running,
    /// The step committed.
    Succeeded,
    /// The node returned an error or panicked.
    Failed,
    /// The node ran past its timeout.
    TimedOut,
    /// The worker died or lost its lease. Counted apart from failures.
    Crashed,
    /// The node asked to run later, or waits for a shared limit or a budget. Not counted.
    Deferred,
    /// The worker was told to stop at once, and gave the step back. Not counted.
    Interrupted,
    /// Its run was cancelled, or failed elsewhere.
    Cancelled,
}

impl fmt::Display for AttemptOutcome {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

/// Where a visit to a gate stands.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema, tidegate_derive::Column)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum GateStatus {
    /// It waits for a decision.
    Open,
    /// Somebody decided.
    Decided,
    /// Its deadline passed, and it took its default decision or its other route.
    Expired,
    /// Its run was cancelled or failed.
    Cancelled,
}

/// What an [`Event`] reports.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema, tidegate_derive::Column)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum EventKind {
    /// A worker took up the run.
    RunStarted,
    /// An attempt at a step began.
    StageStart,
    /// A step said what it is doing.
    Progress,
    /// A step streamed text.
    Token,
    /// A step committed.
    StageFinish,
    /// An attempt ended without committing. Drop the tokens that it streamed.
    Error,
    /// The run parked at a gate.
    GateOpened,
    /// The gate got its decision.
    GateDecided,
    /// The gate is still open.
    GateReminder,
    /// A second group may now decide the gate.
    GateEscalated,
    /// The gate closed without a decision.
    GateClosed,
    /// The run sleeps, waits for a signal, or has only parked children.
    RunWaiting,
    /// A signal came, whether or not the run waits for it.
    SignalReceived,
    /// An operator paused the run.
    RunPaused,
    /// An operator resumed it.
    RunResumed,
    /// An operator, or its parent, cancelled it.
    RunCancelled,
    /// It had ended, and was taken up again.
    RunRetried,
    /// It began as a fork of another run.
    RunForked,
    /// It was moved to another version of its workflow.
    RunMoved,
    /// The run ended.
    RunFinished,
}

impl fmt::Display for EventKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}
