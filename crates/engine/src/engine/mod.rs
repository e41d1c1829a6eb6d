//! What joins the layers, and what is not of one tenant.

pub mod access;
pub mod builder;
pub mod courier;
pub mod handle;
pub mod places;
pub mod upgrading;
