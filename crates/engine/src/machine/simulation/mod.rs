//! A seeded simulation of the transitions, over random graphs, with completions that are reordered,
//! repeated and lost, and with operators and reviewers acting at any moment.
//!
//! `TIDEGATE_SEED=N` starts from another seed, and `TIDEGATE_WORLDS=N` runs more or fewer.

mod invariants;
mod memory;

use std::{
    collections::{BTreeMap, BTreeSet},
    io::Write,
    time::Duration,
};

use chrono::TimeDelta;
use futures::FutureExt;
use memory::Memory;
use rand::{Rng, SeedableRng, rngs::StdRng, seq::IteratorRandom};
use serde_json::{Value, json};

use crate::{
    machine::{
        batch::Batch,
        message::Message,
        report::{Account, ClaimId, Note, Outcome, Success},
        rows::{JobKey, JobRow},
        wait::Wait,
    },
    model::{
        graph::NodeKind,
        ids::{GateId, RunId, WorkerId},
        limits::Limits,
        route::{Expiry, FanPlan, Route, Terms, Visit},
        state::Change,
        status::{AttemptOutcome, EventKind, GateStatus, RunStatus},
    },
};

const WORKFLOWS: usize = 3;
const NODES: usize = 5;
const ACTIONS: usize = 250;

/// For each workflow and node, the routes that its step may take. Every kind of node is named by its number.
fn random_graphs(rng: &mut StdRng) -> Vec<Vec<Vec<Route>>> {
    let mut route = |workflow: usize| {
        let (node, other) = (rng.random_range(0..NODES).to_string(), rng.random_range(0..NODES).to_string());
        let mut maybe_later = || rng.random_bool(0.5).then(|| Duration::from_secs(rng.random_range(1..100)));
        let times = [maybe_later(), maybe_later(), maybe_later()];
        match rng.random_range(0..9) {
            0 => Route::End,
            1 => Route::Node { node },
            2 => Route::Sleep { node, length: times[0].unwrap_or_default(), until: None },
            3 => Route::Signal { node, timeout: times[0].map(|after| (after, other)) },
            4 | 5 => {
                let expiry = if rng.random() { Expiry::Decide(json!("default")) } else { Expiry::GoTo(other) };
                let (escalation, deadline) =
                    (times[1].map(|after| (after, "leads".to_owned())), times[2].map(|after| (after, expiry)));
                let terms = Terms { remind_every: times[0], escalation, deadline, ..Terms::default() };
                let visit =
                    |timed| Visit { terms: if timed { terms.clone() } else { Terms::default() }, ..Visit::default() };
                match rng.random_range(0..8) {
                    count @ 0..4 => Route::Gates { node, each: (0..count).map(|_| visit(rng.random())).collect() },
                    _ => Route::Gate { node, terms },
                }
            }
            _ => Route::FanOut(FanPlan {
                branch: "branch".to_owned(),
                join: node,
                count: rng.random_range(0..5),
                after: 0,
                at_once: rng.random_bool(0.5).then(|| rng.random_range(1..3)),
                fail_fast: rng.random(),
                child: rng.random_bool(0.5).then(|| (((workflow + 1) % WORKFLOWS).to_string(), 1)),
            }),
        }
    };
    (0..WORKFLOWS).map(|workflow| (0..NODES).map(|_| vec![route(workflow), route(workflow)]).collect()).collect()
}

struct World {
    rng: StdRng,
    graphs: Vec<Vec<Vec<Route>>>,
    db: Memory,
    worker: WorkerId,
    /// Every claim that was ever made, whether or not it still stands.
    claims: Vec<JobRow>,
    /// The highest epoch that each step has had, and the claims that have ended an attempt.
    epochs: BTreeMap<JobKey, i32>,
    spent: BTreeSet<(JobKey, i32)>,
    /// Reports on their way to the database.
    in_flight: Vec<Account>,
    /// Once set, every step succeeds and ends its run.
    is_calm: bool,
}

impl World {
    fn new(seed: u64) -> Self {
        let mut rng = StdRng::seed_from_u64(seed);
        let (graphs, db, worker) = (random_graphs(&mut rng), Memory::default(), WorkerId::generate());
        Self {
            rng,
            graphs,
            db,
            worker,
            claims: Vec::new(),
            epochs: BTreeMap::new(),
            spent: BTreeSet::new(),
            in_flight: Vec::new(),
            is_calm: false,
        }
    }

    /// One transaction, after which every run that it touched must be in order.
    fn transaction<T>(&mut self, runs: &[RunId], work: impl AsyncFnOnce(&mut Batch<&mut Memory>) -> T) -> T {
        let (now, limits) = (self.db.now, Limits { steps: 12, child_depth: 3, ..Limits::default() });
        let roots: BTreeSet<RunId> = runs.iter().map(|run| self.db.runs[run].root_id).collect();
        let mut batch = Batch::new(&mut self.db, Vec::new(), limits, now);
        let result = async {
            batch.load(runs.iter().copied()).await.unwrap();
            let result = work(&mut batch).await;
            batch.flush().await.unwrap();
            result
        };
        let result = result.now_or_never().unwrap();
        for run in batch
            .into_parts()
            .1
            .into_iter()
            .filter_map(|hint| if let crate::machine::hint::Hint::Run(run) = hint { Some(run) } else { None })
        {
            let run = &self.db.runs[&run];
            assert!(roots.contains(&run.root_id), "a run changed whose family was not locked");
            for run in std::iter::once(run).chain(run.parent_id.map(|parent| &self.db.runs[&parent])) {
                invariants::check(&self.db, run);
            }
        }
        result
    }

    fn act(&mut self) {
        let run = self.db.runs.keys().copied().choose(&mut self.rng);
        let by = || "operator".to_owned();
        match (self.rng.random_range(0..100), run) {
            (0..2, _) | (_, None) => self.submit(),
            (2..25, _) => drop(self.claim()),
            (25..50, _) => self.execute_a_recent_claim(),
            (50..72, _) => self.deliver_some_reports(),
            (72..74, _) => self.in_flight.truncate(self.in_flight.len() / 2),
            (74..76, _) => self.reap(),
            (76..84, _) => self
                .db
                .gates
                .keys()
                .copied()
                .rev()
                .take(3)
                .choose(&mut self.rng)
                .into_iter()
                .for_each(|gate| self.decide(gate)),
            (84..87, _) => self.db.now += TimeDelta::seconds(self.rng.random_range(0..60)),
            (87..90, _) => self.fire_timers(),
            (90..93, Some(run)) => {
                let name = self.rng.random_range(0..NODES).to_string();
                self.signal(run, name);
            }
            (93, Some(run)) => self.send(run, Message::Cancel { by: by() }),
            (94..97, Some(run)) => {
                let paused = self.rng.random_bool(0.3);
                self.send(run, Message::SetPaused { paused, by: by() });
            }
            _ => {
                let failed =
                    self.db.runs.values().filter(|run| run.status == RunStatus::Failed && run.parent_id.is_none());
                failed
                    .map(|run| run.id)
                    .choose(&mut self.rng)
                    .into_iter()
                    .for_each(|run| self.send(run, Message::Retry { by: by() }));
            }
        }
    }

    fn submit(&mut self) {
        let (now, workflow) = (self.db.now, self.rng.random_range(0..WORKFLOWS).to_string());
        let (deadline, execution) =
            (self.rng.random_bool(0.3).then_some(100), self.rng.random_bool(0.3).then_some(40.0));
        self.db.start(RunId::generate(), &workflow, |run| {
            run.deadline_at = deadline.map(|seconds| now + TimeDelta::seconds(seconds.into()));
            (run.wake_at, run.deadline_seconds, run.execution_seconds) =
                (run.deadline_at, deadline.map(f64::from), execution);
        });
    }

    fn claim(&mut self) -> Option<JobRow> {
        let now = self.db.now;
        let job = self
            .db
            .jobs
            .values_mut()
            .filter(|job| job.worker_id.is_none() && !job.paused && job.run_at <= now)
            .choose(&mut self.rng)?;
        (job.epoch, job.worker_id, job.started_at) = (job.epoch + 1, Some(self.worker), Some(now));
        let job = job.clone();
        self.remember(job.clone());
        Some(job)
    }

    fn remember(&mut self, claim: JobRow) {
        assert!(self.epochs.insert(claim.key(), claim.epoch) < Some(claim.epoch), "an epoch went back");
        self.claims.push(claim);
    }

    fn execute_a_recent_claim(&mut self) {
        let standing = self.db.jobs.values().filter(|job| job.worker_id.is_some());
        if let Some(claim) = standing.chain(self.claims.iter().rev().take(1)).choose(&mut self.rng).cloned() {
            let report = self.execute(&claim);
            self.in_flight.push(report);
        }
    }

    fn execute(&mut self, claim: &JobRow) -> Account {
        let short = |how, retry_after| Outcome::Unfinished { how, message: "failed".to_owned(), retry_after };
        let outcome = match if self.is_calm { 99 } else { self.rng.random_range(0..100) } {
            0..8 => short(AttemptOutcome::Failed, None),
            8..16 => short(AttemptOutcome::Failed, Some(Duration::from_secs(1))),
            16..20 => short(AttemptOutcome::Interrupted, Some(Duration::ZERO)),
            _ => {
                let route = match claim.kind {
                    NodeKind::Branch | NodeKind::Hook => Route::Return,
                    _ if self.is_calm => Route::End,
                    _ => self.graphs[claim.workflow.parse::<usize>().unwrap()][claim.node.parse::<usize>().unwrap()]
                        [self.rng.random_range(0..2)]
                    .clone(),
                };
                let payloads =
                    vec![Value::Null; if let Route::FanOut(plan) = &route { plan.count as usize } else { 1 }];
                let changes = vec![("attempt".to_owned(), Change::Set(claim.epoch.into()))];
                Outcome::Succeeded(Success {
                    caption: None,
                    route,
                    payloads,
                    changes,
                    state: Default::default(),
                    artifacts: Vec::new(),
                    blobs: Vec::new(),
                    forgets_records: false,
                })
            }
        };
        let mut report = Account::ending(ClaimId::of(claim), outcome);
        report.notes.push(Note::Progress("working".to_owned(), None));
        if !self.is_calm && self.rng.random_bool(0.1) {
            report.outcome = None;
        }
        report
    }

    /// In any order; and some stay in flight, to be delivered again.
    fn deliver_some_reports(&mut self) {
        let count = self.rng.random_range(0..=self.in_flight.len());
        let reports: Vec<Account> =
            (0..count).map(|_| self.in_flight.swap_remove(self.rng.random_range(0..self.in_flight.len()))).collect();
        self.commit(&reports);
        self.in_flight.extend(reports.into_iter().filter(|_| self.rng.random_bool(0.2)));
    }

    fn reap(&mut self) {
        let orphans = self.db.jobs.values().filter(|job| job.worker_id.is_some() && self.rng.random_bool(0.5));
        let reports: Vec<Account> =
            orphans.map(|job| Account::ending(ClaimId::of(job), Outcome::Crashed(None))).collect();
        self.commit(&reports);
    }

    fn commit(&mut self, reports: &[Account]) {
        let claims: Vec<ClaimId> = reports.iter().map(|report| report.claim).collect();
        let mut stands = |report: &Account| {
            let (key, epoch) = (report.claim.key(), report.claim.epoch);
            let stands = self.epochs[&key] == epoch
                && !self.spent.contains(&(key, epoch))
                && !self.db.attempts.contains_key(&(key, epoch));
            if stands && report.outcome.is_some() {
                self.spent.insert((key, epoch));
            }
            stands
        };
        let expected: Vec<bool> = reports.iter().map(&mut stands).collect();
        let (worker, slots) = (self.worker, self.rng.random_range(0..3));
        let (accepted, handed_off) =
            self.transaction(&Vec::from_iter(claims.iter().map(|claim| claim.run_id)), async |batch| {
                batch.fence(&claims).await.unwrap();
                let (mut accepted, mut handed_off) = (Vec::new(), Vec::new());
                for report in reports {
                    let successors = batch.report(report);
                    accepted.push(successors.is_some());
                    for key in successors.into_iter().flatten().take(slots) {
                        handed_off.extend(batch.apply(key.0, |run| run.hand_off(key, worker, |_| true)).flatten());
                    }
                }
                (accepted, handed_off)
            });
        assert_eq!(accepted, expected, "the fence let a stale report in, or kept a good one out");
        handed_off.into_iter().for_each(|claim| self.remember(claim));
    }

    fn decide(&mut self, id: GateId) {
        let (gate, decision, now) = (&self.db.gates[&id], json!(self.rng.random::<u32>()), self.db.now);
        let (run, was_open) =
            (gate.run_id, gate.status == GateStatus::Open && gate.deadline_at.is_none_or(|deadline| deadline > now));
        let has_timer_due = self.db.runs[&run].wake_at.is_some_and(|wake_at| wake_at <= now);
        let is_taken = self.transaction(&[run], async |batch| {
            batch.apply(run, |run| run.decide(id, &decision, "editor", true)).unwrap()
        });
        assert!(is_taken == was_open || (has_timer_due && !is_taken));
        assert_eq!(self.db.gates[&id].decision == Some(decision), is_taken);
    }

    fn signal(&mut self, run: RunId, name: String) {
        if self.db.runs[&run].finished_at.is_none() {
            self.transaction(&[run], async |batch| {
                let id = batch.apply(run, |run| run.receive_signal(&name, "sender")).unwrap();
                batch.store.signals.insert((run, id), name);
            });
        }
    }

    fn send(&mut self, run: RunId, message: Message) {
        self.transaction(&[run], async |batch| batch.send(run, message));
    }

    fn fire_timers(&mut self) {
        let due = self.db.runs.values().filter(|run| run.wake_at.is_some_and(|wake_at| wake_at <= self.db.now));
        let due: Vec<RunId> = due.map(|run| run.id).collect();
        self.transaction(&due, async |batch| due.iter().for_each(|run| batch.apply(*run, |run| run.wake()).unwrap()));
    }

    /// Gives every run what it says that it waits for. All must then end.
    fn calm_down(&mut self) {
        self.is_calm = true;
        for _ in 0..100 {
            let unfinished: Vec<_> = self.db.runs.values().filter(|run| run.finished_at.is_none()).cloned().collect();
            if unfinished.is_empty() {
                return;
            }
            for run in unfinished {
                match run.wait {
                    _ if run.paused => self.send(run.id, Message::SetPaused { paused: false, by: String::new() }),
                    Some(Wait::Decision(gates)) => gates.iter().for_each(|gate| self.decide(gate.id)),
                    Some(Wait::Signal { node, .. }) => self.signal(run.id, node),
                    _ => {}
                }
            }
            while self.claim().is_some() {}
            let held: Vec<JobRow> = self.db.jobs.values().filter(|job| job.worker_id.is_some()).cloned().collect();
            let reports: Vec<Account> = held.iter().map(|job| self.execute(job)).collect();
            self.commit(&reports);
            self.db.now += TimeDelta::seconds(30);
            self.fire_timers();
        }
        panic!("runs are stuck: {:#?}", Vec::from_iter(self.db.runs.values().filter(|run| run.finished_at.is_none())));
    }
}

#[test]
fn the_guarantees_hold_in_every_world() {
    let setting = |name: &str, default: u64| std::env::var(name).map_or(default, |value| value.parse().expect(name));
    let (first, worlds) = (setting("TIDEGATE_SEED", 1), setting("TIDEGATE_WORLDS", 400));
    // Past the harness, which would show it only on a failure.
    writeln!(std::io::stderr(), "simulating {worlds} worlds from TIDEGATE_SEED={first}").unwrap();
    let mut seen: Vec<EventKind> = Vec::new();
    for seed in first..first + worlds {
        let simulate = || {
            let mut world = World::new(seed);
            (0..ACTIONS).for_each(|_| world.act());
            world.calm_down();
            world.db.events
        };
        let events = std::panic::catch_unwind(simulate)
            .unwrap_or_else(|_| panic!("repeat with TIDEGATE_SEED={seed} TIDEGATE_WORLDS=1"));
        for (kind, _) in events.values() {
            if !seen.contains(kind) {
                seen.push(*kind);
            }
        }
    }
    // Every kind but tokens, forks and moves, or the worlds were too tame to show anything.
    assert!(worlds < 100 || seen.len() == 17, "{seen:?}");
}
