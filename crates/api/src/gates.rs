//! `/v1/gates`.

use axum::{Json, extract::State};
use tidegate_engine::{
    GateId,
    runs::{GateVisit, Page, Run},
};

use crate::{
    Api,
    auth::Caller,
    extract::{JsonBody, Paging, Path, Query, Wait},
    problem::Problem,
};

pub(crate) async fn list(caller: Caller, Query(paging): Query<Paging>) -> Result<Json<Page<GateVisit>>, Problem> {
    let gates = caller.client.open_gates(paging.cursor.as_deref(), paging.limit.unwrap_or(50)).await;
    Ok(Json(gates.map_err(Problem::bad_request)?))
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
