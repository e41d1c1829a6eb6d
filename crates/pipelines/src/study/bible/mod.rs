//! Books, references and the imported text.

mod books;
mod citations;
mod import;
mod passage;
#[cfg(any(test, fuzzing))]
pub(crate) mod properties;
mod store;

pub(super) use books::Book;
pub(super) use citations::check_references;
pub use import::{BibleFile, Imported, import_bible};
pub(super) use passage::Passage;
pub use passage::{Language, Reference};
pub(super) use store::{Quote, Shelf};
