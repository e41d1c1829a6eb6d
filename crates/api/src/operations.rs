//! The routes that tell an operator how things stand.

use axum::Json;
use schemars::JsonSchema;
use serde::Serialize;
use tidegate_engine::{
    RunId,
    ops::{AuditEntry, AuditFilter, QueueDepth, Stuck, StuckFilter, WorkerInfo},
    outbox::{Delivery, DeliveryFilter},
    runs::Page,
};

use crate::{
    auth::Caller,
    extract::{Path, Query},
    problem::Problem,
};

pub(crate) async fn stuck(caller: Caller, Query(filter): Query<StuckFilter>) -> Result<Json<Page<Stuck>>, Problem> {
    Ok(Json(caller.client.stuck(&filter).await.map_err(Problem::bad_request)?))
}

pub(crate) async fn why_stuck(caller: Caller, Path(id): Path<RunId>) -> Result<Json<Option<Stuck>>, Problem> {
    Ok(Json(caller.client.why_stuck(id).await?))
}

pub(crate) async fn workers(caller: Caller) -> Result<Json<Page<WorkerInfo>>, Problem> {
    Ok(Json(Page::whole(caller.client.workers().await?)))
}

pub(crate) async fn queues(caller: Caller) -> Result<Json<Page<QueueDepth>>, Problem> {
    Ok(Json(Page::whole(caller.client.queues().await?)))
}

pub(crate) async fn audit(
    caller: Caller,
    Query(filter): Query<AuditFilter>,
) -> Result<Json<Page<AuditEntry>>, Problem> {
    Ok(Json(caller.client.audit(&filter).await.map_err(Problem::bad_request)?))
}

pub(crate) async fn deliveries(
    caller: Caller,
    Query(filter): Query<DeliveryFilter>,
) -> Result<Json<Page<Delivery>>, Problem> {
    Ok(Json(caller.client.deliveries(&filter).await.map_err(Problem::bad_request)?))
}

#[derive(Serialize, JsonSchema)]
pub(crate) struct Retried {
    retried: u64,
}

pub(crate) async fn retry_deliveries(caller: Caller) -> Result<Json<Retried>, Problem> {
    Ok(Json(Retried { retried: caller.client.retry_deliveries().await? }))
}
