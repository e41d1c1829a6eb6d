//! The nodes. `lib.rs` joins them into the graph.

use std::time::Duration;

use tidegate_engine::{FanOut, Gate, Node};

use crate::{
    contract::{Review, Verdict},
    state::Assignment,
};

pub(crate) const PREPARE: Node = Node::new("prepare");
pub(crate) const ANALYSE: FanOut<Assignment, String> = FanOut::new("analyse", "gather");
pub(crate) const VALIDATE: Node = Node::new("validate");
pub(crate) const EXPERT_REVIEW: Gate<Review, Verdict> = Gate::new("expert_review");
pub(crate) const SYNTHESIZE: Node = Node::new("synthesize");

/// With the built-in model, calls take turns.
pub(crate) const SLOW: Duration = Duration::from_secs(3600);
