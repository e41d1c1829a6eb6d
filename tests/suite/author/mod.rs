mod decisions;
mod duplicates;
mod editors;
mod facts;
pub mod newsroom;
mod research;
mod scenarios;
mod style;
