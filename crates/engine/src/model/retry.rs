//! When a failed step runs again.

use std::time::Duration;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::model::time::seconds;

/// How often a node is tried, and how long it waits in between.
///
/// The wait doubles with each failure, up to the longest, and a random part of up to half is taken
/// off it so that steps that failed together do not return together.
#[derive(Debug, Clone, Copy, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct RetryPolicy {
    attempts: u32,
    first_wait_seconds: f64,
    longest_wait_seconds: f64,
}

impl Default for RetryPolicy {
    /// Five attempts, with waits that start at one second and stop growing at five minutes.
    fn default() -> Self {
        Self { attempts: 5, first_wait_seconds: 1.0, longest_wait_seconds: 300.0 }
    }
}

impl RetryPolicy {
    /// The default waits, and at most `attempts` attempts in all.
    pub fn attempts(attempts: u32) -> Self {
        Self { attempts, ..Self::default() }
    }

    /// Sets the wait after the first failure, and the longest wait.
    #[must_use]
    pub fn backoff(self, first_wait: Duration, longest_wait: Duration) -> Self {
        Self { first_wait_seconds: first_wait.as_secs_f64(), longest_wait_seconds: longest_wait.as_secs_f64(), ..self }
    }

    /// The wait after `failures` failures, or `None` if the attempts are used up.
    pub(crate) fn wait_after(&self, failures: u32) -> Option<Duration> {
        let doubled = seconds(self.first_wait_seconds).saturating_mul(2_u32.saturating_pow(failures.saturating_sub(1)));
        let half = doubled.min(seconds(self.longest_wait_seconds)) / 2;
        (failures < self.attempts).then(|| half + half.mul_f64(rand::random()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn waits_double_up_to_the_longest_and_are_jittered() {
        let policy = RetryPolicy::attempts(100).backoff(Duration::from_secs(2), Duration::from_secs(60));
        for (failures, full) in [(1, 2.0), (2, 4.0), (3, 8.0), (6, 60.0), (99, 60.0)] {
            let waits: Vec<f64> = (0..50).map(|_| policy.wait_after(failures).unwrap().as_secs_f64()).collect();
            assert!(waits.iter().all(|wait| (full / 2.0..=full).contains(wait)), "{failures}: {waits:?}");
            assert!(waits.iter().any(|wait| *wait != waits[0]));
        }
        assert_eq!(policy.wait_after(100), None);
    }
}
