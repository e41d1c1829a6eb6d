//! A private Postgres with pgvector that installs and starts itself.
//!
//! ```no_run
//! # async fn example() -> Result<(), tidegate_embedded::Error> {
//! let url = tidegate_embedded::Postgres::in_default_home()?.start().await?;
//! # Ok(()) }
//! ```

mod account;
mod error;
mod install;
mod lock;
mod notice;
mod pinned;
mod pins;
mod server;
mod socket;
mod solved;
mod stale;
pub mod testing;

pub use error::Error;
pub use server::{Postgres, Status};
