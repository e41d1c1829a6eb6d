//! Storing a batch of reports in one transaction, behind the fence.

use std::collections::BTreeMap;

use chrono::{DateTime, TimeDelta, Utc};
use sqlx::{PgConnection, Postgres, Transaction};

use super::{Claim, ClaimId, Queue, Report, claim::waiting_jobs};
use crate::{
    Error, NodeKind, RunId, WorkerId,
    hints::Hint,
    store::{
        self,
        rows::{JobKey, JobRow, Writes},
        write::{self, LockedRuns},
    },
    transition::{Outcome, Route, Success, Transition},
};

/// A job that has waited this long goes before a successor of the same priority.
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

/// An open transaction that holds the runs' locks and knows which claims still stand.
pub(super) struct Fenced {
    pub tx: Transaction<'static, Postgres>,
    locked: LockedRuns,
    jobs: BTreeMap<JobKey, JobRow>,
}

impl Fenced {
    pub fn holds(&self, claim: ClaimId) -> bool {
        self.jobs.get(&(claim.run_id, claim.step_id)).is_some_and(|job| job.epoch == claim.epoch)
    }
}

impl Queue {
    /// Stores `reports` together, waiting out any outage of the database.
    pub async fn commit(&self, reports: &[Report], handoff: Option<Handoff>) -> Result<Committed, Error> {
        let claims: Vec<ClaimId> = reports.iter().map(Report::claim).collect();
        store::outlast_outage(|| async { self.apply(self.fence(&claims).await?, reports, handoff).await }).await
    }

    pub(super) async fn fence(&self, claims: &[ClaimId]) -> Result<Fenced, Error> {
        let runs: Vec<RunId> = claims.iter().map(|claim| claim.run_id).collect();
        let keys: Vec<JobKey> = claims.iter().map(|claim| (claim.run_id, claim.step_id)).collect();
        let mut tx = store::begin(self.engine.pool()).await?;
        let locked = write::lock_runs(&mut tx, &runs).await?;
        let jobs = write::held_jobs(&mut tx, &keys).await?;
        Ok(Fenced { tx, locked, jobs })
    }

    pub(super) async fn apply(
        &self,
        mut fenced: Fenced,
        reports: &[Report],
        handoff: Option<Handoff>,
    ) -> Result<Committed, Error> {
        let mut handoff = handoff.filter(|offer| offer.slots > 0 && reports.iter().any(Report::is_final));
        let waiting = if handoff.is_some() { self.most_urgent_waiting(&mut fenced.tx).await? } else { None };
        let (mut writes, mut committed) = (Writes::default(), Committed::default());
        let now = fenced.locked.now;

        for report in reports {
            let ClaimId { run_id, step_id, .. } = report.claim;
            let job = fenced.holds(report.claim).then(|| fenced.jobs.remove(&(run_id, step_id))).flatten();
            let Some((mut job, run)) = job.zip(fenced.locked.runs.get_mut(&run_id)) else {
                committed.lost.push(report.claim);
                continue;
            };
            let may_go_first = waiting.is_none_or(|(priority, due)| {
                run.priority > priority || (run.priority == priority && now - due < PATIENCE)
            });
            let mut transition = Transition { run, writes: &mut writes, limits: self.engine.limits(), now };
            transition.note(&mut job, report.first_note, &report.notes);
            let Some(outcome) = &report.outcome else {
                fenced.jobs.insert(job.key(), job);
                continue;
            };
            let successors = transition.finish(job, outcome);
            if let (Some(offer), Outcome::Succeeded(success), true) = (&mut handoff, outcome, may_go_first) {
                for job in
                    successors.into_iter().take(offer.slots).filter_map(|key| transition.hand_off(key, offer.worker))
                {
                    offer.slots -= 1;
                    committed.handed_off.push(successor(job, success));
                }
            }
        }

        write::store(&mut fenced.tx, &fenced.locked, &writes).await?;
        fenced.tx.commit().await?;
        let left_jobs = writes.jobs.values().flatten().any(|job| job.worker_id.is_none());
        let changed_runs = fenced.locked.runs.into_keys().map(Hint::Run);
        self.engine.hints().announce(changed_runs.chain(left_jobs.then_some(Hint::Jobs)));
        Ok(committed)
    }

    async fn most_urgent_waiting(&self, conn: &mut PgConnection) -> Result<Option<(i16, DateTime<Utc>)>, Error> {
        let query = sqlx::query_as(concat!("SELECT priority, run_at", waiting_jobs!(""), "LIMIT 1"));
        Ok(query.bind(&*self.workflows).bind(self.only_run).fetch_optional(conn).await?)
    }
}

/// Passes on what is in memory, so that the successor need not read it back.
fn successor(job: JobRow, predecessor: &Success) -> Claim {
    let input = match (&predecessor.route, job.branch()) {
        (Route::FanOut { items, .. }, Some(branch)) => items.get(branch.unsigned_abs() as usize).cloned(),
        _ => None,
    };
    let state = (job.kind == NodeKind::Node).then(|| predecessor.state.clone());
    Claim { state, input, ..Claim::new(job) }
}
