//! Storing a batch of reports in one transaction, behind the fence.

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::Arc,
};

use chrono::TimeDelta;

use crate::{
    machine::{
        batch::Batch,
        hint::Hint,
        report::{ClaimId, Outcome, Success},
        rows::JobRow,
        stride::Strides,
    },
    model::{
        error::Error,
        graph::NodeKind,
        ids::{RunId, WorkerId},
        route::Route,
    },
    queue::{
        basis::{Basis, Clock},
        jobs::{Head, Queue},
        parked::Opening,
        report::{Claim, Report},
    },
    store::{
        connection::{Locks, outlast_outage_only},
        family::Families,
        write,
        write::Assumptions,
    },
};

/// A job that has waited this long goes before a successor of the same tenant and priority,
const PATIENCE: TimeDelta = TimeDelta::seconds(1);
/// once that successor's run has had its slot for this long. Quick runs thus finish in one turn.
const TURN: TimeDelta = TimeDelta::milliseconds(250);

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

/// An offer, and the jobs that may have a better right to its slots.
#[derive(Clone)]
pub(super) struct Offer {
    handoff: Handoff,
    waiting: Arc<[Head]>,
}

/// What came of a commit.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct Committed {
    /// Successors that the worker now holds.
    pub handed_off: Vec<Claim>,
    /// Claims that the worker no longer held. Nothing of their reports was stored.
    pub lost: Vec<ClaimId>,
    /// Families that somebody else has locked. Their reports are still to be stored.
    pub busy: Vec<RunId>,
}

impl Queue {
    /// Stores `reports` together, waiting for their families' locks and for any outage of the database.
    pub async fn commit(&self, reports: &[Report], handoff: Option<Handoff>) -> Result<Committed, Error> {
        self.commit_as(reports, handoff, Locks::Wait).await
    }

    /// Like [`commit`](Self::commit). A [timeout](Error::is_timeout) is returned, and then nothing is known to be stored.
    pub async fn commit_as(
        &self,
        reports: &[Report],
        handoff: Option<Handoff>,
        locks: Locks,
    ) -> Result<Committed, Error> {
        let handoff =
            handoff.filter(|handoff| handoff.slots > 0 && reports.iter().any(|report| report.successors() > 0));
        outlast_outage_only(self.db.pool(), || async {
            let offer = match handoff {
                Some(handoff) => match self.waiting_tenants().await {
                    Err(error) if error.is_timeout() => None,
                    waiting => Some(Offer { handoff, waiting: waiting? }),
                },
                None => None,
            };
            if let Some(committed) = self.commit_if_unchanged(reports, offer.clone()).await? {
                return Ok(committed);
            }
            self.lock_and_commit(reports, offer, locks).await
        })
        .await
    }

    #[crate::model::compiled_once]
    async fn lock_and_commit(
        &self,
        reports: &[Report],
        offer: Option<Offer>,
        locks: Locks,
    ) -> Result<Committed, Error> {
        let claims: Vec<ClaimId> = reports.iter().map(Report::claim).collect();
        self.commit_locked(self.fence(&claims, locks).await?, reports, offer).await
    }

    /// Opens a transaction that holds the families' locks and knows which claims still stand.
    #[crate::model::compiled_once]
    pub(super) async fn fence(&self, claims: &[ClaimId], locks: Locks) -> Result<Families, Error> {
        let roots = Vec::from_iter(BTreeSet::from_iter(claims.iter().map(ClaimId::family)));
        let mut families = Families::lock_as(&self.db, &roots, locks).await?;
        let locked =
            Vec::from_iter(claims.iter().copied().filter(|claim| !families.store.busy.contains(&claim.family())));
        families.fence(&locked).await?;
        Ok(families)
    }

    #[crate::model::compiled_once]
    pub(super) async fn commit_locked(
        &self,
        mut families: Families,
        reports: &[Report],
        offer: Option<Offer>,
    ) -> Result<Committed, Error> {
        let clock = Clock::at(families.now);
        let mut committed = self.apply(&mut families, reports, offer);
        let openings = Opening::all(&families, reports);
        families.flush().await?;
        // A failure later in the batch may have cancelled what was handed off before it.
        committed.handed_off.retain(|claim| families.run(claim.job.run_id).is_some_and(|run| run.is_going()));
        committed.busy = std::mem::take(&mut families.store.busy);
        committed.lost.retain(|claim| !committed.busy.contains(&claim.family()));
        // If this commit fails, no row has its version, and a basis that names it is never used.
        renew_bases(&committed, reports, &families, families.store.version, clock);
        self.parked.keep(openings, &families, families.store.version, clock);
        families.commit(&self.db).await?;
        self.tell_of_free_permits(reports);
        Ok(committed)
    }

    /// Commits in one statement, on what the reports' [bases](Basis) say. Writes nothing and returns
    /// `None` if one has none, if a run has changed since, or if the transitions reach beyond their runs.
    async fn commit_if_unchanged(&self, reports: &[Report], offer: Option<Offer>) -> Result<Option<Committed>, Error> {
        let by_run = reports.iter().map(|report| Some((report.claim().run_id, report.basis_for_a_quick_commit()?)));
        let bases: BTreeMap<RunId, Arc<Basis>> = by_run.collect::<Option<_>>().unwrap_or_default();
        let Some(clock) = bases.values().map(|basis| basis.clock).max_by_key(Clock::now) else {
            return Ok(None);
        };
        let (runs, now) = (bases.values().map(|basis| basis.run.clone()).collect(), clock.now());
        let mut batch = Batch::new((), runs, *self.db.limits(), now);
        batch.hold(bases.values().map(|basis| basis.job.clone()));
        let committed = self.apply(&mut batch, reports, offer);
        if batch.has_messages() || !committed.lost.is_empty() {
            return Ok(None);
        }
        let (_, mut runs, mut writes) = batch.end_round();
        let before = bases.values().map(|basis| (&basis.run, basis.version, &basis.job));
        let queue_of = |job: &JobRow| self.node_of(job).map(|(_, node)| &node.queue);
        let strides = Strides::take(before, &mut runs, &mut writes, now, |next, done| queue_of(next) == queue_of(done));
        let children = bases.values().filter(|basis| basis.run.parent_id.is_some());
        let done = writes.jobs.iter().filter(|(_, job)| job.is_none());
        let assumed = Assumptions {
            now,
            runs: bases.keys().copied().collect(),
            roots_of_children: Vec::from_iter(BTreeSet::from_iter(children.map(|basis| basis.run.root_id))),
            versions: bases.values().map(|basis| basis.version).collect(),
            epochs: done.filter_map(|((run, _), _)| Some(bases.get(run)?.job.epoch)).collect(),
        };
        let Some(version) = write::store_if_unchanged(&self.db, &runs, &writes, &strides, &assumed).await? else {
            return Ok(None);
        };
        renew_bases(&committed, reports, &batch, version, clock);
        self.db.hints().announce(batch.into_parts().1);
        self.tell_of_free_permits(reports);
        Ok(Some(committed))
    }

    fn apply<S>(&self, batch: &mut Batch<S>, reports: &[Report], mut offer: Option<Offer>) -> Committed {
        let (mut committed, now) = (Committed::default(), batch.now);
        for report in reports {
            let Some(successors) = batch.report(&report.account) else {
                committed.lost.push(report.claim());
                continue;
            };
            let (Some(Offer { handoff, waiting }), Some(Outcome::Succeeded(success))) =
                (&mut offer, &report.account.outcome)
            else {
                continue;
            };
            let has_had_its_turn = report.turn_began.is_none_or(|began| now - began >= TURN);
            let may_go_first = |job: &JobRow| {
                let yields_to = |head: &Head| {
                    head.tenant != job.tenant
                        || head.priority > job.priority
                        || (head.priority == job.priority && has_had_its_turn && now - head.run_at >= PATIENCE)
                };
                self.serves(job) && !waiting.iter().any(yields_to)
            };
            for key in successors.into_iter().take(handoff.slots) {
                let job = batch.apply(key.0, |run| run.hand_off(key, handoff.worker, may_go_first)).flatten();
                handoff.slots -= usize::from(job.is_some());
                committed.handed_off.extend(job.map(|job| successor(job, report, success)));
            }
        }
        committed
    }

    fn tell_of_free_permits(&self, reports: &[Report]) {
        if reports.iter().any(|report| report.frees_permits) {
            self.db.hints().announce([Hint::Chores]);
        }
    }
}

/// Passes on what is in memory, so that the successor need not read it back.
fn successor(job: JobRow, report: &Report, predecessor: &Success) -> Claim {
    let input = match (&predecessor.route, job.branch()) {
        (Route::FanOut(_), Some(branch)) => predecessor.payloads.get(branch.unsigned_abs() as usize).cloned(),
        _ => None,
    };
    let state = (job.kind == NodeKind::Node).then(|| predecessor.state.clone());
    Claim { state, input, turn_began: report.turn_began, ..Claim::new(job) }
}

/// Tells the attempts that go on, and those that begin, how their runs now stand.
fn renew_bases<S>(committed: &Committed, reports: &[Report], batch: &Batch<S>, version: i64, clock: Clock) {
    let going_on = reports
        .iter()
        .filter(|report| !report.is_final())
        .filter_map(|report| Some((&report.basis, batch.held(report.claim())?)));
    for (latest, job) in going_on.chain(committed.handed_off.iter().map(|claim| (&claim.basis, &claim.job))) {
        let run = batch.run(job.run_id).filter(|_| job.kind != NodeKind::Branch);
        latest.set(run.and_then(|run| Basis::new(run.clone(), version, job, clock)));
    }
}
