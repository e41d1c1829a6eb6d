//! How a run moves: from its row and what happened, to the rows to write. Nothing here does I/O.
//!
//! A transition changes one run. What it means for a parent or a child is a [`Message`], which the
//! batch delivers before the transaction ends.

mod attempts;
mod budget;
mod control;
mod fan_out;
mod gates;
mod waits;

use chrono::{DateTime, Utc};
use serde_json::{Value, json};

use crate::{
    machine::{
        message::{ChildEnd, Message},
        rows::{EventData, EventRow, InputRow, JobKey, JobRow, RunRow, Writes},
        wait::Wait,
    },
    model::{
        graph::NodeKind,
        ids::RunId,
        limits::Limits,
        route::Route,
        sandbox::is_sandboxed,
        status::{EventKind, GateStatus, RunError, RunStatus},
        time::later,
    },
};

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
        // Its gates come with their decisions and a deadline of no time, so none is ever seen open.
        if is_sandboxed(self.run.priority) && matches!(self.run.wait, Some(Wait::Decision(_))) {
            self.wake();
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

    /// Takes the way that the step `source` chose. `payloads` are what gates show, or a fan-out's items.
    fn follow(&mut self, source: i32, route: &Route, payloads: &[Value]) -> Vec<JobKey> {
        match route {
            Route::Node { node } => return vec![self.enqueue(node, NodeKind::Node, source, None)],
            Route::FanOut(plan) => return self.fan_out(source, plan, payloads),
            Route::Gate { node, terms } => self.open_gate(source, node, terms, payloads.first()),
            Route::Gates { node, each } => return self.open_gates(source, node, each, payloads),
            Route::Sleep { node, length, until } => {
                self.sleep(source, node, until.unwrap_or_else(|| later(self.now, *length)));
            }
            Route::Signal { node, timeout } => self.await_signal(source, node, timeout.as_ref()),
            Route::Return => {}
            Route::End => {
                self.run.output = payloads.first().cloned();
                self.writes.remembered.extend(self.run.remembers.then_some(self.run.id));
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
        self.add_event(kind, EventData { own: data, of: None })
    }

    fn add_event(&mut self, kind: EventKind, data: EventData) -> i64 {
        self.run.last_event += 1;
        self.writes.events.push(EventRow { run_id: self.run.id, id: self.run.last_event, kind, data, at: self.now });
        self.run.last_event
    }
}
