//! Retrying and cancelling every run that a filter matches.

use chrono::{DateTime, Utc};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{
    client::{handle::Client, moving::SkippedRun},
    model::{error::Error, ids::RunId, json, status::RunStatus},
    store::connection::read_with_own_plan,
};

/// What to do to each run of a [`Selection`].
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum BulkAction {
    /// [Retry](Client::retry) those that have failed.
    Retry,
    /// [Cancel](Client::cancel) those that have not ended.
    Cancel,
}

/// Which runs to act on. Children go with their roots, and are not matched themselves.
#[derive(Debug, Clone, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Selection {
    /// Only runs of this workflow.
    pub workflow: Option<String>,
    /// Only runs with this status.
    pub status: Option<RunStatus>,
    /// Only runs of this project.
    pub project: Option<String>,
    /// Only runs that this schedule started.
    pub schedule: Option<String>,
    /// Only runs whose error holds this text.
    pub error: Option<String>,
    /// Only runs submitted at or after this.
    #[serde(deserialize_with = "json::optional_time")]
    pub created_after: Option<DateTime<Utc>>,
    /// Only runs submitted before this.
    #[serde(deserialize_with = "json::optional_time")]
    pub created_before: Option<DateTime<Utc>>,
    /// Must be true if there is no filter, so that a forgotten one does not mean every run.
    pub all: bool,
    /// Only say which runs match.
    pub dry_run: bool,
}

/// What came of [`Client::in_bulk`].
#[derive(Debug, Default, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct BulkOutcome {
    /// The runs that were acted on, or that would be.
    pub runs: Vec<RunId>,
    /// Those that changed in the meantime, and were left.
    pub skipped: Vec<SkippedRun>,
    /// Whether nothing was changed.
    pub dry_run: bool,
}

impl Client {
    /// Does `action` to each run of `selection` that it applies to, oldest first and one at a time.
    pub async fn in_bulk(&self, action: BulkAction, selection: &Selection, by: &str) -> Result<BulkOutcome, Error> {
        if *selection == (Selection { dry_run: selection.dry_run, ..Selection::default() }) {
            return Err(Error::invalid("all", "no filter was given; give one, or say `all` to mean every run"));
        }
        let clean = |text: &Option<String>| text.as_deref().map(json::clean_text);
        let matching = sqlx::query_as(
            "SELECT id FROM tidegate.runs WHERE tenant = $1 AND parent_id IS NULL
               AND ($2 AND standing = 'failed' OR NOT $2 AND finished_at IS NULL)
               AND ($3::text IS NULL OR workflow = $3) AND ($4::text IS NULL OR status = $4) AND ($5::text IS NULL OR project = $5)
               AND ($6::text IS NULL OR schedule = $6) AND ($7::text IS NULL OR strpos(error ->> 'message', $7) > 0)
               AND ($8::timestamptz IS NULL OR created_at >= $8) AND ($9::timestamptz IS NULL OR created_at < $9) ORDER BY id",
        )
        .bind(&self.tenant)
        .bind(action == BulkAction::Retry)
        .bind(clean(&selection.workflow))
        .bind(selection.status)
        .bind(clean(&selection.project))
        .bind(clean(&selection.schedule))
        .bind(clean(&selection.error))
        .bind(selection.created_after)
        .bind(selection.created_before);
        let mut outcome = BulkOutcome { dry_run: selection.dry_run, ..BulkOutcome::default() };
        for (id,) in read_with_own_plan(self.pool(), matching).await? {
            let done = match action {
                _ if selection.dry_run => Ok(()),
                BulkAction::Retry => self.retry(id, by).await,
                BulkAction::Cancel => self.cancel(id, by).await,
            };
            match done {
                Ok(()) => outcome.runs.push(id),
                Err(Error::Conflict(reason) | Error::NotFound(reason)) => {
                    outcome.skipped.push(SkippedRun { id, reason })
                }
                Err(error) => return Err(error),
            }
        }
        Ok(outcome)
    }
}
