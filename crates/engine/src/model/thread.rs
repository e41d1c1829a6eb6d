//! Threads: runs that go one at a time, in order.

use std::str::FromStr;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::model::{error::Error, json};

/// What a job is blocked on while earlier runs of its thread have not ended.
pub(crate) const BLOCKED_ON_THREAD: &str = "$thread";

/// What a submission does when its thread has a run that has not ended.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum IfBusy {
    /// It waits for its turn.
    #[default]
    Enqueue,
    /// It is refused.
    Reject,
    /// The thread's unfinished runs are cancelled.
    Replace,
}

impl FromStr for IfBusy {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        json::decode("if_busy", &text.into())
    }
}
