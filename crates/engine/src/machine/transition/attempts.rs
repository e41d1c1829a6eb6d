//! The events and the end of one attempt at a step.

use std::time::Duration;

use serde_json::{Value, json};

use crate::{
    machine::{
        message::Message,
        report::{CRASHES_TO_SUSPECT, Note, Outcome, Success},
        rows::{AttemptRow, AttemptSpan, EventData, FieldRow, JobKey, JobRow, OfStep, StepRow},
        transition::Transition,
    },
    model::{
        budget::BLOCKED_ON_BUDGET,
        graph::NodeKind,
        ids::WorkerId,
        route::{FanPlan, Route},
        status::{AttemptOutcome, EventKind, RunStatus, StepStatus},
        time::later,
    },
};

/// A suspect is blamed after three more. Two could both be the work of a killer not yet suspected.
const CRASHES_TO_BLAME: i32 = CRASHES_TO_SUSPECT + 3;

impl Transition<'_> {
    /// Stores an attempt's events. `first` numbers the first of them, from 0; any already stored is skipped.
    pub fn note(&mut self, job: &mut JobRow, first: i32, notes: &[Note]) {
        self.add_notes(job, first, notes);
        self.writes.jobs.insert(job.key(), Some(job.clone()));
    }

    /// Like [`note`](Self::note), where the attempt's end will write the job.
    pub fn add_notes(&mut self, job: &mut JobRow, first: i32, notes: &[Note]) {
        let stored = usize::try_from(job.notes - first).unwrap_or(0);
        for note in notes.iter().skip(stored) {
            match note {
                Note::Started => {
                    if self.run.started_at.is_none() {
                        self.run.started_at = Some(self.now);
                        let data = json!({ "workflow": self.run.workflow, "version": self.run.version });
                        self.event(EventKind::RunStarted, data);
                    }
                    self.meter(1, job.started_at.unwrap_or(self.now));
                    self.step_event(EventKind::StageStart, job, json!({}));
                }
                Note::Progress(message, None) => {
                    self.step_event(EventKind::Progress, job, json!({ "message": message }))
                }
                Note::Progress(message, data) => {
                    self.step_event(EventKind::Progress, job, json!({ "message": message, "data": data }))
                }
                Note::Retracted(message) => {
                    self.step_event(
                        EventKind::Error,
                        job,
                        json!({ "outcome": AttemptOutcome::Running, "message": message, "retry_at": null }),
                    );
                }
                Note::Token(text) => self.step_event(EventKind::Token, job, json!({ "text": text })),
            }
            job.notes += 1;
        }
    }

    /// Ends `job`'s attempt, and returns the jobs that follow from it.
    pub fn finish(&mut self, mut job: JobRow, outcome: &Outcome) -> Vec<JobKey> {
        self.meter(-1, self.now);
        (job.blocked_on, job.woken_at) = (None, None);
        match outcome {
            Outcome::Succeeded(success) => self.succeed(&job, success),
            Outcome::Unfinished { how, message, retry_after } => {
                job.failures += i32::from(matches!(how, AttemptOutcome::Failed | AttemptOutcome::TimedOut));
                self.fall_short(job, *how, message, *retry_after)
            }
            Outcome::Blocked { key, message } => {
                self.record_attempt(&job, AttemptOutcome::Deferred, message, json!({ "limit": key }));
                // It keeps its due time, and with that its place among those who wait.
                self.release(JobRow { blocked_on: Some(key.clone()), ..job });
                Vec::new()
            }
            Outcome::OverBudget(shortfall) => {
                self.record_attempt(&job, AttemptOutcome::Deferred, &shortfall.message, json!({}));
                self.release(JobRow { blocked_on: Some(BLOCKED_ON_BUDGET.to_owned()), ..job });
                self.outbox.push((self.run.root_id, Message::OverBudget(shortfall.clone())));
                Vec::new()
            }
            Outcome::Refused(refused, panel) => {
                // It leaves no step, which a retry would take up with the same decision.
                self.writes.jobs.insert(job.key(), None);
                let (outcome, message) =
                    (AttemptOutcome::Cancelled, "the decision was refused, and its gate is open again");
                self.step_event(
                    EventKind::Error,
                    &job,
                    json!({ "outcome": outcome, "message": message, "retry_at": null }),
                );
                self.reopen_gates(refused, panel.clone());
                Vec::new()
            }
            Outcome::Crashed(cause) => {
                job.crashes += 1;
                if job.crashes < CRASHES_TO_BLAME {
                    let message = cause.as_deref().unwrap_or("the worker died or lost its lease");
                    return self.fall_short(job, AttemptOutcome::Crashed, message, Some(Duration::ZERO));
                }
                let (who, last) = cause
                    .as_ref()
                    .map_or(("the worker", String::new()), |cause| ("its process", format!(" ({cause})")));
                let message = format!(
                    "{who} died {} times while it ran this step{last}; look for an abort or a lack of memory in `{}`",
                    job.crashes, job.node
                );
                self.fall_short(job, AttemptOutcome::Crashed, &message, None)
            }
        }
    }

    /// Claims a job that this transition created, so that it starts without a trip through the queue.
    pub fn hand_off(&mut self, key: JobKey, worker: WorkerId, serves: impl Fn(&JobRow) -> bool) -> Option<JobRow> {
        let mut job = self.writes.jobs.get(&key)?.clone().filter(|job| !job.paused && serves(job))?;
        job.epoch += 1;
        (job.worker_id, job.started_at) = (Some(worker), Some(self.now));
        self.note(&mut job, 0, &[Note::Started]);
        Some(job)
    }

    /// Ends a step whose run goes no further, whether or not a worker holds it.
    pub(super) fn cancel_step(&mut self, job: &JobRow, message: &str) {
        if job.worker_id.is_some() {
            self.writes.revokes_claims = true;
            self.record_attempt(job, AttemptOutcome::Cancelled, message, json!({}));
        }
        self.close_step(job, StepStatus::Cancelled, Some(message));
    }

    fn succeed(&mut self, job: &JobRow, success: &Success) -> Vec<JobKey> {
        let Success { route, payloads, changes, artifacts, blobs, .. } = success;
        let route = &match route {
            Route::FanOut(plan) => Route::FanOut(FanPlan { after: self.run.last_step, ..plan.clone() }),
            other => other.clone(),
        };
        let step = self.close_step(job, StepStatus::Succeeded, None);
        step.route = Some(route).filter(|route| route.is_worth_storing()).cloned();
        step.result = payloads.first().filter(|_| job.kind == NodeKind::Branch).cloned();
        self.step_event(EventKind::StageFinish, job, json!({}));
        self.writes.fields.extend(changes.iter().map(|(field, value)| FieldRow::new(job.key(), field, value)));
        self.writes.spent_records.extend(success.forgets_records.then(|| job.key()));
        self.writes.artifacts.extend(artifacts.iter().map(|artifact| (job.key(), artifact.clone())));
        self.writes.blobs.extend(blobs.iter().map(|blob| (job.key(), blob.clone())));
        self.writes.captions.extend(success.caption.clone().map(|caption| (job.run_id, caption)));
        match job.kind {
            NodeKind::Branch => return self.branch_ended(job.step_id, None, false),
            NodeKind::Hook => {
                self.end_run(RunStatus::Failed);
                return Vec::new();
            }
            _ => self.run.main_steps += 1,
        }
        let successors = self.follow(job.step_id, route, payloads);
        if self.run.main_steps as usize >= self.limits.steps {
            let limit = self.limits.steps;
            let message = format!("the run reached the limit of {limit} steps; end its loop or raise `limits.steps`");
            self.fail(job.step_id, &job.node, message);
        }
        successors
    }

    fn fall_short(
        &mut self,
        job: JobRow,
        how: AttemptOutcome,
        message: &str,
        retry_after: Option<Duration>,
    ) -> Vec<JobKey> {
        let retry_at = retry_after.map(|wait| later(self.now, wait));
        self.record_attempt(&job, how, message, json!({ "retry_at": retry_at }));
        if let Some(run_at) = retry_at {
            self.release(JobRow { run_at, ..job });
            return Vec::new();
        }
        self.close_step(&job, StepStatus::Failed, Some(message));
        match job.kind {
            NodeKind::Branch => return self.branch_ended(job.step_id, Some(message), false),
            // The run keeps the error that the hook was called for.
            NodeKind::Hook => self.end_run(RunStatus::Failed),
            _ => self.fail(job.step_id, &job.node, message.to_owned()),
        }
        Vec::new()
    }

    fn release(&mut self, job: JobRow) {
        self.writes.jobs.insert(job.key(), Some(JobRow { worker_id: None, started_at: None, notes: 0, ..job }));
    }

    fn record_attempt(&mut self, job: &JobRow, how: AttemptOutcome, message: &str, more: Value) {
        self.writes.attempts.push(AttemptRow { span: self.span(job), outcome: how, error: message.to_owned() });
        let mut data = json!({ "outcome": how, "message": message, "retry_at": null });
        more.as_object().into_iter().flatten().for_each(|(field, value)| data[field] = value.clone());
        self.step_event(EventKind::Error, job, data);
    }

    fn close_step(&mut self, job: &JobRow, status: StepStatus, error: Option<&str>) -> &mut StepRow {
        self.writes.jobs.insert(job.key(), None);
        let step = StepRow {
            span: self.span(job),
            node: job.node.clone(),
            kind: job.kind,
            source_step: job.source_step,
            status,
            child_run: None,
            route: None,
            result: None,
            error: error.map(str::to_owned),
        };
        self.writes.steps.push_mut(step)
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

    fn step_event(&mut self, kind: EventKind, job: &JobRow, own: Value) {
        let of = OfStep { step: job.step_id, stage: job.node.clone(), attempt: job.epoch, branch: job.branch() };
        self.add_event(kind, EventData { own, of: Some(of) });
    }
}
