//! What goes to a model and what comes back, in no provider's form.

pub(crate) mod failure;
pub(crate) mod message;
pub(crate) mod received;
pub(crate) mod request;
pub(crate) mod schema;
pub(crate) mod secret;
