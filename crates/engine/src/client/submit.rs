//! Starting a run.

use chrono::{DateTime, Datelike, Utc};
use serde::Deserialize;
use serde_json::{Value, json};
use sha2::{Digest, Sha256};
use sqlx::PgConnection;

use super::check_label;
use crate::{Client, Error, Graph, RunId, hints::Hint, json::canonical, store::write::text, workflow::Question};

/// A request for a run. As JSON, it is the body of `POST /v1/runs`.
#[derive(Debug, Clone, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Submission {
    /// The workflow's name.
    pub workflow: String,
    /// Its input.
    pub input: Value,
    /// A label to filter runs by.
    pub project: Option<String>,
    /// Steps of a run with a higher priority are claimed first. The default is 0.
    pub priority: Option<i16>,
    /// The first step does not start before this.
    pub start_at: Option<DateTime<Utc>>,
    /// Submitting again with the same key gives the same run.
    #[serde(skip)]
    pub idempotency_key: Option<String>,
}

impl Submission {
    /// A run of `workflow` on `input`, to start now.
    pub fn new(workflow: impl Into<String>, input: impl Into<Value>) -> Self {
        Self {
            workflow: workflow.into(),
            input: input.into(),
            project: None,
            priority: None,
            start_at: None,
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
    pub async fn submit(&self, mut submission: Submission) -> Result<Submitted, Error> {
        let graph = self.admit(&mut submission).await?;
        let submitted = self.insert(&mut *self.pool().acquire().await?, graph, &submission).await?;
        self.engine.hints().announce([Hint::Jobs]);
        Ok(submitted)
    }

    /// Like [`submit`](Self::submit), inside the caller's transaction: the run exists if that commits.
    /// Workers find it at their next poll.
    pub async fn submit_in(
        &self,
        transaction: &mut PgConnection,
        mut submission: Submission,
    ) -> Result<Submitted, Error> {
        let graph = self.admit(&mut submission).await?;
        self.insert(transaction, graph, &submission).await
    }

    /// Says whether `submission` would be accepted, and writes nothing.
    pub async fn check(&self, submission: &Submission) -> Result<(), Error> {
        self.admit(&mut submission.clone()).await.map(drop)
    }

    async fn admit(&self, submission: &mut Submission) -> Result<&Graph, Error> {
        let definition = self.engine.newest(&submission.workflow)?;
        check_label("tenant", &self.tenant)?;
        submission.project.iter().try_for_each(|project| check_label("project", project))?;
        submission.idempotency_key.iter().try_for_each(|key| check_label("idempotency key", key))?;
        if submission.start_at.is_some_and(|start| !(1..=9999).contains(&start.year())) {
            return Err(Error::invalid("start_at", "must be in the years 1 to 9999"));
        }
        self.engine.limits().admit_input("input", &mut submission.input)?;
        let (pool, tenant) = (self.pool().clone(), self.tenant.clone());
        (definition.check_input)(Question { pool, tenant, value: submission.input.clone(), payload: Value::Null })
            .await?;
        Ok(&definition.graph)
    }

    async fn insert(
        &self,
        conn: &mut PgConnection,
        graph: &Graph,
        submission: &Submission,
    ) -> Result<Submitted, Error> {
        let Submission { workflow, input, project, priority, start_at, idempotency_key } = submission;
        let priority = priority.unwrap_or(0);
        let request_hash = idempotency_key.as_ref().map(|_| {
            let request = json!({ "workflow": workflow, "input": input, "project": project, "priority": priority, "start_at": start_at });
            Sha256::digest(canonical(&request).to_string()).to_vec()
        });
        let created: Option<RunId> = sqlx::query_scalar(
            "WITH run AS (
                 INSERT INTO tidegate.runs (id, tenant, project, workflow, version, priority, input, idempotency_key, request_hash)
                 VALUES ($1, $2, $3, $4, $5, $6, $7::json, $8, $9)
                 ON CONFLICT (tenant, idempotency_key) WHERE idempotency_key IS NOT NULL DO NOTHING
                 RETURNING id
             )
             INSERT INTO tidegate.jobs (run_id, step_id, tenant, workflow, version, priority, node, kind, run_at)
             SELECT id, 1, $2, $4, $5, $6, $10, 'node', greatest($11, tidegate.now()) FROM run
             RETURNING run_id",
        )
        .bind(RunId::generate())
        .bind(&self.tenant)
        .bind(project)
        .bind(workflow)
        .bind(graph.version)
        .bind(priority)
        .bind(text(input)?)
        .bind(idempotency_key)
        .bind(&request_hash)
        .bind(graph.nodes.first().map(|entry| entry.name))
        .bind(start_at)
        .fetch_optional(&mut *conn)
        .await?;
        if let Some(id) = created {
            return Ok(Submitted { id, created: true });
        }
        let (id, earlier_hash): (RunId, Option<Vec<u8>>) =
            sqlx::query_as("SELECT id, request_hash FROM tidegate.runs WHERE tenant = $1 AND idempotency_key = $2")
                .bind(&self.tenant)
                .bind(idempotency_key)
                .fetch_one(conn)
                .await?;
        if earlier_hash != request_hash {
            return Err(Error::Conflict(format!(
                "this idempotency key started run {id} with a different request; repeat that request, or use a new key"
            )));
        }
        Ok(Submitted { id, created: false })
    }
}
