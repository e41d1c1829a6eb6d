//! Documents in pgvector, found by meaning.

mod diversity;
mod files;
#[cfg(any(test, fuzzing))]
pub mod properties;
mod reembed;
mod schema;
mod search;
mod store;

use serde_json::{Map, Value};
use sha2::{Digest, Sha256};
use sqlx::{PgExecutor, PgPool};
use text_splitter::{ChunkConfig, TextSplitter};
use tidegate_engine::{RunId, json::clean_text, sandbox::Sandbox, spend::Payer};

pub use files::{StoredDocument, StoredFile};
pub use schema::{migrate, migrate_if_possible, pending_migrations, require_collections, require_pgvector};
pub use search::{Hit, Search};
pub use store::{Change, Embedded};

use crate::Error;

/// The field of the metadata that says how a document is split, so that it is split alike when it is embedded anew.
const CHUNKING: &str = "chunking";

/// Names a set of documents: a tenant's, or one run's own. It exists once something is stored in it.
#[derive(Debug, Clone)]
pub struct Collection {
    tenant: String,
    name: String,
    run: Option<RunId>,
}

/// A text to store and to find.
#[derive(Debug, Clone, PartialEq, tidegate_derive::FromRow)]
#[non_exhaustive]
pub struct Document {
    /// Names it in its collection, as a path or a URL does. Storing that key again replaces it.
    pub key: String,
    /// What to call it.
    pub title: String,
    /// What is embedded and searched.
    pub text: String,
    /// Whatever else to keep, and to filter by.
    #[sqlx(json)]
    pub metadata: Map<String, Value>,
}

impl Document {
    /// A document with no metadata.
    pub fn new(key: &str, title: &str, text: &str) -> Self {
        Self { key: clean_text(key), title: clean_text(title), text: clean_text(text), metadata: Map::new() }
    }

    /// Adds a text field to the metadata, if it has a value.
    #[must_use]
    pub fn with<'a>(mut self, field: &str, value: impl Into<Option<&'a str>>) -> Self {
        self.metadata.extend(value.into().map(|value| (field.to_owned(), clean_text(value).into())));
        self
    }

    /// Has it split into chunks of at most `characters`, at a paragraph, a line, a sentence or else a word, each
    /// beginning with up to `overlap` of the one before. By default, chunks are as long as the model reads.
    /// An overlap of a whole chunk or more counts as half of one.
    #[must_use]
    pub fn in_chunks_of(mut self, characters: usize, overlap: usize) -> Self {
        let characters = characters.max(1);
        let overlap = if overlap < characters { overlap } else { characters / 2 };
        self.metadata.insert(CHUNKING.to_owned(), serde_json::json!([characters, overlap]));
        self
    }

    fn own_chunks(&self) -> Option<Vec<String>> {
        let (characters, overlap): (usize, usize) =
            serde_json::from_value(self.metadata.get(CHUNKING)?.clone()).ok()?;
        let splitter = TextSplitter::new(ChunkConfig::new(characters).with_overlap(overlap).ok()?);
        Some(splitter.chunks(&self.text).map(str::to_owned).collect())
    }

    fn key_hash(&self) -> Vec<u8> {
        Sha256::digest(&self.key).to_vec()
    }

    fn fingerprint(&self) -> Vec<u8> {
        let mut metadata = self.metadata.clone();
        metadata.sort_keys();
        Sha256::digest(serde_json::json!([self.title, self.text, metadata]).to_string()).to_vec()
    }
}

#[derive(tidegate_derive::FromRow)]
struct Stored {
    id: i64,
    model: String,
    dimensions: i32,
}

/// A database without pgvector holds no collection, and may be asked whether it does.
fn or_empty<T: Default>(found: Result<T, Error>) -> Result<T, Error> {
    if let Err(Error::NoCollections) = found { Ok(T::default()) } else { found }
}

impl Collection {
    /// `tenant`'s collection `name`.
    pub fn new(tenant: &str, name: &str) -> Self {
        Self { tenant: clean_text(tenant), name: clean_text(name), run: None }
    }

    /// The collection of this name that only `run` sees, and that goes when the run is deleted.
    #[must_use]
    pub fn of_run(&self, run: RunId) -> Self {
        Self { run: Some(run), ..self.clone() }
    }

    /// The names of `tenant`'s collections.
    pub async fn names(pool: &PgPool, tenant: &str) -> Result<Vec<String>, Error> {
        let query = sqlx::query_scalar(
            "SELECT name FROM tidegate.collections WHERE run_id IS NULL AND tenant = $1 ORDER BY name",
        );
        or_empty(query.bind(clean_text(tenant)).fetch_all(pool).await.map_err(Error::from))
    }

    /// Whether anything was ever stored under this name.
    pub async fn exists(&self, pool: &PgPool) -> Result<bool, Error> {
        Ok(or_empty(self.find(pool).await)?.is_some())
    }

    /// How many documents it holds.
    #[tidegate_engine::compiled_once]
    pub async fn count(&self, pool: &PgPool) -> Result<usize, Error> {
        let Some(Stored { id, .. }) = or_empty(self.find(pool).await)? else { return Ok(0) };
        let count: i64 = sqlx::query_scalar("SELECT count(*) FROM tidegate.documents WHERE collection_id = $1")
            .bind(id)
            .fetch_one(pool)
            .await?;
        Ok(usize::try_from(count).unwrap_or(usize::MAX))
    }

    /// Those of the documents `keys` that it holds, in that order.
    #[tidegate_engine::compiled_once]
    pub async fn get(&self, pool: &PgPool, keys: &[String]) -> Result<Vec<Document>, Error> {
        let id = self.find(pool).await?.map(|stored| stored.id);
        let query = sqlx::query_as(
            "SELECT d.key, d.title, d.text, d.metadata FROM unnest($2::text[]) WITH ORDINALITY AS wanted (key, place)
             JOIN tidegate.documents d ON d.collection_id = $1 AND d.key_hash = sha256(convert_to(wanted.key, 'UTF8'))
             ORDER BY wanted.place",
        );
        Ok(query.bind(id).bind(keys).fetch_all(pool).await?)
    }

    /// The metadata of each document.
    #[tidegate_engine::compiled_once]
    pub async fn metadata(&self, pool: &PgPool) -> Result<Vec<Value>, Error> {
        let id = self.find(pool).await?.map(|stored| stored.id);
        let query = sqlx::query_scalar("SELECT metadata FROM tidegate.documents WHERE collection_id = $1");
        Ok(query.bind(id).fetch_all(pool).await?)
    }

    /// A backtest rolls a step's writes back, but the later steps of its case need those to the run's own collections.
    fn keep_in_a_sandbox(&self, keep: impl FnOnce(&Sandbox, Self)) {
        let payer = Payer::current();
        let step = payer.as_ref().and_then(Payer::step).filter(|step| self.run == Some(step.run_id()));
        if let Some(sandbox) = step.and_then(|step| step.sandbox()) {
            keep(sandbox, self.clone());
        }
    }

    async fn find(&self, db: impl PgExecutor<'_>) -> Result<Option<Stored>, Error> {
        let query = sqlx::query_as(
            "SELECT id, model, dimensions FROM tidegate.collections
             WHERE tenant = $1 AND name = $2 AND (run_id = $3 OR run_id IS NULL AND $3 IS NULL)",
        );
        Ok(query.bind(&self.tenant).bind(&self.name).bind(self.run).fetch_optional(db).await?)
    }

    fn check_model(&self, stored: &Stored, model: &str) -> Result<(), Error> {
        if stored.model == model {
            return Ok(());
        }
        Err(Error::Collection(format!(
            "the collection `{}` holds vectors of {}, which cannot be compared with those of {model}; run `tidegate reembed`, or set `models.embeddings` to {1}",
            self.name, stored.model
        )))
    }
}
