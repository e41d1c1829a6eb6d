//! Creating runs, through the SQL function that scripts use too.

use chrono::{DateTime, Utc};
use serde::Serialize;
use serde_json::Value;
use sqlx::PgConnection;

use super::write::text;
use crate::{Budget, Error, RunId, Submitted};

/// A value of the type `tidegate.run_request`.
#[derive(Debug, Serialize)]
pub(crate) struct RunRequest {
    pub id: RunId,
    pub tenant: String,
    pub workflow: String,
    pub version: i32,
    pub input: Value,
    pub input_checked: bool,
    pub project: Option<String>,
    pub priority: Option<i16>,
    pub idempotency_key: Option<String>,
    pub start_at: Option<DateTime<Utc>>,
    pub deadline_seconds: Option<f64>,
    pub execution_seconds: Option<f64>,
    pub forked_from: Option<RunId>,
    pub forked_step: Option<i32>,
    pub schedule: Option<String>,
    pub budget: Option<Budget>,
}

impl RunRequest {
    pub fn new(tenant: &str, workflow: &str, version: i32, input: Value) -> Self {
        Self {
            id: RunId::generate(),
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
        }
    }
}

/// Creates each run with its first job. After a conflict among several, the caller must roll back.
pub(crate) async fn start_runs(conn: &mut PgConnection, requests: &[RunRequest]) -> Result<Vec<Submitted>, Error> {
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
