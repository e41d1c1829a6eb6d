//! What an import changes in a collection.

use std::path::Path;

use serde::Serialize;
use tidegate_engine::{Client, sqlx::PgPool};
use tidegate_models::{Change, Collection, Document, Embedded};
use tidegate_pipelines::documents::Found;

use super::names::base_name;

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
