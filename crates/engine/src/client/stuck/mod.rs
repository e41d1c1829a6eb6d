//! Why a run stands still, and the command that moves it.

mod queries;
mod wording;

use std::{fmt, str::FromStr, time::Duration};

use chrono::{DateTime, Utc};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use sqlx::{AssertSqlSafe, Postgres, postgres::PgArguments, query::QueryAs};
use uuid::Uuid;
use wording::Facts;

use crate::{
    client::{
        handle::Client,
        page::{Page, parse_cursor},
    },
    model::{error::Error, ids::RunId, json, time::LONGEST_DEADLINE},
    store::connection::read_with_own_plan,
};

/// A gate counts as stuck after this long, unless the caller says otherwise.
const DECISION_PATIENCE: Duration = Duration::from_secs(3600);
const BACKLOG_PATIENCE: Duration = Duration::from_secs(30);

/// Why a run stands still. The list of stuck runs is in this order, faults before waits.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema, tidegate_derive::Column)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum StuckReason {
    /// The worker that holds its step is dead, and no other has taken over.
    LeaseExpired,
    /// No live worker takes its step's queue and version.
    NoWorker,
    /// Its step failed, and waits to be tried again.
    Retrying,
    /// Its step waits for a shared limit, or was told to come back later.
    RateLimited,
    /// Its step is due, and every slot is taken.
    Backlog,
    /// It has spent its budget, or its tenant has.
    OverBudget,
    /// It has failed.
    Failed,
    /// It has succeeded, and a destination has not taken its result.
    Undelivered,
    /// A child run of it is stuck.
    BlockedByChild,
    /// An operator holds it.
    Paused,
    /// It waits for a signal.
    WaitingForSignal,
    /// An earlier run of its thread has not ended, or an identical run is computing the result that it will share.
    WaitingForRun,
    /// A gate has been open for long.
    WaitingForDecision,
}

impl StuckReason {
    const ALL: [Self; 13] = [
        Self::LeaseExpired,
        Self::NoWorker,
        Self::Retrying,
        Self::RateLimited,
        Self::Backlog,
        Self::OverBudget,
        Self::Failed,
        Self::Undelivered,
        Self::BlockedByChild,
        Self::Paused,
        Self::WaitingForSignal,
        Self::WaitingForRun,
        Self::WaitingForDecision,
    ];
}

impl fmt::Display for StuckReason {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

impl FromStr for StuckReason {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        json::decode("reason", &text.into())
    }
}

/// A run that stands still.
#[derive(Debug, Clone, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Stuck {
    /// The run.
    pub run_id: RunId,
    /// Its workflow.
    pub workflow: String,
    /// Its title.
    pub title: Option<String>,
    /// Its outcome.
    pub outcome: Option<String>,
    /// Why.
    pub reason: StuckReason,
    /// Since when.
    pub since: DateTime<Utc>,
    /// The cause, in a sentence or two.
    pub detail: String,
    /// A command line that mends it.
    pub remedy: String,
    /// When it will next be tried without anybody acting, if that is known.
    pub next_try_at: Option<DateTime<Utc>>,
    /// The descendant that blocks it, or the run that it waits for, if that is stuck too.
    pub child_run_id: Option<RunId>,
    /// Why that one stands still.
    pub child_reason: Option<StuckReason>,
}

/// Which stuck runs to list. As a query string, it is that of `GET /v1/stuck`.
#[derive(Debug, Clone, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct StuckFilter {
    /// The seconds after which an open gate counts; an hour by default. A backlog counts after 30, or after this if it is less.
    pub older_than: Option<f64>,
    /// Only runs with this reason.
    pub reason: Option<StuckReason>,
    /// The `next` of the page before.
    pub cursor: Option<String>,
    /// The size of the page; 50 by default.
    pub limit: Option<u32>,
}

/// A place in the list: a reason's number from 1, and an id.
#[derive(Default)]
struct Place(i32, Uuid);

impl FromStr for Place {
    type Err = ();

    fn from_str(text: &str) -> Result<Self, ()> {
        let (rank, id) = text.split_once('.').ok_or(())?;
        Ok(Self(rank.parse().map_err(drop)?, id.parse().map_err(drop)?))
    }
}

impl Client {
    /// The runs that stand still, by reason and then oldest first. A failed run is listed for a week.
    pub async fn stuck(&self, filter: &StuckFilter) -> Result<Page<Stuck>, Error> {
        let patience = filter.older_than.unwrap_or(DECISION_PATIENCE.as_secs_f64());
        if !(0.0..=LONGEST_DEADLINE).contains(&patience) {
            return Err(Error::invalid("older_than", "must be a number of seconds, from 0 to a hundred years"));
        }
        let (limit, Place(rank, id)) =
            (filter.limit.unwrap_or(50), parse_cursor(filter.cursor.as_deref())?.unwrap_or_default());
        let rows = Page::<Stuck>::rows_for(limit)?;
        let found = self.about_stuck(queries::list(filter.reason, rank), patience).bind(id).bind(rows);
        let found: Vec<(i32, Uuid, RunId)> = read_with_own_plan(self.pool(), found).await?;
        let Page { items, next } = Page::cut(found, limit, |(rank, id, _)| format!("{rank}.{id}"));
        Ok(Page { items: self.explain(items.into_iter().map(|(.., run)| run).collect(), patience).await?, next })
    }

    /// Why `run` stands still, however briefly it has waited; or `None` if it is moving,
    /// sleeps, or has ended with no failure and nothing left to deliver.
    pub async fn why_stuck(&self, run: RunId) -> Result<Option<Stuck>, Error> {
        self.position(run).await?;
        Ok(self.explain(vec![run], 0.0).await?.pop())
    }

    /// How many runs the list holds for each reason.
    pub async fn count_stuck(&self) -> Result<Vec<(StuckReason, i64)>, Error> {
        let counts = self.about_stuck(queries::counts(), DECISION_PATIENCE.as_secs_f64());
        let counts: Vec<(i32, i64)> =
            read_with_own_plan(self.pool(), counts.bind(Uuid::nil()).bind(None::<i64>)).await?;
        let of = |rank: i32| counts.iter().find(|(counted, _)| *counted == rank).map_or(0, |(_, runs)| *runs);
        Ok(StuckReason::ALL.into_iter().zip(1..).map(|(reason, rank)| (reason, of(rank))).collect())
    }

    #[crate::model::compiled_once]
    async fn explain(&self, runs: Vec<RunId>, patience: f64) -> Result<Vec<Stuck>, Error> {
        let facts = async |runs: Vec<RunId>, patience| {
            read_with_own_plan(self.pool(), self.about_stuck::<Facts>(queries::facts(), patience).bind(runs)).await
        };
        let found = facts(runs, patience).await?;
        let awaited = Vec::from_iter(found.iter().filter_map(|facts| facts.awaited_run));
        let awaited = if awaited.is_empty() { Vec::new() } else { facts(awaited, 0.0).await? };
        let awaited = Vec::from_iter(awaited.into_iter().map(|facts| facts.explain(self)));
        // A run that waits for another is mended by what mends that one.
        let explain = |facts: Facts| match awaited.iter().find(|other| Some(other.run_id) == facts.awaited_run) {
            None => facts.explain(self),
            Some(other) => {
                let own = facts.explain(self);
                let detail = format!("{} That one is stuck as `{}`. {}", own.detail, other.reason, other.detail);
                Stuck {
                    detail,
                    remedy: other.remedy.clone(),
                    child_run_id: Some(other.run_id),
                    child_reason: Some(other.reason),
                    ..own
                }
            }
        };
        Ok(found.into_iter().map(explain).collect())
    }

    /// Binds what every query in [`queries`] begins with.
    fn about_stuck<T>(&self, query: String, patience: f64) -> QueryAs<'static, Postgres, T, PgArguments>
    where
        T: for<'r> sqlx::FromRow<'r, sqlx::postgres::PgRow>,
    {
        sqlx::query_as(AssertSqlSafe(query))
            .bind(self.tenant.clone())
            .bind(StuckReason::ALL.map(|reason| reason.to_string()).to_vec())
            .bind(patience)
            .bind(patience.min(BACKLOG_PATIENCE.as_secs_f64()))
    }
}
