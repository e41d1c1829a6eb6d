//! What a running node can do beside returning its result.

pub mod cache;
pub mod context;
pub mod once;
pub mod reservation;
pub mod sandbox;
pub mod shared_limit;
