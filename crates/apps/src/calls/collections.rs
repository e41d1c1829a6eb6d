//! Storing documents, and finding them.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use tidegate_engine::StepResult;
use tidegate_models::{Collection, Document, Error, Hit, Search};

use super::{Calls, Write};

#[derive(Deserialize)]
struct Which {
    name: String,
    #[serde(default)]
    of_run: bool,
}

#[derive(Serialize, Deserialize)]
pub struct Text {
    key: String,
    title: String,
    text: String,
    #[serde(default)]
    metadata: Map<String, Value>,
}

#[derive(Deserialize)]
pub struct Store {
    collection: Which,
    documents: Vec<Text>,
}

#[derive(Deserialize)]
pub struct Keys {
    collection: Which,
    keys: Vec<String>,
}

#[derive(Deserialize)]
pub struct Find {
    collection: Which,
    query: String,
    limit: usize,
    #[serde(default)]
    r#where: BTreeMap<String, String>,
    among: Option<Vec<String>>,
    per_document: Option<usize>,
    at_least: Option<f64>,
}

impl Calls {
    pub(super) async fn store(&self, Store { collection, documents }: Store) -> StepResult<()> {
        let documents = Vec::from_iter(documents.into_iter().map(|Text { key, title, text, metadata }| {
            let mut document = Document::new(&key, &title, &text);
            document.metadata = metadata;
            document
        }));
        let embedded = self.models.embedder().embed_documents(documents).await.map_err(Error::in_step)?;
        self.at_commit(Write::Store(self.collection(&collection), embedded));
        Ok(())
    }

    pub(super) fn remove(&self, Keys { collection, keys }: Keys) {
        self.at_commit(Write::Remove(self.collection(&collection), keys));
    }

    pub(super) async fn documents(&self, Keys { collection, keys }: Keys) -> StepResult<Vec<Text>> {
        let found = self.collection(&collection).get(self.ctx.pool(), &keys).await.map_err(Error::in_step)?;
        let text = |Document { key, title, text, metadata, .. }| Text { key, title, text, metadata };
        Ok(found.into_iter().map(text).collect())
    }

    pub(super) async fn search(&self, find: Find) -> StepResult<Vec<Hit>> {
        let query = self.models.embedder().embed_one(&find.query).await.map_err(Error::in_step)?;
        let mut search = Search::nearest(&query, find.limit);
        search = find.r#where.iter().fold(search, |search, (field, value)| search.with(field, value));
        search = find.among.as_deref().into_iter().fold(search, Search::among);
        search = find.per_document.into_iter().fold(search, Search::per_document);
        search = find.at_least.into_iter().fold(search, Search::at_least);
        self.collection(&find.collection).search(self.ctx.pool(), search).await.map_err(Error::in_step)
    }

    fn collection(&self, which: &Which) -> Collection {
        let collection = Collection::new(self.ctx.tenant(), &which.name);
        if which.of_run { collection.of_run(self.ctx.run_id()) } else { collection }
    }
}
