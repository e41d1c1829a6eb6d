//! `/v1/schedules`.

use axum::{Json, extract::State, http::StatusCode, response::IntoResponse};
use tidegate_engine::{
    json::decode_object,
    runs::{Page, Schedule},
};

use crate::{
    Api,
    auth::Caller,
    extract::{IdempotencyKey, JsonBody, Path, Wait},
    problem::Problem,
    runs,
};

pub(crate) async fn list(caller: Caller) -> Result<Json<Page<Schedule>>, Problem> {
    Ok(Json(Page::whole(caller.client.schedules().await?)))
}

pub(crate) async fn get(caller: Caller, Path(name): Path<String>) -> Result<Json<Schedule>, Problem> {
    Ok(Json(caller.client.schedule(&name).await?))
}

pub(crate) async fn set(
    caller: Caller,
    Path(name): Path<String>,
    JsonBody(spec): JsonBody,
) -> Result<Json<Schedule>, Problem> {
    Ok(Json(caller.client.set_schedule(&name, decode_object("", &spec)?).await?))
}

pub(crate) async fn remove(caller: Caller, Path(name): Path<String>) -> Result<StatusCode, Problem> {
    caller.client.remove_schedule(&name).await?;
    Ok(StatusCode::NO_CONTENT)
}

pub(crate) async fn pause(caller: Caller, Path(name): Path<String>) -> Result<Json<Schedule>, Problem> {
    Ok(Json(caller.client.pause_schedule(&name, true).await?))
}

pub(crate) async fn resume(caller: Caller, Path(name): Path<String>) -> Result<Json<Schedule>, Problem> {
    Ok(Json(caller.client.pause_schedule(&name, false).await?))
}

pub(crate) async fn run(
    State(api): State<Api>,
    caller: Caller,
    Path(name): Path<String>,
    wait: Wait,
    IdempotencyKey(key): IdempotencyKey,
) -> Result<impl IntoResponse, Problem> {
    runs::started(&api, &caller, wait, caller.client.run_schedule(&name, key).await?).await
}
