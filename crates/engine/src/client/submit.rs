//! Starting runs.

use std::collections::{HashMap, hash_map::Entry};

use chrono::{DateTime, Datelike, Utc};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::Value;
use sqlx::PgConnection;

use crate::{
    catalog::{
        checks::{About, Question},
        known::Known,
    },
    client::handle::Client,
    machine::hint::Hint,
    model::{
        budget::Budget, error::Error, json, limits::check_label, sandbox::LOWEST_PRIORITY, thread::IfBusy,
        time::LONGEST_DEADLINE, words::words,
    },
    store::{
        connection::begin,
        start::{RunRequest, Submitted, start_one, start_runs},
        threads,
    },
};

/// A request for a run. As JSON, it is the body of `POST /v1/runs`.
#[derive(Debug, Clone, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Submission {
    /// The workflow's name.
    pub workflow: String,
    /// Its input.
    pub input: Value,
    /// The version to run. The default is the highest that this program holds, or else that a live worker holds.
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
    /// Runs with the same key go one at a time, in order.
    pub thread: Option<String>,
    /// What to do if the thread has a run that has not ended. The default is `enqueue`.
    pub if_busy: Option<IfBusy>,
    /// Settings for the run and its children, beside the input.
    pub context: Option<Value>,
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
            thread: None,
            if_busy: None,
            context: None,
        }
    }
}

impl Client {
    /// Checks `submission` and enqueues its first step.
    pub async fn submit(&self, submission: Submission) -> Result<Submitted, Error> {
        self.start(self.admit(submission).await?).await
    }

    #[crate::model::compiled_once]
    pub(super) async fn start(&self, request: RunRequest) -> Result<Submitted, Error> {
        let (replaces, mut line) = (request.if_busy == IfBusy::Replace, self.db.lines().take().await?);
        let submitted = start_one(&mut line, request).await?;
        self.db.lines().keep(line);
        self.tell_of_new_runs(replaces).await;
        Ok(submitted)
    }

    /// Like [`submit`](Self::submit), inside the caller's transaction: the run exists if that commits.
    /// Workers find it at their next poll.
    pub async fn submit_in(&self, transaction: &mut PgConnection, submission: Submission) -> Result<Submitted, Error> {
        start_one(transaction, self.admit(submission).await?).await
    }

    /// Submits all of `submissions` or, if any is refused, none. The answers are in their order.
    #[crate::model::compiled_once]
    pub async fn submit_batch(&self, submissions: Vec<Submission>) -> Result<Vec<Submitted>, Error> {
        let (size, limit) = (submissions.len(), self.db.limits().batch);
        if size > limit {
            let message = format!("has {size} runs, over the limit of {limit}; split it or raise `limits.batch`");
            return Err(Error::invalid("items", message));
        }
        let (mut requests, mut workflows) = (Vec::with_capacity(size), HashMap::new());
        for (place, submission) in submissions.into_iter().enumerate() {
            let within = |error: Error| error.within(&format!("items[{place}]"));
            let known = match workflows.entry((submission.workflow.clone(), submission.version)) {
                Entry::Occupied(found) => found.into_mut(),
                Entry::Vacant(missing) => {
                    missing.insert(self.catalog.find(&submission.workflow, submission.version).await.map_err(within)?)
                }
            };
            requests.push(self.admit_to(known, submission).await.map_err(within)?);
        }
        let replaces = requests.iter().any(|request| request.if_busy == IfBusy::Replace);
        let mut tx = begin(self.pool()).await?;
        let submitted = start_runs(&mut tx, &requests).await?;
        tx.commit().await?;
        self.tell_of_new_runs(replaces).await;
        Ok(submitted)
    }

    /// Says whether `submission` would be accepted, and writes nothing.
    pub async fn check(&self, submission: &Submission) -> Result<(), Error> {
        self.admit(submission.clone()).await.map(drop)
    }

    async fn tell_of_new_runs(&self, replace_others: bool) {
        self.db.hints().announce([Hint::Jobs]);
        // The runs are stored, so this is no failure of the submit: any worker makes up for it.
        if replace_others && let Err(error) = threads::pass_turns(&self.db).await {
            tracing::debug!(%error, "the runs that were replaced are left to a worker");
        }
    }

    pub(crate) async fn admit(&self, submission: Submission) -> Result<RunRequest, Error> {
        let known = self.catalog.find(&submission.workflow, submission.version).await?;
        self.admit_to(&known, submission).await
    }

    #[crate::model::compiled_once]
    async fn admit_to(&self, known: &Known, submission: Submission) -> Result<RunRequest, Error> {
        let Submission {
            workflow,
            mut input,
            version: _,
            project,
            priority,
            start_at,
            deadline_seconds,
            execution_seconds,
            budget,
            idempotency_key,
            thread,
            if_busy,
            mut context,
        } = submission;
        budget.iter().try_for_each(|budget| budget.check("budget"))?;
        thread.iter().try_for_each(|thread| check_label("thread", thread))?;
        if if_busy.is_some() && thread.is_none() {
            return Err(Error::invalid("if_busy", "is about a thread, and none is named; give `thread` too"));
        }
        context.iter_mut().try_for_each(|context| self.db.limits().admit_input("context", context))?;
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
        self.db.limits().admit_input("input", &mut input)?;
        let question = Question::new(&self.db, &self.tenant, About::Input, input.clone());
        let input_checked =
            known.check(Question { thread: thread.clone(), context: context.clone(), ..question }, None).await?;
        let title = known.graph.first_title(&input);
        let plain = RunRequest::new(&self.tenant, &workflow, known.graph.version, input);
        Ok(RunRequest {
            submitted_by: Some(self.actor.clone()),
            input_checked,
            words: title.as_deref().map(words),
            title,
            thread,
            if_busy: if_busy.unwrap_or_default(),
            context,
            project,
            priority: priority.map(|priority| priority.max(LOWEST_PRIORITY)),
            idempotency_key,
            start_at,
            deadline_seconds,
            execution_seconds,
            budget,
            ..plain
        })
    }
}
