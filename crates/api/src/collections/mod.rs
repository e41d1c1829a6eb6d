//! `/v1/collections`. The API knows no embeddings: whoever serves it lends it a [`Collections`].

pub(crate) mod files;

use std::collections::BTreeMap;

use axum::{
    Json,
    extract::{Request, State},
};
use futures::future::BoxFuture;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use tidegate_engine::{Client, Error, runs::Page};

pub use files::{DocumentFilter, DocumentInfo, FileInfo, Removal};

use crate::{
    Api,
    auth::Caller,
    extract::{Path, Query, read_body},
    problem::Problem,
};

/// Reads and fills the collections of a client's tenant.
pub trait Collections: Send + Sync + 'static {
    /// Each of them, by name.
    fn list<'a>(&'a self, client: &'a Client) -> BoxFuture<'a, Result<Vec<CollectionInfo>, Error>>;

    /// The `limit` passages of the collection `name` that are nearest to `text`.
    fn search<'a>(
        &'a self,
        client: &'a Client,
        name: &'a str,
        text: &'a str,
        limit: usize,
    ) -> BoxFuture<'a, Result<Vec<Match>, Error>>;

    /// Stores the documents that a file holds. By default, uploads are refused.
    fn upload<'a>(&'a self, client: &'a Client, upload: Upload) -> BoxFuture<'a, Result<Uploaded, Error>> {
        let _ = (client, upload);
        Box::pin(async { Err(takes_no_uploads()) })
    }

    /// The files that the collection `name` was filled from. By default, none.
    fn files<'a>(&'a self, client: &'a Client, name: &'a str) -> BoxFuture<'a, Result<Vec<FileInfo>, Error>> {
        let _ = (client, name);
        Box::pin(async { Ok(Vec::new()) })
    }

    /// Those of its documents that `filter` asks for. By default, none.
    fn documents<'a>(
        &'a self,
        client: &'a Client,
        name: &'a str,
        filter: &'a DocumentFilter,
    ) -> BoxFuture<'a, Result<Page<DocumentInfo>, Error>> {
        let _ = (client, name, filter);
        Box::pin(async { Ok(Page::whole(Vec::new())) })
    }

    /// Takes a file or a document out of it, and returns how many documents went. By default, that is refused.
    fn remove<'a>(&'a self, client: &'a Client, name: &'a str, what: &'a Removal) -> BoxFuture<'a, Result<u64, Error>> {
        let _ = (client, name, what);
        Box::pin(async { Err(Error::Conflict("this server removes nothing; use `tidegate remove`".to_owned())) })
    }

    /// From the name of a collection that workflows read to what belongs in it. The console offers these for uploads.
    fn purposes(&self) -> BTreeMap<String, String> {
        BTreeMap::new()
    }
}

/// A file for a collection.
#[derive(Debug)]
#[non_exhaustive]
pub struct Upload {
    /// The collection, which need not exist yet.
    pub collection: String,
    /// A name that can be joined to a folder's path.
    pub file: String,
    /// Its bytes.
    pub content: Vec<u8>,
    /// Whether a date like 03/04/2025 has its day first, if the sender said.
    pub is_day_first: Option<bool>,
    /// Whether others wrote its texts.
    pub is_external: bool,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct Reading {
    /// How to read a date like 03/04/2025.
    date_order: Option<DateOrder>,
    /// Whether others wrote the texts.
    #[serde(default)]
    external: bool,
}

#[derive(PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum DateOrder {
    Dmy,
    Mdy,
}

/// What became of a file's documents.
#[derive(Debug, Clone, Default, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Uploaded {
    /// How many were new.
    pub added: usize,
    /// How many replaced an earlier text.
    pub updated: usize,
    /// How many the collection already held.
    pub unchanged: usize,
    /// How many that the earlier file held are gone.
    pub removed: u64,
    /// Each part that was passed over, and why.
    pub skipped: Vec<String>,
}

fn takes_no_uploads() -> Error {
    Error::Conflict("this server takes no uploads; use `tidegate import`".to_owned())
}

/// A collection of documents.
#[derive(Debug, Clone, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct CollectionInfo {
    /// Its name.
    pub name: String,
    /// How many documents it holds.
    pub documents: usize,
}

impl CollectionInfo {
    /// The collection `name`, which holds so many `documents`.
    pub fn new(name: String, documents: usize) -> Self {
        Self { name, documents }
    }
}

/// A passage that a search found.
#[derive(Debug, Clone, Default, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Match {
    /// Its document's key.
    pub key: String,
    /// Its document's title.
    pub title: String,
    /// The passage.
    pub text: String,
    /// Its cosine similarity to the question.
    pub score: f64,
    /// Its document's metadata.
    pub metadata: Map<String, Value>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct Question {
    /// What to search for.
    q: String,
    /// How many passages; 10 by default.
    limit: Option<usize>,
}

async fn all(api: &Api, caller: &Caller) -> Result<Vec<CollectionInfo>, Error> {
    match &api.collections {
        Some(collections) => collections.list(&caller.client).await,
        None => Ok(Vec::new()),
    }
}

fn no_such(name: &str) -> Problem {
    Error::NotFound(format!("there is no collection {name:?}; list the collections for their names")).into()
}

/// The collections, if `name` is one of the caller's.
async fn having<'a>(api: &'a Api, caller: &Caller, name: &str) -> Result<&'a dyn Collections, Problem> {
    let is_known = all(api, caller).await?.iter().any(|known| known.name == name);
    api.collections.as_deref().filter(|_| is_known).ok_or_else(|| no_such(name))
}

pub(crate) async fn list(State(api): State<Api>, caller: Caller) -> Result<Json<Page<CollectionInfo>>, Problem> {
    Ok(Json(Page::whole(all(&api, &caller).await?)))
}

pub(crate) async fn get(
    State(api): State<Api>,
    caller: Caller,
    Path(name): Path<String>,
) -> Result<Json<CollectionInfo>, Problem> {
    all(&api, &caller).await?.into_iter().find(|known| known.name == name).map(Json).ok_or_else(|| no_such(&name))
}

pub(crate) async fn search(
    State(api): State<Api>,
    caller: Caller,
    Path(name): Path<String>,
    Query(Question { q, limit }): Query<Question>,
) -> Result<Json<Page<Match>>, Problem> {
    let collections = having(&api, &caller, &name).await?;
    let refusal = match limit.unwrap_or(10) {
        _ if q.trim().is_empty() => Error::invalid("q", "is blank; say what to search for"),
        limit @ 1..=1000 => return Ok(Json(Page::whole(collections.search(&caller.client, &name, &q, limit).await?))),
        _ => Error::invalid("limit", "must be from 1 to 1000"),
    };
    Err(Problem::bad_request(refusal))
}

pub(crate) async fn upload(
    State(api): State<Api>,
    caller: Caller,
    Path((collection, file)): Path<(String, String)>,
    Query(reading): Query<Reading>,
    request: Request,
) -> Result<Json<Uploaded>, Problem> {
    if file.len() > 200 || file.starts_with('.') || file.contains(|c: char| c.is_control() || "/\\".contains(c)) {
        let rule = "must be a file's name of at most 200 bytes, with no folder and no dot in front; rename the file";
        return Err(Problem::bad_request(Error::invalid("file", rule)));
    }
    let content = read_body(request, &api, api.engine.limits().fetched_bytes, "limits.fetched_bytes").await?.into();
    let detail = serde_json::json!({ "collection": collection, "file": file });
    let collections = api.collections.as_ref().ok_or_else(takes_no_uploads)?;
    let is_day_first = reading.date_order.map(|order| order == DateOrder::Dmy);
    let upload = Upload { collection, file, content, is_day_first, is_external: reading.external };
    let uploaded = collections.upload(&caller.client, upload).await?;
    caller.client.note_action("collection.upload", detail).await?;
    Ok(Json(uploaded))
}

pub(crate) async fn purposes(State(api): State<Api>, _: Caller) -> Json<BTreeMap<String, String>> {
    Json(api.collections.map(|collections| collections.purposes()).unwrap_or_default())
}
