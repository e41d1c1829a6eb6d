//! The transitions of one transaction: the fence, and the rounds in which messages are delivered.

use std::collections::{BTreeMap, BTreeSet};

use chrono::{DateTime, Utc};
use serde_json::Value;

use crate::{
    machine::{
        hint::Hint,
        message::{History, Live, Message},
        report::{Account, ClaimId},
        rows::{GateRow, JobKey, JobRow, RunRow, Writes},
        transition::Transition,
        wait::Wait,
    },
    model::{error::Error, ids::RunId, limits::Limits},
};

/// The rows of the families that a transaction has locked. Reads see all that was written before.
pub(crate) trait Store {
    fn runs(&mut self, ids: &[RunId]) -> impl Future<Output = Result<Vec<RunRow>, Error>> + Send;
    /// Those of `keys` that a worker holds.
    fn held_jobs(&mut self, keys: &[JobKey]) -> impl Future<Output = Result<Vec<JobRow>, Error>> + Send;
    fn live(&mut self, ids: &[RunId]) -> impl Future<Output = Result<BTreeMap<RunId, Live>, Error>> + Send;
    fn history(&mut self, id: RunId) -> impl Future<Output = Result<History, Error>> + Send;
    fn next_signal(
        &mut self,
        id: RunId,
        name: &str,
    ) -> impl Future<Output = Result<Option<(i64, Value)>, Error>> + Send;
    fn write(&mut self, runs: &[&RunRow], writes: &Writes) -> impl Future<Output = Result<(), Error>> + Send;
}

pub(crate) struct Batch<S> {
    pub store: S,
    pub now: DateTime<Utc>,
    limits: Limits,
    runs: BTreeMap<RunId, RunRow>,
    held: BTreeMap<JobKey, JobRow>,
    /// What this round has done so far.
    changed: BTreeSet<RunId>,
    writes: Writes,
    outbox: Vec<(RunId, Message)>,
    hints: BTreeSet<Hint>,
}

impl<S> Batch<S> {
    /// `runs` were read under their locks, or the write checks that they are unchanged.
    pub fn new(store: S, runs: Vec<RunRow>, limits: Limits, now: DateTime<Utc>) -> Self {
        Self {
            store,
            now,
            limits,
            runs: runs.into_iter().map(|run| (run.id, run)).collect(),
            held: BTreeMap::new(),
            changed: BTreeSet::new(),
            writes: Writes::default(),
            outbox: Vec::new(),
            hints: BTreeSet::new(),
        }
    }

    /// Takes `jobs` for those whose claims still stand.
    pub fn hold(&mut self, jobs: impl IntoIterator<Item = JobRow>) {
        self.held = jobs.into_iter().map(|job| (job.key(), job)).collect();
    }

    pub fn holds(&self, claim: ClaimId) -> bool {
        self.held(claim).is_some()
    }

    pub fn held(&self, claim: ClaimId) -> Option<&JobRow> {
        self.held.get(&claim.key()).filter(|job| job.epoch == claim.epoch)
    }

    pub fn run(&self, id: RunId) -> Option<&RunRow> {
        self.runs.get(&id)
    }

    /// Applies `change` to a run that is at hand.
    pub fn apply<T>(&mut self, id: RunId, change: impl FnOnce(&mut Transition) -> T) -> Option<T> {
        let Self { runs, writes, outbox, limits, now, .. } = self;
        let mut transition = Transition { run: runs.get_mut(&id)?, writes, outbox, limits, now: *now };
        let result = change(&mut transition);
        transition.settle();
        self.changed.insert(id);
        Some(result)
    }

    /// Applies `report` and returns the jobs that follow from it; or `None`, if its claim no longer stands.
    pub fn report(&mut self, report: &Account) -> Option<Vec<JobKey>> {
        let mut job = self.holds(report.claim).then(|| self.held.remove(&report.claim.key()))??;
        let Some(outcome) = &report.outcome else {
            self.apply(job.run_id, |run| run.note(&mut job, report.first_note, &report.notes))?;
            self.held.insert(job.key(), job);
            return Some(Vec::new());
        };
        self.apply(job.run_id, |run| {
            run.add_notes(&mut job, report.first_note, &report.notes);
            run.finish(job, outcome)
        })
    }

    pub fn send(&mut self, to: RunId, message: Message) {
        self.outbox.push((to, message));
    }

    /// Those that this round has opened.
    pub fn opened_gates(&self) -> &[GateRow] {
        &self.writes.gates
    }

    pub fn has_messages(&self) -> bool {
        !self.outbox.is_empty()
    }

    /// What was applied since the last round, and where to write it. The runs are in the order of their ids.
    pub fn end_round(&mut self) -> (&mut S, Vec<&RunRow>, Writes) {
        let (changed, writes) = (std::mem::take(&mut self.changed), std::mem::take(&mut self.writes));
        let runs: Vec<&RunRow> = changed.iter().filter_map(|id| self.runs.get(id)).collect();
        let leaves_jobs = writes.jobs.values().flatten().any(|job| job.worker_id.is_none())
            || !writes.children.is_empty()
            || !writes.unblocked.is_empty();
        let frees_a_thread = runs.iter().any(|run| run.thread.is_some() && run.finished_at.is_some());
        let others = [
            leaves_jobs.then_some(Hint::Jobs),
            writes.revokes_claims.then_some(Hint::Revoked),
            frees_a_thread.then_some(Hint::Chores),
        ];
        let at_rest = runs.iter().filter(|run| !run.status.is_moving()).map(|run| Hint::AtRest(run.id));
        self.hints.extend(changed.iter().copied().map(Hint::Run).chain(at_rest).chain(others.into_iter().flatten()));
        (&mut self.store, runs, writes)
    }

    /// Whom to wake, once the transaction has committed.
    pub fn into_parts(self) -> (S, BTreeSet<Hint>) {
        (self.store, self.hints)
    }
}

impl<S: Store> Batch<S> {
    /// Reads those of `ids` that are not at hand. Their families must be locked.
    pub async fn load(&mut self, ids: impl IntoIterator<Item = RunId>) -> Result<(), Error> {
        let missing: BTreeSet<RunId> = ids.into_iter().filter(|id| !self.runs.contains_key(id)).collect();
        if !missing.is_empty() {
            let runs = self.store.runs(&Vec::from_iter(missing)).await?;
            self.runs.extend(runs.into_iter().map(|run| (run.id, run)));
        }
        Ok(())
    }

    /// Finds out which of `claims` still stand.
    pub async fn fence(&mut self, claims: &[ClaimId]) -> Result<(), Error> {
        self.load(claims.iter().map(|claim| claim.run_id).collect::<Vec<_>>()).await?;
        let keys: Vec<JobKey> = claims.iter().map(ClaimId::key).collect();
        let held = self.store.held_jobs(&keys).await?;
        self.hold(held);
        Ok(())
    }

    /// Writes what was applied, then delivers messages and writes again until none is left.
    pub async fn flush(&mut self) -> Result<(), Error> {
        loop {
            let (store, runs, writes) = self.end_round();
            if !runs.is_empty() {
                store.write(&runs, &writes).await?;
            }
            if !self.has_messages() {
                return Ok(());
            }
            let round = self.next_round();
            self.load(round.iter().map(|(to, _)| *to).collect::<Vec<_>>()).await?;
            let stops = |message: &Message| {
                matches!(message, Message::Halt | Message::Cancel { .. } | Message::SetPaused { .. })
            };
            let stopping: Vec<RunId> = round.iter().filter(|(_, message)| stops(message)).map(|(to, _)| *to).collect();
            let mut live = if stopping.is_empty() { BTreeMap::new() } else { self.store.live(&stopping).await? };
            for (to, message) in round {
                self.deliver(to, message, &mut live).await?;
            }
        }
    }

    /// A message that reads a run's other rows must see all that came before it. So it is the first
    /// that its run gets in a round, or else it waits for the next, with all that follow it.
    fn next_round(&mut self) -> Vec<(RunId, Message)> {
        let (mut addressed, mut waiting) = (BTreeSet::new(), BTreeSet::new());
        let is_for_now = |(to, message): &mut (RunId, Message)| {
            let reads = !matches!(message, Message::ChildEnded(_) | Message::ChildParked(_) | Message::OverBudget(_));
            if !addressed.insert(*to) && reads {
                waiting.insert(*to);
            }
            !waiting.contains(to)
        };
        self.outbox.extract_if(.., is_for_now).collect()
    }

    async fn deliver(&mut self, to: RunId, message: Message, live: &mut BTreeMap<RunId, Live>) -> Result<(), Error> {
        let mut live = || live.remove(&to).unwrap_or_default();
        match message {
            Message::Halt => self.apply(to, |run| run.halt(live())),
            Message::Cancel { by } => self.apply(to, |run| run.cancel(live(), &by)),
            Message::SetPaused { paused, by } => self.apply(to, |run| run.set_paused(live(), paused, &by)),
            Message::ChildEnded(end) => self.apply(to, |run| run.child_ended(end)),
            Message::Resumed => self.apply(to, |run| run.start_more_children()),
            Message::ChildParked(is_parked) => self.apply(to, |run| run.child_parked(is_parked)),
            Message::OverBudget(shortfall) => self.apply(to, |run| run.over_budget(&shortfall)),
            Message::Retry { by } => {
                let history = self.store.history(to).await?;
                self.apply(to, |run| run.retry(history, &by))
            }
            Message::CheckSignals => {
                match self.runs.get(&to).filter(|run| run.is_going()).and_then(|run| run.wait.as_ref()) {
                    Some(Wait::Signal { node, .. }) => {
                        let signal = self.store.next_signal(to, node).await?;
                        signal.and_then(|(id, payload)| self.apply(to, |run| run.deliver_signal(id, &payload)))
                    }
                    _ => None,
                }
            }
        };
        Ok(())
    }
}
