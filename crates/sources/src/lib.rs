//! The one way in for outside text: fetching, and reading pages, documents, feeds and mail.

mod bytes;
pub mod dates;
mod decode;
pub mod feeds;
pub mod fetch;
mod front_matter;
pub mod html;
pub mod text;

pub use bytes::{gunzipped, read_limited};
pub use decode::decode;
pub use fetch::{FetchError, Fetcher, as_url};
pub use front_matter::FrontMatter;
