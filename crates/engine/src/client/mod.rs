//! Submitting, reading and deciding, for one tenant.

mod artifacts;
mod control;
mod events;
mod fork;
mod gates;
mod moving;
mod runs;
mod signals;
mod steps;
mod submit;
mod tally;

use schemars::JsonSchema;
use serde::Serialize;
use sqlx::PgPool;

pub use artifacts::{Artifact, ArtifactInfo};
pub use events::{Event, EventKind};
pub use gates::{GateStatus, GateVisit};
pub use moving::{Moved, SkippedRun};
pub use runs::{Run, RunError, RunFilter, RunStatus, RunUsage, WaitKind, Waiting};
pub use steps::{Attempt, Step, StepFilter, StepStatus};
pub(crate) use submit::{LONGEST_DEADLINE, start_one};
pub use submit::{Submission, Submitted};
pub use tally::NodeTally;

use crate::{
    Engine, Error, RunId,
    store::{family::Families, rows::RunRow},
};

/// One tenant's view of an [`Engine`]. Another tenant's runs and gates are not found.
#[derive(Clone)]
pub struct Client {
    pub(crate) engine: Engine,
    pub(crate) tenant: String,
    pub(crate) actor: String,
}

impl Client {
    /// The tenant.
    pub fn tenant(&self) -> &str {
        &self.tenant
    }

    /// The database.
    pub fn pool(&self) -> &PgPool {
        self.engine.pool()
    }

    /// Locks the family of one of this tenant's runs, and returns the run as it stands under the lock.
    pub(crate) async fn lock(&self, run: RunId) -> Result<(Families, RunRow), Error> {
        let mut families = Families::lock(&self.engine, &[self.root_of(run).await?]).await?;
        families.load([run]).await?;
        let row = families.run(run).cloned().ok_or_else(|| no_such_run(run))?;
        Ok((families, row))
    }

    /// The run's status and the number of its last event; an error if this tenant has no such run.
    pub(crate) async fn position(&self, run: RunId) -> Result<(RunStatus, i64), Error> {
        let query = sqlx::query_as("SELECT status, last_event FROM tidegate.runs WHERE id = $1 AND tenant = $2");
        query.bind(run).bind(&self.tenant).fetch_optional(self.pool()).await?.ok_or_else(|| no_such_run(run))
    }
}

/// A part of a list.
#[derive(Debug, Clone, Serialize, JsonSchema)]
#[non_exhaustive]
#[schemars(rename = "{T}Page")]
pub struct Page<T> {
    /// The items of this part.
    pub items: Vec<T>,
    /// The cursor of the next part, if there is one.
    pub next: Option<String>,
}

const LARGEST_PAGE: u32 = 1000;

impl<T> Page<T> {
    /// A whole list.
    pub fn whole(items: Vec<T>) -> Self {
        Self { items, next: None }
    }

    /// The items of every page that `read` gives for a cursor and a limit.
    pub(crate) async fn all<F: Future<Output = Result<Self, Error>>>(
        read: impl Fn(Option<String>, u32) -> F,
    ) -> Result<Vec<T>, Error> {
        let Self { mut items, mut next } = read(None, LARGEST_PAGE).await?;
        while next.is_some() {
            let mut page = read(next, LARGEST_PAGE).await?;
            items.append(&mut page.items);
            next = page.next;
        }
        Ok(items)
    }

    /// How many rows to ask for: one more than fits tells whether a next page exists.
    pub(crate) fn rows_for(limit: u32) -> Result<i64, Error> {
        if !(1..=LARGEST_PAGE).contains(&limit) {
            return Err(Error::invalid("limit", format!("must be from 1 to {LARGEST_PAGE}")));
        }
        Ok(i64::from(limit) + 1)
    }

    pub(crate) fn cut(mut items: Vec<T>, limit: u32, cursor: impl Fn(&T) -> String) -> Self {
        let has_more = items.len() > limit as usize;
        items.truncate(limit as usize);
        Self { next: items.last().filter(|_| has_more).map(cursor), items }
    }
}

pub(crate) fn parse_cursor<T: std::str::FromStr>(cursor: Option<&str>) -> Result<Option<T>, Error> {
    let refuse = |_| Error::invalid("cursor", "is not a cursor of this list; pass the `next` of the page before");
    cursor.map(|cursor| cursor.parse().map_err(refuse)).transpose()
}

pub(crate) fn no_such_run(run: RunId) -> Error {
    Error::NotFound(format!("there is no run {run}; check the id and the tenant"))
}

/// Names and keys go into indexes, whose entries are limited in size.
pub(crate) fn check_label(field: &str, label: &str) -> Result<(), Error> {
    if label.trim().is_empty() || label.len() > 255 || label.contains(char::is_control) {
        return Err(Error::invalid(field, "must be 1 to 255 bytes of text, without control characters"));
    }
    Ok(())
}
