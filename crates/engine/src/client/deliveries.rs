//! Notices to the world outside. Each is written in the transaction of the event that it is about,
//! and sent later, so none is lost and no receiver holds up a run.

use std::fmt;

use chrono::{DateTime, Utc};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;
use uuid::Uuid;

use crate::{
    client::{
        handle::Client,
        page::{Page, parse_cursor},
    },
    model::{
        error::Error,
        ids::{GateId, RunId},
        occasion::Occasion,
    },
    store::connection::{begin, read_with_own_plan},
};

/// Where a [`Delivery`] stands.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema, tidegate_derive::Column)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum DeliveryStatus {
    /// It will be sent, or sent again.
    Pending,
    /// The receiver took it.
    Delivered,
    /// It was given up.
    Failed,
}

impl fmt::Display for DeliveryStatus {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

/// One notice to one destination.
#[derive(Debug, Clone, Serialize, JsonSchema, tidegate_derive::FromRow)]
#[non_exhaustive]
pub struct Delivery {
    /// Its id, which is the same at every attempt.
    pub id: Uuid,
    /// The run's tenant.
    pub tenant: String,
    /// The run that it is about.
    pub run_id: RunId,
    /// The number of the event that it is about.
    pub event_id: i64,
    /// The gate, if it is about one.
    pub gate_id: Option<GateId>,
    /// What happened.
    pub occasion: Occasion,
    /// The destination's name.
    pub destination: String,
    /// Where it stands.
    pub status: DeliveryStatus,
    /// How often it has been tried.
    pub attempts: i32,
    #[serde(skip)]
    pub(crate) attempts_before: i32,
    /// When it is tried next.
    pub due_at: Option<DateTime<Utc>>,
    /// Why its last attempt failed.
    pub error: Option<String>,
    /// Where it has put a result.
    pub address: Option<String>,
    /// When the event happened.
    pub created_at: DateTime<Utc>,
}

macro_rules! delivery_columns {
    () => {
        "d.id, d.tenant, d.run_id, d.event_id, d.gate_id, d.occasion, d.destination, d.status, d.attempts, d.attempts_before, d.due_at, d.error, d.address, d.created_at"
    };
}
pub(crate) use delivery_columns;

/// Begins the name of a destination that takes runs' results, and not notices.
pub const RESULTS: &str = "deliver.";

/// Whether a delivery is to such a destination, in the words of the index `deliveries_of_results`.
macro_rules! is_of_a_result {
    () => {
        "destination LIKE 'deliver.%'"
    };
}
pub(super) use is_of_a_result;

/// Whether the delivery `d` is of a result that a destination in some config still lacks.
macro_rules! is_owed {
    () => {
        concat!(
            "d.status <> 'delivered' AND ",
            $crate::client::deliveries::is_of_a_result!(),
            " AND EXISTS (SELECT FROM tidegate.destinations t WHERE (t.tenant, t.name) = (d.scope, d.destination) AND wanted_until > now())"
        )
    };
}
pub(super) use is_owed;

/// The delivery of a run's result to one destination.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct ResultDelivery {
    /// The destination's name.
    pub destination: String,
    /// Where it stands.
    pub status: DeliveryStatus,
    /// Where the result is: the address of a post, a path, or a commit.
    pub address: Option<String>,
    /// Why the last attempt failed.
    pub error: Option<String>,
}

/// Which deliveries to list. As a query string, it is that of `GET /v1/deliveries`.
#[derive(Debug, Clone, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct DeliveryFilter {
    /// Only those about this run.
    pub run: Option<RunId>,
    /// Only those whose last attempt failed.
    pub failing: bool,
    /// The `next` of the page before.
    pub cursor: Option<String>,
    /// The size of the page; 50 by default.
    pub limit: Option<u32>,
}

impl Client {
    /// The deliveries that match `filter`, newest first.
    #[crate::model::compiled_once]
    pub async fn deliveries(&self, filter: &DeliveryFilter) -> Result<Page<Delivery>, Error> {
        let limit = filter.limit.unwrap_or(50);
        let query = sqlx::query_as(concat!(
            "SELECT ",
            delivery_columns!(),
            " FROM tidegate.deliveries d WHERE tenant = $1 AND ($2::uuid IS NULL OR run_id = $2) AND (NOT $3 OR error IS NOT NULL)
              AND ($4::uuid IS NULL OR id < $4) ORDER BY id DESC LIMIT $5"
        ))
        .bind(&self.tenant)
        .bind(filter.run)
        .bind(filter.failing)
        .bind(parse_cursor::<Uuid>(filter.cursor.as_deref())?)
        .bind(Page::<Delivery>::rows_for(limit)?);
        Ok(Page::cut(read_with_own_plan(self.pool(), query).await?, limit, |delivery: &Delivery| {
            delivery.id.to_string()
        }))
    }

    /// Makes every delivery whose last attempt failed due now, those that were given up too, with all its attempts ahead of it.
    /// One that is being sent is left alone. Returns how many.
    pub async fn retry_deliveries(&self) -> Result<u64, Error> {
        let mut tx = begin(self.pool()).await?;
        let retry = sqlx::query(
            "UPDATE tidegate.deliveries SET status = 'pending', due_at = tidegate.now(), attempts_before = attempts
             WHERE tenant = $1 AND error IS NOT NULL AND status <> 'delivered' AND NOT (is_sending AND due_at > tidegate.now())",
        );
        let retried = retry.bind(&self.tenant).execute(&mut *tx).await?.rows_affected();
        self.record(&mut *tx, "deliveries.retry", json!({ "retried": retried })).await?;
        tx.commit().await?;
        Ok(retried)
    }

    /// Like [`retry_deliveries`](Self::retry_deliveries), for the result of `run`. Returns whether any destination lacks it.
    pub(super) async fn retry_result(&self, run: RunId, by: &str) -> Result<bool, Error> {
        let mut tx = begin(self.pool()).await?;
        let retry = sqlx::query(concat!(
            "UPDATE tidegate.deliveries SET status = 'pending', attempts_before = attempts,
                 due_at = CASE WHEN is_sending THEN due_at ELSE tidegate.now() END
             WHERE (tenant, run_id) = ($1, $2) AND status <> 'delivered' AND ",
            is_of_a_result!()
        ));
        if retry.bind(&self.tenant).bind(run).execute(&mut *tx).await?.rows_affected() == 0 {
            return Ok(false);
        }
        self.record_by(&mut *tx, by, "deliveries.retry", Some(run), json!({})).await?;
        tx.commit().await?;
        Ok(true)
    }
}
