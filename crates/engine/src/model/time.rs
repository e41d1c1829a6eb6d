//! Sums of times that stay in range.

use std::time::Duration;

use chrono::{DateTime, TimeDelta, Utc};

/// Keeps any time that a node, a caller or a server asks for inside the range of a timestamp.
const LONGEST_WAIT: TimeDelta = TimeDelta::days(36_500);

pub(crate) fn later(time: DateTime<Utc>, wait: Duration) -> DateTime<Utc> {
    time + TimeDelta::from_std(wait).unwrap_or(LONGEST_WAIT).min(LONGEST_WAIT)
}

pub(crate) fn seconds(seconds: f64) -> Duration {
    Duration::try_from_secs_f64(seconds.min(LONGEST_DEADLINE)).unwrap_or_default()
}

/// A hundred years, in seconds.
pub(crate) const LONGEST_DEADLINE: f64 = 36_500.0 * 86_400.0;
