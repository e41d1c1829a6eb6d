//! A run's result in the cache.

use axum::Json;
use schemars::JsonSchema;
use serde::Serialize;
use tidegate_engine::RunId;

use crate::{auth::Caller, extract::Path, problem::Problem};

#[derive(Serialize, JsonSchema)]
pub(crate) struct Cached {
    /// Whether the cache holds the result that the run made, or was served.
    is_cached: bool,
}

#[derive(Serialize, JsonSchema)]
pub(crate) struct Uncached {
    /// Whether the cache held it.
    was_cached: bool,
}

pub(crate) async fn get(caller: Caller, Path(id): Path<RunId>) -> Result<Json<Cached>, Problem> {
    Ok(Json(Cached { is_cached: caller.client.is_cached(id).await? }))
}

pub(crate) async fn remove(caller: Caller, Path(id): Path<RunId>) -> Result<Json<Uncached>, Problem> {
    Ok(Json(Uncached { was_cached: caller.client.uncache(id).await? }))
}
