//! The jobs table as a worker sees it. `tidegate-worker` is built on this; workflows need none of it.
//! It is hidden from the docs, and is no part of the promised API: the two crates are released together.
//!
//! A worker [registers](LeaseKeeper::register), keeps its lease alive, [claims](Queue::claim) jobs,
//! [executes](Queue::execute) each, and [commits](Queue::commit) the reports that come of it.

mod basis;
mod checking;
mod chores;
mod claim;
mod commit;
mod execute;
mod horizon;
mod jobs;
mod lending;
mod load;
mod membership;
mod parked;
mod replay;
mod report;
mod seal;
mod sight;
mod ticks;
mod unlocked;

pub use commit::{Committed, Handoff};
pub use jobs::{Alerts, Queue};
pub use lending::SlotRequest;
pub use membership::{Lease, LeaseKeeper, Member, Renewal};
pub use report::{Claim, Report};
pub(crate) use {lending::Lender, parked::Parked, sight::Sight};

pub use crate::{machine::report::ClaimId, store::connection::Locks};
