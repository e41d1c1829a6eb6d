//! One attempt at one step, from its claim to its outcome.

use std::{any::Any, panic::AssertUnwindSafe, sync::Arc, time::Duration};

use futures::FutureExt;
use tokio::time::timeout;
use tokio_util::sync::CancellationToken;
use tracing::Instrument;

use super::{Claim, Queue, Report, seal::seal};
use crate::{
    AttemptOutcome, Commit, Definition, Error, Payer, RetryPolicy, StepContext, StepError, StepResult,
    failure::Severity,
    limits::BRANCHES,
    store::{outlast_outage, state::Fields},
    transition::Outcome,
    workflow::{Deferred, Produced, Question, Write},
};

/// A step that is quicker than this reports its start and its end together.
const FIRST_REPORT_AFTER: Duration = Duration::from_millis(10);
const REPORT_EVERY: Duration = Duration::from_millis(250);
/// How long a node's own writes may keep its family of runs locked.
const WRITE_TIMEOUT: Duration = Duration::from_secs(10);

struct Execution<'a> {
    queue: &'a Queue,
    claim: &'a Claim,
    ctx: StepContext,
    retry: RetryPolicy,
    notes_reported: i32,
}

impl Queue {
    /// Runs the claimed step, and returns the report that ends the attempt. There is none if the
    /// step committed by itself, with writes of its own.
    ///
    /// Events go to `store` on the way; it must return only once they are stored. `interrupt` drops
    /// the node where it stands and gives the step back, at no cost in attempts.
    pub async fn execute<F>(
        &self,
        claim: Claim,
        interrupt: CancellationToken,
        store: impl Fn(Report) -> F,
    ) -> Option<Report>
    where
        F: Future<Output = ()>,
    {
        let job = &claim.job;
        let (worker, attempt) = (job.worker_id.map(tracing::field::display), job.epoch);
        let span = tracing::info_span!("step", run = %job.run_id, step = job.step_id, node = job.node, attempt, worker, tenant = job.tenant);
        let cancellation = interrupt.child_token();
        let _attempt_is_over = cancellation.clone().drop_guard();
        let ctx = StepContext::new(self.engine.clone(), job.clone(), claim.resumed, cancellation);
        let mut execution =
            Execution { queue: self, claim: &claim, ctx, retry: RetryPolicy::default(), notes_reported: job.notes };
        let outcome = execution.run(&interrupt, store).instrument(span).await?;
        Some(execution.report(Some(outcome)))
    }
}

impl Execution<'_> {
    async fn run<F: Future<Output = ()>>(
        &mut self,
        interrupt: &CancellationToken,
        store: impl Fn(Report) -> F,
    ) -> Option<Outcome> {
        let (queue, job) = (self.queue, &self.claim.job);
        let found = queue.engine.definition(&job.workflow, job.version).and_then(|definition| {
            let is_same_kind = definition.graph.node(&job.node)?.kind == job.kind;
            Some((definition, definition.handlers.get(job.node.as_str()).filter(|_| is_same_kind)?))
        });
        let Some((definition, handler)) = found else {
            return Some(self.failure(StepError::fatal(format!(
                "version {} of `{}` no longer has the node `{}`; give a changed graph a new version",
                job.version, job.workflow, job.node
            ))));
        };
        self.retry = handler.retry;
        let given = match interrupt.run_until_cancelled(outlast_outage(|| queue.load(self.claim))).await {
            Some(Ok(given)) => given,
            Some(Err(error)) => return Some(self.failure(error.into())),
            None => return Some(interrupted()),
        };
        let before = given.state.clone();

        // On a task of its own, a node can panic or block its thread and still be reported on.
        let (call, ctx, checked) = (handler.call.clone(), self.ctx.clone(), definition.clone());
        let work = async move {
            if let Some(input) = given.run_input.clone().filter(|_| given.is_input_unchecked) {
                crate::json::require_shape("input", Some(&checked.graph.input_schema), &input)
                    .map_err(StepError::fatal)?;
                let check = (checked.check_input)(Question::about(&ctx.client(), input)).await;
                check.map_err(|error| if error.is_transient() { error.into() } else { StepError::fatal(error) })?;
            }
            call(ctx, given).await
        };
        let work = Payer::from(&self.ctx).pays_for(work);
        let mut node = tokio::spawn(BRANCHES.scope(queue.engine.limits().branches, work).in_current_span());
        let mut deadline = std::pin::pin!(tokio::time::sleep(handler.timeout));
        let mut next_report = FIRST_REPORT_AFTER;
        let result: StepResult<Commit<Produced>> = loop {
            tokio::select! {
                biased;
                joined = &mut node => break joined.unwrap_or_else(|error| Err(panicked(error.try_into_panic().ok()))),
                () = interrupt.cancelled() => {
                    node.abort();
                    return Some(interrupted());
                }
                () = &mut deadline => {
                    node.abort();
                    let message = format!("the step ran past its timeout of {:?}", handler.timeout);
                    tracing::info!(error = message, "the attempt did not succeed");
                    return Some(self.retryable(AttemptOutcome::TimedOut, message));
                }
                () = tokio::time::sleep(next_report) => {
                    next_report = REPORT_EVERY;
                    let report = self.report(None);
                    if !report.notes.is_empty() {
                        store(report).await;
                    }
                }
            }
        };
        if result.is_ok() {
            tracing::info!("the node has done its work");
        }
        let sealed = match result.map(|commit| commit.0) {
            Ok(Deferred::Ready(produced)) => seal(&self.ctx, definition, &before, produced),
            Ok(Deferred::InTransaction(write)) => return self.commit_alone(definition, &before, write).await,
            // A node that saw the cancellation before this task did has not failed.
            Err(_) if interrupt.is_cancelled() => return Some(interrupted()),
            Err(error) => Err(error),
        };
        Some(sealed.map_or_else(|error| self.failure(error), Outcome::Succeeded))
    }

    /// Commits a step together with its own writes. Returns an outcome only if that did not happen.
    async fn commit_alone(
        &mut self,
        definition: &Definition,
        before: &Arc<Fields>,
        write: Write<Produced>,
    ) -> Option<Outcome> {
        let (queue, claims) = (self.queue, [self.claim.id()]);
        let attempt = async {
            let mut fenced = outlast_outage(|| queue.fence(&claims)).await?;
            if !fenced.holds(claims[0]) {
                return Ok(None);
            }
            let limit = sqlx::query("SELECT set_config('statement_timeout', $1, true)");
            limit.bind(WRITE_TIMEOUT.as_millis().to_string()).execute(&mut *fenced.store.tx).await?;
            let written = BRANCHES.scope(queue.engine.limits().branches, async { write(&mut fenced.store.tx).await });
            let written = AssertUnwindSafe(written).catch_unwind();
            let produced = match timeout(WRITE_TIMEOUT, written).await {
                Ok(result) => result.unwrap_or_else(|panic| Err(panicked(Some(panic)))),
                Err(_) => Err(StepError::retryable(format!(
                    "the step's own writes took more than {WRITE_TIMEOUT:?}; do less in `Commit::with`"
                ))),
            };
            match produced.and_then(|produced| seal(&self.ctx, definition, before, produced)) {
                Ok(success) => {
                    let report = self.report(Some(Outcome::Succeeded(success)));
                    let first_note = report.first_note;
                    let reports = [report];
                    let applied = queue.commit_locked(fenced, &reports, None).await;
                    if applied.is_err() {
                        let [report] = reports;
                        self.notes_reported = first_note;
                        self.ctx.restore_notes(report.notes);
                    }
                    applied.map(|_| None)
                }
                Err(error) => Ok::<_, Error>(Some(self.failure(error))),
            }
        };
        // If the commit went through and only its answer was lost, the fence refuses this outcome.
        attempt.await.unwrap_or_else(|error| {
            let error = if error.is_transient() { StepError::not_before(Duration::ZERO, error) } else { error.into() };
            Some(self.failure(error))
        })
    }

    fn report(&mut self, outcome: Option<Outcome>) -> Report {
        let (notes, first_note) = (self.ctx.take_notes(), self.notes_reported);
        self.notes_reported += i32::try_from(notes.len()).unwrap_or_default();
        let frees_permits = outcome.is_some() && self.ctx.has_used_a_limit();
        // An earlier report of this attempt has changed the run.
        let basis = self.claim.basis.clone().filter(|_| first_note == self.claim.job.notes);
        let (claim, turn_began) = (self.claim.id(), self.claim.turn_began);
        Report { claim, first_note, notes, outcome, frees_permits, basis, turn_began }
    }

    fn failure(&self, error: StepError) -> Outcome {
        let StepError { message, severity } = error;
        tracing::info!(error = message, "the attempt did not succeed");
        match severity {
            Severity::Retryable => self.retryable(AttemptOutcome::Failed, message),
            Severity::Fatal => Outcome::Unfinished { how: AttemptOutcome::Failed, message, retry_after: None },
            Severity::Blocked(key) => Outcome::Blocked { key, message },
            Severity::OverBudget(shortfall) => Outcome::OverBudget(*shortfall),
            Severity::NotBefore(wait) => {
                Outcome::Unfinished { how: AttemptOutcome::Deferred, message, retry_after: Some(wait) }
            }
        }
    }

    fn retryable(&self, how: AttemptOutcome, message: String) -> Outcome {
        Outcome::Unfinished {
            how,
            message,
            retry_after: self.retry.wait_after(self.claim.job.failures.unsigned_abs() + 1),
        }
    }
}

fn interrupted() -> Outcome {
    let message = "the worker was stopped and gave the step back".to_owned();
    Outcome::Unfinished { how: AttemptOutcome::Interrupted, message, retry_after: Some(Duration::ZERO) }
}

fn panicked(panic: Option<Box<dyn Any + Send>>) -> StepError {
    let text = panic
        .as_ref()
        .and_then(|panic| panic.downcast_ref::<&str>().copied().or(panic.downcast_ref::<String>().map(String::as_str)));
    StepError::retryable(format!("the node panicked: {}", text.unwrap_or("no message")))
}
