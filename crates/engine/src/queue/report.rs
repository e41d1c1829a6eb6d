//! What passes between the jobs table and a step: a claim, and the reports on it.

use std::sync::Arc;

use chrono::{DateTime, Utc};
use serde_json::Value;

use crate::{
    machine::{
        report::{Account, CRASHES_TO_SUSPECT, ClaimId, Outcome},
        rows::JobRow,
    },
    model::{error::Error, failure::StepError, state::Fields, status::AttemptOutcome},
    queue::basis::Basis,
};

/// A job that a worker holds.
#[derive(Debug, Clone)]
pub struct Claim {
    pub(super) job: JobRow,
    /// Whether this step may have run before, and so may have records of `once`.
    pub(super) resumed: bool,
    /// What the step needs, where the claim or its predecessor had it at hand.
    pub(super) state: Option<Arc<Fields>>,
    pub(super) input: Option<Value>,
    /// For a first step: the run's input, and whether that was checked.
    pub(super) run_input: Option<(Value, bool)>,
    /// Whether a decision or a patch may be waiting for the code's checks.
    pub(super) has_unchecked: bool,
    pub(super) basis: Option<Arc<Basis>>,
    /// When its run last came from the queue, and not by a handoff.
    pub(super) turn_began: Option<DateTime<Utc>>,
}

impl Claim {
    pub(super) fn new(job: JobRow) -> Self {
        let (resumed, turn_began) = (job.epoch > 1, job.started_at);
        Self { job, resumed, state: None, input: None, run_input: None, has_unchecked: false, basis: None, turn_began }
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
    pub(super) account: Account,
    pub(super) frees_permits: bool,
    pub(super) basis: Option<Arc<Basis>>,
    pub(super) turn_began: Option<DateTime<Utc>>,
}

impl Report {
    /// Ends an attempt whose own events are not at hand.
    pub(super) fn ending(claim: ClaimId, outcome: Outcome) -> Self {
        Self { account: Account::ending(claim, outcome), frees_permits: false, basis: None, turn_began: None }
    }

    /// The claim that it comes from.
    pub fn claim(&self) -> ClaimId {
        self.account.claim
    }

    /// Whether it ends the attempt.
    pub fn is_final(&self) -> bool {
        self.account.outcome.is_some()
    }

    /// Replaces a report that the database refuses with the failure of its step.
    #[must_use]
    pub fn refused(&self, error: &Error) -> Self {
        let message = StepError::fatal(format!("the step's result cannot be stored: {error}")).message;
        Self::ending(self.claim(), Outcome::Unfinished { how: AttemptOutcome::Failed, message, retry_after: None })
    }
}
