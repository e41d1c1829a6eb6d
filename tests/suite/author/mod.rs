mod decisions;
mod duplicates;
pub mod newsroom;
mod research;
mod scenarios;
mod style;
