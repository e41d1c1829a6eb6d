//! Every decided gate is a labelled example. [`reviews`] sums them up, and a backtest plays past runs again with a change, and
//! holds the new proposals against what the reviewers ended on.
//!
//! The sandbox is the engine's. This crate chooses the cases, is the [`workflow`] that starts them, and compares.

mod comparing;
mod distance;
mod gateway;
mod judging;
mod planning;
mod reading;
mod report;
mod request;
mod reviews;
mod selecting;
mod workflow;

pub use comparing::{Case, Comparison};
pub use distance::{Mark, Piece};
pub use gateway::{Gateway, Preference};
pub use planning::{Estimate, Plan, plan};
pub use reading::Verdict;
pub use report::{CaseSummary, Conclusion, Rating, Report, Tally};
pub use request::{Change, Request};
pub use reviews::{GateReviews, Pair, ReviewFilter, Reviews, Shares, pairs, reviews};
pub use selecting::Skipped;
pub use workflow::{REHEARSED, case_file, workflow};
