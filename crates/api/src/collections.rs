//! `/v1/collections`. The API knows no embeddings: whoever serves it lends it a [`Collections`].

use axum::{Json, extract::State};
use futures::future::BoxFuture;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use tidegate_engine::{Client, Error, Page};

use crate::{
    Api,
    auth::Caller,
    extract::{Path, Query},
    problem::Problem,
};

/// Reads the collections of a client's tenant.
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
    let is_known = all(&api, &caller).await?.iter().any(|known| known.name == name);
    let collections = api.collections.as_ref().filter(|_| is_known).ok_or_else(|| no_such(&name))?;
    let refusal = match limit.unwrap_or(10) {
        _ if q.trim().is_empty() => Error::invalid("q", "is blank; say what to search for"),
        limit @ 1..=1000 => return Ok(Json(Page::whole(collections.search(&caller.client, &name, &q, limit).await?))),
        _ => Error::invalid("limit", "must be from 1 to 1000"),
    };
    Err(Problem::bad_request(refusal))
}
