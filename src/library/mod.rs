//! Filling, searching and emptying collections, as the commands and the API both do.

mod api;
mod names;
mod plan;

use tidegate_engine::Client;
use tidegate_models::{Collection, Document, Embedded, Embedder, Error, Hit, Search};
use tidegate_pipelines::{
    Failure, Fetcher,
    documents::{self, Found, ReadError, Source},
    import::{ImportOptions, Importer},
};
use tidegate_sources::as_url;

pub use names::{file_names, files_called, refuse_slip};
pub use plan::{Counts, Plan};

#[derive(Clone)]
pub struct Library {
    pub embedder: Embedder,
    pub fetcher: Fetcher,
    /// Those of every pipeline.
    pub importers: Vec<Importer>,
}

impl Library {
    pub fn known(&self) -> impl Iterator<Item = &'static str> {
        self.importers.iter().map(|importer| importer.collection)
    }

    /// How the collection `name` is filled. One that no pipeline reads holds plain documents.
    pub fn importer(&self, name: &str) -> Importer {
        self.importers.iter().find(|importer| importer.collection == name).copied().unwrap_or(Importer::new(""))
    }

    /// Like [`importer`](Self::importer), for a collection that is about to be filled, and so may be new.
    pub fn importer_to_fill(&self, name: &str) -> Result<Importer, Failure> {
        names::check_name(name).map(|()| self.importer(name))
    }

    /// A file of rows that is named must be read whole. Any other that cannot be read is skipped.
    pub async fn read(
        &self,
        importer: &Importer,
        places: &[String],
        options: &ImportOptions,
    ) -> Result<Found, ReadError> {
        let read = |source: &Source| (importer.read)(source, options, self.fetcher.max_bytes());
        let (rows, texts): (Vec<String>, Vec<String>) =
            places.iter().cloned().partition(|place| (importer.holds_rows)(place));
        let mut all = Found::default();
        for place in rows {
            let limit = self.fetcher.max_bytes().max(if as_url(&place).is_none() { importer.largest_rows } else { 0 });
            all.append(read(&Source::open(&place, &self.fetcher.clone().with_max_bytes(limit)).await?)?);
        }
        if !texts.is_empty() {
            let reader = |source: &Source| {
                read(source).map_err(|error| match error {
                    ReadError::Content { fault, .. } => fault,
                    other => other.to_string(),
                })
            };
            all.append(documents::read_with(&texts, &self.fetcher, reader).await?);
        }
        Ok(all)
    }

    /// The client's tenant pays.
    pub async fn embed(&self, client: &Client, documents: Vec<Document>) -> Result<Vec<Embedded>, Error> {
        client.paying(self.embedder.embed_documents(documents)).await
    }

    pub async fn nearest(&self, client: &Client, name: &str, text: &str, limit: usize) -> Result<Vec<Hit>, Error> {
        let query = client.paying(self.embedder.embed_one(text)).await?;
        Collection::new(client.tenant(), name).search(client.pool(), Search::nearest(&query, limit)).await
    }
}

/// Takes out `files` and the documents `keys`, all or none, and returns how many documents went.
/// `how_to_list` is the remedy for a key that is not there.
pub async fn remove(
    client: &Client,
    name: &str,
    files: &[String],
    keys: &[String],
    how_to_list: &str,
) -> Result<u64, Error> {
    let (collection, mut transaction) = (Collection::new(client.tenant(), name), client.pool().begin().await?);
    let gone = collection.remove(&mut transaction, keys).await?;
    if let Some(key) = keys.iter().find(|key| !gone.contains(key)) {
        return Err(tidegate_engine::Error::NotFound(format!("`{name}` has no document {key:?}; {how_to_list}")).into());
    }
    let removed = collection.store_files(&mut transaction, &[], &[], files).await?;
    transaction.commit().await?;
    Ok(removed + gone.len() as u64)
}
