//! Reading files into a collection, as `import` and an upload both do.

use std::path::Path;

use serde::Serialize;
use tidegate_engine::{Client, Error, closest, sqlx::PgPool};
use tidegate_models::{Change, Collection, Document, Embedded};
use tidegate_pipelines::{
    Fetcher,
    author::{self, DateOrder, SOURCES, STYLE, TOPICS},
    digest::NEWS,
    documents::{self, Found, Purpose, ReadError, Source},
    study::BIBLE,
    validate::{MEDICAL, read_knowledge_base},
};
use tidegate_sources::{as_url, decode, is_export};

use crate::failure::Failure;

/// A knowledge base is one file, so it may be far larger than any document.
const LARGEST_KNOWLEDGE_BASE: usize = 256 * 1024 * 1024;

pub const BUILT_IN: [&str; 6] = [STYLE, TOPICS, SOURCES, NEWS, BIBLE, MEDICAL];

pub fn check_name(name: &str) -> Result<(), Failure> {
    if !(1..=100).contains(&name.len())
        || !name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_-".contains(&byte))
    {
        return Err(Failure::bad_input(format!(
            "{name:?} cannot name a collection, which takes letters, digits, `_` and `-`; \
             the name comes first, as in `tidegate import style posts/`"
        )));
    }
    match closest(&name.to_lowercase(), BUILT_IN).filter(|near| *near != name && near.len().abs_diff(name.len()) <= 1) {
        Some(near) => {
            Err(Failure::bad_input(format!("no pipeline reads a collection `{name}`; did you mean `{near}`?")))
        }
        None => Ok(()),
    }
}

/// How the files of one collection are read.
#[derive(Clone, Copy)]
pub struct Reader<'a> {
    pub collection: &'a str,
    /// For `style`.
    pub own: bool,
    /// For `topics`.
    pub order: Option<DateOrder>,
    pub fetcher: &'a Fetcher,
}

impl Reader<'_> {
    /// A file of rows that is named must be read whole. Any other that cannot be read is skipped.
    pub async fn places(self, places: &[String]) -> Result<Found, ReadError> {
        let (rows, texts): (Vec<String>, Vec<String>) =
            places.iter().cloned().partition(|place| self.holds_rows(place));
        let mut all = Found::default();
        for place in rows {
            let is_large = self.collection == MEDICAL && as_url(&place).is_none();
            let limit = self.fetcher.max_bytes().max(if is_large { LARGEST_KNOWLEDGE_BASE } else { 0 });
            all.append(self.one(&Source::open(&place, &self.fetcher.clone().with_max_bytes(limit)).await?)?);
        }
        if !texts.is_empty() {
            let reader = |source: &Source| {
                self.one(source).map_err(|error| match error {
                    ReadError::Content { fault, .. } => fault,
                    other => other.to_string(),
                })
            };
            all.append(documents::read_with(&texts, self.fetcher, reader).await?);
        }
        Ok(all)
    }

    pub fn one(self, source: &Source) -> Result<Found, ReadError> {
        let (max_bytes, place) = (self.fetcher.max_bytes(), &source.cited_as);
        let unusable = |fault| ReadError::Content { place: place.clone(), fault };
        let purpose = match self.collection {
            TOPICS => return author::read_catalogue(source, self.order, max_bytes),
            STYLE => Purpose::Style { own: self.own },
            _ => Purpose::Reference,
        };
        match self.holds_rows(place).then(|| decode(&source.bytes, None)).transpose().map_err(unusable)? {
            Some(text) if !is_export(&text) => Ok(read_knowledge_base(place, &text)?.of(source)),
            _ => Ok(purpose.read(source, max_bytes).map_err(unusable)?.of(source)),
        }
    }

    fn holds_rows(self, place: &str) -> bool {
        let is_json = [".json", ".jsonl", ".ndjson"].iter().any(|ending| place.to_lowercase().ends_with(ending));
        self.collection == TOPICS || self.collection == MEDICAL && is_json
    }
}

/// A file's name without its folder. An address has none, since an upload is never the same as one.
fn base_name(file: &str) -> Option<&str> {
    file.rsplit('/').next().filter(|_| as_url(file).is_none())
}

pub async fn file_names(collection: &Collection, pool: &PgPool) -> Result<Vec<String>, tidegate_models::Error> {
    Ok(collection.files(pool).await?.into_iter().map(|stored| stored.file).collect())
}

/// Those of `stored` that `name` means: by all of it, or else the one imported file that it is the end of the path of.
/// With an upload of that name too, both.
pub fn files_called(stored: &[String], name: &str) -> Result<Vec<String>, Error> {
    let ending = format!("/{name}");
    let mut found =
        Vec::from_iter(stored.iter().filter(|file| base_name(file).is_some() && file.ends_with(&ending)).cloned());
    let exact = stored.iter().find(|file| *file == name).cloned();
    match (found.len(), exact) {
        (2.., Some(exact)) => return Ok(vec![exact]),
        (2.., None) => {
            return Err(Error::Conflict(format!(
                "{name} could be {}; import or remove it by its whole path, or rename the file",
                found[..found.len().min(5)].join(" or ")
            )));
        }
        (_, exact) => found.extend(exact),
    }
    Ok(found)
}

/// What an import did.
#[derive(Default, Serialize)]
pub struct Counts {
    pub added: usize,
    pub updated: usize,
    pub unchanged: usize,
    pub removed: u64,
}

/// An import whose new texts are yet to be embedded.
pub struct Plan<'a> {
    collection: &'a Collection,
    found: &'a Found,
    changes: Vec<Change>,
    /// The files whose earlier documents go, unless they are found again.
    pub replaced: Vec<String>,
    /// Whether all else that the collection holds goes too.
    pub is_all: bool,
    /// Whether the files are on this machine's disk, so that one which has moved can be told.
    pub is_local: bool,
}

impl<'a> Plan<'a> {
    pub async fn new(
        collection: &'a Collection,
        pool: &PgPool,
        found: &'a Found,
    ) -> Result<Self, tidegate_models::Error> {
        let replaced =
            found.files.iter().map(|(file, _)| file).filter(|file| !found.partial.contains(file)).cloned().collect();
        let changes = collection.changes(pool, &found.documents).await?;
        Ok(Self { collection, found, changes, replaced, is_all: false, is_local: false })
    }

    /// Also replaces the uploads that have the name of just one of its files, and what has left the folders in `places`.
    pub fn replace_what_is_gone(&mut self, stored: &[String], places: &[String]) {
        let folders = Vec::from_iter(places.iter().filter_map(|place| std::fs::canonicalize(place).ok()));
        let names = Vec::from_iter(self.found.files.iter().filter_map(|(file, _)| base_name(file)));
        let is_replaced = |file: &&String| match base_name(file) {
            Some(name) if name == *file => names.iter().filter(|own| **own == name).count() == 1,
            _ => folders.iter().any(|folder| Path::new(file).starts_with(folder)) && is_gone(file),
        };
        self.replaced.extend(stored.iter().filter(is_replaced).cloned());
        self.is_local = true;
    }

    pub fn to_embed(&self) -> Vec<Document> {
        let changed =
            self.found.documents.iter().zip(&self.changes).filter(|(_, change)| **change != Change::Unchanged);
        changed.map(|(document, _)| document.clone()).collect()
    }

    /// All at once, so that a run sees the old documents or the new.
    pub async fn store(self, client: &Client, embedded: &[Embedded]) -> Result<Counts, tidegate_models::Error> {
        let Self { collection, found, .. } = self;
        let files =
            Vec::from_iter(found.files.iter().map(|(file, own)| (file.as_str(), &found.documents[own.clone()])));
        let mut transaction = client.pool().begin().await?;
        let mut removed = collection.store_files(&mut transaction, &files, embedded, &self.replaced).await?;
        if self.is_local {
            let mut moved =
                collection.copies_of(&mut transaction, &Vec::from_iter(files.iter().map(|(file, _)| *file))).await?;
            moved.retain(|file| is_gone(file));
            collection.store_files(&mut transaction, &[], &[], &moved).await?;
        }
        if self.is_all {
            removed += collection.keep_only(&mut transaction, &found.documents).await?;
        }
        transaction.commit().await?;
        let count = |wanted: Change| self.changes.iter().filter(|change| **change == wanted).count();
        Ok(Counts {
            added: count(Change::Added),
            updated: count(Change::Updated),
            unchanged: count(Change::Unchanged),
            removed,
        })
    }
}

/// Whether `file` is a path at which there surely is nothing.
fn is_gone(file: &str) -> bool {
    Path::new(file).is_absolute() && Path::new(file).try_exists().is_ok_and(|exists| !exists)
}
