//! The nodes. `lib.rs` joins them into the graph.

use std::time::Duration;

use tidegate_engine::{FanOut, Gate, Node};

use crate::{
    contract::{Review, Verdict},
    section::{Assignment, Written},
    source::{Reading, Source},
};

pub(crate) const QUESTIONS: Node = Node::new("questions");
pub(crate) const RETRIEVE: Node = Node::new("retrieve");
pub(crate) const VET: Node = Node::new("vet");
pub(crate) const READ: FanOut<Source, Reading> = FanOut::new("read", "shelve");
pub(crate) const OUTLINE: Node = Node::new("outline");
pub(crate) const REVIEW: Gate<Review, Verdict> = Gate::new("review");
pub(crate) const WRITE: FanOut<Assignment, Written> = FanOut::new("write", "assemble");
pub(crate) const EXTRACT_CLAIMS: Node = Node::new("extract_claims");
pub(crate) const VALIDATE_CITATIONS: Node = Node::new("validate_citations");
pub(crate) const FACT_CHECK: Node = Node::new("fact_check");
pub(crate) const EVALUATE: Node = Node::new("evaluate");
pub(crate) const REPAIR: Node = Node::new("repair");
pub(crate) const EXPORT: Node = Node::new("export");

pub(crate) const PAPERS_AT_ONCE: u32 = 3;
pub(crate) const SECTIONS_AT_ONCE: u32 = 4;
/// For the steps that run a model in this process over a whole report.
pub(crate) const SLOW: Duration = Duration::from_secs(3600);
