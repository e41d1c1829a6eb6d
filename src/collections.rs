//! Lends the API the collections, which it cannot read by itself.

use std::collections::BTreeMap;

use futures::future::BoxFuture;
use tidegate_api::{CollectionInfo, Collections, Match, Upload, Uploaded};
use tidegate_engine::{Client, Error};
use tidegate_models::{Change, Collection, Embedder, Hit, Search};
use tidegate_pipelines::{
    Fetcher,
    author::{SOURCES, STYLE, TOPICS},
    documents::Found,
    study::BIBLE,
    validate::MEDICAL,
};

use crate::importing;

pub struct Library {
    pub embedder: Embedder,
    pub fetcher: Fetcher,
}

/// The readers take paths, so the file is put in a folder of its own, of which no trace is kept.
async fn read(upload: Upload, fetcher: Fetcher) -> Result<Found, Error> {
    let unwritable = |error: std::io::Error| {
        Error::Conflict(format!("the server cannot keep the file ({error}); check its temporary folder"))
    };
    let folder = tempfile::tempdir().map_err(unwritable)?;
    let path = folder.path().canonicalize().map_err(unwritable)?.join(&upload.file);
    std::fs::write(&path, &upload.content).map_err(unwritable)?;
    let place = path.display().to_string();
    let found = importing::read(&upload.collection, std::slice::from_ref(&place), true, None, &fetcher).await;
    let mut found = found.map_err(|failure| Error::invalid("file", failure.message.replace(&place, &upload.file)))?;
    found.documents.iter_mut().for_each(|document| document.key = document.key.replace(&place, &upload.file));
    found.skipped.iter_mut().for_each(|skipped| skipped.path = skipped.path.replace(&place, &upload.file));
    Ok(found)
}

fn for_api(error: tidegate_models::Error) -> Error {
    match error {
        tidegate_models::Error::Engine(error) => error,
        other => Error::Conflict(other.to_string()),
    }
}

impl Collections for Library {
    fn list<'a>(&'a self, client: &'a Client) -> BoxFuture<'a, Result<Vec<CollectionInfo>, Error>> {
        Box::pin(async move {
            let mut all = Vec::new();
            for name in Collection::names(client.pool(), client.tenant()).await.map_err(for_api)? {
                let documents = Collection::new(client.tenant(), &name).count(client.pool()).await.map_err(for_api)?;
                all.push(CollectionInfo::new(name, documents));
            }
            Ok(all)
        })
    }

    fn search<'a>(
        &'a self,
        client: &'a Client,
        name: &'a str,
        text: &'a str,
        limit: usize,
    ) -> BoxFuture<'a, Result<Vec<Match>, Error>> {
        let into_match = |hit: Hit| {
            let mut found = Match::default();
            (found.key, found.title, found.text, found.score, found.metadata) =
                (hit.key, hit.title, hit.text, hit.score, hit.metadata);
            found
        };
        Box::pin(async move {
            let query = self.embedder.embed_one(text).await.map_err(for_api)?;
            let hits =
                Collection::new(client.tenant(), name).search(client.pool(), Search::nearest(&query, limit)).await;
            Ok(hits.map_err(for_api)?.into_iter().map(into_match).collect())
        })
    }

    fn upload<'a>(&'a self, client: &'a Client, upload: Upload) -> BoxFuture<'a, Result<Uploaded, Error>> {
        Box::pin(async move {
            importing::check_name(&upload.collection).map_err(|failure| Error::invalid("name", failure.message))?;
            if upload.collection == BIBLE {
                return Err(Error::invalid("name", "a Bible is not uploaded; use `tidegate import bible FILE`"));
            }
            let collection = Collection::new(client.tenant(), &upload.collection);
            let (reading, runtime) = (read(upload, self.fetcher.clone()), tokio::runtime::Handle::current());
            // Parsing a long PDF would hold up other requests.
            let found = tokio::task::spawn_blocking(move || runtime.block_on(reading)).await;
            let Found { documents, skipped, .. } =
                found.map_err(|_| Error::invalid("file", "cannot be read; check that it opens"))??;

            let changes = collection.changes(client.pool(), &documents).await.map_err(for_api)?;
            let changed = documents.into_iter().zip(&changes).filter(|(_, change)| **change != Change::Unchanged);
            let changed = Vec::from_iter(changed.map(|(document, _)| document));
            let embedded = self.embedder.embed_documents(changed).await.map_err(for_api)?;
            let mut transaction = client.pool().begin().await?;
            collection.store(&mut transaction, &embedded).await.map_err(for_api)?;
            transaction.commit().await?;

            let mut uploaded = Uploaded::default();
            [uploaded.added, uploaded.updated, uploaded.unchanged] =
                [Change::Added, Change::Updated, Change::Unchanged]
                    .map(|wanted| changes.iter().filter(|change| **change == wanted).count());
            uploaded.skipped = skipped.iter().map(|skipped| format!("{}: {}", skipped.path, skipped.reason)).collect();
            Ok(uploaded)
        })
    }

    fn purposes(&self) -> BTreeMap<String, String> {
        let purposes = [
            (STYLE, "Your own articles, whose voice new ones take. Markdown, text, HTML or PDF."),
            (
                TOPICS,
                "What you have published, to warn of a repeated topic. A CSV file with titles and dates, or a feed.",
            ),
            (SOURCES, "Texts to research from. Markdown, text, HTML or PDF."),
            (MEDICAL, "References that pages are checked against. JSON, Markdown, text, HTML or PDF."),
        ];
        purposes.into_iter().map(|(name, purpose)| (name.to_owned(), purpose.to_owned())).collect()
    }
}
