//! The pipelines that ship with Tidegate. They use only the public library, as your own would.

pub mod author;
pub mod documents;
mod fetch;
mod language;
mod markdown;
mod text;

pub use fetch::{FetchError, Fetcher};
