//! What passes between the jobs table and a step: a claim, and the reports on it.

use std::sync::Arc;

use chrono::{DateTime, Utc};
use serde_json::Value;

use crate::{
    machine::{
        report::{Account, CRASHES_TO_SUSPECT, ClaimId, Outcome, Success},
        rows::{JobRow, RunRow},
    },
    model::{error::Error, failure::StepError, route::Route, state::Fields, status::AttemptOutcome},
    queue::basis::{Basis, LatestBasis},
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
    pub(super) basis: LatestBasis,
    /// When its run last came from the queue, and not by a handoff.
    pub(super) turn_began: Option<DateTime<Utc>>,
}

impl Claim {
    pub(super) fn new(job: JobRow) -> Self {
        let (resumed, turn_began) = (job.epoch > 1, job.started_at);
        Self {
            job,
            resumed,
            state: None,
            input: None,
            run_input: None,
            has_unchecked: false,
            basis: LatestBasis::default(),
            turn_began,
        }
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
    /// Dropped with the report, which tells its attempt that it is no longer on its way.
    pub(super) receipt: Option<tokio::sync::oneshot::Sender<()>>,
    pub(super) basis: LatestBasis,
    pub(super) turn_began: Option<DateTime<Utc>>,
}

impl Report {
    /// Ends an attempt whose own events are not at hand.
    pub(super) fn ending(claim: ClaimId, outcome: Outcome) -> Self {
        Self {
            account: Account::ending(claim, outcome),
            frees_permits: false,
            receipt: None,
            basis: LatestBasis::default(),
            turn_began: None,
        }
    }

    /// The claim that it comes from.
    pub fn claim(&self) -> ClaimId {
        self.account.claim
    }

    /// Whether it ends the attempt.
    pub fn is_final(&self) -> bool {
        self.account.outcome.is_some()
    }

    pub(super) fn success(&self) -> Option<&Success> {
        if let Some(Outcome::Succeeded(success)) = &self.account.outcome { Some(success) } else { None }
    }

    /// The most steps that may start in the commit that stores it.
    pub fn successors(&self) -> usize {
        self.success().map_or(0, |success| match &success.route {
            Route::FanOut(plan) if plan.child.is_none() => success.payloads.len().max(1),
            Route::Node { .. } | Route::Return => 1,
            _ => 0,
        })
    }

    /// Whether a step surely follows it, for which its slot is best kept.
    pub fn keeps_its_slot(&self) -> bool {
        self.successors() > 0 && self.success().is_some_and(|success| !matches!(success.route, Route::Return))
    }

    /// Whether it can be stored in one statement, if nobody has touched its run.
    pub fn is_quick(&self) -> bool {
        self.basis_for_a_quick_commit().is_some()
    }

    /// A step that sets a timer gets the database's own time, so that no wait comes out short. The end of a child is told to its parent.
    pub(super) fn basis_for_a_quick_commit(&self) -> Option<Arc<Basis>> {
        let stays_in_its_run = |success: &Success, run: &RunRow| match &success.route {
            Route::Node { .. } => true,
            Route::FanOut(plan) => plan.child.is_none(),
            Route::End => run.parent_id.is_none() && !run.remembers,
            _ => false,
        };
        self.basis.get().filter(|basis| {
            !self.is_final()
                || self
                    .success()
                    .is_some_and(|success| success.artifacts.is_empty() && stays_in_its_run(success, &basis.run))
        })
    }

    /// Replaces a report that the database refuses with the failure of its step.
    #[must_use]
    pub fn refused(&self, error: &Error) -> Self {
        let message = StepError::fatal(format!("the step's result cannot be stored: {error}")).message;
        Self::ending(self.claim(), Outcome::Unfinished { how: AttemptOutcome::Failed, message, retry_after: None })
    }
}
