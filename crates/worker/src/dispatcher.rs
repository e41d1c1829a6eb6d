//! The one task that claims and commits for a worker.
//!
//! Because it does both in turn, it always knows how many slots are free, and whatever finishes
//! while one commit is on its way goes into the next: group commit, with no timer.

use std::{collections::HashMap, time::Duration};

use tidegate_engine::{
    ops::WorkerId,
    queue::{Claim, ClaimId, Committed, Handoff, Queue, Report},
};
use tokio::{
    sync::{mpsc, oneshot, watch},
    time::Instant,
};
use tokio_util::sync::CancellationToken;

use crate::pulse::Pulse;

const REPORTS_PER_COMMIT: usize = 1000;
const REPORTS_WORTH_SPLITTING: usize = 8;
/// If the hint of a cancel is lost, it still reaches a running step within about this long.
const CHECK_CLAIMS_EVERY: Duration = Duration::from_secs(1);
/// Keeps a deadline within what an instant can hold.
const LONGEST_TIMEOUT: Duration = Duration::from_secs(365 * 86_400);

/// A step to run.
pub(crate) struct Assignment {
    pub claim: Claim,
    pub interrupt: CancellationToken,
}

/// What a step's task tells the dispatcher.
pub(crate) enum Message {
    /// Events of a step in progress. The sender is dropped once they are stored.
    Notes(Report, oneshot::Sender<()>),
    /// The step's slot is free, once its last report, if it has one, is stored.
    Done(ClaimId, Option<Report>),
}

struct Slot {
    interrupt: CancellationToken,
    is_suspect: bool,
    deadline: std::time::Instant,
}

pub(crate) struct Dispatcher {
    queue: Queue,
    capacity: usize,
    slots: HashMap<ClaimId, Slot>,
    renewals: watch::Receiver<WorkerId>,
    pulse: Pulse,
    assign: mpsc::UnboundedSender<Assignment>,
    drain: CancellationToken,
    interrupt: CancellationToken,
    /// False once a claim came back short, until something suggests that more is due.
    may_find_work: bool,
}

impl Dispatcher {
    pub fn new(
        queue: Queue,
        capacity: usize,
        renewals: watch::Receiver<WorkerId>,
        pulse: Pulse,
        assign: mpsc::UnboundedSender<Assignment>,
        drain: CancellationToken,
        interrupt: CancellationToken,
    ) -> Self {
        Self { queue, capacity, slots: HashMap::new(), renewals, pulse, assign, drain, interrupt, may_find_work: true }
    }

    /// Returns once the worker has been told to stop and holds nothing.
    pub async fn run(mut self, mut inbox: mpsc::UnboundedReceiver<Message>, poll_interval: Duration) {
        let (mut alerts, mut revocations) = (self.queue.job_alerts(), self.queue.revocation_alerts());
        let (mut last_claim, mut last_check) = (Instant::now(), Instant::now());
        let mut messages = Vec::new();
        while !(self.drain.is_cancelled() && self.slots.is_empty()) {
            while self.may_find_work && self.free_slots() > 0 {
                self.claim().await;
                last_claim = Instant::now();
            }
            let next_poll = poll_interval.saturating_sub(last_claim.elapsed());
            tokio::select! {
                1.. = inbox.recv_many(&mut messages, REPORTS_PER_COMMIT) => {
                    self.gather(&mut inbox, &mut messages).await;
                    self.store(std::mem::take(&mut messages)).await;
                }
                () = alerts.wait(next_poll), if !self.may_find_work => self.may_find_work = true,
                Ok(()) = self.renewals.changed() => self.recover_orphans().await,
                () = revocations.wait(CHECK_CLAIMS_EVERY.saturating_sub(last_check.elapsed())) => {
                    self.reconcile().await;
                    last_check = Instant::now();
                }
                () = self.drain.cancelled(), if self.slots.is_empty() => {}
            }
        }
    }

    /// Lets steps that can end right now do so, and waits for none that cannot.
    async fn gather(&self, inbox: &mut mpsc::UnboundedReceiver<Message>, messages: &mut Vec<Message>) {
        while messages.len() < self.slots.len().min(REPORTS_PER_COMMIT) {
            tokio::task::yield_now().await;
            if inbox.is_empty() {
                return;
            }
            inbox.recv_many(messages, REPORTS_PER_COMMIT - messages.len()).await;
        }
    }

    fn worker(&self) -> WorkerId {
        *self.renewals.borrow()
    }

    fn free_slots(&self) -> usize {
        if self.drain.is_cancelled() { 0 } else { self.capacity.saturating_sub(self.slots.len()) }
    }

    async fn claim(&mut self) {
        let take_suspect = !self.slots.values().any(|slot| slot.is_suspect);
        let claims = self.queue.claim(self.worker(), self.free_slots(), take_suspect).await.unwrap_or_else(|error| {
            tracing::warn!(%error, "cannot claim jobs");
            Vec::new()
        });
        // Tenants get equal shares, so one that left its share unused may have kept another's work waiting.
        let was_shared = claims.iter().any(|claim| claim.tenant() != claims[0].tenant());
        self.may_find_work = claims.len() == self.free_slots() || was_shared;
        claims.into_iter().for_each(|claim| self.start(claim));
    }

    fn start(&mut self, claim: Claim) {
        let deadline = std::time::Instant::now() + self.queue.timeout_of(&claim).min(LONGEST_TIMEOUT);
        self.pulse.extend_deadline(deadline);
        let slot = Slot { interrupt: self.interrupt.child_token(), is_suspect: claim.is_suspect(), deadline };
        let id = claim.id();
        if self.assign.send(Assignment { claim, interrupt: slot.interrupt.clone() }).is_ok() {
            self.slots.insert(id, slot);
        }
    }

    async fn store(&mut self, messages: Vec<Message>) {
        let (mut reports, mut waiting_steps) = (Vec::new(), Vec::new());
        for message in messages {
            match message {
                Message::Notes(report, stored) => {
                    reports.push(report);
                    waiting_steps.push(stored);
                }
                Message::Done(claim, report) => {
                    self.slots.remove(&claim);
                    reports.extend(report);
                }
            }
        }
        self.pulse.set_deadline(self.slots.values().map(|slot| slot.deadline).max());
        reports.sort_by_key(|report| report.claim().family());
        let (first, second) = reports.split_at(middle_between_families(&reports));
        let slots = self.free_slots();
        let second_slots = second.iter().filter(|report| report.is_final()).count().min(slots);
        let (first, second) = tokio::join!(self.commit(first, slots - second_slots), self.commit(second, second_slots));
        for committed in first.into_iter().chain(second) {
            committed.lost.iter().filter_map(|claim| self.slots.get(claim)).for_each(|slot| slot.interrupt.cancel());
            committed.handed_off.into_iter().for_each(|claim| self.start(claim));
        }
    }

    /// A batch that the database refuses is halved until the report at fault stands alone.
    async fn commit(&self, reports: &[Report], mut slots: usize) -> Vec<Committed> {
        let (mut batches, mut all_committed) = (vec![reports], Vec::new());
        while let Some(batch) = batches.pop().filter(|batch| !batch.is_empty()) {
            match (self.queue.commit(batch, Some(Handoff::new(self.worker(), slots))).await, batch) {
                (Ok(committed), _) => {
                    slots -= committed.handed_off.len();
                    all_committed.push(committed);
                }
                (Err(error), [report]) => match self.queue.commit(&[report.refused(&error)], None).await {
                    Ok(committed) => all_committed.push(committed),
                    Err(error) => tracing::error!(%error, claim = ?report.claim(), "cannot store a step's failure"),
                },
                (Err(_), _) => {
                    let (first, second) = batch.split_at(batch.len() / 2);
                    batches.extend([second, first]);
                }
            }
        }
        all_committed
    }

    async fn recover_orphans(&mut self) {
        match self.queue.recover_orphans().await {
            Ok(0) => {}
            Ok(steps) => tracing::warn!(steps, "took back the steps of a dead worker"),
            Err(error) => tracing::warn!(%error, "cannot look for the steps of dead workers"),
        }
    }

    /// Brings this worker's slots in line with the database.
    async fn reconcile(&mut self) {
        let Ok(held) = self.queue.held_by(self.worker()).await else {
            return;
        };
        let mut unknown: HashMap<ClaimId, Claim> = held.into_iter().map(|claim| (claim.id(), claim)).collect();
        for (claim, slot) in &self.slots {
            if unknown.remove(claim).is_none() {
                slot.interrupt.cancel();
            }
        }
        // These were claimed by a statement whose answer never arrived.
        unknown.into_values().for_each(|claim| self.start(claim));
    }
}

/// Where to cut `reports`, which are in the order of their families, so that two connections can store them side by side.
fn middle_between_families(reports: &[Report]) -> usize {
    let Some(middle) = reports.get(reports.len() / 2).filter(|_| reports.len() >= REPORTS_WORTH_SPLITTING) else {
        return reports.len();
    };
    match reports.partition_point(|report| report.claim().family() < middle.claim().family()) {
        0 => reports.len(),
        cut => cut,
    }
}
