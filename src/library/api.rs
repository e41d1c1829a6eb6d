//! Lends the API the collections, which it cannot read by itself.

use std::collections::BTreeMap;

use futures::future::BoxFuture;
use tidegate_api::{
    CollectionInfo, Collections, DocumentFilter, DocumentInfo, FileInfo, Match, Removal, Upload, Uploaded,
};
use tidegate_engine::{Client, Error, runs::Page};
use tidegate_models::{Collection, Hit};
use tidegate_pipelines::{
    documents::Source,
    import::{ImportOptions, Importer},
};
use tidegate_sources::dates::DateOrder;

use super::{
    Library,
    names::{file_names, files_called},
    plan::{Counts, Plan},
    remove,
};

fn for_api(error: tidegate_models::Error) -> Error {
    match error {
        tidegate_models::Error::Engine(error) => error,
        other => Error::Conflict(other.to_string()),
    }
}

async fn called(collection: &Collection, client: &Client, file: &str) -> Result<Vec<String>, Error> {
    let found = files_called(&file_names(collection, client.pool()).await.map_err(for_api)?, file)?;
    let unknown =
        || Error::NotFound(format!("`{}` has no file {file:?}; list its files for their names", collection.name()));
    Some(found).filter(|found| !found.is_empty()).ok_or_else(unknown)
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
            let hits = self.nearest(client, name, text, limit).await;
            Ok(hits.map_err(for_api)?.into_iter().map(into_match).collect())
        })
    }

    fn upload<'a>(&'a self, client: &'a Client, upload: Upload) -> BoxFuture<'a, Result<Uploaded, Error>> {
        Box::pin(async move {
            let name = &upload.collection;
            let importer = self.importer_to_fill(name).map_err(|failure| Error::invalid("name", failure.message))?;
            if importer.own_tables.is_some() {
                return Err(Error::invalid(
                    "name",
                    format!("`{name}` takes no uploads; use `tidegate import {name} FILE`"),
                ));
            }
            let collection = Collection::new(client.tenant(), &upload.collection);
            let stored = file_names(&collection, client.pool()).await.map_err(for_api)?;
            let earlier = files_called(&stored, &upload.file)?;
            // It stays the file that was imported, so that the next import replaces it in turn.
            let file = earlier.first().unwrap_or(&upload.file).clone();
            let (source, max_bytes) = (Source::new(file, upload.file, upload.content), self.fetcher.max_bytes());
            let mut options = ImportOptions::default();
            options.is_external = upload.is_external;
            options.date_order =
                upload.is_day_first.map(|is_first| if is_first { DateOrder::DayFirst } else { DateOrder::MonthFirst });
            // Parsing a long PDF would hold up other requests.
            let found = tokio::task::spawn_blocking(move || {
                (importer.read)(&source, &options, max_bytes)?.or_refuse(&source.cited_as)
            });
            let found = found.await.map_err(|_| Error::invalid("file", "cannot be read; check that it opens"))?;
            let found = found.map_err(|error| Error::invalid("file", error.to_string()))?;

            let mut plan = Plan::new(&collection, client.pool(), &found).await.map_err(for_api)?;
            plan.replaced.extend(earlier);
            let embedded = self.embed(client, plan.to_embed()).await.map_err(for_api)?;
            let Counts { added, updated, unchanged, removed } = plan.store(client, &embedded).await.map_err(for_api)?;
            let mut uploaded = Uploaded::default();
            (uploaded.added, uploaded.updated, uploaded.unchanged, uploaded.removed) =
                (added, updated, unchanged, removed);
            uploaded.skipped =
                found.skipped.iter().map(|skipped| format!("{}: {}", skipped.path, skipped.reason)).collect();
            Ok(uploaded)
        })
    }

    fn files<'a>(&'a self, client: &'a Client, name: &'a str) -> BoxFuture<'a, Result<Vec<FileInfo>, Error>> {
        Box::pin(async move {
            let files = Collection::new(client.tenant(), name).files(client.pool()).await.map_err(for_api)?;
            Ok(files.into_iter().map(|stored| FileInfo::new(stored.file, stored.documents.unsigned_abs())).collect())
        })
    }

    fn documents<'a>(
        &'a self,
        client: &'a Client,
        name: &'a str,
        filter: &'a DocumentFilter,
    ) -> BoxFuture<'a, Result<Page<DocumentInfo>, Error>> {
        Box::pin(async move {
            let collection = Collection::new(client.tenant(), name);
            let file = match &filter.file {
                Some(file) => called(&collection, client, file).await?.into_iter().next(),
                None => None,
            };
            let stored = collection.documents(
                client.pool(),
                file.as_deref(),
                filter.cursor.as_deref(),
                filter.limit.unwrap_or(50),
            );
            let stored = stored.await.map_err(for_api)?;
            let listed =
                stored.items.into_iter().map(|one| DocumentInfo::new(one.key, one.title, one.opening, one.files));
            let mut page = Page::whole(listed.collect());
            page.next = stored.next;
            Ok(page)
        })
    }

    fn remove<'a>(&'a self, client: &'a Client, name: &'a str, what: &'a Removal) -> BoxFuture<'a, Result<u64, Error>> {
        Box::pin(async move {
            let collection = Collection::new(client.tenant(), name);
            let (files, keys) = match what {
                Removal::File(file) => (called(&collection, client, file).await?, Vec::new()),
                Removal::Document(key) => (Vec::new(), vec![key.clone()]),
            };
            remove(client, name, &files, &keys, "list its documents for their keys").await.map_err(for_api)
        })
    }

    fn purposes(&self) -> BTreeMap<String, String> {
        let purpose = |importer: &Importer| Some((importer.collection.to_owned(), importer.purpose?()));
        self.importers.iter().filter_map(purpose).collect()
    }
}
