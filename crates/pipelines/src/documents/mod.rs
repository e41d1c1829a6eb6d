//! Turns files, folders and web pages into documents for a collection.

mod pages;
mod source;

use std::{
    collections::HashSet,
    fs,
    path::{Path, PathBuf},
};

use serde::Serialize;
use tidegate_models::Document;
use tidegate_sources::{FORMATS, FetchError, Fetcher, Text, as_url};
use walkdir::WalkDir;

use crate::language;

pub use pages::Pages;
pub use source::Source;

/// The collection of the user's own documents to draw facts from. `--sources` gives a run one of its own.
pub const SOURCES: &str = "sources";
/// The collection of texts whose voice a writer takes on. `--style` gives a run one of its own.
pub const STYLE: &str = "style";

/// Files that sit among articles and are none.
const BOILERPLATE: [&str; 6] = ["license", "licence", "copying", "notice", "unlicense", "robots"];
/// An id this long is no serial number, which another blog would have too.
const UNIQUE_ID: usize = 20;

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
    /// As sources of facts: headings, tables and code too, and an address to cite.
    Reference,
}

/// What [`read`] found.
#[derive(Debug, Default)]
pub struct Found {
    /// The documents, in the order of their paths.
    pub documents: Vec<Document>,
    /// What was passed over.
    pub skipped: Vec<Skipped>,
    /// Each file or address that was read, with the places in `documents` of what it holds.
    pub files: Vec<(String, std::ops::Range<usize>)>,
    /// Those of them that list only their latest entries, as a feed does, and so replace nothing.
    pub partial: Vec<String>,
}

/// A file or a row that was passed over.
#[derive(Debug, Clone, Serialize)]
pub struct Skipped {
    /// Which.
    pub path: String,
    /// Why.
    pub reason: String,
}

impl Skipped {
    /// A line for each of `all`.
    pub fn in_words(all: &[Self]) -> String {
        all.iter().map(|skipped| format!("Skipped {}: {}\n", skipped.path, skipped.reason)).collect()
    }
}

/// Reads the documents at `places`, each a file, a folder or a URL. A place that is missing is an error, and so is
/// finding no document at all.
pub async fn read(places: &[String], purpose: Purpose, fetcher: &Fetcher) -> Result<Found, ReadError> {
    read_with(places, fetcher, |source| purpose.read(source, fetcher.max_bytes())).await
}

/// Like [`read`], with another `reader` for each file.
pub async fn read_with(
    places: &[String],
    fetcher: &Fetcher,
    reader: impl Fn(&Source) -> Result<Found, String>,
) -> Result<Found, ReadError> {
    let (mut found, mut seen) = (Found::default(), HashSet::new());
    let mut add = |name: &str, source: Result<Source, String>| match source {
        Ok(source) if !seen.insert(source.file.clone()) => {}
        source => match source.and_then(|source| Ok(reader(&source)?.of(&source))) {
            Ok(more) => found.append(more),
            Err(reason) => found.skipped.push(Skipped { path: name.to_owned(), reason }),
        },
    };
    for place in places {
        if as_url(place).is_some() {
            let source = Source::open(place, fetcher).await?;
            add(&source.cited_as.clone(), Ok(source));
        } else {
            walk(Path::new(place), fetcher.max_bytes(), &mut add)?;
        }
    }
    found.or_refuse(&places.join(", "))
}

impl Found {
    /// Adds all that `other` holds.
    pub fn append(&mut self, mut other: Self) {
        let before = self.documents.len();
        self.files.extend(other.files.into_iter().map(|(file, own)| (file, own.start + before..own.end + before)));
        self.documents.append(&mut other.documents);
        self.skipped.append(&mut other.skipped);
        self.partial.append(&mut other.partial);
    }

    /// The same, as all that `source` holds.
    #[must_use]
    pub fn of(self, source: &Source) -> Self {
        Self { files: vec![(source.file.clone(), 0..self.documents.len())], ..self }
    }

    /// An error that names `place`, unless it holds a document.
    pub fn or_refuse(self, place: &str) -> Result<Self, ReadError> {
        if !self.documents.is_empty() {
            return Ok(self);
        }
        let first = self.skipped.first().map(|skipped| format!(" ({}: {})", skipped.path, skipped.reason));
        let remedy =
            Some(format!("; give {FORMATS}")).filter(|_| first.as_ref().is_none_or(|first| !first.contains(FORMATS)));
        let fault = format!("holds no document{}{}", first.unwrap_or_default(), remedy.unwrap_or_default());
        Err(ReadError::Content { place: place.to_owned(), fault })
    }
}

impl Purpose {
    /// The documents in `source`, or why it holds none.
    pub fn read(self, source: &Source, max_bytes: usize) -> Result<Found, String> {
        let contents = tidegate_sources::read(&source.bytes, source.label(), source.url(), max_bytes)?;
        let (mut found, mut keys) = (Found::default(), HashSet::new());
        let within = |part: &str| format!("{part} in {}", source.cited_as);
        found
            .skipped
            .extend(contents.passed_over.into_iter().map(|(post, reason)| Skipped { path: within(&post), reason }));
        for text in contents.texts {
            let path = text
                .post
                .as_ref()
                .map_or(source.cited_as.clone(), |post| within(text.title.as_ref().unwrap_or(&post.id)));
            let lost = |loss: &String| Skipped { path: format!("a part of {path}"), reason: loss.clone() };
            found.skipped.extend(text.losses.iter().map(lost));
            match self.describe(source, &text) {
                Ok(document) => found.documents.extend(keys.insert(document.key.clone()).then_some(document)),
                Err(reason) if text.post.is_none() => return Err(reason.to_owned()),
                Err(reason) => found.skipped.push(Skipped { path, reason: reason.to_owned() }),
            }
        }
        Ok(found)
    }

    fn describe(self, source: &Source, read: &Text) -> Result<Document, &'static str> {
        let text = match self {
            Self::Style { .. } if read.post.as_ref().is_some_and(|post| post.is_page) => {
                return Err("it is a page, not a post");
            }
            Self::Style { .. } => read.prose(),
            Self::Reference => read.text(),
        };
        if text.is_empty() {
            return Err("it holds no prose");
        }
        // A post is the same in next month's export, whatever that file is called.
        let key = match (&read.post, &read.url) {
            (None, _) => source.file.clone(),
            (Some(_), Some(url)) => url.clone(),
            (Some(post), None) if post.id.len() >= UNIQUE_ID => format!("post {}", post.id),
            (Some(post), None) => format!("{}#{}", source.file, post.id),
        };
        let own_url = read.url.as_deref().filter(|_| source.url().is_none() || read.post.is_some());
        let stem =
            Path::new(&source.cited_as).file_stem().and_then(|stem| stem.to_str()).filter(|_| source.url().is_none());
        let document = Document::new(&key, read.title.as_deref().or(stem).unwrap_or(&source.cited_as), &text)
            .with("language", language::detect(&text).as_deref());
        Ok(match self {
            Self::Style { own } => document.with("source_type", if own { "own_text" } else { "external" }),
            Self::Reference => {
                Pages::mark(document.with("url", own_url.unwrap_or(&source.cited_as)), &read.page_starts)
            }
        })
    }
}

/// Shows `add` each file at or under `root`, by its short path.
fn walk(root: &Path, max_bytes: usize, add: &mut impl FnMut(&str, Result<Source, String>)) -> Result<(), ReadError> {
    let absolute = fs::canonicalize(root).map_err(|cause| ReadError::Path { path: root.to_owned(), cause })?;
    // Relative to the folder's parent: enough to cite a file by, and it tells nothing of this machine.
    let short =
        |path: &Path| path.strip_prefix(absolute.parent().unwrap_or(&absolute)).unwrap_or(path).display().to_string();
    let mut entries = WalkDir::new(&absolute).follow_links(true).sort_by_file_name().into_iter();
    while let Some(entry) = entries.next() {
        match entry {
            Err(error) => add(&short(error.path().unwrap_or(root)), Err(error.to_string())),
            // Word keeps a file that begins with "~$" beside each that is open.
            Ok(entry)
                if entry.depth() > 0
                    && matches!(entry.file_name().as_encoded_bytes(), [b'.', ..] | [b'~', b'$', ..]) =>
            {
                if entry.file_type().is_dir() {
                    entries.skip_current_dir();
                }
                add(&short(entry.path()), Err("it is hidden".to_owned()));
            }
            Ok(entry) if entry.file_type().is_dir() => {}
            Ok(entry) if is_boilerplate(&entry.file_name().to_string_lossy()) => {
                add(&short(entry.path()), Err("it is a licence or a notice, not an article".to_owned()));
            }
            Ok(entry) => add(&short(entry.path()), Source::at(entry.path(), short(entry.path()), max_bytes)),
        }
    }
    Ok(())
}

/// LICENSE-MIT.txt is a licence; license-to-ship.md is an article.
fn is_boilerplate(name: &str) -> bool {
    let (first_word, rest) = name.split_at(name.find(['.', '-', '_']).unwrap_or(name.len()));
    BOILERPLATE.contains(&&*first_word.to_lowercase())
        && (first_word == first_word.to_uppercase() || !rest.starts_with(['-', '_']))
}
