//! The rows that a transition reads and writes. Field names are column names.

use std::collections::BTreeMap;

use chrono::{DateTime, Utc};
use serde::Serialize;
use serde_json::Value;

use crate::{Artifact, AttemptOutcome, EventKind, GateId, NodeKind, RunError, RunId, RunStatus, WorkerId};

/// Names a job: a run, and a step of it.
pub(crate) type JobKey = (RunId, i32);

/// The part of a run that transitions change.
#[derive(Debug, Clone, Serialize, sqlx::FromRow)]
pub(crate) struct RunRow {
    pub id: RunId,
    pub tenant: String,
    pub workflow: String,
    pub version: i32,
    pub priority: i16,
    pub status: RunStatus,
    pub last_event: i64,
    pub last_step: i32,
    pub main_steps: i32,
    pub fan_out_step: Option<i32>,
    pub join_node: Option<String>,
    pub pending_branches: i32,
    pub finished_at: Option<DateTime<Utc>>,
    #[sqlx(skip)]
    pub output: Option<Value>,
    #[sqlx(skip)]
    pub error: Option<RunError>,
}

#[derive(Debug, Clone, Serialize, sqlx::FromRow)]
pub(crate) struct JobRow {
    pub run_id: RunId,
    pub step_id: i32,
    pub tenant: String,
    pub workflow: String,
    pub version: i32,
    pub priority: i16,
    pub node: String,
    pub kind: NodeKind,
    pub source_step: i32,
    pub run_at: DateTime<Utc>,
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

    /// Branches take the step ids that follow the step that dispatched them.
    pub fn branch(&self) -> Option<i32> {
        (self.kind == NodeKind::Branch).then(|| self.step_id - self.source_step - 1)
    }
}

/// Lists the columns of [`JobRow`], so that a column added by a newer release breaks no cached plan.
macro_rules! job_columns {
    () => {
        "j.run_id, j.step_id, j.tenant, j.workflow, j.version, j.priority, j.node, j.kind, j.source_step, \
         j.run_at, j.epoch, j.worker_id, j.started_at, j.notes, j.failures, j.crashes"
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
    pub tenant: String,
    pub step_id: i32,
    pub name: String,
    pub payload: Value,
    pub opened_at: DateTime<Utc>,
}

/// All that a batch of transitions writes, beside the run rows themselves.
#[derive(Debug, Default)]
pub(crate) struct Writes {
    /// A job's new row, or `None` to delete it.
    pub jobs: BTreeMap<JobKey, Option<JobRow>>,
    pub inputs: Vec<InputRow>,
    pub steps: Vec<StepRow>,
    pub attempts: Vec<AttemptRow>,
    pub fields: Vec<FieldRow>,
    pub events: Vec<EventRow>,
    pub gates: Vec<GateRow>,
    pub artifacts: Vec<(JobKey, Artifact)>,
}
