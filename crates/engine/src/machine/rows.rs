//! The rows that a transition reads and writes. Field names are column names, and one that is left out of the JSON is null.

use std::collections::BTreeMap;

use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::{
    machine::wait::{Meter, Wait},
    model::{
        artifact::{Artifact, Blob},
        budget::Budget,
        caption::Caption,
        graph::NodeKind,
        ids::{GateId, KeyId, RunId, WorkerId},
        people::FourEyes,
        route::Route,
        state::Change,
        status::{AttemptOutcome, EventKind, GateStatus, RunError, RunStatus, StepStatus},
    },
};

/// Names a job: a run, and a step of it.
pub(crate) type JobKey = (RunId, i32);

/// Declares [`RunRow`], and the list of its columns.
macro_rules! run_row {
    (read { $($(#[$read_as:meta])* $read:ident: $read_type:ty,)* } changed { $($(#[$changed_as:meta])* $changed:ident: $changed_type:ty,)* }) => {
        /// The part of a run that transitions read and change. Only what they change is serialised, and `store.sql` names each of those.
        #[derive(Debug, Clone, Serialize, Deserialize, tidegate_derive::FromRow)]
        pub(crate) struct RunRow {
            pub id: RunId,
            $(#[serde(skip_serializing)] $(#[$read_as])* pub $read: $read_type,)*
            $($(#[$changed_as])* pub $changed: $changed_type,)*
            /// Only written.
            #[sqlx(skip)]
            pub output: Option<Value>,
        }

        /// Named one by one, so that a column added by a newer release breaks no cached plan.
        macro_rules! run_columns {
            () => { stringify!(id, $($read,)* $($changed),*) };
        }
        pub(crate) use run_columns;
    };
}

run_row! {
    read {
        root_id: RunId,
        ancestors: Vec<RunId>,
        parent_id: Option<RunId>,
        parent_step: Option<i32>,
        parent_node: Option<String>,
        parent_source: Option<i32>,
        tenant: String,
        workflow: String,
        version: i32,
        priority: i16,
        thread: Option<String>,
        remembers: bool,
        hook_node: Option<String>,
        deadline_seconds: Option<f64>,
        execution_seconds: Option<f64>,
        created_at: DateTime<Utc>,
        #[sqlx(json(nullable))] budget: Option<Budget>,
    }
    changed {
        #[serde(skip_serializing_if = "Option::is_none")] budget_gate: Option<GateId>,
        status: RunStatus,
        paused: bool,
        last_event: i64,
        last_step: i32,
        main_steps: i32,
        #[serde(skip_serializing_if = "Option::is_none")] #[sqlx(json(nullable))] wait: Option<Wait>,
        #[serde(skip_serializing_if = "Option::is_none")] wake_at: Option<DateTime<Utc>>,
        #[serde(skip_serializing_if = "Option::is_none")] deadline_at: Option<DateTime<Utc>>,
        #[serde(skip_serializing_if = "Option::is_none")] #[sqlx(json(nullable))] meter: Option<Meter>,
        #[serde(skip_serializing_if = "Option::is_none")] started_at: Option<DateTime<Utc>>,
        #[serde(skip_serializing_if = "Option::is_none")] finished_at: Option<DateTime<Utc>>,
        #[serde(skip_serializing_if = "Option::is_none")] #[sqlx(json(nullable))] error: Option<RunError>,
    }
}

impl RunRow {
    /// False once it has ended, or has failed and is being stopped.
    pub fn is_going(&self) -> bool {
        self.finished_at.is_none() && self.error.is_none()
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, tidegate_derive::FromRow)]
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
    #[serde(skip_serializing_if = "Option::is_none")]
    pub blocked_on: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub woken_at: Option<DateTime<Utc>>,
    pub epoch: i32,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub worker_id: Option<WorkerId>,
    #[serde(skip_serializing_if = "Option::is_none")]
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
         greatest(j.run_at, j.stepped_at) AS run_at, j.paused, j.blocked_on, j.woken_at, j.epoch, j.worker_id, \
         j.started_at, j.notes, j.failures, j.crashes"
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
    #[serde(skip_serializing_if = "Option::is_none")]
    pub child_run: Option<RunId>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub route: Option<Route>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub result: Option<Value>,
    #[serde(skip_serializing_if = "Option::is_none")]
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
    pub appended: bool,
}

impl FieldRow {
    pub fn new((run_id, step_id): JobKey, field: &str, change: &Change) -> Self {
        let (value, appended) = match change {
            Change::Set(value) => (Some(value.clone()), false),
            Change::Appended(items) => (Some(items.clone().into()), true),
            Change::Removed => (None, false),
        };
        Self { run_id, step_id, field: field.to_owned(), removed: value.is_none(), value, appended }
    }
}

#[derive(Debug, Serialize)]
pub(crate) struct EventRow {
    pub run_id: RunId,
    pub id: i64,
    pub kind: EventKind,
    pub data: EventData,
    pub at: DateTime<Utc>,
}

/// One JSON object. What every event of a step says is kept apart, since a map is slow to build.
#[derive(Debug, Serialize)]
pub(crate) struct EventData {
    #[serde(flatten)]
    pub own: Value,
    #[serde(flatten)]
    pub of: Option<OfStep>,
}

#[derive(Debug, Serialize)]
pub(crate) struct OfStep {
    pub step: i32,
    pub stage: String,
    pub attempt: i32,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub branch: Option<i32>,
}

#[derive(Debug, Clone, Serialize)]
pub(crate) struct GateRow {
    pub id: GateId,
    pub run_id: RunId,
    pub root_id: RunId,
    pub tenant: String,
    pub step_id: i32,
    /// Among those that its step opened, from 0.
    pub place: i32,
    pub name: String,
    pub payload: Value,
    pub decision_schema: Option<Value>,
    pub groups: Vec<String>,
    pub four_eyes: Option<FourEyes>,
    pub opened_at: DateTime<Utc>,
    pub deadline_at: Option<DateTime<Utc>>,
}

/// What happened to a gate.
#[derive(Debug, Serialize)]
pub(crate) struct GateChange {
    pub id: GateId,
    pub status: GateStatus,
    pub added_group: Option<String>,
    pub decision: Option<Value>,
    pub decided_by: Option<String>,
    pub decided_by_key: Option<KeyId>,
    /// Whether the workflow's code has yet to see the decision.
    pub unchecked: bool,
    /// Why it refused the one before.
    pub refusal: Option<String>,
    pub at: DateTime<Utc>,
}

impl GateChange {
    pub fn to(status: GateStatus, id: GateId, at: DateTime<Utc>) -> Self {
        Self {
            id,
            status,
            added_group: None,
            decision: None,
            decided_by: None,
            decided_by_key: None,
            unchecked: false,
            refusal: None,
            at,
        }
    }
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
    /// Steps that have succeeded, and keep nothing of what `once` recorded.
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
    pub blobs: Vec<(JobKey, Blob)>,
    pub captions: Vec<(RunId, Caption)>,
    /// Runs whose state is now their thread's last.
    pub remembered: Vec<RunId>,
    /// Whether a job that a worker holds was deleted.
    pub revokes_claims: bool,
}

impl Writes {
    /// Whether it has rows that `tidegate.store` does not take.
    pub fn has_rare_rows(&self) -> bool {
        self.counts().1 > 0
    }

    pub fn is_empty(&self) -> bool {
        self.counts() == (0, 0)
    }

    /// Of the usual rows, and of the rare ones. Every field is named, so that a new one has to be put on one side or the other.
    fn counts(&self) -> (usize, usize) {
        macro_rules! count {
            ($($usual:ident),*; $($rare:ident),*) => {{
                let Self { $($usual,)* $($rare,)* revokes_claims: _ } = self;
                (0 $(+ $usual.len())*, 0 $(+ $rare.len())*)
            }};
        }
        count!(
            blobs, jobs, inputs, steps, spent_records, attempts, fields, events, gates, gate_changes;
            reopened_steps, delivered_signals, children, retried, unblocked, artifacts, captions, remembered
        )
    }
}
