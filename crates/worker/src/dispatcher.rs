//! The task that keeps a worker's books: which steps run, which reports wait, and which slots are free.
//!
//! It never waits for the database. Claims, commits and checks are errands on tasks of their own, so a slow or a blocked one holds
//! up no other. Whatever finishes while the lanes are out goes into the next commit.

use std::{
    collections::{BTreeMap, HashMap, HashSet},
    pin::pin,
    time::Duration,
};

use tidegate_engine::{
    Error,
    ops::WorkerId,
    queue::{Claim, ClaimId, Lease, Queue, Report, SlotRequest},
};
use tokio::{
    sync::{mpsc, watch},
    task::JoinSet,
    time::{Instant, sleep_until},
};
use tokio_util::sync::CancellationToken;

use crate::{
    backlog::Backlog,
    lane::{self, Trip},
    messages::{Assignment, Message},
    pulse::Pulse,
};

const LANES: usize = 3;
/// Beside a lane that is out, fewer reports wait for that one, unless it has been out for long.
const REPORTS_WORTH_A_LANE: usize = 32;
const LONG_TRIP: Duration = Duration::from_millis(20);
/// No more is claimed while this many reports of locked families wait.
const MOST_ASIDE: usize = 10_000;
/// If the hint of a cancel is lost, it still reaches a running step within about this long.
const CHECK_CLAIMS_EVERY: Duration = Duration::from_secs(1);
/// Beside an old transaction, a check steps over every job since then. It may take a tenth of the time.
const REST_PER_CHECK: u32 = 10;
/// Keeps a deadline within what an instant can hold.
const LONGEST_TIMEOUT: Duration = Duration::from_secs(365 * 86_400);

struct Slot {
    interrupt: CancellationToken,
    deadline: std::time::Instant,
}

/// An errand that is out, and the slots that it may fill.
struct Errand {
    kind: Kind,
    slots: usize,
    began: Instant,
}

enum Kind {
    Claim,
    /// With the claims that it reports on.
    Commit(Vec<ClaimId>),
    Check,
    /// A client of this process may fill the slot.
    Loan,
}

enum Answer {
    Claimed(Result<Vec<Claim>, Error>),
    Lent(Option<Box<Claim>>),
    Stored(Trip),
    Held(Result<Vec<Claim>, Error>),
}

/// A comparison of the worker's books with the jobs that the database says it holds.
struct Check {
    /// What was running before the database was asked.
    running: Vec<ClaimId>,
    /// Every claim that the worker has known of since then.
    known: HashSet<ClaimId>,
    /// What the database said, and the last errand that was out by then. Those errands may yet bring the same claims.
    held: Option<(Vec<Claim>, u64)>,
}

pub(crate) struct Dispatcher {
    queue: Queue,
    capacity: usize,
    running: HashMap<ClaimId, Slot>,
    /// The one suspect, until its last report is stored.
    suspect: Option<ClaimId>,
    backlog: Backlog,
    /// By their numbers, which only grow.
    errands: BTreeMap<u64, Errand>,
    last_errand: u64,
    answers: JoinSet<(u64, Answer)>,
    check: Option<Check>,
    next_check: Instant,
    last_claim: Instant,
    /// False once a claim came back short, until something suggests that more is due.
    may_find_work: bool,
    renewals: watch::Receiver<Lease>,
    pulse: Pulse,
    assign: mpsc::UnboundedSender<Assignment>,
    drain: CancellationToken,
    interrupt: CancellationToken,
}

impl Dispatcher {
    pub fn new(
        queue: Queue,
        capacity: usize,
        renewals: watch::Receiver<Lease>,
        pulse: Pulse,
        assign: mpsc::UnboundedSender<Assignment>,
        drain: CancellationToken,
        interrupt: CancellationToken,
    ) -> Self {
        Self {
            queue,
            capacity,
            running: HashMap::new(),
            suspect: None,
            backlog: Backlog::default(),
            errands: BTreeMap::new(),
            last_errand: 0,
            answers: JoinSet::new(),
            check: None,
            next_check: Instant::now() + CHECK_CLAIMS_EVERY,
            last_claim: Instant::now(),
            may_find_work: true,
            renewals,
            pulse,
            assign,
            drain,
            interrupt,
        }
    }

    /// Returns once the worker has been told to stop and holds nothing.
    pub async fn run(
        mut self,
        mut inbox: mpsc::UnboundedReceiver<Message>,
        mut requests: mpsc::UnboundedReceiver<SlotRequest>,
        poll_interval: Duration,
    ) {
        let (mut alerts, mut revocations) = (self.queue.job_alerts(), self.queue.revocation_alerts());
        let (mut messages, drain) = (Vec::new(), self.drain.clone());
        let mut alarm = pin!(sleep_until(Instant::now()));
        loop {
            self.claim();
            let next_claim = (self.may_find_work && self.free_slots() > 0).then(|| self.last_claim + LONG_TRIP);
            let look_again = self.commit().into_iter().chain(next_claim.filter(|time| *time > Instant::now()));
            let is_idle = self.running.is_empty()
                && self.backlog.len() == 0
                && self.errands.values().all(|errand| matches!(errand.kind, Kind::Check));
            if is_idle && drain.is_cancelled() {
                return;
            }
            let next_poll = (!self.may_find_work).then(|| self.last_claim + poll_interval.min(LONGEST_TIMEOUT));
            let next_check = self.check.is_none().then_some(self.next_check);
            let next = look_again.chain(next_poll).chain(next_check).min();
            if let Some(next) = next.filter(|next| *next != alarm.deadline()) {
                alarm.as_mut().reset(next);
            }
            tokio::select! {
                1.. = inbox.recv_many(&mut messages, usize::MAX) => self.receive(&mut inbox, &mut messages).await,
                Some(answer) = self.answers.join_next() => match answer {
                    Ok((number, answer)) => self.settle(number, answer),
                    // The books are in doubt. The lease ends with the worker, and others take over.
                    Err(error) => return tracing::error!(%error, "the worker ended unexpectedly"),
                },
                Some(request) = requests.recv() => self.lend(request),
                () = alerts.next(), if next_poll.is_some() => self.may_find_work = true,
                () = revocations.next(), if next_check.is_some() => self.begin_check(),
                () = &mut alarm, if next.is_some() => {
                    self.may_find_work |= next == next_poll;
                    if next == next_check {
                        self.begin_check();
                    }
                }
                () = drain.cancelled(), if is_idle => {}
            }
        }
    }

    /// Lets steps that can end right now do so, and waits for none that cannot.
    async fn receive(&mut self, inbox: &mut mpsc::UnboundedReceiver<Message>, messages: &mut Vec<Message>) {
        while messages.len() < self.running.len() {
            tokio::task::yield_now().await;
            if inbox.is_empty() {
                break;
            }
            inbox.recv_many(messages, usize::MAX).await;
        }
        for message in messages.drain(..) {
            let report = match message {
                Message::Notes(report) => Some(report),
                Message::Done(claim, report) => {
                    self.running.remove(&claim);
                    self.suspect.take_if(|suspect| *suspect == claim && report.is_none());
                    report
                }
            };
            report.into_iter().for_each(|report| self.backlog.add(report));
        }
        self.pulse.set_deadline(self.running.values().map(|slot| slot.deadline).max());
    }

    fn worker(&self) -> WorkerId {
        self.renewals.borrow().worker
    }

    /// A slot is free once its node has returned, unless it is kept for that step's successor.
    fn free_slots(&self) -> usize {
        let promised = self.backlog.kept_slots() + self.errands.values().map(|errand| errand.slots).sum::<usize>();
        self.capacity.saturating_sub(self.running.len() + promised)
    }

    fn lanes(&self) -> impl Iterator<Item = (&[ClaimId], Instant)> {
        self.errands.values().filter_map(|errand| {
            if let Kind::Commit(claims) = &errand.kind { Some((&claims[..], errand.began)) } else { None }
        })
    }

    fn send(&mut self, kind: Kind, slots: usize, errand: impl Future<Output = Answer> + Send + 'static) {
        self.last_errand += 1;
        let number = self.last_errand;
        self.errands.insert(number, Errand { kind, slots, began: Instant::now() });
        let errand = Box::pin(errand);
        self.answers.spawn(async move { (number, errand.await) });
    }

    fn claim(&mut self) {
        let unstored =
            self.backlog.len() - self.backlog.aside() + self.lanes().map(|(claims, _)| claims.len()).sum::<usize>();
        let is_behind = unstored > self.capacity.saturating_mul(2) || self.backlog.aside() >= MOST_ASIDE;
        let slots = self.free_slots();
        // A claim costs as much as a dozen steps. While lanes are out, more slots are about to come free.
        let is_too_soon =
            slots < self.capacity / 4 && self.lanes().next().is_some() && self.last_claim.elapsed() < LONG_TRIP;
        if !self.may_find_work
            || slots == 0
            || is_too_soon
            || is_behind
            || self.is_claiming()
            || self.drain.is_cancelled()
        {
            return;
        }
        (self.may_find_work, self.last_claim) = (false, Instant::now());
        let (queue, worker, take_suspect) = (self.queue.clone(), self.worker(), self.suspect.is_none());
        self.send(Kind::Claim, slots, async move { Answer::Claimed(queue.claim(worker, slots, take_suspect).await) });
    }

    /// Only while no job is known to wait, so that the step passes none.
    fn lend(&mut self, request: SlotRequest) {
        if !self.may_find_work && self.free_slots() > 0 && !self.is_claiming() && !self.drain.is_cancelled() {
            let loan = request.grant(self.queue.clone());
            self.send(Kind::Loan, 1, async { Answer::Lent(loan.await.map(Box::new)) });
        }
    }

    fn is_claiming(&self) -> bool {
        self.errands.values().any(|errand| matches!(errand.kind, Kind::Claim))
    }

    /// Sends out the lanes that have enough to carry, and says when that may be so of another without any message.
    fn commit(&mut self) -> Option<Instant> {
        loop {
            let now = Instant::now();
            let (out, ready) = (self.lanes().count(), self.backlog.ready(now));
            if out == LANES {
                return None;
            }
            if ready == 0 {
                return self.backlog.next_try(now);
            }
            let patience = self.lanes().map(|(_, began)| began + LONG_TRIP).max().filter(|until| *until > now);
            if patience.is_some() && (ready < REPORTS_WORTH_A_LANE || out > 1) {
                return patience;
            }
            // Two lanes take turns, so that the database works on one half while the worker prepares the other.
            let half = (ready + self.lanes().map(|(claims, _)| claims.len()).sum::<usize>()).div_ceil(2);
            let enough = if ready >= half + REPORTS_WORTH_A_LANE { half } else { ready };
            let (free, piles) = (self.free_slots(), self.backlog.take(now, enough));
            let reports = || piles.iter().flat_map(|(_, pile)| &pile.reports);
            let kept: usize = piles.iter().map(|(_, pile)| pile.kept_slots()).sum();
            let slots = if self.drain.is_cancelled() {
                0
            } else {
                reports().map(Report::successors).sum::<usize>().min(kept + free)
            };
            let (kind, queue, worker) =
                (Kind::Commit(reports().map(Report::claim).collect()), self.queue.clone(), self.worker());
            self.send(kind, slots, async move { Answer::Stored(lane::store(queue, piles, worker, slots).await) });
        }
    }

    fn settle(&mut self, number: u64, answer: Answer) {
        let Some(errand) = self.errands.remove(&number) else { return };
        match answer {
            Answer::Claimed(Err(error)) => tracing::warn!(%error, "cannot claim jobs"),
            Answer::Claimed(Ok(claims)) => {
                // Tenants get equal shares, so one that left its share unused may have kept another's work waiting.
                let was_shared = claims.iter().any(|claim| claim.tenant() != claims[0].tenant());
                self.may_find_work |= claims.len() == errand.slots || was_shared;
                claims.into_iter().for_each(|claim| self.start(claim));
            }
            Answer::Lent(claim) => claim.into_iter().for_each(|claim| self.start(*claim)),
            Answer::Stored(trip) => {
                trip.left.into_iter().for_each(|(family, left)| self.backlog.give_back(family, left));
                trip.lost.iter().filter_map(|claim| self.running.get(claim)).for_each(|slot| slot.interrupt.cancel());
                trip.handed_off.into_iter().for_each(|claim| self.start(claim));
                if self.suspect.is_some_and(|suspect| !self.claims().any(|claim| claim == suspect)) {
                    (self.suspect, self.may_find_work) = (None, true);
                }
            }
            Answer::Held(held) => {
                self.next_check = Instant::now()
                    + CHECK_CLAIMS_EVERY.max(errand.began.elapsed().min(CHECK_CLAIMS_EVERY) * REST_PER_CHECK);
                self.check = self.check.take().zip(held.ok()).map(|(check, held)| {
                    let stands: HashSet<ClaimId> = held.iter().map(Claim::id).collect();
                    let taken_away = check.running.iter().filter(|claim| !stands.contains(claim));
                    taken_away.filter_map(|claim| self.running.get(claim)).for_each(|slot| slot.interrupt.cancel());
                    Check { held: Some((held, self.last_errand)), ..check }
                });
            }
        }
        self.adopt();
    }

    /// Every claim whose last report is not yet stored.
    fn claims(&self) -> impl Iterator<Item = ClaimId> {
        let in_lanes = self.lanes().flat_map(|(claims, _)| claims);
        self.running.keys().chain(in_lanes).copied().chain(self.backlog.reports().map(Report::claim))
    }

    fn start(&mut self, claim: Claim) {
        let (id, deadline) =
            (claim.id(), std::time::Instant::now() + self.queue.timeout_of(&claim).min(LONGEST_TIMEOUT));
        self.pulse.extend_deadline(deadline);
        self.suspect = self.suspect.or(claim.is_suspect().then_some(id));
        self.check.iter_mut().for_each(|check| check.known.extend([id]));
        let slot = Slot { interrupt: self.interrupt.child_token(), deadline };
        if self.assign.send(Assignment { claim, interrupt: slot.interrupt.clone() }).is_ok() {
            self.running.insert(id, slot);
        }
    }

    fn begin_check(&mut self) {
        self.check =
            Some(Check { running: self.running.keys().copied().collect(), known: self.claims().collect(), held: None });
        let (queue, worker) = (self.queue.clone(), self.worker());
        self.send(Kind::Check, 0, async move { Answer::Held(queue.held_by(worker).await) });
    }

    /// Ends a check, and starts what was claimed by a statement whose answer never arrived.
    fn adopt(&mut self) {
        let oldest = self.errands.keys().next().copied();
        let is_over = |check: &mut Check| {
            check.held.take_if(|(held, _)| held.iter().all(|claim| check.known.contains(&claim.id()))).is_some()
                || check.held.as_ref().is_some_and(|(_, last)| oldest.is_none_or(|oldest| oldest > *last))
        };
        if let Some(Check { known, held: Some((held, _)), .. }) = self.check.take_if(is_over) {
            held.into_iter().filter(|claim| !known.contains(&claim.id())).for_each(|claim| self.start(claim));
        }
    }
}
