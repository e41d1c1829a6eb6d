//! Lends the API the collections, which it cannot read by itself.

use futures::future::BoxFuture;
use tidegate_api::{CollectionInfo, Collections, Match};
use tidegate_engine::{Client, Error};
use tidegate_models::{Collection, Embedder, Hit, Search};

pub struct Searchable(pub Embedder);

fn for_api(error: tidegate_models::Error) -> Error {
    match error {
        tidegate_models::Error::Engine(error) => error,
        other => Error::Conflict(other.to_string()),
    }
}

impl Collections for Searchable {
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
            let query = self.0.embed_one(text).await.map_err(for_api)?;
            let hits =
                Collection::new(client.tenant(), name).search(client.pool(), Search::nearest(&query, limit)).await;
            Ok(hits.map_err(for_api)?.into_iter().map(into_match).collect())
        })
    }
}
