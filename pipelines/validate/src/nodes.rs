//! The nodes. `lib.rs` joins them into the graph.

use std::time::Duration;

use tidegate_engine::{FanOut, Gate, Node};

use crate::{
    contract::{Review, Verdict},
    finding::{Checker, Finding},
};

pub(crate) const FETCH: Node = Node::new("fetch");
pub(crate) const TRIAGE: Node = Node::new("triage");
pub(crate) const CHECK: FanOut<Checker, Finding> = FanOut::new("check", "aggregate");
pub(crate) const JUDGE: Node = Node::new("judge");
pub(crate) const REVIEW: Gate<Review, Verdict> = Gate::new("review");

pub(crate) const BEFORE_THE_GATE: Duration = Duration::from_secs(300);
pub(crate) const AFTER_THE_GATE: Duration = Duration::from_secs(60);
