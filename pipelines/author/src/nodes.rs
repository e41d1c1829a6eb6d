//! The nodes. `lib.rs` joins them into the graph.

use std::time::Duration;

use tidegate_engine::{Gate, Node};

use crate::contract::{
    Confirmation, CorpusWarning, DraftDecision, DraftReview, DuplicateWarning, OutlineDecision, OutlineReview,
};

pub(crate) const DUPLICATE_CHECK: Node = Node::new("duplicate_check");
pub(crate) const DUPLICATE_WARNING: Gate<DuplicateWarning, Confirmation> = Gate::new("duplicate_warning");
pub(crate) const REOPEN: Node = Node::new("reopen");
pub(crate) const RESEARCH: Node = Node::new("research");
pub(crate) const OUTLINE: Node = Node::new("outline");
pub(crate) const OUTLINE_REVIEW: Gate<OutlineReview, OutlineDecision> = Gate::new("outline_review");
pub(crate) const PICK_STYLE: Node = Node::new("style");
pub(crate) const CORPUS_WARNING: Gate<CorpusWarning, Confirmation> = Gate::new("corpus_warning");
pub(crate) const WRITE: Node = Node::new("write");
pub(crate) const CHECK: Node = Node::new("check");
pub(crate) const MEND: Node = Node::new("mend");
pub(crate) const FACT_CHECK: Node = Node::new("fact_check");
pub(crate) const CORRECT: Node = Node::new("correct");
pub(crate) const DRAFT_REVIEW: Gate<DraftReview, DraftDecision> = Gate::new("draft_review");
pub(crate) const REVISE: Node = Node::new("revise");
pub(crate) const SAVE_METADATA: Node = Node::new("save_metadata");

/// A step makes many calls, and with the built-in model they take turns with other runs'.
pub(crate) const SLOW: Duration = Duration::from_secs(3600);
