//! One attempt at one step, from its claim to its outcome.

use std::{any::Any, panic::AssertUnwindSafe, sync::Arc, time::Duration};

use futures::FutureExt;
use tokio::{sync::oneshot, time::timeout};
use tokio_util::sync::CancellationToken;
use tracing::Instrument;

use crate::{
    machine::{
        report::{Account, Outcome},
        rows::JobRow,
    },
    model::{
        error::Error,
        failure::{Severity, StepError, StepResult},
        graph::{Graph, NodeKind},
        limits::BRANCHES,
        retry::RetryPolicy,
        state::Fields,
        status::AttemptOutcome,
        time::seconds,
    },
    queue::{
        checking::{check_decisions, check_input, check_patch},
        jobs::Queue,
        replay,
        report::{Claim, Report},
        seal::seal,
    },
    step::{context::StepContext, reservation::Payer},
    store::{
        connection::{Locks, outlast_outage_only},
        state,
    },
    workflow::{
        commit::{Commit, Deferred, Write},
        definition::{Definition, Given, Produced},
    },
};

/// A step that is quicker than this reports its start and its end together. One that was handed off has its start stored already.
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
    /// Ends when the last report of events is dropped, as it is once it is stored.
    last_report: Option<oneshot::Receiver<()>>,
}

impl Queue {
    /// Runs the claimed step, and returns the report that ends the attempt. There is none if the
    /// step committed by itself, with writes of its own.
    ///
    /// Events go to `store` on the way, and must be stored in their order, before that report. `interrupt` drops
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
        let ctx = StepContext::new(self.catalog.clone(), job.clone(), claim.resumed, cancellation);
        let mut execution = Execution {
            queue: self,
            claim: &claim,
            ctx,
            retry: RetryPolicy::default(),
            notes_reported: job.notes,
            last_report: None,
        };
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
        let Some((definition, node)) = queue.node_of(job) else {
            return Some(self.failure(self.lost_node().await));
        };
        let (time_limit, graph) = (seconds(node.timeout_seconds), definition.graph());
        self.retry = node.retry;
        let (given, is_input_unchecked) = match self.claim.at_hand().filter(|_| !interrupt.is_cancelled()) {
            Some(given) => (given, false),
            None => match self.load(interrupt).await {
                Ok(loaded) => loaded,
                Err(outcome) => return Some(outcome),
            },
        };

        // On a task of its own, a node can panic or block its thread and still be reported on.
        let work = work(self.ctx.clone(), definition.clone(), given, is_input_unchecked, self.claim.has_unchecked);
        let work = Payer::from(&self.ctx).pays_for(work);
        let mut node = tokio::spawn(BRANCHES.scope(queue.db.limits().branches, work).in_current_span());
        let mut deadline = std::pin::pin!(tokio::time::sleep(time_limit));
        let mut next_report = if job.notes == 0 { FIRST_REPORT_AFTER } else { REPORT_EVERY };
        let result: StepResult<Worked> = loop {
            tokio::select! {
                biased;
                joined = &mut node => break joined.unwrap_or_else(|error| Err(panicked(error.try_into_panic().ok()))),
                () = interrupt.cancelled() => {
                    node.abort();
                    return Some(interrupted());
                }
                () = &mut deadline => {
                    node.abort();
                    let message = format!("the step ran past its timeout of {time_limit:?}");
                    tracing::info!(error = message, "the attempt did not succeed");
                    return Some(self.retryable(AttemptOutcome::TimedOut, message));
                }
                () = tokio::time::sleep(next_report) => {
                    next_report = REPORT_EVERY;
                    let mut report = self.report(None);
                    if !report.account.notes.is_empty() {
                        (report.receipt, self.last_report) = Some(oneshot::channel()).unzip();
                        store(report).await;
                    }
                }
            }
        };
        if result.is_ok() {
            tracing::info!("the node has done its work");
        }
        let sealed = match result {
            Ok(Worked::Done(before, Commit(Deferred::Ready(produced)))) => {
                seal(&self.ctx, graph, &before, produced).await
            }
            Ok(Worked::Done(before, Commit(Deferred::InTransaction(write)))) => {
                // Events that are still on their way would come after the step's end, and be lost.
                if let Some(last) = self.last_report.take() {
                    let _ = last.await;
                }
                return self.commit_alone(graph, &before, write).await;
            }
            Ok(Worked::Not(outcome)) => return Some(outcome),
            // A node that saw the cancellation before this task did has not failed.
            Err(_) if interrupt.is_cancelled() => return Some(interrupted()),
            Err(error) => Err(error),
        };
        Some(sealed.map_or_else(|error| self.failure(error), Outcome::Succeeded))
    }

    #[crate::model::compiled_once]
    async fn load(&self, interrupt: &CancellationToken) -> Result<(Given, bool), Outcome> {
        let load = outlast_outage_only(self.queue.db.pool(), || self.queue.load(self.claim));
        interrupt.run_until_cancelled(load).await.ok_or_else(interrupted)?.map_err(|error| match error {
            error if error.is_lock_timeout() => self.failure(StepError::not_before(REPORT_EVERY, error)),
            error @ Error::TooLarge { .. } => self.failure(StepError::fatal(error)),
            error => self.failure(error.into()),
        })
    }

    /// While a changed graph is being deployed under its old version, a newer worker may lead to a node that this one lacks.
    #[crate::model::compiled_once]
    async fn lost_node(&self) -> StepError {
        let JobRow { workflow, version, node, kind, .. } = &self.claim.job;
        match self.queue.catalog.stored(workflow, Some(*version)).await {
            Ok(Some(stored)) if stored.graph.node_for(node, *kind).is_some() => StepError::not_before(
                Duration::from_secs(1),
                format!("this worker's `{workflow}` lacks `{node}`, which a newer one has"),
            ),
            Ok(_) => StepError::fatal(format!(
                "version {version} of `{workflow}` no longer has the node `{node}`; give a changed graph a new version"
            )),
            Err(error) => error.into(),
        }
    }

    /// Commits a step together with its own writes. Returns an outcome only if that did not happen.
    #[crate::model::compiled_once]
    async fn commit_alone(&mut self, graph: &Graph, before: &Arc<Fields>, write: Write<Produced>) -> Option<Outcome> {
        let (queue, claims) = (self.queue, [self.claim.id()]);
        let attempt = async {
            let mut fenced = loop {
                // It holds no connection while it waits, which the worker's other steps need.
                match outlast_outage_only(queue.db.pool(), || queue.fence(&claims, Locks::WaitBriefly)).await {
                    Err(error) if error.is_timeout() => tokio::time::sleep(REPORT_EVERY).await,
                    fenced => break fenced?,
                }
            };
            if !fenced.holds(claims[0]) {
                return Ok(None);
            }
            let limit = sqlx::query(
                "SELECT set_config('statement_timeout', $1, true), set_config('lock_timeout', NULL, true), set_config('enable_seqscan', NULL, true)",
            );
            limit.bind(WRITE_TIMEOUT.as_millis().to_string()).execute(&mut *fenced.store.tx).await?;
            let written = BRANCHES.scope(queue.db.limits().branches, async { write(&mut fenced.store.tx).await });
            let written = AssertUnwindSafe(written).catch_unwind();
            let produced = match timeout(WRITE_TIMEOUT, written).await {
                Ok(result) => result.unwrap_or_else(|panic| Err(panicked(Some(panic)))),
                Err(_) => Err(StepError::retryable(format!(
                    "the step's own writes took more than {WRITE_TIMEOUT:?}; do less in `Commit::with`"
                ))),
            };
            let ctx = &self.ctx;
            match async { seal(ctx, graph, before, produced?).await }.await {
                Ok(success) => {
                    let report = self.report(Some(Outcome::Succeeded(success)));
                    let first_note = report.account.first_note;
                    let reports = [report];
                    let applied = queue.commit_locked(fenced, &reports, None).await;
                    if applied.is_err() {
                        let [report] = reports;
                        self.notes_reported = first_note;
                        self.ctx.restore_notes(report.account.notes);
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
        let basis = self.claim.basis.clone();
        let (claim, turn_began) = (self.claim.id(), self.claim.turn_began);
        Report {
            account: Account { claim, first_note, notes, outcome },
            frees_permits,
            basis,
            turn_began,
            receipt: None,
        }
    }

    fn failure(&self, error: StepError) -> Outcome {
        let StepError { message, severity } = error;
        tracing::info!(error = message, "the attempt did not succeed");
        match severity {
            Severity::Retryable => self.retryable(AttemptOutcome::Failed, message),
            Severity::Fatal => Outcome::Unfinished { how: AttemptOutcome::Failed, message, retry_after: None },
            Severity::Crashed => Outcome::Crashed(Some(message)),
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

enum Worked {
    /// With the state that it began from.
    Done(Arc<Fields>, Commit<Produced>),
    Not(Outcome),
}

/// Makes the checks that were left to this step, and calls its node.
#[crate::model::compiled_once]
async fn work(
    ctx: StepContext,
    definition: Definition,
    mut given: Given,
    is_input_unchecked: bool,
    has_unchecked: bool,
) -> StepResult<Worked> {
    let (known, kind) = (&definition.known, ctx.kind());
    let is_replay = replay::is_replay(ctx.job());
    if let Some(input) = given.run_input.clone().filter(|_| is_input_unchecked && !is_replay) {
        check_input(&ctx, known, input).await?;
    }
    if has_unchecked && !matches!(kind, NodeKind::Branch | NodeKind::Hook) && check_patch(&ctx, known).await? {
        (given.run_input, given.state) = (None, Arc::new(state::read(ctx.pool(), ctx.run_id(), i32::MAX).await?));
    }
    if kind == NodeKind::Gates || (kind == NodeKind::Gate && has_unchecked) {
        match check_decisions(&ctx, known, &given.input).await? {
            Ok(decisions) if kind == NodeKind::Gates => given.input = decisions.into(),
            Ok(_) => {}
            Err(refusal) => return Ok(Worked::Not(refusal)),
        }
    }
    if ctx.is_resumed() {
        ctx.go_on_forgetting().await?;
    }
    if is_replay {
        return replay::step(ctx, &definition, given).await.map(|(before, commit)| Worked::Done(before, commit));
    }
    let before = given.state.clone();
    if given.run_input.is_some() {
        given.state = known.upgraded(&before).await?;
    }
    Ok(Worked::Done(before, definition.code.step(ctx, given).await?))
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
