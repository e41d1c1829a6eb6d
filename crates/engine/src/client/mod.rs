//! Submitting, reading, deciding and operating, for one tenant.

pub mod artifacts;
pub mod audit;
pub mod budgets;
pub mod bulk;
pub mod census;
pub mod control;
pub mod deliveries;
pub mod events;
pub mod fleet;
pub mod fork;
pub mod gates;
pub mod handle;
pub mod keys;
pub mod ledger;
pub mod moving;
pub mod page;
pub mod retention;
pub mod runs;
pub mod schedules;
pub mod sign_ins;
pub mod signals;
pub mod steps;
pub mod stuck;
pub mod submit;
pub mod tally;
pub mod trace;
