//! Storing a batch of reports in one transaction, behind the fence.

use chrono::TimeDelta;

use super::{Claim, ClaimId, Queue, Report, claim::Head};
use crate::{
    Error, NodeKind, RunId, WorkerId,
    hints::Hint,
    store::{self, family::Families, rows::JobRow},
    transition::{Outcome, Route, Success},
};

/// A job that has waited this long goes before a successor of the same tenant and priority.
const PATIENCE: TimeDelta = TimeDelta::seconds(1);

/// A worker's offer to start successors in the commit that creates them.
#[derive(Debug, Clone, Copy)]
pub struct Handoff {
    worker: WorkerId,
    slots: usize,
}

impl Handoff {
    /// `worker` has room for `slots` successors.
    pub fn new(worker: WorkerId, slots: usize) -> Self {
        Self { worker, slots }
    }
}

/// What came of a commit.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct Committed {
    /// Successors that the worker now holds.
    pub handed_off: Vec<Claim>,
    /// Claims that the worker no longer held. Nothing of their reports was stored.
    pub lost: Vec<ClaimId>,
}

impl Queue {
    /// Stores `reports` together, waiting out any outage of the database.
    pub async fn commit(&self, reports: &[Report], handoff: Option<Handoff>) -> Result<Committed, Error> {
        let claims: Vec<ClaimId> = reports.iter().map(Report::claim).collect();
        store::outlast_outage(|| async { self.apply(self.fence(&claims).await?, reports, handoff).await }).await
    }

    /// Opens a transaction that holds the families' locks and knows which claims still stand.
    pub(super) async fn fence(&self, claims: &[ClaimId]) -> Result<Families, Error> {
        let roots: Vec<RunId> = claims.iter().map(|claim| claim.root_id).collect();
        let mut families = Families::lock(&self.engine, &roots).await?;
        families.fence(claims).await?;
        Ok(families)
    }

    pub(super) async fn apply(
        &self,
        mut families: Families,
        reports: &[Report],
        handoff: Option<Handoff>,
    ) -> Result<Committed, Error> {
        let mut handoff = handoff.filter(|offer| offer.slots > 0 && reports.iter().any(Report::is_final));
        let waiting = if handoff.is_some() { self.waiting_tenants(&mut families.store.tx).await? } else { Vec::new() };
        let (mut committed, now) = (Committed::default(), families.now);
        let may_go_first = |job: &JobRow| {
            let yields_to = |head: &Head| {
                head.tenant != job.tenant
                    || head.priority > job.priority
                    || (head.priority == job.priority && now - head.run_at >= PATIENCE)
            };
            self.serves(job) && !waiting.iter().any(yields_to)
        };

        for report in reports {
            let Some(successors) = families.report(report) else {
                committed.lost.push(report.claim);
                continue;
            };
            if let (Some(offer), Some(Outcome::Succeeded(success))) = (&mut handoff, &report.outcome) {
                for key in successors.into_iter().take(offer.slots) {
                    let job = families.apply(key.0, |run| run.hand_off(key, offer.worker, may_go_first)).flatten();
                    offer.slots -= usize::from(job.is_some());
                    committed.handed_off.extend(job.map(|job| successor(job, success)));
                }
            }
        }

        families.flush().await?;
        // A failure later in the batch may have cancelled what was handed off before it.
        committed.handed_off.retain(|claim| families.run(claim.job.run_id).is_some_and(|run| run.is_going()));
        families.commit(&self.engine).await?;
        if reports.iter().any(|report| report.frees_permits) {
            self.engine.hints().announce([Hint::Chores]);
        }
        Ok(committed)
    }
}

/// Passes on what is in memory, so that the successor need not read it back.
fn successor(job: JobRow, predecessor: &Success) -> Claim {
    let input = match (&predecessor.route, job.branch()) {
        (Route::FanOut(_), Some(branch)) => predecessor.payloads.get(branch.unsigned_abs() as usize).cloned(),
        _ => None,
    };
    let state = (job.kind == NodeKind::Node).then(|| predecessor.state.clone());
    Claim { state, input, ..Claim::new(job) }
}
