//! Turns files, folders and web pages into documents for a collection.

mod extract;
mod pdf;

use std::{
    collections::HashSet,
    fs,
    path::{Path, PathBuf},
};

use serde::Serialize;
use tidegate_models::Document;
use tidegate_sources::{
    FetchError, as_url, decode,
    fetch::{Fetched, shown},
    read_limited,
};
use walkdir::WalkDir;

pub(crate) use extract::{Extracted, Format, extract};

use crate::{Fetcher, language};

/// Files that sit among articles and are none.
const BOILERPLATE: [&str; 6] = ["license", "licence", "copying", "notice", "unlicense", "robots"];

/// Why nothing was read.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum ReadError {
    /// A path does not exist or cannot be opened.
    #[error("cannot read {}: {cause}; check the path", path.display())]
    Path {
        /// The path as it was given.
        path: PathBuf,
        /// What the system said.
        cause: std::io::Error,
    },
    /// A URL could not be fetched.
    #[error(transparent)]
    Fetch(#[from] FetchError),
    /// What was read cannot be used.
    #[error("{place}: {fault}")]
    Content {
        /// The file or URL, with the line where there is one.
        place: String,
        /// What is wrong, and how to mend it.
        fault: String,
    },
}

/// What documents are read for.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Purpose {
    /// As examples of a voice: running prose only. `own` is true for the blog's own texts.
    Style {
        /// Whether the blog wrote them itself.
        own: bool,
    },
    /// As sources of facts: tables too, and an address to cite.
    Reference,
}

/// What [`read`] found.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct Found {
    /// The documents, in the order of their paths.
    pub documents: Vec<Document>,
    /// What was passed over.
    pub skipped: Vec<Skipped>,
}

/// A file or a row that was passed over.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct Skipped {
    /// Which.
    pub path: String,
    /// Why.
    pub reason: String,
}

/// Reads Markdown, text, HTML and PDF from `places`, each a file, a folder or a URL. A place that is
/// missing, or that holds no document at all, is an error.
pub async fn read(places: &[String], purpose: Purpose, fetcher: &Fetcher) -> Result<Found, ReadError> {
    let mut found = Found::default();
    for place in places {
        match as_url(place) {
            Some(url) => {
                let page = fetcher.trusting(&url).get(&url).await?;
                let (address, extracted) = (
                    shown(&url),
                    match page.media_type() {
                        "application/pdf" => pdf::read(page.body, fetcher.max_bytes()),
                        _ => from_page(&page, purpose == Purpose::Reference),
                    },
                );
                found
                    .add(&address, extracted.map(|read| describe(&address, &address, read.title, &read.text, purpose)));
            }
            None => read_path(Path::new(place), purpose, fetcher.max_bytes(), &mut found)?,
        }
    }
    if found.documents.is_empty() {
        let first =
            found.skipped.first().map(|skipped| format!(" ({}: {})", skipped.path, skipped.reason)).unwrap_or_default();
        let fault = format!("holds no document{first}; give Markdown, text, HTML or PDF");
        return Err(ReadError::Content { place: places.join(", "), fault });
    }
    let mut seen = HashSet::new();
    found.documents.retain(|document| seen.insert(document.key.clone()));
    Ok(found)
}

impl Found {
    /// Adds all that `other` holds.
    pub fn append(&mut self, mut other: Self) {
        self.documents.append(&mut other.documents);
        self.skipped.append(&mut other.skipped);
    }

    fn add(&mut self, path: &str, document: Result<Document, String>) {
        match document {
            Ok(document) => self.documents.push(document),
            Err(reason) => self.skipped.push(Skipped { path: path.to_owned(), reason }),
        }
    }
}

/// A fetched page's title and text, or why it has none.
pub(crate) fn from_page(page: &Fetched, with_tables: bool) -> Result<Extracted, String> {
    let format = match page.media_type() {
        "" | "text/html" | "application/xhtml+xml" => Format::Html,
        "text/markdown" | "text/plain" => Format::Markdown,
        other => return Err(format!("{other} is not Markdown, text or HTML")),
    };
    extract(&decode(&page.body, page.charset())?, format, with_tables)
}

fn read_path(root: &Path, purpose: Purpose, max_bytes: usize, found: &mut Found) -> Result<(), ReadError> {
    let absolute = fs::canonicalize(root).map_err(|cause| ReadError::Path { path: root.to_owned(), cause })?;
    let mut entries = WalkDir::new(&absolute).follow_links(true).sort_by_file_name().into_iter();
    while let Some(entry) = entries.next() {
        // Relative to the folder's parent: enough to cite a file by, and it tells nothing of this machine.
        let short = |path: &Path| {
            path.strip_prefix(absolute.parent().unwrap_or(&absolute)).unwrap_or(path).display().to_string()
        };
        match entry {
            Err(error) => found.add(&short(error.path().unwrap_or(root)), Err(error.to_string())),
            Ok(entry) if entry.depth() > 0 && entry.file_name().as_encoded_bytes().starts_with(b".") => {
                if entry.file_type().is_dir() {
                    entries.skip_current_dir();
                }
                found.add(&short(entry.path()), Err("it is hidden".to_owned()));
            }
            Ok(entry) if entry.file_type().is_dir() => {}
            Ok(entry) => {
                found.add(&short(entry.path()), read_file(entry.path(), &short(entry.path()), purpose, max_bytes))
            }
        }
    }
    Ok(())
}

fn read_file(path: &Path, short_path: &str, purpose: Purpose, max_bytes: usize) -> Result<Document, String> {
    let name = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
    let (first_word, rest) = name.split_at(name.find(['.', '-', '_']).unwrap_or(name.len()));
    // LICENSE-MIT.txt is a licence; license-to-ship.md is an article.
    let is_shouted =
        path.file_name().is_some_and(|name| name.to_string_lossy().starts_with(&first_word.to_uppercase()));
    if BOILERPLATE.contains(&first_word) && (is_shouted || !rest.starts_with(['-', '_'])) {
        return Err("it is a licence or a notice, not an article".to_owned());
    }
    let format = match name.rsplit_once('.').map(|(_, extension)| extension) {
        Some("md" | "markdown" | "mdx") => Some(Format::Markdown),
        Some("txt" | "text") => Some(Format::Plain),
        Some("html" | "htm" | "xhtml") => Some(Format::Html),
        Some("pdf") => None,
        _ => return Err("it is not Markdown, text, HTML or PDF".to_owned()),
    };
    let bytes = read_limited(path, max_bytes)?;
    let extracted = match format {
        Some(format) => extract(&decode(&bytes, None)?, format, purpose == Purpose::Reference)?,
        None => pdf::read(bytes, max_bytes)?,
    };
    let title = extracted.title.or_else(|| Some(path.file_stem()?.to_string_lossy().into_owned()));
    let url = extracted.url.as_deref().unwrap_or(short_path);
    Ok(describe(&path.to_string_lossy(), url, title, &extracted.text, purpose))
}

fn describe(key: &str, url: &str, title: Option<String>, text: &str, purpose: Purpose) -> Document {
    let document =
        Document::new(key, title.as_deref().unwrap_or(url), text).with("language", language::detect(text).as_deref());
    match purpose {
        Purpose::Style { own } => document.with("source_type", if own { "own_text" } else { "external" }),
        Purpose::Reference => document.with("url", url),
    }
}
