//! Starting runs.

use chrono::{DateTime, Datelike, Utc};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::Value;
use sqlx::PgConnection;

use super::check_label;
use crate::{
    Budget, Client, Error, RunId,
    hints::Hint,
    json,
    store::{
        self,
        start::{RunRequest, start_runs},
    },
    workflow::Question,
};

/// A hundred years, in seconds.
pub(crate) const LONGEST_DEADLINE: f64 = 36_500.0 * 86_400.0;

/// A request for a run. As JSON, it is the body of `POST /v1/runs`.
#[derive(Debug, Clone, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Submission {
    /// The workflow's name.
    pub workflow: String,
    /// Its input.
    pub input: Value,
    /// The version to run. The default is the highest that the engine holds.
    pub version: Option<i32>,
    /// A label to filter runs by.
    pub project: Option<String>,
    /// Among a tenant's steps, those of a run with a higher priority are claimed first. The default is 0.
    pub priority: Option<i16>,
    /// The first step does not start before this.
    #[serde(default, deserialize_with = "json::optional_time")]
    pub start_at: Option<DateTime<Utc>>,
    /// Replaces the workflow's [deadline](crate::Workflow::deadline).
    pub deadline_seconds: Option<f64>,
    /// Replaces the workflow's [deadline of executing time](crate::Workflow::execution_deadline).
    pub execution_seconds: Option<f64>,
    /// What the run and its children may spend before it parks for a raise.
    pub budget: Option<Budget>,
    /// Submitting again with the same key gives the same run.
    pub idempotency_key: Option<String>,
}

impl Submission {
    /// A run of `workflow` on `input`, to start now.
    pub fn new(workflow: impl Into<String>, input: impl Into<Value>) -> Self {
        Self {
            workflow: workflow.into(),
            input: input.into(),
            version: None,
            project: None,
            priority: None,
            start_at: None,
            deadline_seconds: None,
            execution_seconds: None,
            budget: None,
            idempotency_key: None,
        }
    }
}

/// An accepted [`Submission`].
#[derive(Debug, Clone, Copy)]
#[non_exhaustive]
pub struct Submitted {
    /// The run.
    pub id: RunId,
    /// False if the idempotency key was known, and the run is the earlier one.
    pub created: bool,
}

impl Client {
    /// Checks `submission` and enqueues its first step.
    pub async fn submit(&self, submission: Submission) -> Result<Submitted, Error> {
        let request = self.admit(submission).await?;
        let mut line = self.engine.lines().take().await?;
        let submitted = start_one(&mut line, request).await?;
        self.engine.lines().keep(line);
        self.engine.hints().announce([Hint::Jobs]);
        Ok(submitted)
    }

    /// Like [`submit`](Self::submit), inside the caller's transaction: the run exists if that commits.
    /// Workers find it at their next poll.
    pub async fn submit_in(&self, transaction: &mut PgConnection, submission: Submission) -> Result<Submitted, Error> {
        start_one(transaction, self.admit(submission).await?).await
    }

    /// Submits all of `submissions` or, if any is refused, none. The answers are in their order.
    pub async fn submit_batch(&self, submissions: Vec<Submission>) -> Result<Vec<Submitted>, Error> {
        let (size, limit) = (submissions.len(), self.engine.limits().batch);
        if size > limit {
            let message = format!("has {size} runs, over the limit of {limit}; split it or raise `limits.batch`");
            return Err(Error::invalid("items", message));
        }
        let mut requests = Vec::with_capacity(size);
        for (place, submission) in submissions.into_iter().enumerate() {
            requests.push(self.admit(submission).await.map_err(|error| error.within(&format!("items[{place}]")))?);
        }
        let mut tx = store::begin(self.pool()).await?;
        let submitted = start_runs(&mut tx, &requests).await?;
        tx.commit().await?;
        self.engine.hints().announce([Hint::Jobs]);
        Ok(submitted)
    }

    /// Says whether `submission` would be accepted, and writes nothing.
    pub async fn check(&self, submission: &Submission) -> Result<(), Error> {
        self.admit(submission.clone()).await.map(drop)
    }

    pub(crate) async fn admit(&self, submission: Submission) -> Result<RunRequest, Error> {
        let Submission {
            workflow,
            mut input,
            version,
            project,
            priority,
            start_at,
            deadline_seconds,
            execution_seconds,
            budget,
            idempotency_key,
        } = submission;
        budget.iter().try_for_each(|budget| budget.check("budget"))?;
        let definition = self.engine.version_of(&workflow, version)?;
        check_label("tenant", &self.tenant)?;
        project.iter().try_for_each(|project| check_label("project", project))?;
        idempotency_key.iter().try_for_each(|key| check_label("idempotency_key", key))?;
        // The deadline counts from it, and must stay within four digits too.
        if start_at.is_some_and(|start| !(1..=9000).contains(&start.year())) {
            return Err(Error::invalid("start_at", "must be in the years 1 to 9000"));
        }
        for (field, limit) in [("deadline_seconds", deadline_seconds), ("execution_seconds", execution_seconds)] {
            if limit.is_some_and(|limit| !(0.001..=LONGEST_DEADLINE).contains(&limit)) {
                return Err(Error::invalid(
                    field,
                    "must be from a millisecond to a hundred years; leave it out for none",
                ));
            }
        }
        self.engine.limits().admit_input("input", &mut input)?;
        json::require_shape("input", Some(&definition.graph.input_schema), &input)?;
        (definition.check_input)(Question::about(self, input.clone())).await?;
        let plain = RunRequest::new(&self.tenant, &workflow, definition.graph.version, input);
        Ok(RunRequest {
            input_checked: true,
            project,
            priority,
            idempotency_key,
            start_at,
            deadline_seconds,
            execution_seconds,
            budget,
            ..plain
        })
    }
}

pub(crate) async fn start_one(conn: &mut PgConnection, request: RunRequest) -> Result<Submitted, Error> {
    start_runs(conn, &[request]).await?.pop().ok_or_else(|| sqlx::Error::RowNotFound.into())
}
