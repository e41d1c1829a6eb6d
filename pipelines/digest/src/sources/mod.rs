//! Where items come from.

pub(super) mod canonical;
pub(super) mod feed;
mod identity;
mod imap;
pub(super) mod mailbox;
mod newsletter;
