//! Listing and removing the files and the documents of a collection.

use axum::{Json, extract::State};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;
use tidegate_engine::{Error, runs::Page};

use super::having;
use crate::{
    Api,
    auth::Caller,
    extract::{Path, Query},
    problem::Problem,
};

/// A file that a collection was filled from.
#[derive(Debug, Clone, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct FileInfo {
    /// The name of an upload, or the whole path or URL that was imported.
    pub file: String,
    /// How many documents it holds.
    pub documents: u64,
}

impl FileInfo {
    /// The `file` that holds so many `documents`.
    pub fn new(file: String, documents: u64) -> Self {
        Self { file, documents }
    }
}

/// A document of a collection.
#[derive(Debug, Clone, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct DocumentInfo {
    /// What names it in its collection.
    pub key: String,
    /// Its title.
    pub title: String,
    /// The start of its text.
    pub opening: String,
    /// The files that hold it; none if a workflow stored it.
    pub files: Vec<String>,
}

impl DocumentInfo {
    /// From its fields, in order.
    pub fn new(key: String, title: String, opening: String, files: Vec<String>) -> Self {
        Self { key, title, opening, files }
    }
}

/// Which documents to list.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct DocumentFilter {
    /// Only those of this file.
    pub file: Option<String>,
    /// The `next` of the page before.
    pub cursor: Option<String>,
    /// The size of the page; 50 by default.
    pub limit: Option<u32>,
}

/// What to take out of a collection.
#[derive(Debug, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Removal {
    /// A file, with the documents that no other holds.
    File(String),
    /// One document, by its key.
    Document(String),
}

#[derive(Serialize, JsonSchema)]
pub(crate) struct Removed {
    /// How many documents went.
    removed: u64,
}

pub(crate) async fn list(
    State(api): State<Api>,
    caller: Caller,
    Path(name): Path<String>,
) -> Result<Json<Page<FileInfo>>, Problem> {
    Ok(Json(Page::whole(having(&api, &caller, &name).await?.files(&caller.client, &name).await?)))
}

pub(crate) async fn documents(
    State(api): State<Api>,
    caller: Caller,
    Path(name): Path<String>,
    Query(filter): Query<DocumentFilter>,
) -> Result<Json<Page<DocumentInfo>>, Problem> {
    match having(&api, &caller, &name).await?.documents(&caller.client, &name, &filter).await {
        Err(invalid @ Error::Invalid { .. }) => Err(Problem::bad_request(invalid)),
        page => Ok(Json(page?)),
    }
}

pub(crate) async fn remove_file(
    State(api): State<Api>,
    caller: Caller,
    Path((name, file)): Path<(String, String)>,
) -> Result<Json<Removed>, Problem> {
    remove(&api, &caller, &name, Removal::File(file)).await
}

pub(crate) async fn remove_document(
    State(api): State<Api>,
    caller: Caller,
    Path((name, key)): Path<(String, String)>,
) -> Result<Json<Removed>, Problem> {
    remove(&api, &caller, &name, Removal::Document(key)).await
}

async fn remove(api: &Api, caller: &Caller, name: &str, what: Removal) -> Result<Json<Removed>, Problem> {
    let removed = having(api, caller, name).await?.remove(&caller.client, name, &what).await?;
    caller.client.note_action("collection.remove", json!({ "collection": name, "what": what })).await?;
    Ok(Json(Removed { removed }))
}
