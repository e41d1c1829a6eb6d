//! `/v1/gates`.

use axum::{
    Json,
    extract::State,
    http::{Method, StatusCode},
};
use tidegate_engine::{
    GateId,
    runs::{GateCount, GateFilter, GateVisit, Page, Run},
};

use crate::{
    Api,
    auth::Caller,
    extract::{JsonBody, Path, Query, Wait},
    problem::Problem,
};

pub(crate) async fn list(
    State(api): State<Api>,
    caller: Caller,
    Query(filter): Query<GateFilter>,
) -> Result<Json<Page<GateVisit>>, Problem> {
    Ok(Json(caller.client.inbox(&filter, &caller.key, &api.budget_groups).await.map_err(Problem::bad_request)?))
}

pub(crate) async fn count(
    State(api): State<Api>,
    caller: Caller,
    Query(filter): Query<GateFilter>,
) -> Result<Json<Page<GateCount>>, Problem> {
    Ok(Json(Page::whole(caller.client.count_inbox(&filter, &caller.key, &api.budget_groups).await?)))
}

/// `POST` begins or goes on, and `DELETE` stops.
pub(crate) async fn work_on(caller: Caller, method: Method, Path(id): Path<GateId>) -> Result<StatusCode, Problem> {
    caller.client.work_on(id, &caller.key, method == Method::POST).await?;
    Ok(StatusCode::NO_CONTENT)
}

pub(crate) async fn get(caller: Caller, Path(id): Path<GateId>) -> Result<Json<GateVisit>, Problem> {
    Ok(Json(caller.client.gate(id).await?))
}

pub(crate) async fn decide(
    State(api): State<Api>,
    caller: Caller,
    Path(id): Path<GateId>,
    wait: Wait,
    JsonBody(decision): JsonBody,
) -> Result<Json<Run>, Problem> {
    let run = caller.client.decide_as(id, decision, &caller.key, &api.budget_groups).await?;
    Ok(Json(wait.for_run(&api, &caller.client, run).await?))
}
