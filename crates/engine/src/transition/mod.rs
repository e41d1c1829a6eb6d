//! How a run moves: from its row and what happened, to the rows to write. Nothing here does I/O.
//!
//! A transition changes one run. What it means for a parent or a child is a [`Message`], which the
//! [`Batch`] delivers before the transaction ends.

mod attempts;
mod batch;
mod budget;
mod control;
mod fan_out;
mod route;
#[cfg(test)]
mod simulation;
mod waits;

use std::time::Duration;

use chrono::{DateTime, TimeDelta, Utc};
use serde_json::{Value, json};

pub use attempts::AttemptOutcome;
pub(crate) use attempts::{CRASHES_TO_SUSPECT, Note, Outcome, Success};
pub(crate) use batch::{Batch, Store};
pub(crate) use control::{History, Live, PastStep};
pub(crate) use fan_out::{ChildEnd, Fan};
pub(crate) use route::{Expiry, FanPlan, Route, Terms};
pub(crate) use waits::{Meter, Wait};

use crate::{
    EventKind, GateStatus, Limits, NodeKind, RunError, RunId, RunStatus,
    budget::Shortfall,
    store::rows::{EventRow, InputRow, JobKey, JobRow, RunRow, Writes},
};

/// Keeps any time that a node, a caller or a server asks for inside the range of a timestamp.
const LONGEST_WAIT: TimeDelta = TimeDelta::days(36_500);

pub(crate) fn later(time: DateTime<Utc>, wait: Duration) -> DateTime<Utc> {
    time + TimeDelta::from_std(wait).unwrap_or(LONGEST_WAIT).min(LONGEST_WAIT)
}

fn seconds(seconds: f64) -> Duration {
    Duration::try_from_secs_f64(seconds).unwrap_or_default()
}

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
    ChildEnded(ChildEnd),
    ChildParked(bool),
    /// To a root: a step of its family has met a budget.
    OverBudget(Shortfall),
}

/// Applies what happened to one run of a locked family.
pub(crate) struct Transition<'a> {
    pub run: &'a mut RunRow,
    pub writes: &'a mut Writes,
    pub outbox: &'a mut Vec<(RunId, Message)>,
    pub limits: &'a Limits,
    pub now: DateTime<Utc>,
}

impl Transition<'_> {
    /// Derives the status and the next timer from the rest of the row. Every operation ends with this.
    pub fn settle(&mut self) {
        if self.run.finished_at.is_some() {
            return;
        }
        let before = self.run.status;
        let wait = self.run.wait.as_ref().filter(|wait| self.run.error.is_none() && wait.is_parked());
        self.run.status = match wait {
            _ if self.run.paused => RunStatus::Paused,
            _ if self.run.budget_gate.is_some() => RunStatus::Waiting,
            Some(_) => RunStatus::Waiting,
            None if self.run.started_at.is_some() => RunStatus::Running,
            None => RunStatus::Queued,
        };
        if before != RunStatus::Waiting
            && self.run.status == RunStatus::Waiting
            && matches!(wait, Some(Wait::Branches(_)))
        {
            self.event(EventKind::RunWaiting, json!({ "for": "children" }));
        }
        self.run.wake_at = self.next_timer();
        if before.is_parked() != self.run.status.is_parked() {
            self.tell_parent(Message::ChildParked(!before.is_parked()));
        }
    }

    /// Takes the way that the step `source` chose. `payloads` are a gate's one, or a fan-out's items.
    fn follow(&mut self, source: i32, route: &Route, payloads: &[Value]) -> Vec<JobKey> {
        match route {
            Route::Node { node } => return vec![self.enqueue(node, NodeKind::Node, source, None)],
            Route::FanOut(plan) => return self.fan_out(source, plan, payloads),
            Route::Gate { node, terms } => self.open_gate(source, node, terms, payloads.first()),
            Route::Sleep { node, length, until } => {
                self.sleep(source, node, until.unwrap_or_else(|| later(self.now, *length)));
            }
            Route::Signal { node, timeout } => self.await_signal(source, node, timeout.as_ref()),
            Route::Return => {}
            Route::End => {
                self.run.output = payloads.first().cloned();
                self.end_run(RunStatus::Succeeded);
            }
        }
        Vec::new()
    }

    fn enqueue(&mut self, node: &str, kind: NodeKind, source: i32, input: Option<&Value>) -> JobKey {
        self.run.last_step += 1;
        let (run_id, step_id) = (self.run.id, self.run.last_step);
        self.writes.inputs.extend(input.map(|input| InputRow { run_id, step_id, input: input.clone() }));
        self.enqueue_as(step_id, node, kind, source, 0)
    }

    /// `epoch` is the last that the step had, so that a claim from before a retry stays fenced out.
    fn enqueue_as(&mut self, step_id: i32, node: &str, kind: NodeKind, source_step: i32, epoch: i32) -> JobKey {
        if epoch > 0 {
            self.writes.reopened_steps.push((self.run.id, step_id));
        }
        let job = JobRow {
            run_id: self.run.id,
            step_id,
            root_id: self.run.root_id,
            tenant: self.run.tenant.clone(),
            workflow: self.run.workflow.clone(),
            version: self.run.version,
            priority: self.run.priority,
            node: node.to_owned(),
            kind,
            source_step,
            run_at: self.now,
            paused: self.run.paused,
            blocked_on: None,
            woken_at: None,
            epoch,
            worker_id: None,
            started_at: None,
            notes: 0,
            failures: 0,
            crashes: 0,
        };
        let key = job.key();
        self.writes.jobs.insert(key, Some(job));
        key
    }

    /// Nothing new starts from here on, and the next round stops the rest.
    fn fail(&mut self, step: i32, node: &str, message: String) {
        if self.run.is_going() {
            self.run.error = Some(RunError { step, node: node.to_owned(), message, past_deadline: false });
            self.outbox.push((self.run.id, Message::Halt));
        }
    }

    fn end_run(&mut self, status: RunStatus) {
        let was_parked = self.run.status.is_parked();
        self.close_budget_gate(GateStatus::Cancelled, None);
        (self.run.status, self.run.finished_at) = (status, Some(self.now));
        (self.run.wait, self.run.wake_at, self.run.paused) = (None, None, false);
        self.event(EventKind::RunFinished, json!({ "status": status, "error": self.run.error }));
        if self.run.parent_id.is_some() {
            self.tell_parent(Message::ChildEnded(ChildEnd { child: Box::new(self.run.clone()), was_parked }));
        }
    }

    fn tell_parent(&mut self, message: Message) {
        self.outbox.extend(self.run.parent_id.map(|parent| (parent, message)));
    }

    /// Returns the event's number.
    pub fn event(&mut self, kind: EventKind, data: Value) -> i64 {
        self.run.last_event += 1;
        self.writes.events.push(EventRow { run_id: self.run.id, id: self.run.last_event, kind, data, at: self.now });
        self.run.last_event
    }
}
