//! The jobs table as a worker sees it. `tidegate-worker` is built on this; workflows need none of it.
//!
//! A worker [registers](LeaseKeeper::register), keeps its lease alive, [claims](Queue::claim) jobs,
//! [executes](Queue::execute) each, and [commits](Queue::commit) the reports that come of it.

mod claim;
mod commit;
mod execute;
mod load;
mod membership;
mod seal;

use std::{sync::Arc, time::Duration};

use serde_json::Value;

pub use commit::{Committed, Handoff};
pub use membership::{LeaseKeeper, Member, Renewal};

use crate::{
    AttemptOutcome, Engine, RunId, StepError,
    hints::{Hint, Subscription},
    store::{rows::JobRow, state::Fields},
    transition::{CRASHES_TO_SUSPECT, Note, Outcome},
};

/// The jobs that one worker can run.
#[derive(Clone)]
pub struct Queue {
    engine: Engine,
    /// Each as `name@version`.
    workflows: Arc<[String]>,
    only_run: Option<RunId>,
}

impl Queue {
    /// The jobs of `engine`'s workflows; with `only_run`, just that run's.
    pub fn new(engine: Engine, only_run: Option<RunId>) -> Self {
        let workflows = engine.workflows().map(|graph| format!("{}@{}", graph.name, graph.version)).collect();
        Self { engine, workflows, only_run }
    }

    /// Tells of new jobs sooner than polling would.
    pub fn job_alerts(&self) -> JobAlerts {
        JobAlerts(self.engine.hints().subscribe(Hint::Jobs))
    }
}

/// See [`Queue::job_alerts`].
pub struct JobAlerts(Subscription);

impl JobAlerts {
    /// Returns when there may be new jobs, and after `poll` at the latest.
    pub async fn wait(&mut self, poll: Duration) {
        self.0.wait(poll).await;
    }
}

/// Names one claim of one job. The epoch is the fencing token: every later claim has a higher one.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct ClaimId {
    run_id: RunId,
    step_id: i32,
    epoch: i32,
}

/// A job that a worker holds.
#[derive(Debug, Clone)]
pub struct Claim {
    job: JobRow,
    /// Whether this step may have run before, and so may have records of `once`.
    resumed: bool,
    /// What the step needs, where its predecessor had it in memory.
    state: Option<Arc<Fields>>,
    input: Option<Value>,
}

impl Claim {
    fn new(job: JobRow) -> Self {
        Self { resumed: job.epoch > 1, job, state: None, input: None }
    }

    /// Its identity.
    pub fn id(&self) -> ClaimId {
        ClaimId { run_id: self.job.run_id, step_id: self.job.step_id, epoch: self.job.epoch }
    }

    /// Whether the step was in enough crashes that a worker may hold no second one like it.
    pub fn is_suspect(&self) -> bool {
        self.job.crashes >= CRASHES_TO_SUSPECT
    }
}

/// What an attempt wants stored: events and, at its end, the outcome. Storing it twice does no harm.
#[derive(Debug)]
pub struct Report {
    claim: ClaimId,
    first_note: i32,
    notes: Vec<Note>,
    outcome: Option<Outcome>,
}

impl Report {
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
    pub fn refused(&self, error: &crate::Error) -> Self {
        let message = StepError::fatal(format!("the step's result cannot be stored: {error}")).message;
        let outcome = Outcome::Unfinished { how: AttemptOutcome::Failed, message, retry_after: None };
        Self { claim: self.claim, first_note: 0, notes: vec![Note::Started], outcome: Some(outcome) }
    }
}
