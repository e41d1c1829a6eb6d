//! What outlasts a check: the issues that a page had, and those that reviewers have dismissed.

use std::collections::BTreeMap;

use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};
use tidegate_engine::{
    RunId, StepContext, StepResult,
    ops::Migration,
    sqlx::{self, PgConnection, types::Json},
};
use tidegate_pipelines::Tables;

use crate::finding::{Checker, Dismissal, Issue};

/// The tables of `validate`.
pub const TABLES: Tables =
    Tables::new("validate", &[Migration::new("history", include_str!("../migrations/0001_history.sql"))]);

/// By the id of an issue.
pub(crate) type Dismissals = BTreeMap<String, Dismissal>;
pub(crate) type Issues = Vec<(Checker, Issue)>;

#[derive(Serialize, Deserialize)]
pub(crate) struct EarlierCheck {
    pub run_id: RunId,
    pub checked_at: DateTime<Utc>,
    pub issues: Issues,
}

pub(crate) async fn read(ctx: &StepContext, page: &str) -> StepResult<(Option<EarlierCheck>, Dismissals)> {
    let last =
        sqlx::query_as("SELECT run_id, checked_at, issues FROM tidegate.page_checks WHERE (tenant, page) = ($1, $2)");
    let last: Option<(RunId, DateTime<Utc>, Json<Issues>)> =
        last.bind(ctx.tenant()).bind(page).fetch_optional(ctx.pool()).await?;
    let all = sqlx::query_as("SELECT issue, dismissal FROM tidegate.page_dismissals WHERE (tenant, page) = ($1, $2)");
    let all: Vec<(String, Json<Dismissal>)> = all.bind(ctx.tenant()).bind(page).fetch_all(ctx.pool()).await?;
    Ok((
        last.map(|(run_id, checked_at, Json(issues))| EarlierCheck { run_id, checked_at, issues }),
        all.into_iter().map(|(issue, Json(dismissal))| (issue, dismissal)).collect(),
    ))
}

pub(crate) async fn keep_check(
    tx: &mut PgConnection,
    ctx: &StepContext,
    page: &str,
    issues: &Issues,
) -> StepResult<()> {
    let keep = sqlx::query(
        "INSERT INTO tidegate.page_checks (tenant, page, run_id, issues) VALUES ($1, $2, $3, $4::json)
         ON CONFLICT (tenant, page) DO UPDATE SET run_id = $3, checked_at = excluded.checked_at, issues = excluded.issues",
    );
    keep.bind(ctx.tenant()).bind(page).bind(ctx.run_id()).bind(Json(issues)).execute(tx).await?;
    Ok(())
}

/// Dismisses `issues`; or, with no `dismissal`, makes them count again.
pub(crate) async fn keep_dismissal(
    tx: &mut PgConnection,
    ctx: &StepContext,
    page: &str,
    issues: &[String],
    dismissal: Option<&Dismissal>,
) -> StepResult<()> {
    let statement = match dismissal {
        Some(_) => {
            "INSERT INTO tidegate.page_dismissals (tenant, page, issue, dismissal) SELECT $1, $2, unnest($3::text[]), $4::json ORDER BY 3
             ON CONFLICT (tenant, page, issue) DO UPDATE SET dismissal = excluded.dismissal"
        }
        None => "DELETE FROM tidegate.page_dismissals WHERE (tenant, page) = ($1, $2) AND issue = ANY($3)",
    };
    sqlx::query(statement).bind(ctx.tenant()).bind(page).bind(issues).bind(dismissal.map(Json)).execute(tx).await?;
    Ok(())
}
