//! What marks the runs of a backtest, and what they may do.

use serde::{Deserialize, Serialize};
use serde_json::Value;

/// The workflow whose children are the cases. Each is started with the id of the run that it replays as its input.
pub const BACKTEST: &str = "tidegate.backtest";
/// The cases that this node of [`BACKTEST`] starts may spend nothing.
pub const REHEARSAL: &str = "rehearse";
/// Among [`SandboxTerms::safe`], it stands for every node.
pub const EVERY_NODE: &str = "all";
/// Comes before the reason in the error of a case that the sandbox has stopped.
pub const STOPPED: &str = "the backtest stops here: ";
/// Ends the reason of a case that came to a node which it may not run.
pub const NOT_SAFE: &str = "would have to run, and is not named as safe";

/// The priorities below this one mark a sandboxed run. SQL has the number too.
pub const LOWEST_PRIORITY: i16 = -32766;
/// Any worker takes the steps.
pub(crate) const SHARED: i16 = LOWEST_PRIORITY - 1;
/// Only a worker for that one run does, since others may hold other code under the same version.
pub const PRIVATE: i16 = LOWEST_PRIORITY - 2;

pub(crate) fn is_sandboxed(priority: i16) -> bool {
    priority < LOWEST_PRIORITY
}

/// What the cases of one backtest do. Its JSON is stored, as the context of the backtest's run.
///
/// A step that begins as its original did is copied from the record, unless its node is `safe` or `affected`. Any other step
/// runs if its node is `safe` or its workflow is `trusted`, and otherwise stops its case.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct SandboxTerms {
    /// The workflow of the cases.
    pub workflow: String,
    /// The version that they run in.
    pub version: i32,
    /// Workflows whose code is known to have no effect but through its context.
    pub trusted: Vec<String>,
    /// Nodes of which the user says so.
    pub safe: Vec<String>,
    /// Nodes whose result the change may alter.
    pub affected: Vec<String>,
    /// The change, for the libraries that apply it.
    pub change: Value,
}

impl SandboxTerms {
    /// A step of a dynamic graph may be several nodes, joined by `+`.
    pub(crate) fn calls_safe(&self, step: &str) -> bool {
        let is_named = |node: &str| self.safe.iter().any(|safe| safe == node);
        is_named(EVERY_NODE) || is_named(step) || step.split('+').all(is_named)
    }

    /// Whether any part of the step is to run, even where it begins as its original did.
    pub fn wants_played(&self, step: &str) -> bool {
        self.calls_safe(step)
            || step.split('+').any(|node| self.calls_safe(node))
            || self.affected.iter().any(|node| node == step)
    }
}
