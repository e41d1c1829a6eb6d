//! The one way in for outside text: fetching, and reading pages, documents, feeds and mail.
//!
//! Each reader keeps what a person would see, names what it could not read, and never panics.

mod address;
mod blocks;
mod bytes;
pub mod dates;
mod decode;
mod exports;
pub mod feeds;
pub mod fetch;
mod front_matter;
pub mod html;
mod label;
pub mod mail;
mod markdown;
mod office;
mod pdf;
mod read;
mod scripts;
mod shield;
pub mod text;
mod xml;

pub use address::as_url;
pub use blocks::{Contents, Post, Text};
pub use bytes::{gunzipped, read_limited};
pub use decode::decode;
pub use exports::is_export;
pub use fetch::{FetchError, Fetcher};
pub use front_matter::FrontMatter;
pub use label::{Binary, Label, Markup};
pub use read::{FORMATS, read};
