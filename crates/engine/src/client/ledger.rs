//! What each call to a paid service used, and the sums of it.

use std::fmt;

use chrono::{DateTime, Utc};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use sqlx::AssertSqlSafe;
use uuid::Uuid;

use crate::{
    client::{
        handle::Client,
        page::{Page, parse_cursor},
    },
    model::{error::Error, ids::RunId, json, usage::CallState},
    step::reservation::Payer,
    store::{connection::read_with_own_plan, db::Db},
};

/// One row of the ledger.
#[derive(Debug, Clone, Serialize, JsonSchema, tidegate_derive::FromRow)]
#[non_exhaustive]
pub struct Call {
    /// Its id.
    pub id: Uuid,
    /// The step that made it.
    pub step: i32,
    /// That step's node.
    pub node: String,
    /// The attempt at that step.
    pub attempt: i32,
    /// Who was called.
    pub service: String,
    /// How far its figures can be trusted.
    pub state: CallState,
    /// Tokens sent.
    pub input_tokens: i64,
    /// Tokens received.
    pub output_tokens: i64,
    /// `None` if the price is unknown.
    pub cost_usd: Option<f64>,
    /// How long it took.
    pub duration_ms: Option<i64>,
    /// When it was entered.
    pub at: DateTime<Utc>,
    /// What the caller kept with it.
    pub detail: Value,
}

/// What to sum usage by.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Grouping {
    /// The run, with its descendants.
    Run,
    /// The workflow.
    Workflow,
    /// The model or other service.
    Model,
    /// The project.
    Project,
    /// The tenant.
    Tenant,
    /// The day, in UTC.
    #[default]
    Day,
}

impl fmt::Display for Grouping {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

/// Which usage to sum. As a query string, it is that of `GET /v1/usage`.
#[derive(Debug, Clone, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct UsageFilter {
    /// What each sum is of.
    pub group_by: Grouping,
    /// Only calls of this run's family.
    pub run: Option<RunId>,
    /// Only calls of this workflow.
    pub workflow: Option<String>,
    /// Only calls to this model.
    pub model: Option<String>,
    /// Only calls of this project.
    pub project: Option<String>,
    /// Only calls at or after this.
    #[serde(deserialize_with = "json::optional_time")]
    pub from: Option<DateTime<Utc>>,
    /// Only calls before this.
    #[serde(deserialize_with = "json::optional_time")]
    pub to: Option<DateTime<Utc>>,
    /// The `next` of the page before.
    pub cursor: Option<String>,
    /// The size of the page; 200 by default.
    pub limit: Option<u32>,
}

/// The sum of some calls that have ended.
#[derive(Debug, Clone, Serialize, JsonSchema, tidegate_derive::FromRow)]
#[non_exhaustive]
pub struct UsageSum {
    /// What they have in common; empty for no project, and for calls that no run made.
    pub key: String,
    /// How many they are.
    pub calls: i64,
    /// Tokens sent.
    pub input_tokens: i64,
    /// Tokens received.
    pub output_tokens: i64,
    /// `None` if the price of any of them is unknown.
    pub cost_usd: Option<f64>,
    /// The cost of those whose price is known.
    pub known_cost_usd: f64,
    /// How many have an unknown price.
    pub unpriced_calls: i64,
}

impl Client {
    /// The calls of `run`'s own steps, in order.
    pub async fn calls(&self, run: RunId, cursor: Option<&str>, limit: u32) -> Result<Page<Call>, Error> {
        self.position(run).await?;
        let query = sqlx::query_as(
            "SELECT id, step_id AS step, node, attempt, service, state, input_tokens, output_tokens, cost_usd::float8, duration_ms, at, detail
             FROM tidegate.ledger WHERE run_id = $1 AND id > $2 ORDER BY id LIMIT $3",
        );
        let query = query
            .bind(run)
            .bind(parse_cursor::<Uuid>(cursor)?.unwrap_or_default())
            .bind(Page::<Call>::rows_for(limit)?);
        Ok(Page::cut(query.fetch_all(self.pool()).await?, limit, |call: &Call| call.id.to_string()))
    }

    /// Every call of `run`'s own steps, however many pages they fill.
    #[crate::model::compiled_once]
    pub async fn all_calls(&self, run: RunId) -> Result<Vec<Call>, Error> {
        Page::all(|cursor, limit| async move { self.calls(run, cursor.as_deref(), limit).await }).await
    }

    /// Sums of this tenant's usage, in the order of their keys.
    pub async fn usage(&self, filter: &UsageFilter) -> Result<Page<UsageSum>, Error> {
        sum_usage(&self.db, Some(&self.tenant), filter).await
    }
}

impl Client {
    /// Does `work`, whose [paid calls](Payer::current) go into this tenant's ledger and under its daily budget.
    pub async fn paying<F: Future>(&self, work: F) -> F::Output {
        Payer::tenant_of(self.db.clone(), self.tenant.clone()).pays_for(work).await
    }
}

pub(crate) async fn sum_usage(db: &Db, tenant: Option<&str>, filter: &UsageFilter) -> Result<Page<UsageSum>, Error> {
    let key = match filter.group_by {
        Grouping::Run => "coalesce(u.root_id::text, '')",
        Grouping::Workflow => "coalesce(r.workflow, '')",
        Grouping::Model => "u.service",
        Grouping::Project => "coalesce(r.project, '')",
        Grouping::Tenant => "u.tenant",
        Grouping::Day => "to_char(u.at AT TIME ZONE 'UTC', 'YYYY-MM-DD')",
    };
    let query = format!(
            "SELECT {key} AS key, count(*) AS calls, sum(input_tokens)::bigint AS input_tokens, sum(output_tokens)::bigint AS output_tokens,
                    CASE WHEN count(cost_usd) = count(*) THEN sum(cost_usd)::float8 END AS cost_usd,
                    coalesce(sum(cost_usd), 0)::float8 AS known_cost_usd, count(*) - count(cost_usd) AS unpriced_calls
             FROM tidegate.spending u LEFT JOIN tidegate.runs r ON r.id = u.run_id
             WHERE state <> 'reserved' AND ($1::text IS NULL OR u.tenant = $1) AND ($2::uuid IS NULL OR $2 IN (u.run_id, u.root_id))
             AND ($3::text IS NULL OR r.workflow = $3) AND ($4::text IS NULL OR u.service = $4) AND ($5::text IS NULL OR r.project = $5)
             AND ($6::timestamptz IS NULL OR u.at >= $6) AND ($7::timestamptz IS NULL OR u.at < $7) AND ($8::text IS NULL OR {key} > $8)
             GROUP BY 1 ORDER BY 1 LIMIT $9"
        );
    let (limit, clean) = (filter.limit.unwrap_or(200), |text: &Option<String>| text.as_deref().map(json::clean_text));
    let sums = sqlx::query_as(AssertSqlSafe(query))
        .bind(tenant)
        .bind(filter.run)
        .bind(clean(&filter.workflow))
        .bind(clean(&filter.model))
        .bind(clean(&filter.project))
        .bind(filter.from)
        .bind(filter.to)
        .bind(clean(&filter.cursor))
        .bind(Page::<UsageSum>::rows_for(limit)?);
    Ok(Page::cut(read_with_own_plan(db.pool(), sums).await?, limit, |sum: &UsageSum| sum.key.clone()))
}
