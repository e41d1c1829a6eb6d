//! The database: the pool, the locks of families, the writes of a transition, and the schema.

pub mod captions;
pub mod connection;
pub mod db;
pub mod family;
pub mod hints;
pub mod lines;
pub mod migrate;
pub mod schema;
pub mod spending;
pub mod start;
pub mod state;
pub mod threads;
pub mod write;
