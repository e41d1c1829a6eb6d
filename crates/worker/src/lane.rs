//! One trip of reports to the database. It waits for no family that somebody else has locked.

use std::collections::BTreeMap;

use tidegate_engine::{
    RunId,
    ops::WorkerId,
    queue::{Claim, ClaimId, Committed, Handoff, Locks, Queue, Report},
};

use crate::backlog::Pile;

const REPORTS_PER_COMMIT: usize = 1000;
/// Workers that share a large family take turns at its lock, so a family alone waits briefly, this many times.
const BRIEF_WAITS: u32 = 5;
/// A result that the database gives up on this often, alone, will never be stored.
const TIMEOUTS_TO_FAIL: u32 = 3;

/// What came of a trip.
pub(crate) struct Trip {
    pub handed_off: Vec<Claim>,
    pub lost: Vec<ClaimId>,
    /// Each family that it took, with the reports that are still to be stored.
    pub left: BTreeMap<RunId, Pile>,
}

/// Stores `piles`, and starts successors in up to `slots` slots of `worker`.
pub(crate) async fn store(queue: Queue, piles: Vec<(RunId, Pile)>, worker: WorkerId, mut slots: usize) -> Trip {
    let locks = match &piles[..] {
        [(_, alone)] if alone.setbacks < BRIEF_WAITS => Locks::WaitBriefly,
        _ => Locks::Skip,
    };
    let (mut quick, mut slow) = (Vec::new(), Vec::new());
    let mut trip = Trip { handed_off: Vec::new(), lost: Vec::new(), left: BTreeMap::new() };
    for (family, mut pile) in piles {
        // Apart, so that one report that needs the long way does not take the others with it.
        let batch =
            if pile.setbacks == 0 && pile.reports.iter().all(Report::is_quick) { &mut quick } else { &mut slow };
        batch.append(&mut pile.reports);
        trip.left.insert(family, pile);
    }
    let mut batches = vec![slow, quick];
    while let Some(mut batch) = batches.pop() {
        trip.leave(&mut batch, |_| false);
        if batch.len() > REPORTS_PER_COMMIT {
            halve(batch, &mut batches);
            continue;
        }
        let Some(family) = batch.first().map(|report| report.claim().family()) else { continue };
        let error = match queue.commit_as(&batch, Some(Handoff::new(worker, slots)), locks).await {
            Ok(committed) => {
                slots -= committed.handed_off.len();
                trip.note(committed, &mut batch);
                continue;
            }
            Err(error) => error,
        };
        let is_one_family = batch.iter().all(|report| report.claim().family() == family);
        let pile = trip.left.entry(family).or_default();
        pile.timeouts += u32::from(batch.len() == 1 && error.is_timeout() && !error.is_lock_timeout());
        if (error.is_lock_timeout() && is_one_family)
            || (batch.len() == 1 && error.is_timeout() && pile.timeouts < TIMEOUTS_TO_FAIL)
        {
            trip.leave(&mut batch, |_| true);
        } else if let [report] = &batch[..] {
            let mut failure = vec![report.refused(&error)];
            match queue.commit_as(&failure, None, locks).await {
                Ok(committed) => trip.note(committed, &mut failure),
                Err(error) if error.is_transient() => trip.leave(&mut failure, |_| true),
                Err(error) => tracing::error!(%error, claim = ?report.claim(), "cannot store a step's failure"),
            }
        } else {
            // Until the report at fault stands alone.
            halve(batch, &mut batches);
        }
    }
    trip
}

/// The first half goes on top.
fn halve(mut batch: Vec<Report>, batches: &mut Vec<Vec<Report>>) {
    batches.push(batch.split_off(batch.len() / 2));
    batches.push(batch);
}

impl Trip {
    fn note(&mut self, committed: Committed, batch: &mut Vec<Report>) {
        self.leave(batch, |family| committed.busy.contains(&family));
        self.handed_off.extend(committed.handed_off);
        self.lost.extend(committed.lost);
    }

    /// Takes the reports of busy families out of `batch`. So that they keep their order, a family with any left is busy.
    fn leave(&mut self, batch: &mut Vec<Report>, is_busy: impl Fn(RunId) -> bool) {
        let has_left = |family| self.left.get(&family).is_some_and(|pile| !pile.reports.is_empty());
        let is_left = |report: &mut Report| is_busy(report.claim().family()) || has_left(report.claim().family());
        for report in Vec::from_iter(batch.extract_if(.., is_left)) {
            self.left.entry(report.claim().family()).or_default().reports.push(report);
        }
    }
}
