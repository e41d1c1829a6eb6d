//! `/v1/runs`.

use axum::{
    Json,
    extract::State,
    http::{StatusCode, header},
    response::IntoResponse,
};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Map, Value};
use tidegate_engine::{
    Error, RunId, Submission, json,
    ops::Trace,
    runs::{GateVisit, NodeTally, Page, Run, RunFilter, Step, StepFilter, Submitted},
};

use crate::{
    Api,
    auth::Caller,
    extract::{IdempotencyKey, JsonBody, Path, Query, Wait},
    problem::Problem,
};

pub(crate) async fn submit(
    State(api): State<Api>,
    caller: Caller,
    wait: Wait,
    IdempotencyKey(key): IdempotencyKey,
    JsonBody(body): JsonBody,
) -> Result<impl IntoResponse, Problem> {
    let mut submission: Submission = json::decode_object("", &body)?;
    submission.idempotency_key = submission.idempotency_key.or(key);
    started(&api, &caller, wait, caller.client.submit(submission).await?).await
}

/// The answer to a request that started a run, or that repeats one which did.
pub(crate) async fn started(
    api: &Api,
    caller: &Caller,
    wait: Wait,
    submitted: Submitted,
) -> Result<impl IntoResponse + use<>, Problem> {
    let run = wait.for_run(api, &caller.client, submitted.id).await?;
    let status = if submitted.created { StatusCode::CREATED } else { StatusCode::OK };
    Ok((status, [(header::LOCATION, format!("/v1/runs/{}", run.id))], Json(run)))
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct Batch {
    #[schemars(with = "Vec<crate::openapi::AnySubmission>")]
    items: Vec<Value>,
}

pub(crate) async fn submit_batch(
    caller: Caller,
    IdempotencyKey(key): IdempotencyKey,
    JsonBody(body): JsonBody,
) -> Result<impl IntoResponse, Problem> {
    let items = match body {
        Value::Array(items) => items,
        body => json::decode_object::<Batch>("", &body)?.items,
    };
    let read = |(place, item): (usize, &Value)| {
        let mut submission: Submission = json::decode_object(&format!("items[{place}]"), item)?;
        submission.idempotency_key = submission.idempotency_key.or_else(|| Some(format!("{}#{place}", key.as_ref()?)));
        Ok(submission)
    };
    let submitted =
        caller.client.submit_batch(items.iter().enumerate().map(read).collect::<Result<_, Error>>()?).await?;
    let status = if submitted.iter().any(|run| run.created) { StatusCode::CREATED } else { StatusCode::OK };
    let runs = caller.client.runs_by_id(&Vec::from_iter(submitted.iter().map(|run| run.id))).await?;
    Ok((status, Json(Page::whole(runs))))
}

pub(crate) async fn list(caller: Caller, Query(filter): Query<RunFilter>) -> Result<Json<Page<Run>>, Problem> {
    Ok(Json(caller.client.runs(&filter).await.map_err(Problem::bad_request)?))
}

pub(crate) async fn get(
    State(api): State<Api>,
    caller: Caller,
    Path(id): Path<RunId>,
    wait: Wait,
) -> Result<Json<Run>, Problem> {
    Ok(Json(wait.for_run(&api, &caller.client, id).await?))
}

pub(crate) async fn steps(
    caller: Caller,
    Path(id): Path<RunId>,
    Query(filter): Query<StepFilter>,
) -> Result<Json<Page<Step>>, Problem> {
    Ok(Json(caller.client.steps_where(id, &filter).await.map_err(Problem::bad_request)?))
}

pub(crate) async fn nodes(caller: Caller, Path(id): Path<RunId>) -> Result<Json<Page<NodeTally>>, Problem> {
    Ok(Json(Page::whole(caller.client.node_tallies(id).await?)))
}

pub(crate) async fn gates(caller: Caller, Path(id): Path<RunId>) -> Result<Json<Page<GateVisit>>, Problem> {
    Ok(Json(Page::whole(caller.client.gates_of(id).await?)))
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct AsOf {
    /// As this step left it.
    step: Option<i32>,
    /// As this step found it, which is what a fork patches.
    before: Option<i32>,
}

pub(crate) async fn state(
    caller: Caller,
    Path(id): Path<RunId>,
    Query(as_of): Query<AsOf>,
) -> Result<Json<Map<String, Value>>, Problem> {
    Ok(Json(match as_of {
        AsOf { step, before: None } => caller.client.state(id, step).await?,
        AsOf { step: None, before: Some(step) } => caller.client.state_before(id, step).await?,
        _ => return Err(Problem::bad_request(Error::invalid("before", "give it or `step`, not both"))),
    }))
}

pub(crate) async fn trace(caller: Caller, Path(id): Path<RunId>) -> Result<Json<Trace>, Problem> {
    Ok(Json(caller.client.trace(id).await?))
}

pub(crate) async fn artifact(
    caller: Caller,
    Path((id, name)): Path<(RunId, String)>,
) -> Result<impl IntoResponse, Problem> {
    let artifact = caller.client.artifact(id, &name).await?;
    let name = [(header::CONTENT_DISPOSITION, format!("inline; filename=\"{}\"", artifact.name))];
    Ok((inert(artifact.media_type), name, artifact.content))
}

/// The headers of a model's or a submitter's text: a browser may show it, but runs and fetches nothing for it.
pub(crate) fn inert(media_type: String) -> [(header::HeaderName, String); 3] {
    [
        (header::CONTENT_TYPE, media_type),
        (header::CONTENT_SECURITY_POLICY, "sandbox; default-src 'none'; style-src 'unsafe-inline'".to_owned()),
        (header::X_CONTENT_TYPE_OPTIONS, "nosniff".to_owned()),
    ]
}
