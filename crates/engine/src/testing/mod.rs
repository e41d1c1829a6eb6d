//! Help for tests of workflows. Use it only on a database that the test owns.

mod clock;
mod kit;

pub use clock::advance_clock;
pub use kit::{NodeRun, TestKit};
