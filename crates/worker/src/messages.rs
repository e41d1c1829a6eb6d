//! What the dispatcher and the steps' tasks tell each other.

use tidegate_engine::queue::{Claim, ClaimId, Report};
use tokio_util::sync::CancellationToken;

/// A step to run.
pub(crate) struct Assignment {
    pub claim: Claim,
    pub interrupt: CancellationToken,
}

/// What a step's task tells the dispatcher. It waits for no answer.
pub(crate) enum Message {
    /// Events of a step in progress.
    Notes(Report),
    /// The node has returned. Its last report, if it has one, is still to be stored.
    Done(ClaimId, Option<Report>),
}
