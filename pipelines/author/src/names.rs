//! The names that users and their configs know.

/// The workflow's name.
pub const NAME: &str = "author";
/// The collection that logs every article, so that none is written twice.
pub const TOPICS: &str = "topics";
/// The role of the model that researches and outlines.
pub const RESEARCH_ROLE: &str = "research";
/// The role of the model that writes.
pub const DRAFT_ROLE: &str = "draft";
pub(crate) const ROLES: &[&str] = &[RESEARCH_ROLE, DRAFT_ROLE];
