//! The deliveries table as one who sends sees it. `tidegate-delivery` is built on this.

use std::time::Duration;

use crate::{
    client::deliveries::{Delivery, delivery_columns},
    engine::handle::Engine,
    model::{error::Error, failure::StepError, json, limits::check_label, occasion::Occasion, time::LONGEST_DEADLINE},
    store::connection::{or_give_up, outlast_outage},
};

/// A destination that no process has delivered to for this long was taken out of the config.
const WANTED_FOR: Duration = Duration::from_secs(7 * 86_400);
/// With waits that grow fourfold from 5 s to 10 h, the last comes about three days after the first.
const ATTEMPTS: i32 = 15;
const FIRST_WAIT: Duration = Duration::from_secs(5);
const LONGEST_WAIT: Duration = Duration::from_secs(10 * 3600);

/// Who wants to hear of what.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Destination {
    /// Its name, the same in every process that delivers to it.
    pub name: String,
    /// Whose runs it hears of; every tenant's if `None`.
    pub tenant: Option<String>,
    /// What it hears of.
    pub occasions: Vec<Occasion>,
    /// Only of these workflows; of all if empty.
    pub workflows: Vec<String>,
    /// Only of gates that one of these groups may decide; of all if empty.
    pub groups: Vec<String>,
    /// Whether it hears when a child run parks or ends. It always hears of a child's gates.
    pub children: bool,
    /// After how long an open gate is overdue, beside the gate's own reminders.
    pub overdue_after: Option<Duration>,
}

impl Destination {
    /// A destination that hears of `occasions` in every tenant and workflow.
    pub fn new(name: impl Into<String>, occasions: impl Into<Vec<Occasion>>) -> Self {
        let (name, occasions) = (name.into(), occasions.into());
        Self {
            name,
            occasions,
            tenant: None,
            workflows: Vec::new(),
            groups: Vec::new(),
            children: false,
            overdue_after: None,
        }
    }
}

/// Why an attempt at a [`Delivery`] failed. The text is stored and shown, so it may hold no secret.
#[derive(Debug)]
#[non_exhaustive]
pub enum Undelivered {
    /// It is tried again later.
    Failed(String),
    /// The receiver wants nothing more. It gets nothing until a process opens its outbox anew.
    Gone(String),
    /// It reached all of its receivers but some that it never will. It counts as delivered, and keeps the text.
    Partly(String),
}

impl From<Error> for Undelivered {
    fn from(error: Error) -> Self {
        Self::Failed(error.to_string())
    }
}

/// The notices to one destination.
pub struct Outbox {
    pub(super) engine: Engine,
    pub(super) scope: String,
    pub(super) name: String,
}

impl Outbox {
    /// How long an attempt may take. After that, any process may make another.
    pub const LEASE: Duration = Duration::from_secs(90);

    /// Stores `destination`. From then on, transitions in every process write notices for it.
    pub async fn open(engine: &Engine, destination: &Destination) -> Result<Self, Error> {
        let Destination { name, tenant, occasions, workflows, groups, children, overdue_after } = destination;
        check_label("name", name)?;
        tenant.iter().chain(workflows).chain(groups).try_for_each(|label| check_label(name, label))?;
        let outbox = Self { engine: engine.clone(), scope: tenant.clone().unwrap_or_default(), name: name.clone() };
        sqlx::query(
            "INSERT INTO tidegate.destinations (tenant, name, occasions, workflows, groups, children, overdue_after, wanted_until)
             VALUES ($1, $2, $3, $4, $5, $6, make_interval(secs => $7), now() + make_interval(secs => $8))
             ON CONFLICT (tenant, name) DO UPDATE SET occasions = $3, workflows = $4, groups = $5, children = $6,
                 overdue_after = excluded.overdue_after, wanted_until = excluded.wanted_until, is_gone = false",
        )
        .bind(&outbox.scope)
        .bind(name)
        .bind(Vec::from_iter(occasions.iter().map(Occasion::to_string)))
        .bind(workflows)
        .bind(groups)
        .bind(children)
        .bind(overdue_after.map(|after| after.as_secs_f64().min(LONGEST_DEADLINE)))
        .bind(WANTED_FOR.as_secs_f64())
        .execute(engine.pool())
        .await?;
        Ok(outbox)
    }

    /// Takes up to `most` deliveries that are due, for [`LEASE`](Self::LEASE). A reminder of a gate
    /// that has closed since is dropped instead.
    pub async fn claim(&self, most: usize) -> Result<Vec<Delivery>, Error> {
        let query = sqlx::query_as(concat!(
            "WITH kept AS (
                 UPDATE tidegate.destinations SET wanted_until = now() + make_interval(secs => $5)
                 WHERE (tenant, name) = ($1, $2) AND wanted_until < now() + make_interval(secs => $5 - 3600)
             ), due AS MATERIALIZED (
                 SELECT run_id, id, occasion = 'gate_overdue' AND NOT EXISTS (
                     SELECT FROM tidegate.gates g WHERE g.id = gate_id AND closed_at IS NULL) AS is_stale
                 FROM tidegate.deliveries WHERE (scope, destination) = ($1, $2) AND due_at <= tidegate.now()
                   AND NOT (SELECT is_gone FROM tidegate.destinations WHERE (tenant, name) = ($1, $2))
                 ORDER BY due_at LIMIT $3 FOR UPDATE SKIP LOCKED
             ), dropped AS (
                 DELETE FROM tidegate.deliveries d USING due WHERE (d.run_id, d.id) = (due.run_id, due.id) AND is_stale
             )
             UPDATE tidegate.deliveries d SET attempts = attempts + 1, is_sending = true, due_at = tidegate.now() + make_interval(secs => $4)
             FROM due WHERE (d.run_id, d.id) = (due.run_id, due.id) AND NOT is_stale RETURNING ",
            delivery_columns!()
        ))
        .bind(&self.scope)
        .bind(&self.name)
        .bind(i64::try_from(most).unwrap_or(i64::MAX))
        .bind(Self::LEASE.as_secs_f64())
        .bind(WANTED_FOR.as_secs_f64());
        or_give_up(async { Ok(query.fetch_all(self.engine.pool()).await?) }).await
    }

    /// Forgets `delivery`, which its destination turns out not to want.
    pub async fn discard(&self, delivery: &Delivery) -> Result<(), Error> {
        let delete = sqlx::query("DELETE FROM tidegate.deliveries WHERE (run_id, id) = ($1, $2)");
        delete.bind(delivery.run_id).bind(delivery.id).execute(self.engine.pool()).await?;
        Ok(())
    }

    /// Records how the attempt at `delivery` went, with the address of a result. A failure is not recorded once another attempt has begun.
    pub async fn settle(
        &self,
        delivery: &Delivery,
        outcome: &Result<Option<String>, Undelivered>,
    ) -> Result<(), Error> {
        let attempts = delivery.attempts - delivery.attempts_before;
        let wait = FIRST_WAIT.saturating_mul(4_u32.saturating_pow(attempts.unsigned_abs().saturating_sub(1)));
        let (status, wait, error) = match outcome {
            Ok(_) => ("delivered", None, None),
            Err(Undelivered::Partly(error)) => ("delivered", None, Some(error)),
            Err(Undelivered::Failed(error)) if attempts < ATTEMPTS => {
                ("pending", Some(wait.min(LONGEST_WAIT)), Some(error))
            }
            Err(Undelivered::Failed(error) | Undelivered::Gone(error)) => ("failed", None, Some(error)),
        };
        let error = error.map(|error| StepError::fatal(error).message);
        let settle = || async {
            let query = sqlx::query(
                "WITH gone AS (UPDATE tidegate.destinations SET is_gone = true WHERE $7 AND (tenant, name) = ($8, $9))
                 UPDATE tidegate.deliveries SET status = $4, is_sending = false, due_at = tidegate.now() + make_interval(secs => $5), error = $6,
                     address = $10
                 WHERE (run_id, id) = ($1, $2) AND ($6 IS NULL OR attempts = $3 AND status = 'pending')",
            )
            .bind(delivery.run_id)
            .bind(delivery.id)
            .bind(delivery.attempts)
            .bind(status)
            .bind(wait.map(|wait| wait.as_secs_f64()))
            .bind(&error)
            .bind(matches!(outcome, Err(Undelivered::Gone(_))))
            .bind(&self.scope)
            .bind(&self.name)
            .bind(outcome.as_ref().ok().and_then(Option::as_deref).map(json::clean_text));
            Ok(query.execute(self.engine.pool()).await?)
        };
        outlast_outage(settle).await.map(drop)
    }
}
