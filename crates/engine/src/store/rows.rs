//! The rows that a transition reads and writes. Field names are column names.

use std::collections::BTreeMap;

use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::{
    Artifact, AttemptOutcome, Budget, EventKind, GateId, GateStatus, NodeKind, RunError, RunId, RunStatus, StepStatus,
    WorkerId,
    transition::{Meter, Route, Wait},
};

/// Names a job: a run, and a step of it.
pub(crate) type JobKey = (RunId, i32);

/// The part of a run that transitions read and change. `tidegate.claim` returns it too.
#[derive(Debug, Clone, Serialize, Deserialize, sqlx::FromRow)]
pub(crate) struct RunRow {
    pub id: RunId,
    #[serde(skip_serializing)]
    pub root_id: RunId,
    #[serde(skip_serializing)]
    pub parent_id: Option<RunId>,
    #[serde(skip_serializing)]
    pub parent_step: Option<i32>,
    #[serde(skip_serializing)]
    pub parent_node: Option<String>,
    #[serde(skip_serializing)]
    pub parent_source: Option<i32>,
    #[serde(skip_serializing)]
    pub depth: i32,
    #[serde(skip_serializing)]
    pub tenant: String,
    #[serde(skip_serializing)]
    pub workflow: String,
    #[serde(skip_serializing)]
    pub version: i32,
    #[serde(skip_serializing)]
    pub priority: i16,
    #[serde(skip_serializing)]
    pub hook_node: Option<String>,
    #[serde(skip_serializing)]
    pub deadline_seconds: Option<f64>,
    #[serde(skip_serializing)]
    pub execution_seconds: Option<f64>,
    #[serde(skip_serializing)]
    pub created_at: DateTime<Utc>,
    #[serde(skip_serializing)]
    #[sqlx(json(nullable))]
    pub budget: Option<Budget>,
    pub budget_gate: Option<GateId>,
    pub status: RunStatus,
    pub paused: bool,
    pub last_event: i64,
    pub last_step: i32,
    pub main_steps: i32,
    #[sqlx(json(nullable))]
    pub wait: Option<Wait>,
    pub wake_at: Option<DateTime<Utc>>,
    pub deadline_at: Option<DateTime<Utc>>,
    #[sqlx(json(nullable))]
    pub meter: Option<Meter>,
    pub started_at: Option<DateTime<Utc>>,
    pub finished_at: Option<DateTime<Utc>>,
    #[sqlx(json(nullable))]
    pub error: Option<RunError>,
    /// Only written.
    #[sqlx(skip)]
    pub output: Option<Value>,
}

impl RunRow {
    /// False once it has ended, or has failed and is being stopped.
    pub fn is_going(&self) -> bool {
        self.finished_at.is_none() && self.error.is_none()
    }
}

/// Lists the columns of [`RunRow`].
macro_rules! run_columns {
    () => {
        "id, root_id, parent_id, parent_step, parent_node, parent_source, cardinality(ancestors) AS depth, tenant, \
         workflow, version, priority, hook_node, deadline_seconds, execution_seconds, created_at, status, paused, \
         last_event, last_step, main_steps, wait, wake_at, deadline_at, meter, started_at, finished_at, error, \
         budget, budget_gate"
    };
}
pub(crate) use run_columns;

#[derive(Debug, Clone, Serialize, sqlx::FromRow)]
pub(crate) struct JobRow {
    pub run_id: RunId,
    pub step_id: i32,
    pub root_id: RunId,
    pub tenant: String,
    pub workflow: String,
    pub version: i32,
    pub priority: i16,
    pub node: String,
    pub kind: NodeKind,
    pub source_step: i32,
    pub run_at: DateTime<Utc>,
    pub paused: bool,
    pub blocked_on: Option<String>,
    pub woken_at: Option<DateTime<Utc>>,
    pub epoch: i32,
    pub worker_id: Option<WorkerId>,
    pub started_at: Option<DateTime<Utc>>,
    pub notes: i32,
    pub failures: i32,
    pub crashes: i32,
}

impl JobRow {
    pub fn key(&self) -> JobKey {
        (self.run_id, self.step_id)
    }

    /// Branches take the step ids that follow their `source_step`.
    pub fn branch(&self) -> Option<i32> {
        (self.kind == NodeKind::Branch).then(|| self.step_id - self.source_step - 1)
    }
}

/// Lists the columns of [`JobRow`], so that a column added by a newer release breaks no cached plan.
macro_rules! job_columns {
    () => {
        "j.run_id, j.step_id, j.root_id, j.tenant, j.workflow, j.version, j.priority, j.node, j.kind, j.source_step, \
         j.run_at, j.paused, j.blocked_on, j.woken_at, j.epoch, j.worker_id, j.started_at, j.notes, j.failures, j.crashes"
    };
}
pub(crate) use job_columns;

/// What a finished step and a failed attempt have in common.
#[derive(Debug, Serialize)]
pub(crate) struct AttemptSpan {
    pub run_id: RunId,
    pub step_id: i32,
    pub attempt: i32,
    pub worker_id: Option<WorkerId>,
    pub started_at: Option<DateTime<Utc>>,
    pub finished_at: DateTime<Utc>,
}

#[derive(Debug, Serialize)]
pub(crate) struct StepRow {
    #[serde(flatten)]
    pub span: AttemptSpan,
    pub node: String,
    pub kind: NodeKind,
    pub source_step: i32,
    pub status: StepStatus,
    pub child_run: Option<RunId>,
    pub route: Option<Route>,
    pub result: Option<Value>,
    pub error: Option<String>,
}

#[derive(Debug, Serialize)]
pub(crate) struct AttemptRow {
    #[serde(flatten)]
    pub span: AttemptSpan,
    pub outcome: AttemptOutcome,
    pub error: String,
}

#[derive(Debug, Serialize)]
pub(crate) struct InputRow {
    pub run_id: RunId,
    pub step_id: i32,
    pub input: Value,
}

#[derive(Debug, Serialize)]
pub(crate) struct FieldRow {
    pub run_id: RunId,
    pub step_id: i32,
    pub field: String,
    pub value: Option<Value>,
    pub removed: bool,
}

impl FieldRow {
    pub fn new((run_id, step_id): JobKey, field: &str, value: &Option<Value>) -> Self {
        Self { run_id, step_id, field: field.to_owned(), value: value.clone(), removed: value.is_none() }
    }
}

#[derive(Debug, Serialize)]
pub(crate) struct EventRow {
    pub run_id: RunId,
    pub id: i64,
    pub kind: EventKind,
    pub data: Value,
    pub at: DateTime<Utc>,
}

#[derive(Debug, Serialize)]
pub(crate) struct GateRow {
    pub id: GateId,
    pub run_id: RunId,
    pub root_id: RunId,
    pub tenant: String,
    pub step_id: i32,
    pub name: String,
    pub payload: Value,
    pub groups: Vec<String>,
    pub opened_at: DateTime<Utc>,
    pub deadline_at: Option<DateTime<Utc>>,
}

/// What happened to a gate that was open.
#[derive(Debug, Serialize)]
pub(crate) struct GateChange {
    pub id: GateId,
    pub status: GateStatus,
    pub added_group: Option<String>,
    pub decision: Option<Value>,
    pub decided_by: Option<String>,
    pub at: DateTime<Utc>,
}

/// A child run to start. Its input is that of its parent's step.
#[derive(Debug, Serialize)]
pub(crate) struct ChildRow {
    pub id: RunId,
    pub parent_id: RunId,
    pub parent_step: i32,
    pub parent_node: String,
    pub parent_source: i32,
    pub workflow: String,
    pub version: i32,
}

/// All that a round of transitions writes, beside the run rows themselves.
#[derive(Debug, Default)]
pub(crate) struct Writes {
    /// A job's new row, or `None` to delete it.
    pub jobs: BTreeMap<JobKey, Option<JobRow>>,
    pub inputs: Vec<InputRow>,
    pub steps: Vec<StepRow>,
    /// Steps that fell short and are jobs again.
    pub reopened_steps: Vec<JobKey>,
    /// Steps that have succeeded, and need what `once` recorded no more.
    pub spent_records: Vec<JobKey>,
    pub attempts: Vec<AttemptRow>,
    pub fields: Vec<FieldRow>,
    pub events: Vec<EventRow>,
    pub gates: Vec<GateRow>,
    pub gate_changes: BTreeMap<GateId, GateChange>,
    pub delivered_signals: Vec<(RunId, i64)>,
    pub children: Vec<ChildRow>,
    /// Runs that were retried, and families whose steps may ask their budget again.
    pub retried: Vec<RunId>,
    pub unblocked: Vec<RunId>,
    pub artifacts: Vec<(JobKey, Artifact)>,
    /// Whether a job that a worker holds was deleted.
    pub revokes_claims: bool,
}

impl Writes {
    /// Whether it has rows that `tidegate.store` does not take.
    pub fn has_rare_rows(&self) -> bool {
        // Every field is named, so that a new one has to be put on one side or the other.
        let Self {
            reopened_steps,
            delivered_signals,
            children,
            retried,
            unblocked,
            artifacts,
            jobs: _,
            inputs: _,
            steps: _,
            spent_records: _,
            attempts: _,
            fields: _,
            events: _,
            gates: _,
            gate_changes: _,
            revokes_claims: _,
        } = self;
        reopened_steps.len()
            + delivered_signals.len()
            + children.len()
            + retried.len()
            + unblocked.len()
            + artifacts.len()
            > 0
    }
}
