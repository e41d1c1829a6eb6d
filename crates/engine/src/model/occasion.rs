//! What the world outside can be told of.

use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// What a destination can ask to hear of.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema, tidegate_derive::Column)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Occasion {
    /// A gate opened.
    GateOpened,
    /// A gate is still open at a reminder, at its escalation, or after the destination's own patience.
    GateOverdue,
    /// A run began to wait: at a gate, for a signal, a time or parked children, or paused.
    RunParked,
    /// A run ended with an output.
    RunSucceeded,
    /// A run failed.
    RunFailed,
    /// A run was cancelled.
    RunCancelled,
}

impl fmt::Display for Occasion {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}
