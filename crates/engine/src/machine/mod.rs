//! How runs move: from rows and reports to the rows to write. Nothing here does I/O.

pub mod batch;
pub mod hint;
pub mod message;
pub mod notices;
pub mod report;
pub mod rows;
#[cfg(test)]
mod simulation;
pub mod stride;
pub mod transition;
pub mod wait;
