//! Books, references and the imported text.

mod books;
mod citations;
mod import;
mod language;
mod passage;
pub mod properties;
mod store;

pub(super) use books::Book;
pub(super) use citations::check_references;
pub use import::{BibleFile, Imported, import_bible};
pub use language::Language;
pub(super) use passage::Passage;
pub use passage::Reference;
pub(super) use store::{Quote, Shelf};
