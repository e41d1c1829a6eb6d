//! The jobs table as a worker sees it. `tidegate-worker` is built on this; workflows need none of it.
//! It is hidden from the docs, and is no part of the promised API: the two crates are released together.
//!
//! A worker [registers](LeaseKeeper::register), keeps its lease alive, [claims](Queue::claim) jobs,
//! [executes](Queue::execute) each, and [commits](Queue::commit) the reports that come of it.

mod basis;
mod chores;
mod claim;
mod commit;
mod execute;
mod load;
mod membership;
mod seal;

use std::{
    collections::BTreeSet,
    sync::{Arc, Mutex, MutexGuard, PoisonError},
    time::Duration,
};

use chrono::{DateTime, Utc};
use serde_json::Value;

pub use commit::{Committed, Handoff};
pub use membership::{LeaseKeeper, Member, Renewal};

use self::{basis::Basis, claim::Heads};
use crate::{
    AttemptOutcome, Engine, Error, RunId, StepError,
    hints::{Hint, Subscription},
    store::{
        rows::{JobKey, JobRow},
        state::Fields,
    },
    transition::{CRASHES_TO_SUSPECT, Note, Outcome},
};

/// The jobs that one worker can run.
#[derive(Clone)]
pub struct Queue {
    engine: Engine,
    /// Each as `name@version`.
    workflows: Arc<[String]>,
    queues: Option<Arc<[String]>>,
    only_run: Option<RunId>,
    /// The next claim begins with the tenant after this one.
    last_served: Arc<Mutex<String>>,
    heads: Arc<Mutex<Option<Heads>>>,
}

impl Queue {
    /// The jobs of `engine`'s workflows.
    pub fn new(engine: Engine) -> Self {
        let workflows = engine.workflows().map(|graph| format!("{}@{}", graph.name, graph.version)).collect();
        Self { engine, workflows, queues: None, only_run: None, last_served: Arc::default(), heads: Arc::default() }
    }

    /// Just the jobs of `run` and, if it is no child itself, of its descendants.
    #[must_use]
    pub fn only_run(self, run: RunId) -> Self {
        Self { only_run: Some(run), ..self }
    }

    /// Just the jobs in the named `queues`, each of which a node of the engine's workflows must be in.
    pub fn only_queues(self, queues: Vec<String>) -> Result<Self, Error> {
        let known: BTreeSet<&str> =
            self.engine.workflows().flat_map(|graph| &graph.nodes).map(|node| node.queue.as_str()).collect();
        if queues.is_empty() || queues.iter().any(|queue| !known.contains(queue.as_str())) {
            let known = Vec::from_iter(known).join(", ");
            return Err(Error::invalid("queues", format!("no node is in one of {queues:?}; use some of: {known}")));
        }
        Ok(Self { queues: Some(queues.into()), ..self })
    }

    /// Tells of new jobs sooner than polling would.
    pub fn job_alerts(&self) -> Alerts {
        Alerts(self.engine.hints().subscribe(Hint::Jobs))
    }

    /// Tells that a claim may have been taken from its worker, sooner than polling would.
    pub fn revocation_alerts(&self) -> Alerts {
        Alerts(self.engine.hints().subscribe(Hint::Revoked))
    }

    /// How long the claimed step may run.
    pub fn timeout_of(&self, Claim { job, .. }: &Claim) -> Duration {
        let definition = self.engine.definition(&job.workflow, job.version);
        let handler = definition.and_then(|definition| definition.handlers.get(job.node.as_str()));
        handler.map_or(Duration::ZERO, |handler| handler.timeout)
    }

    fn serves(&self, job: &JobRow) -> bool {
        let node = || self.engine.definition(&job.workflow, job.version)?.graph.node(&job.node);
        self.queues.as_ref().is_none_or(|queues| node().is_some_and(|node| queues.contains(&node.queue)))
    }

    fn last_served(&self) -> MutexGuard<'_, String> {
        self.last_served.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// Hints of one kind.
pub struct Alerts(Subscription);

impl Alerts {
    /// Returns at the next hint, and after `poll` at the latest.
    pub async fn wait(&mut self, poll: Duration) {
        self.0.wait(poll).await;
    }
}

/// Names one claim of one job. The epoch is the fencing token: every later claim has a higher one.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct ClaimId {
    root_id: RunId,
    pub(crate) run_id: RunId,
    step_id: i32,
    pub(crate) epoch: i32,
}

impl ClaimId {
    pub(crate) fn of(job: &JobRow) -> Self {
        Self { root_id: job.root_id, run_id: job.run_id, step_id: job.step_id, epoch: job.epoch }
    }

    /// The root of its run's family. Commits for one family take turns.
    pub fn family(&self) -> RunId {
        self.root_id
    }

    pub(crate) fn key(&self) -> JobKey {
        (self.run_id, self.step_id)
    }
}

/// A job that a worker holds.
#[derive(Debug, Clone)]
pub struct Claim {
    job: JobRow,
    /// Whether this step may have run before, and so may have records of `once`.
    resumed: bool,
    /// What the step needs, where the claim or its predecessor had it at hand.
    state: Option<Arc<Fields>>,
    input: Option<Value>,
    /// For a first step: the run's input, and whether that was checked.
    run_input: Option<(Value, bool)>,
    basis: Option<Arc<Basis>>,
    /// When its run last came from the queue, and not by a handoff.
    turn_began: Option<DateTime<Utc>>,
}

impl Claim {
    fn new(job: JobRow) -> Self {
        let (resumed, turn_began) = (job.epoch > 1, job.started_at);
        Self { job, resumed, state: None, input: None, run_input: None, basis: None, turn_began }
    }

    /// Its identity.
    pub fn id(&self) -> ClaimId {
        ClaimId::of(&self.job)
    }

    /// The tenant of its run.
    pub fn tenant(&self) -> &str {
        &self.job.tenant
    }

    /// Whether the step was in enough crashes that a worker may hold no second one like it.
    pub fn is_suspect(&self) -> bool {
        self.job.crashes >= CRASHES_TO_SUSPECT
    }
}

/// What an attempt wants stored: events and, at its end, the outcome. Storing it twice does no harm.
#[derive(Debug)]
pub struct Report {
    pub(crate) claim: ClaimId,
    pub(crate) first_note: i32,
    pub(crate) notes: Vec<Note>,
    pub(crate) outcome: Option<Outcome>,
    frees_permits: bool,
    basis: Option<Arc<Basis>>,
    turn_began: Option<DateTime<Utc>>,
}

impl Report {
    /// Ends an attempt whose own events are not at hand.
    pub(crate) fn ending(claim: ClaimId, outcome: Outcome) -> Self {
        let (notes, outcome) = (vec![Note::Started], Some(outcome));
        Self { claim, first_note: 0, notes, outcome, frees_permits: false, basis: None, turn_began: None }
    }

    /// The claim that it comes from.
    pub fn claim(&self) -> ClaimId {
        self.claim
    }

    /// Whether it ends the attempt.
    pub fn is_final(&self) -> bool {
        self.outcome.is_some()
    }

    /// Replaces a report that the database refuses with the failure of its step.
    #[must_use]
    pub fn refused(&self, error: &Error) -> Self {
        let message = StepError::fatal(format!("the step's result cannot be stored: {error}")).message;
        let outcome = Outcome::Unfinished { how: AttemptOutcome::Failed, message, retry_after: None };
        Self::ending(self.claim, outcome)
    }
}
