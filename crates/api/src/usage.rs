//! The ledger, its sums, and the tenant's budget.

use axum::Json;
use tidegate_engine::{
    Call, RunId,
    json::decode_object,
    runs::{Page, Run},
    spend::{Spending, UsageFilter, UsageSum},
};

use crate::{
    auth::Caller,
    extract::{JsonBody, Paging, Path, Query},
    problem::Problem,
};

pub(crate) async fn calls(
    caller: Caller,
    Path(id): Path<RunId>,
    Query(paging): Query<Paging>,
) -> Result<Json<Page<Call>>, Problem> {
    let calls = caller.client.calls(id, paging.cursor.as_deref(), paging.limit.unwrap_or(50)).await;
    Ok(Json(calls.map_err(Problem::bad_request)?))
}

pub(crate) async fn sums(caller: Caller, Query(filter): Query<UsageFilter>) -> Result<Json<Page<UsageSum>>, Problem> {
    Ok(Json(caller.client.usage(&filter).await.map_err(Problem::bad_request)?))
}

pub(crate) async fn budget(caller: Caller) -> Result<Json<Spending>, Problem> {
    Ok(Json(caller.client.daily_budget().await?))
}

pub(crate) async fn set_budget(caller: Caller, JsonBody(budget): JsonBody) -> Result<Json<Spending>, Problem> {
    caller.client.set_daily_budget(decode_object("", &budget)?).await?;
    Ok(Json(caller.client.daily_budget().await?))
}

pub(crate) async fn set_run_budget(
    caller: Caller,
    Path(id): Path<RunId>,
    JsonBody(budget): JsonBody,
) -> Result<Json<Run>, Problem> {
    caller.client.set_run_budget(id, decode_object("", &budget)?).await?;
    Ok(Json(caller.client.run(id).await?))
}
