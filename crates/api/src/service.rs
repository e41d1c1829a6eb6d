//! Routes about the service itself.

use std::time::Duration;

use axum::{
    Json,
    extract::State,
    http::{Method, StatusCode, Uri},
};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use tidegate_engine::{Error, Graph, runs::Page};

use crate::{
    Api,
    auth::Caller,
    extract::{Path, Query},
    problem::Problem,
};

const READY_WITHIN: Duration = Duration::from_secs(2);

#[derive(Serialize, JsonSchema)]
pub(crate) struct Status {
    status: &'static str,
}

pub(crate) async fn health() -> Json<Status> {
    Json(Status { status: "ok" })
}

pub(crate) async fn ready(State(api): State<Api>) -> Result<Json<Status>, Problem> {
    match tokio::time::timeout(READY_WITHIN, api.engine.ping()).await {
        Ok(Ok(())) => Ok(Json(Status { status: "ready" })),
        Ok(Err(error)) if error.refusal_to_write().is_some() => Err(error.into()),
        _ => Err(Problem::new(
            StatusCode::SERVICE_UNAVAILABLE,
            "the database does not answer; check that Postgres is running",
        )),
    }
}

pub(crate) async fn workflows(State(api): State<Api>, _: Caller) -> Result<Json<Page<Graph>>, Problem> {
    Ok(Json(Page::whole(api.engine.manifests().await?)))
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct Version {
    version: Option<i32>,
}

pub(crate) async fn graph(
    State(api): State<Api>,
    _: Caller,
    Path(name): Path<String>,
    Query(query): Query<Version>,
) -> Result<String, Problem> {
    match api.engine.manifest(&name, query.version).await {
        Err(unknown @ Error::Invalid { .. }) => Err(Problem::new(StatusCode::NOT_FOUND, unknown.to_string())),
        graph => Ok(graph?.to_mermaid()),
    }
}

pub(crate) async fn no_such_route(uri: Uri, caller: Result<Caller, Problem>) -> Problem {
    match caller {
        Err(refusal) if uri.path().starts_with("/v1") => refusal,
        _ => Problem::new(StatusCode::NOT_FOUND, format!("there is no route {}; runs are under /v1/runs", uri.path())),
    }
}

pub(crate) async fn wrong_method(method: Method, uri: Uri) -> Problem {
    Problem::new(
        StatusCode::METHOD_NOT_ALLOWED,
        format!("{} does not take {method}; the `Allow` header lists what it takes", uri.path()),
    )
}
