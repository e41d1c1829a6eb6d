//! Tells the lease thread when steps have blocked the runtime for good.
//!
//! A blocked runtime cannot time its steps out. If the lease were still renewed, nobody would take them over either.

use std::{
    sync::{Arc, Mutex, MutexGuard, PoisonError},
    time::{Duration, Instant},
};

use tokio::runtime::Handle;

#[derive(Clone)]
pub(crate) struct Pulse {
    state: Arc<Mutex<State>>,
    runtime: Handle,
}

#[derive(Default)]
struct State {
    /// When the last of the held steps times out.
    deadline: Option<Instant>,
    /// The checks past that deadline since the last beat.
    missed: u32,
}

impl Pulse {
    pub fn of_this_runtime() -> Self {
        Self { state: Arc::default(), runtime: Handle::current() }
    }

    /// Never returns. It must share the dispatcher's task, and so its fate.
    pub async fn beat(&self, interval: Duration) {
        loop {
            self.state().missed = 0;
            tokio::time::sleep(interval).await;
        }
    }

    pub fn set_deadline(&self, deadline: Option<Instant>) {
        self.state().deadline = deadline;
    }

    pub fn extend_deadline(&self, to: Instant) {
        let mut state = self.state();
        state.deadline = state.deadline.max(Some(to));
    }

    /// Whether every held step has been past its timeout for a lease period, with no beat. To be asked once per renewal.
    pub fn has_stalled(&self) -> bool {
        // If the blocked thread was the one that drove the timers, this wakes another to do that.
        self.runtime.spawn(async {});
        let mut state = self.state();
        if state.deadline.is_some_and(|deadline| deadline < Instant::now()) {
            state.missed = state.missed.saturating_add(1);
        }
        state.missed > RENEWALS_PER_LEASE
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// A lease is renewed this many times within its length, so that a few renewals may fail.
pub(crate) const RENEWALS_PER_LEASE: u32 = 8;
