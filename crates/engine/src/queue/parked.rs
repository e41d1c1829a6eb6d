//! The runs that this process has parked last, as it left them. A decision that comes to the same process then needs no read.
//!
//! An entry may be out of date. The commit that builds on it checks the run's version, and nobody is refused on its word.

use std::{
    collections::VecDeque,
    sync::{Arc, Mutex, MutexGuard, PoisonError},
};

use crate::{
    machine::{batch::Batch, rows::GateRow},
    model::{ids::GateId, json, route::Route, state::Fields},
    queue::{basis::Clock, report::Report, sight::Sight},
};

const MOST_RUNS: usize = 100;
/// In bytes of JSON. A larger gate is read when it is decided, and a larger state by its step.
const LARGEST: usize = 16_000;

#[derive(Clone, Default)]
pub(crate) struct Parked(Arc<Mutex<VecDeque<(GateRow, Sight)>>>);

/// A gate that a commit opens, and the state that its run waits with.
pub(super) struct Opening(GateRow, Option<Arc<Fields>>);

impl Opening {
    /// Those of `reports`, which `batch` has applied and not yet written. Left out are a child, which needs its family's
    /// lock, and gates that wait for other gates or for several people.
    pub fn all<S>(batch: &Batch<S>, reports: &[Report]) -> Vec<Self> {
        let of = |gate: &GateRow| {
            let report = reports.iter().rfind(|report| report.claim().key() == (gate.run_id, gate.step_id))?;
            let state = &report.success().filter(|success| matches!(success.route, Route::Gate { .. }))?.state;
            let is_small = || state.values().map(json::size).sum::<usize>() <= LARGEST;
            (gate.run_id == gate.root_id && gate.four_eyes.is_none() && json::size(&gate.payload) <= LARGEST)
                .then(|| Self(gate.clone(), is_small().then(|| state.clone())))
        };
        batch.opened_gates().iter().rev().take(MOST_RUNS).filter_map(of).collect()
    }
}

impl Parked {
    /// `batch` has written its runs, which now have `version`.
    pub(super) fn keep<S>(&self, openings: Vec<Opening>, batch: &Batch<S>, version: i64, clock: Clock) {
        for Opening(gate, state) in openings {
            let Some(run) = batch.run(gate.run_id) else { continue };
            let mut runs = self.runs();
            runs.truncate(MOST_RUNS - 1);
            runs.push_front((gate, Sight::after_a_step(run.clone(), version, clock, state)));
        }
    }

    pub fn take(&self, id: GateId, tenant: &str) -> Option<(GateRow, Sight)> {
        let mut runs = self.runs();
        let place = runs.iter().position(|(gate, _)| gate.id == id && gate.tenant == tenant)?;
        runs.remove(place)
    }

    fn runs(&self) -> MutexGuard<'_, VecDeque<(GateRow, Sight)>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
