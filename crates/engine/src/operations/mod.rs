//! What an operator asks of an installation, and does to many runs at once.

pub(crate) mod audit;
mod bulk;
mod census;
mod fleet;
mod stuck;
mod trace;

pub use audit::{AuditEntry, AuditFilter};
pub use bulk::{BulkAction, BulkOutcome, Selection};
pub use census::Reading;
pub use fleet::{QueueDepth, RunningStep, WorkerInfo};
pub use stuck::{Stuck, StuckFilter, StuckReason};
pub use trace::Trace;

/// A worker `w` whose lease stands.
const ALIVE: &str = "w.renewed_at + w.lease > now()";
