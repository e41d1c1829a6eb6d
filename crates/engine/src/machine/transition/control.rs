//! Stopping, pausing and restarting a run.

use chrono::DateTime;
use serde_json::json;

use crate::{
    machine::{
        message::{History, Live, Message, PastStep},
        rows::JobRow,
        transition::Transition,
        wait::Wait,
    },
    model::{
        graph::NodeKind,
        route::Route,
        status::{EventKind, GateStatus, RunStatus, StepStatus},
        thread::BLOCKED_ON_THREAD,
        time::{later, seconds},
    },
};

impl Transition<'_> {
    /// Stops what a failed run still has going, then calls its hook or ends it.
    pub fn halt(&mut self, live: Live) {
        if self.run.finished_at.is_some() {
            return;
        }
        let waiting_at =
            self.run.wait.as_ref().and_then(|wait| Some((wait.source(), wait.nodes().first()?.0.to_owned())));
        let position = live.jobs.first().map(|job| (job.step_id, job.node.clone())).or(waiting_at);
        if let Some((error, position)) = self.run.error.as_mut().filter(|error| error.node.is_empty()).zip(position) {
            (error.step, error.node) = position;
        }
        self.stop(live, "the run failed");
        match (self.run.hook_node.clone(), &self.run.error) {
            (Some(hook), Some(error)) => {
                // A deadline ends a paused run too, and the run cannot end before its hook has.
                self.run.paused &= !error.past_deadline;
                self.enqueue(&hook, NodeKind::Hook, error.step, Some(&json!(error)));
            }
            _ => self.end_run(RunStatus::Failed),
        }
    }

    pub fn cancel(&mut self, live: Live, by: &str) {
        if self.run.finished_at.is_none() {
            self.event(EventKind::RunCancelled, json!({ "by": by }));
            self.stop(live, "the run was cancelled");
            self.end_run(RunStatus::Cancelled);
        }
    }

    fn stop(&mut self, live: Live, why: &str) {
        live.jobs.iter().for_each(|job| self.cancel_step(job, why));
        let by = format!("run {}", self.run.id);
        self.outbox.extend(live.children.into_iter().map(|child| (child, Message::Cancel { by: by.clone() })));
        self.close_budget_gate(GateStatus::Cancelled, None);
        if let Some(Wait::Decision(gates)) = self.run.wait.take() {
            gates.iter().for_each(|gate| self.close_gate(gate, GateStatus::Cancelled));
        }
    }

    /// Steps that are running go on to their end; no other starts.
    pub fn set_paused(&mut self, live: Live, paused: bool, by: &str) {
        if self.run.finished_at.is_some() {
            return;
        }
        if self.run.paused != paused {
            self.run.paused = paused;
            self.event(if paused { EventKind::RunPaused } else { EventKind::RunResumed }, json!({ "by": by }));
            // A limit that nobody waits for is forgotten, so a step that waited for one asks it again.
            let woken_at = |job: &JobRow| {
                job.blocked_on.as_ref().filter(|key| *key != BLOCKED_ON_THREAD).map(|_| DateTime::UNIX_EPOCH)
            };
            let jobs =
                live.jobs.into_iter().map(|job| (job.key(), Some(JobRow { paused, woken_at: woken_at(&job), ..job })));
            self.writes.jobs.extend(jobs);
        }
        let pass_on = |child| (child, Message::SetPaused { paused, by: by.to_owned() });
        self.outbox.extend(live.children.into_iter().map(pass_on));
        if !paused {
            self.outbox.push((self.run.id, Message::Resumed));
        }
    }

    /// Takes up a run that fell short where it stopped. Steps keep their ids, and so what `once` recorded.
    pub fn retry(&mut self, history: History, by: &str) {
        if !matches!(self.run.status, RunStatus::Failed | RunStatus::Cancelled) {
            return;
        }
        (self.run.status, self.run.finished_at, self.run.error, self.run.meter) =
            (RunStatus::Running, None, None, None);
        self.run.deadline_at = self.run.deadline_seconds.map(|limit| later(self.now, seconds(limit)));
        self.writes.retried.push(self.run.id);
        self.event(EventKind::RunRetried, json!({ "by": by }));
        self.go_on_from(history, |step| step.status != StepStatus::Succeeded);
    }

    /// Starts a new run that holds a copy of another's `history`, at the step that follows it.
    pub fn begin_after(&mut self, history: History, node: &str, kind: NodeKind) {
        match kind {
            NodeKind::Node => {
                self.enqueue(node, kind, history.last_step, None);
            }
            _ => {
                self.run.started_at = Some(self.now);
                self.event(
                    EventKind::RunStarted,
                    json!({ "workflow": self.run.workflow, "version": self.run.version }),
                );
                self.go_on_from(history, |_| false);
            }
        }
    }

    fn go_on_from(&mut self, history: History, is_redone: impl Fn(&PastStep) -> bool) {
        let (redone, kept): (Vec<PastStep>, Vec<PastStep>) = history.later.into_iter().partition(is_redone);
        // A step that had begun keeps its row until it starts again, since that holds its epoch or its child.
        let untouched = redone.iter().filter(|step| !step.had_begun());
        self.writes.reopened_steps.extend(untouched.map(|step| (self.run.id, step.step_id)));
        match (&history.route, redone.first()) {
            (Some(Route::FanOut(plan)), _) => drop(self.resume_fan_out(history.last_step, plan, &kept, &redone)),
            (_, Some(step)) => {
                self.enqueue_as(step.step_id, &step.node, step.kind, step.source_step, step.attempt);
            }
            (Some(route), None) => drop(self.follow(history.last_step, route, &history.gate_payloads)),
            (None, None) => self.fail(history.last_step, "", "the run has no step to go on from; fork it".to_owned()),
        }
    }
}
