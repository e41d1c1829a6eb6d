//! How `tidegate import` and an upload fill the collections that a pipeline reads.

use tidegate_sources::{FORMATS, dates::DateOrder};

use crate::{
    command::{Host, Work},
    documents::{Found, Purpose, ReadError, SOURCES, Source},
};

/// A collection, and how it is filled. Name the fields that differ, and end with `..Importer::new(…)`.
#[derive(Clone, Copy)]
pub struct Importer {
    /// The collection's name.
    pub collection: &'static str,
    /// What belongs in it. With this, the console offers it for uploads.
    pub purpose: Option<fn() -> String>,
    /// Reads one file, of which at most so many bytes may be unpacked. By default, as [`Purpose::Reference`].
    pub read: fn(&Source, &ImportOptions, usize) -> Result<Found, ReadError>,
    /// Whether the file at a place holds rows. Such a file, if it is named, must be read whole; any other that cannot be read is skipped.
    pub holds_rows: fn(&str) -> bool,
    /// How many bytes a local file of rows may have, if that is more than `limits.fetched_bytes`.
    pub largest_rows: usize,
    /// For a collection that is kept in the pipeline's own tables, with no embeddings.
    pub own_tables: Option<OwnTables>,
}

/// How a collection in a pipeline's own tables is filled.
#[derive(Clone, Copy)]
pub struct OwnTables {
    /// Stores the files at some places, and prints the result.
    pub import: for<'a> fn(&'a dyn Host, &'a [String], &'a ImportOptions) -> Work<'a>,
    /// What to do in place of searching it, such as "try `tidegate study "Sl 23"`".
    pub instead_of_search: &'static str,
}

/// The options of `tidegate import`.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct ImportOptions {
    /// Whether others wrote the texts.
    pub is_external: bool,
    /// How to read a date like 03/04/2025.
    pub date_order: Option<DateOrder>,
    /// The language of the texts, as it was typed.
    pub language: Option<String>,
}

impl Importer {
    /// The user's own documents to draw facts from.
    pub const SOURCES: Self =
        Self { purpose: Some(|| format!("Texts to research from. {FORMATS}.")), ..Self::new(SOURCES) };

    /// A collection of documents in any of the usual formats.
    pub const fn new(collection: &'static str) -> Self {
        Self {
            collection,
            purpose: None,
            read: |source, _, max_bytes| read_as(Purpose::Reference, source, max_bytes),
            holds_rows: |_| false,
            largest_rows: 0,
            own_tables: None,
        }
    }
}

/// The documents of `source`, for an [`Importer::read`].
pub fn read_as(purpose: Purpose, source: &Source, max_bytes: usize) -> Result<Found, ReadError> {
    let unusable = |fault| ReadError::Content { place: source.cited_as.clone(), fault };
    Ok(purpose.read(source, max_bytes).map_err(unusable)?.of(source))
}
