//! Whom a transition wakes.

use crate::model::ids::RunId;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Hint {
    /// There may be jobs to claim.
    Jobs,
    /// A claim was taken from its worker.
    Revoked,
    /// A timer may be due, or a shared limit may have room.
    Chores,
    /// The run has new events.
    Run(RunId),
    /// The run is parked or has finished.
    AtRest(RunId),
}
