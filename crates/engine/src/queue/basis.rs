//! What a worker knows of a run from its claim, or from its own last commit.
//!
//! While nobody else touches the run, that is all a transition needs. The commit is then one
//! statement, which checks that nobody has, in place of a transaction that locks and reads first.

use std::{
    sync::{Arc, Mutex, PoisonError},
    time::Instant,
};

use chrono::{DateTime, TimeDelta, Utc};

use crate::{
    machine::rows::{JobRow, RunRow},
    model::graph::NodeKind,
};

/// The database's clock, carried on by this process's. It never runs ahead, since the time was read
/// before its answer came.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Clock {
    time: DateTime<Utc>,
    answered: Instant,
}

impl Clock {
    /// The database has just answered that it is `time`.
    pub fn at(time: DateTime<Utc>) -> Self {
        Self { time, answered: Instant::now() }
    }

    pub fn now(&self) -> DateTime<Utc> {
        self.time + TimeDelta::microseconds(self.answered.elapsed().as_micros().try_into().unwrap_or_default())
    }
}

#[derive(Debug)]
pub(crate) struct Basis {
    pub run: RunRow,
    /// The transaction that last wrote the run's row. Every transition of a run writes it.
    pub version: i64,
    pub job: JobRow,
    pub clock: Clock,
}

impl Basis {
    /// Branches have none, since they change their run's row side by side.
    pub fn new(run: RunRow, version: i64, job: &JobRow, clock: Clock) -> Option<Arc<Self>> {
        (job.kind != NodeKind::Branch).then(|| Arc::new(Self { run, version, job: job.clone(), clock }))
    }
}

/// The basis of one attempt, which its claim and its reports share. Each commit of its events renews it.
#[derive(Debug, Clone, Default)]
pub(crate) struct LatestBasis(Arc<Mutex<Option<Arc<Basis>>>>);

impl LatestBasis {
    pub fn get(&self) -> Option<Arc<Basis>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).clone()
    }

    pub fn set(&self, basis: Option<Arc<Basis>>) {
        *self.0.lock().unwrap_or_else(PoisonError::into_inner) = basis;
    }
}
