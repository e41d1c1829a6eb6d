//! How a run moves: from its row and what happened, to the rows to write. Nothing here does I/O.

use std::{sync::Arc, time::Duration};

use chrono::{DateTime, TimeDelta, Utc};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::{
    Artifact, EventKind, GateId, Limits, NodeKind, RunError, RunStatus, WorkerId,
    store::{
        rows::{
            AttemptRow, AttemptSpan, EventRow, FieldRow, GateRow, InputRow, JobKey, JobRow, RunRow, StepRow, Writes,
        },
        state::Fields,
    },
};

/// A step that was in this many crashes runs apart from other such steps.
pub(crate) const CRASHES_TO_SUSPECT: i32 = 2;
/// A suspect is blamed after three more. Two could both be the work of a killer not yet suspected.
const CRASHES_TO_BLAME: i32 = CRASHES_TO_SUSPECT + 3;
/// Keeps a wait that a node or a server asked for inside the range of a timestamp.
const LONGEST_WAIT: TimeDelta = TimeDelta::days(36_500);

/// How an attempt ended.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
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
    /// The node asked to run later. Not counted.
    Deferred,
    /// The worker was told to stop at once, and gave the step back. Not counted.
    Interrupted,
}

/// An event of an attempt in progress.
#[derive(Debug, Clone)]
pub(crate) enum Note {
    Started,
    Progress(String),
    Token(String),
}

#[derive(Debug, Clone)]
pub(crate) enum Outcome {
    Succeeded(Success),
    /// With `retry_after`, the step runs again; without, it has failed.
    Unfinished {
        how: AttemptOutcome,
        message: String,
        retry_after: Option<Duration>,
    },
    Crashed,
}

#[derive(Debug, Clone)]
pub(crate) struct Success {
    pub route: Route,
    pub changes: Vec<(String, Option<Value>)>,
    /// The whole new state, for a successor that starts on this worker.
    pub state: Arc<Fields>,
    pub artifacts: Vec<Artifact>,
}

/// Where a step that succeeded leads.
#[derive(Debug, Clone)]
pub(crate) enum Route {
    Node(&'static str),
    Gate {
        name: &'static str,
        payload: Value,
    },
    FanOut {
        branch: &'static str,
        join: &'static str,
        items: Vec<Value>,
    },
    /// A branch's result, for its join.
    Return(Value),
    End(Value),
}

/// Applies what happened to one locked run.
pub(crate) struct Transition<'a> {
    pub run: &'a mut RunRow,
    pub writes: &'a mut Writes,
    pub limits: &'a Limits,
    pub now: DateTime<Utc>,
}

impl Transition<'_> {
    /// Stores an attempt's events. `first` numbers the first of them, from 0; any already stored is skipped.
    pub fn note(&mut self, job: &mut JobRow, first: i32, notes: &[Note]) {
        let stored = usize::try_from(job.notes - first).unwrap_or(0);
        for note in notes.iter().skip(stored) {
            match note {
                Note::Started => {
                    if self.run.status == RunStatus::Queued {
                        self.run.status = RunStatus::Running;
                        let data = json!({ "workflow": self.run.workflow, "version": self.run.version });
                        self.event(EventKind::RunStarted, data);
                    }
                    self.step_event(EventKind::StageStart, job, json!({}));
                }
                Note::Progress(message) => self.step_event(EventKind::Progress, job, json!({ "message": message })),
                Note::Token(text) => self.step_event(EventKind::Token, job, json!({ "text": text })),
            }
            job.notes += 1;
        }
        self.writes.jobs.insert(job.key(), Some(job.clone()));
    }

    /// Ends `job`'s attempt, and returns the jobs that follow from it.
    pub fn finish(&mut self, mut job: JobRow, outcome: &Outcome) -> Vec<JobKey> {
        match outcome {
            Outcome::Succeeded(success) => self.succeed(&job, success),
            Outcome::Unfinished { how, message, retry_after } => {
                job.failures += i32::from(matches!(how, AttemptOutcome::Failed | AttemptOutcome::TimedOut));
                self.fall_short(job, *how, message, *retry_after)
            }
            Outcome::Crashed => {
                job.crashes += 1;
                if job.crashes < CRASHES_TO_BLAME {
                    let message = "the worker died or lost its lease";
                    return self.fall_short(job, AttemptOutcome::Crashed, message, Some(Duration::ZERO));
                }
                let message = format!(
                    "the worker died {} times while it ran this step; look for an abort or a lack of memory in `{}`",
                    job.crashes, job.node
                );
                self.fall_short(job, AttemptOutcome::Crashed, &message, None)
            }
        }
    }

    /// Wakes a run that waited at the gate `name`, which `opened_by` had opened.
    pub fn decide(&mut self, gate: GateId, name: &str, opened_by: i32, decision: &Value, decided_by: &str) {
        self.run.status = RunStatus::Running;
        let data = json!({ "gate_id": gate, "name": name, "decision": decision, "decided_by": decided_by });
        self.event(EventKind::GateDecided, data);
        self.enqueue(name, NodeKind::Gate, opened_by, Some(decision));
    }

    /// Claims a job that this transition created, so that it starts without a trip through the queue.
    pub fn hand_off(&mut self, key: JobKey, worker: WorkerId) -> Option<JobRow> {
        let mut job = self.writes.jobs.get(&key)?.clone()?;
        job.epoch += 1;
        job.worker_id = Some(worker);
        job.started_at = Some(self.now);
        self.note(&mut job, 0, &[Note::Started]);
        Some(job)
    }

    fn succeed(&mut self, job: &JobRow, success: &Success) -> Vec<JobKey> {
        if job.kind != NodeKind::Branch {
            self.run.main_steps += 1;
        }
        let result = if let Route::Return(result) = &success.route { Some(result.clone()) } else { None };
        self.close_step(job, result, None);
        self.step_event(EventKind::StageFinish, job, json!({}));
        self.writes.fields.extend(success.changes.iter().map(|(field, value)| FieldRow {
            run_id: job.run_id,
            step_id: job.step_id,
            field: field.clone(),
            value: value.clone(),
            removed: value.is_none(),
        }));
        self.writes.artifacts.extend(success.artifacts.iter().map(|artifact| (job.key(), artifact.clone())));

        match &success.route {
            Route::Return(_) => return self.branch_returned(),
            Route::End(output) => {
                self.run.output = Some(output.clone());
                self.end_run(RunStatus::Succeeded);
            }
            _ if self.run.main_steps as usize >= self.limits.steps => {
                let limit = self.limits.steps;
                self.fail_run(
                    job,
                    format!("the run reached the limit of {limit} steps; end its loop or raise `limits.steps`"),
                );
            }
            Route::Node(node) => return vec![self.enqueue(node, NodeKind::Node, job.step_id, None)],
            Route::FanOut { join, items, .. } if items.is_empty() => {
                return vec![self.enqueue(join, NodeKind::Join, job.step_id, None)];
            }
            Route::FanOut { branch, join, items } => {
                let branches: Vec<JobKey> =
                    items.iter().map(|item| self.enqueue(branch, NodeKind::Branch, job.step_id, Some(item))).collect();
                self.run.fan_out_step = Some(job.step_id);
                self.run.join_node = Some((*join).to_owned());
                self.run.pending_branches = self.run.last_step - job.step_id;
                return branches;
            }
            Route::Gate { name, payload } => self.open_gate(job, name, payload),
        }
        Vec::new()
    }

    fn fall_short(
        &mut self,
        job: JobRow,
        how: AttemptOutcome,
        message: &str,
        retry_after: Option<Duration>,
    ) -> Vec<JobKey> {
        let retry_at =
            retry_after.map(|wait| self.now + TimeDelta::from_std(wait).unwrap_or(LONGEST_WAIT).min(LONGEST_WAIT));
        self.writes.attempts.push(AttemptRow { span: self.span(&job), outcome: how, error: message.to_owned() });
        self.step_event(EventKind::Error, &job, json!({ "outcome": how, "message": message, "retry_at": retry_at }));
        if let Some(run_at) = retry_at {
            self.writes
                .jobs
                .insert(job.key(), Some(JobRow { run_at, worker_id: None, started_at: None, notes: 0, ..job }));
            return Vec::new();
        }
        self.close_step(&job, None, Some(message.to_owned()));
        if job.kind == NodeKind::Branch {
            return self.branch_returned();
        }
        self.fail_run(&job, message.to_owned());
        Vec::new()
    }

    /// The count lives on the locked run row, so exactly one branch is the last.
    fn branch_returned(&mut self) -> Vec<JobKey> {
        self.run.pending_branches -= 1;
        if self.run.pending_branches > 0 {
            return Vec::new();
        }
        let fan_out = self.run.join_node.take().zip(self.run.fan_out_step.take());
        fan_out.map(|(join, source)| self.enqueue(&join, NodeKind::Join, source, None)).into_iter().collect()
    }

    fn open_gate(&mut self, job: &JobRow, name: &str, payload: &Value) {
        let id = GateId::generate();
        self.run.status = RunStatus::Waiting;
        self.event(EventKind::GateOpened, json!({ "gate_id": id, "name": name }));
        self.writes.gates.push(GateRow {
            id,
            run_id: job.run_id,
            tenant: job.tenant.clone(),
            step_id: job.step_id,
            name: name.to_owned(),
            payload: payload.clone(),
            opened_at: self.now,
        });
    }

    fn enqueue(&mut self, node: &str, kind: NodeKind, source_step: i32, input: Option<&Value>) -> JobKey {
        self.run.last_step += 1;
        let job = JobRow {
            run_id: self.run.id,
            step_id: self.run.last_step,
            tenant: self.run.tenant.clone(),
            workflow: self.run.workflow.clone(),
            version: self.run.version,
            priority: self.run.priority,
            node: node.to_owned(),
            kind,
            source_step,
            run_at: self.now,
            epoch: 0,
            worker_id: None,
            started_at: None,
            notes: 0,
            failures: 0,
            crashes: 0,
        };
        let key = job.key();
        self.writes.inputs.extend(input.map(|input| InputRow { run_id: key.0, step_id: key.1, input: input.clone() }));
        self.writes.jobs.insert(key, Some(job));
        key
    }

    fn close_step(&mut self, job: &JobRow, result: Option<Value>, error: Option<String>) {
        self.writes.jobs.insert(job.key(), None);
        let (node, kind, source_step) = (job.node.clone(), job.kind, job.source_step);
        self.writes.steps.push(StepRow { span: self.span(job), node, kind, source_step, result, error });
    }

    fn fail_run(&mut self, job: &JobRow, message: String) {
        self.run.error = Some(RunError { step: job.step_id, node: job.node.clone(), message });
        self.end_run(RunStatus::Failed);
    }

    fn end_run(&mut self, status: RunStatus) {
        self.run.status = status;
        self.run.finished_at = Some(self.now);
        self.event(EventKind::RunFinished, json!({ "status": status, "error": self.run.error }));
    }

    fn span(&self, job: &JobRow) -> AttemptSpan {
        AttemptSpan {
            run_id: job.run_id,
            step_id: job.step_id,
            attempt: job.epoch,
            worker_id: job.worker_id,
            started_at: job.started_at,
            finished_at: self.now,
        }
    }

    fn step_event(&mut self, kind: EventKind, job: &JobRow, mut data: Value) {
        data["step"] = job.step_id.into();
        data["stage"] = job.node.as_str().into();
        data["attempt"] = job.epoch.into();
        if let Some(branch) = job.branch() {
            data["branch"] = branch.into();
        }
        self.event(kind, data);
    }

    fn event(&mut self, kind: EventKind, data: Value) {
        self.run.last_event += 1;
        self.writes.events.push(EventRow { run_id: self.run.id, id: self.run.last_event, kind, data, at: self.now });
    }
}
