//! What a client knows of a run without its lock.

use std::sync::Arc;

use sqlx::{Row, postgres::PgRow};

use crate::{
    machine::rows::RunRow,
    model::{error::Error, ids::WorkerId, state::Fields},
    queue::basis::Clock,
};

/// A run that is no child.
pub(crate) struct Sight {
    pub run: RunRow,
    pub(super) version: i64,
    pub(super) clock: Clock,
    /// The lender's worker, if it has its lease.
    pub leased: Option<WorkerId>,
    pub(super) is_patched: bool,
    pub(super) state: Option<Arc<Fields>>,
}

impl Sight {
    /// `row` has the columns of `tidegate.sight`.
    pub fn from_row(row: &PgRow) -> Result<Option<Self>, Error> {
        let Some(run) = row.try_get::<Option<&str>, _>("run")?.and_then(|run| serde_json::from_str(run).ok()) else {
            return Ok(None);
        };
        Ok(Some(Self {
            run,
            version: row.try_get("run_version")?,
            clock: Clock::at(row.try_get("now")?),
            leased: row.try_get("leased")?,
            is_patched: row.try_get("is_patched")?,
            state: row.try_get::<Option<&str>, _>("state")?.and_then(|state| serde_json::from_str(state).ok()),
        }))
    }

    /// As the commit of a step has left it. That step has checked any patch.
    pub(super) fn after_a_step(run: RunRow, version: i64, clock: Clock, state: Option<Arc<Fields>>) -> Self {
        Self { run, version, clock, leased: None, is_patched: false, state }
    }
}
