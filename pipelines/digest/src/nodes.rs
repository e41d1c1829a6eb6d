//! The nodes. `lib.rs` joins them into the graph.

use std::time::Duration;

use tidegate_engine::{FanOut, Gate, Node};

use crate::{
    contract::{Review, Verdict},
    origin::Collection,
    summarizing::Assignment,
};

pub(crate) const PLAN: Node = Node::new("plan");
/// Each source gives the ids of its items.
pub(crate) const COLLECT: FanOut<Collection, Vec<String>> = FanOut::new("collect", "deduplicate");
/// Each item gives the key of its summary.
pub(crate) const SUMMARIZE: FanOut<Assignment, String> = FanOut::new("summarize", "persist");
pub(crate) const SELECT: Node = Node::new("select");
pub(crate) const REVIEW: Gate<Review, Verdict> = Gate::new("review");
pub(crate) const RENDER: Node = Node::new("render");
pub(crate) const PUBLISH: Node = Node::new("publish");

/// Embedding thousands of items takes minutes, and so can a call that waits its turn at the built-in model.
pub(crate) const SLOW: Duration = Duration::from_secs(3600);
