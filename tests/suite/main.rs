//! The integration tests. They are one binary, since each would be linked and would load the models anew.

mod api;
mod author;
mod backtests;
mod cli;
mod console;
mod digest;
mod embedded;
mod engine;
mod faults;
mod limits;
mod models;
mod operations;
mod other_servers;
mod properties;
mod releases;
mod research;
mod sources;
mod study;
mod support;
mod validate;
