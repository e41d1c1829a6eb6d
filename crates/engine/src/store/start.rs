//! Creating runs, through the SQL function that scripts use too.

use chrono::{DateTime, Utc};
use serde::Serialize;
use serde_json::Value;
use sqlx::PgConnection;

use crate::{
    model::{budget::Budget, error::Error, ids::RunId, people::Person, thread::IfBusy},
    store::{threads, write::text},
};

/// A value of the type `tidegate.run_request`.
#[derive(Debug, Serialize)]
pub(crate) struct RunRequest {
    pub id: RunId,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub submitted_by: Option<Person>,
    pub tenant: String,
    pub workflow: String,
    pub version: i32,
    pub input: Value,
    pub input_checked: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub project: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub priority: Option<i16>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub idempotency_key: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub start_at: Option<DateTime<Utc>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub deadline_seconds: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub execution_seconds: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub forked_from: Option<RunId>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub forked_step: Option<i32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub schedule: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub budget: Option<Budget>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub thread: Option<String>,
    #[serde(skip)]
    pub if_busy: IfBusy,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub context: Option<Value>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub title: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub words: Option<Vec<String>>,
}

impl RunRequest {
    pub fn new(tenant: &str, workflow: &str, version: i32, input: Value) -> Self {
        Self {
            id: RunId::generate(),
            submitted_by: None,
            tenant: tenant.to_owned(),
            workflow: workflow.to_owned(),
            version,
            input,
            input_checked: false,
            project: None,
            priority: None,
            idempotency_key: None,
            start_at: None,
            deadline_seconds: None,
            execution_seconds: None,
            forked_from: None,
            forked_step: None,
            schedule: None,
            budget: None,
            thread: None,
            if_busy: IfBusy::default(),
            context: None,
            title: None,
            words: None,
        }
    }
}

/// Creates each run with its first job. After a conflict among several, the caller must roll back.
pub(crate) async fn start_runs(conn: &mut PgConnection, requests: &[RunRequest]) -> Result<Vec<Submitted>, Error> {
    if requests.iter().all(|request| request.thread.is_none()) {
        return create(conn, requests).await;
    }
    let mut tx = sqlx::Connection::begin(conn).await?;
    let submitted = create(&mut tx, requests).await?;
    let created = requests.iter().zip(&submitted).filter(|(_, run)| run.created);
    let mut joining = Vec::from_iter(created.filter_map(|(request, _)| Some((request.thread.as_deref()?, request))));
    // In key order, so that two batches cannot deadlock. The sort keeps each thread's own order.
    joining.sort_by_key(|(thread, _)| *thread);
    for (thread, request) in joining {
        threads::join(&mut tx, &request.tenant, thread, request.id, request.if_busy).await?;
    }
    tx.commit().await?;
    Ok(submitted)
}

async fn create(conn: &mut PgConnection, requests: &[RunRequest]) -> Result<Vec<Submitted>, Error> {
    let query = sqlx::query_as("SELECT run, created, differs FROM tidegate.start_runs($1::json)");
    let answers: Vec<(RunId, bool, bool)> = query.bind(text(&requests)?).fetch_all(conn).await?;
    let check = |((id, created, differs), request): ((RunId, bool, bool), &RunRequest)| match &request.idempotency_key {
        Some(key) if differs => Err(Error::Conflict(format!(
            "the idempotency key {key:?} started run {id} with a different request; repeat that request, or use a new key"
        ))),
        _ => Ok(Submitted { id, created }),
    };
    answers.into_iter().zip(requests).map(check).collect()
}

/// An accepted [`Submission`](crate::Submission).
#[derive(Debug, Clone, Copy)]
#[non_exhaustive]
pub struct Submitted {
    /// The run.
    pub id: RunId,
    /// False if the idempotency key was known, and the run is the earlier one.
    pub created: bool,
}

pub(crate) async fn start_one(conn: &mut PgConnection, request: RunRequest) -> Result<Submitted, Error> {
    start_runs(conn, &[request]).await?.pop().ok_or_else(|| sqlx::Error::RowNotFound.into())
}
