//! The routes that steer runs.

use std::time::Duration;

use axum::{Json, extract::State, response::IntoResponse};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use tidegate_engine::{
    Error, RunId,
    json::decode_object,
    ops::{BulkAction, BulkOutcome},
    runs::{Moved, Origin, Run},
};

use crate::{
    Api,
    auth::Caller,
    extract::{IdempotencyKey, JsonBody, Path, Wait},
    problem::Problem,
    runs,
};

/// A handler that calls the client's method of the same name, and answers with the run.
macro_rules! action {
    ($($name:ident),+) => {$(
        pub(crate) async fn $name(State(api): State<Api>, caller: Caller, Path(id): Path<RunId>, wait: Wait) -> Result<Json<Run>, Problem> {
            caller.client.$name(id, &caller.key.name).await?;
            Ok(Json(wait.for_run(&api, &caller.client, id).await?))
        }
    )+};
}

action!(cancel, pause, resume, retry, wake);

pub(crate) async fn retry_all(caller: Caller, JsonBody(body): JsonBody) -> Result<Json<BulkOutcome>, Problem> {
    Ok(Json(caller.client.in_bulk(BulkAction::Retry, &decode_object("", &body)?, &caller.key.name).await?))
}

pub(crate) async fn cancel_all(caller: Caller, JsonBody(body): JsonBody) -> Result<Json<BulkOutcome>, Problem> {
    Ok(Json(caller.client.in_bulk(BulkAction::Cancel, &decode_object("", &body)?, &caller.key.name).await?))
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct Fork {
    step: i32,
    patch: Option<Value>,
}

pub(crate) async fn fork(
    State(api): State<Api>,
    caller: Caller,
    Path(id): Path<RunId>,
    wait: Wait,
    IdempotencyKey(key): IdempotencyKey,
    JsonBody(body): JsonBody,
) -> Result<impl IntoResponse, Problem> {
    let Fork { step, patch } = decode_object("", &body)?;
    let fork = caller.client.fork_once(id, step, patch, key.as_deref(), &caller.key.name).await?;
    runs::started(&api, &caller, wait, fork).await
}

pub(crate) async fn origin(caller: Caller, Path(id): Path<RunId>) -> Result<Json<Option<Origin>>, Problem> {
    Ok(Json(caller.client.origin(id).await?))
}

pub(crate) async fn signal(
    State(api): State<Api>,
    caller: Caller,
    Path((id, name)): Path<(RunId, String)>,
    wait: Wait,
    IdempotencyKey(key): IdempotencyKey,
    JsonBody(payload): JsonBody,
) -> Result<Json<Run>, Problem> {
    caller.client.signal(id, &name, payload, key.as_deref(), &caller.key.name).await?;
    Ok(Json(wait.for_run(&api, &caller.client, id).await?))
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct Move {
    version: i32,
    patch: Option<Value>,
}

pub(crate) async fn move_run(
    caller: Caller,
    Path(id): Path<RunId>,
    JsonBody(body): JsonBody,
) -> Result<Json<Run>, Problem> {
    let Move { version, patch } = decode_object("", &body)?;
    caller.client.move_run(id, version, patch, &caller.key.name).await?;
    Ok(Json(caller.client.run(id).await?))
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct MoveAll {
    workflow: String,
    version: i32,
    patch: Option<Value>,
    #[serde(default)]
    dry_run: bool,
}

pub(crate) async fn move_runs(caller: Caller, JsonBody(body): JsonBody) -> Result<Json<Moved>, Problem> {
    let MoveAll { workflow, version, patch, dry_run } = decode_object("", &body)?;
    Ok(Json(caller.client.move_runs(&workflow, version, patch, dry_run, &caller.key.name).await?))
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct Prune {
    older_than_seconds: f64,
}

#[derive(Serialize, JsonSchema)]
pub(crate) struct Pruned {
    pruned: u64,
}

pub(crate) async fn prune(caller: Caller, JsonBody(body): JsonBody) -> Result<Json<Pruned>, Problem> {
    let age = Duration::try_from_secs_f64(decode_object::<Prune>("", &body)?.older_than_seconds);
    let age = age.map_err(|_| Error::invalid("older_than_seconds", "must be a number of seconds, from 0 up"))?;
    Ok(Json(Pruned { pruned: caller.client.prune(age).await? }))
}
