//! What reviewers decided, and backtests. A backtest is a run, and is read as one.

use axum::{
    Json,
    extract::State,
    http::{StatusCode, header},
    response::{IntoResponse, Response},
};
use serde_json::{Value, json};
use tidegate_backtest::{Plan, Request, ReviewFilter, Reviews};
use tidegate_engine::{json::decode_object, runs::Run};

use crate::{
    Api,
    auth::Caller,
    extract::{IdempotencyKey, JsonBody, Path, Query},
    problem::Problem,
};

pub(crate) const JSON_LINES: &str = "application/jsonl";

pub(crate) async fn reviews(
    caller: Caller,
    Path(name): Path<String>,
    Query(filter): Query<ReviewFilter>,
) -> Result<Json<Reviews>, Problem> {
    Ok(Json(tidegate_backtest::reviews(&caller.client, &name, &filter).await.map_err(Problem::bad_request)?))
}

pub(crate) async fn pairs(
    caller: Caller,
    Path(name): Path<String>,
    Query(filter): Query<ReviewFilter>,
) -> Result<Response, Problem> {
    let (pairs, has_more) =
        tidegate_backtest::pairs(&caller.client, &name, &filter).await.map_err(Problem::bad_request)?;
    let lines = String::from_iter(pairs.iter().map(|pair| format!("{}\n", json!(pair))));
    Ok(([(header::CONTENT_TYPE, JSON_LINES)], [("x-has-more", has_more.to_string())], lines).into_response())
}

async fn planned(api: &Api, caller: &Caller, body: &Value) -> Result<(Plan, Request), Problem> {
    let absent =
        || Problem::new(StatusCode::NOT_FOUND, "this server has no models to backtest with; use `tidegate serve`");
    let (gateway, request) = (api.gateway.as_deref().ok_or_else(absent)?, decode_object("", body)?);
    Ok((tidegate_backtest::plan(&caller.client, gateway, &request).await?, request))
}

pub(crate) async fn plan(
    State(api): State<Api>,
    caller: Caller,
    JsonBody(body): JsonBody,
) -> Result<Json<Plan>, Problem> {
    Ok(Json(planned(&api, &caller, &body).await?.0))
}

pub(crate) async fn start(
    State(api): State<Api>,
    caller: Caller,
    IdempotencyKey(key): IdempotencyKey,
    JsonBody(body): JsonBody,
) -> Result<(StatusCode, Json<Run>), Problem> {
    let (plan, request) = planned(&api, &caller, &body).await?;
    let started = plan.start(&caller.client, key.or(request.idempotency_key), true).await?;
    Ok((if started.created { StatusCode::CREATED } else { StatusCode::OK }, Json(caller.client.run(started.id).await?)))
}
