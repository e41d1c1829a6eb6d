//! The words of the engine: ids, statuses, graphs, routes, budgets, limits and errors. Nothing here does I/O.

pub mod artifact;
pub mod budget;
pub mod calendar;
pub mod caption;
pub mod error;
pub mod failure;
pub mod graph;
pub mod graph_rules;
pub mod handles;
pub mod ids;
pub mod json;
pub mod limits;
pub mod occasion;
pub mod people;
pub mod retry;
pub mod route;
pub mod sandbox;
pub mod schedule;
pub mod state;
pub mod status;
pub mod thread;
pub mod time;
pub mod usage;
pub mod words;

/// Boxes the future of an `async fn`. A bare one is compiled anew in every crate that awaits it, with all that it awaits in turn,
/// and at that crate's level of optimisation.
pub use async_recursion::async_recursion as compiled_once;
