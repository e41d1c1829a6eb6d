//! Keeping claims quick beside an old transaction.
//!
//! While one is open, Postgres keeps the index entry of every job that was ever claimed, and a look at the whole queue visits each.
//! Once that is slow, most looks leave out what was due before the oldest job that the last whole one found. A job that comes back
//! with an earlier time, as one that was paused does, waits for the next whole look.

use std::{
    sync::{Mutex, PoisonError},
    time::{Duration, Instant},
};

use chrono::{DateTime, TimeDelta, Utc};

const SLOW: Duration = Duration::from_millis(30);
/// Whole looks take a tenth of the time, and come at least this often.
const REST_PER_LOOK: u32 = 10;
const LONGEST_REST: Duration = Duration::from_secs(5);
/// A submit that commits within this long of its time is not passed over.
const MARGIN: TimeDelta = TimeDelta::seconds(2);

#[derive(Default)]
pub(super) struct Horizon {
    is_on: bool,
    /// The earliest time to look at, and until when that holds.
    limit: Mutex<Option<(DateTime<Utc>, Instant)>>,
}

impl Horizon {
    pub fn on() -> Self {
        Self { is_on: true, ..Self::default() }
    }

    fn limit(&self) -> Option<(DateTime<Utc>, Instant)> {
        *self.limit.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn since(&self) -> Option<DateTime<Utc>> {
        self.limit().map(|(since, _)| since)
    }

    /// `None` when it is time for a whole look.
    pub fn for_a_look(&self) -> Option<DateTime<Utc>> {
        self.limit().filter(|(_, until)| Instant::now() < *until).map(|(since, _)| since)
    }

    /// A whole look that `began` then has ended, and the `oldest` job that it took was due then.
    pub fn saw_all(&self, began: Instant, oldest: Option<DateTime<Utc>>) {
        let (took, since) = (began.elapsed(), oldest.map(|oldest| oldest - MARGIN).or(self.since()));
        let until = Instant::now() + (took * REST_PER_LOOK).min(LONGEST_REST);
        *self.limit.lock().unwrap_or_else(PoisonError::into_inner) =
            since.filter(|_| self.is_on && took >= SLOW).map(|since| (since, until));
    }
}
