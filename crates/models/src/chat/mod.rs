//! The one door to chat models.

mod builder;
mod chain;
mod fitting;
pub(crate) mod link;
mod meter;
pub(crate) mod own;
mod preferring;
pub(crate) mod roles;

pub use builder::Chat;
pub use chain::{ChatModel, Reply};
