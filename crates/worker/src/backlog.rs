//! The reports that wait for a lane. Those of one family are stored in order, by one lane at a time.

use std::{
    collections::{BTreeMap, HashSet},
    time::Duration,
};

use tidegate_engine::{RunId, queue::Report};
use tokio::time::Instant;

const FIRST_PAUSE: Duration = Duration::from_millis(1);
const LONGEST_PAUSE: Duration = Duration::from_millis(200);

/// What one family has to store.
#[derive(Default)]
pub(crate) struct Pile {
    pub reports: Vec<Report>,
    /// How often in a row it could not be stored.
    pub setbacks: u32,
    /// How often of those the database gave up on one of its reports alone, for being too slow.
    pub timeouts: u32,
    not_before: Option<Instant>,
}

impl Pile {
    /// The slots that are kept for the successors of its reports. A family that was put aside keeps none.
    pub fn kept_slots(&self) -> usize {
        if self.setbacks > 0 { 0 } else { self.reports.iter().filter(|report| report.keeps_its_slot()).count() }
    }
}

#[derive(Default)]
pub(crate) struct Backlog {
    piles: BTreeMap<RunId, Pile>,
    in_a_lane: HashSet<RunId>,
    /// Sums over the piles: of all reports, of those that were put aside, and of kept slots.
    reports: usize,
    aside: usize,
    kept_slots: usize,
}

impl Backlog {
    pub fn add(&mut self, report: Report) {
        let pile = self.piles.entry(report.claim().family()).or_default();
        self.reports += 1;
        self.aside += usize::from(pile.setbacks > 0);
        self.kept_slots += usize::from(pile.setbacks == 0 && report.keeps_its_slot());
        pile.reports.push(report);
    }

    pub fn len(&self) -> usize {
        self.reports
    }

    pub fn aside(&self) -> usize {
        self.aside
    }

    pub fn kept_slots(&self) -> usize {
        self.kept_slots
    }

    pub fn reports(&self) -> impl Iterator<Item = &Report> {
        self.piles.values().flat_map(|pile| &pile.reports)
    }

    fn free_piles(&self) -> impl Iterator<Item = (&RunId, &Pile)> {
        self.piles.iter().filter(|(family, _)| !self.in_a_lane.contains(family))
    }

    fn ready_piles(&self, now: Instant) -> impl Iterator<Item = (&RunId, &Pile)> {
        self.free_piles().filter(move |(_, pile)| pile.not_before.is_none_or(|time| time <= now))
    }

    /// How many reports a lane could take now.
    pub fn ready(&self, now: Instant) -> usize {
        self.ready_piles(now).map(|(_, pile)| pile.reports.len()).sum()
    }

    /// When the next family that was put aside, and is not ready yet, will be.
    pub fn next_try(&self, now: Instant) -> Option<Instant> {
        (self.aside > 0)
            .then(|| self.free_piles().filter_map(|(_, pile)| pile.not_before).filter(|time| *time > now).min())?
    }

    /// Gives a lane whole families, the oldest first, until it has `enough` reports.
    pub fn take(&mut self, now: Instant, enough: usize) -> Vec<(RunId, Pile)> {
        let mut taken = 0;
        let has_room = |(_, pile): &(&RunId, &Pile)| {
            let had_room = taken < enough;
            taken += pile.reports.len();
            had_room
        };
        let families = Vec::from_iter(self.ready_piles(now).take_while(has_room).map(|(family, _)| *family));
        self.in_a_lane.extend(&families);
        families.into_iter().map(|family| (family, self.remove(family))).collect()
    }

    fn remove(&mut self, family: RunId) -> Pile {
        let pile = self.piles.remove(&family).unwrap_or_default();
        self.reports -= pile.reports.len();
        self.aside -= if pile.setbacks > 0 { pile.reports.len() } else { 0 };
        self.kept_slots -= pile.kept_slots();
        pile
    }

    /// Takes a family back from its lane. What is `left` is tried again after a pause, ahead of any newer reports.
    pub fn give_back(&mut self, family: RunId, mut left: Pile) {
        self.in_a_lane.remove(&family);
        if left.reports.is_empty() {
            return;
        }
        left.reports.extend(self.remove(family).reports);
        left.not_before =
            Some(Instant::now() + FIRST_PAUSE.saturating_mul(2_u32.saturating_pow(left.setbacks)).min(LONGEST_PAUSE));
        left.setbacks = left.setbacks.saturating_add(1);
        (self.reports, self.aside) = (self.reports + left.reports.len(), self.aside + left.reports.len());
        self.piles.insert(family, left);
    }
}
