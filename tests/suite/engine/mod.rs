mod commits;
mod fan_out;
pub mod gates;
mod graphs;
mod leases;
mod retries;
mod steps;
mod stopping;
