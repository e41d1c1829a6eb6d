//! Writing a workflow.

pub mod builder;
pub mod commit;
pub mod composition;
pub mod definition;
pub mod next;
pub mod options;
pub mod shape;
pub mod terms;
pub mod typed;
