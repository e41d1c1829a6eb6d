//! The one place that a result and its revisions have at a destination, however often each is delivered.

use chrono::{DateTime, Utc};

use crate::{
    client::{deliveries::Delivery, runs::Run},
    engine::courier::{Outbox, Undelivered},
    model::{error::Error, ids::RunId},
};

/// A result's place at a destination. While its delivery lasts, no other run has it.
#[derive(tidegate_derive::FromRow)]
#[non_exhaustive]
pub struct Place {
    /// The run that first made the result.
    pub origin: RunId,
    /// What the destination knows it by, once that was [recorded](Outbox::name_place).
    pub name: Option<String>,
    /// When the first attempt at a delivery to it began.
    pub taken_at: DateTime<Utc>,
    tenant: String,
    workflow: String,
}

impl Outbox {
    /// Takes the place of the result of `origin` for that of `run`, which is the same run or revises it.
    pub async fn take_place(&self, delivery: &Delivery, run: &Run, origin: RunId) -> Result<Place, Undelivered> {
        let take = sqlx::query_as(
            "INSERT INTO tidegate.places AS p (tenant, destination, workflow, origin, scope, run_id, finished_at)
             VALUES ($1, $2, $3, $4, $5, $6, $7)
             ON CONFLICT (tenant, destination, workflow, origin) DO UPDATE SET run_id = $6, finished_at = $7
             WHERE p.run_id = $6 OR (p.finished_at, p.run_id) < ($7, $6) AND NOT EXISTS (
                 SELECT FROM tidegate.deliveries d
                 WHERE (d.run_id, d.destination) = (p.run_id, $2) AND is_sending AND due_at > tidegate.now())
             RETURNING origin, name, taken_at, tenant, workflow",
        );
        let take = take.bind(&delivery.tenant).bind(&self.name).bind(&run.workflow).bind(origin).bind(&self.scope);
        let taken = take.bind(run.id).bind(run.finished_at).fetch_optional(self.engine.pool()).await;
        if let Some(place) = taken.map_err(Error::from)? {
            return Ok(place);
        }
        let holder = sqlx::query_as(
            "SELECT run_id, finished_at FROM tidegate.places WHERE (tenant, destination, workflow, origin) = ($1, $2, $3, $4)",
        );
        let holder = holder.bind(&delivery.tenant).bind(&self.name).bind(&run.workflow).bind(origin);
        let (other, finished_at): (RunId, _) = holder.fetch_one(self.engine.pool()).await.map_err(Error::from)?;
        Err(match (finished_at, other) > (run.finished_at, run.id) {
            true => Undelivered::Partly(format!("its revision, run {other}, has taken its place")),
            false => Undelivered::Failed(format!("run {other}, which it revises, is still being delivered")),
        })
    }

    /// Records what the destination knows `place` by. Returns false if that is another place's name.
    pub async fn name_place(&self, place: &Place, name: &str) -> Result<bool, Error> {
        let update = sqlx::query(
            "UPDATE tidegate.places SET name = $5 WHERE (tenant, destination, workflow, origin) = ($1, $2, $3, $4)",
        );
        let update = update.bind(&place.tenant).bind(&self.name).bind(&place.workflow).bind(place.origin).bind(name);
        match update.execute(self.engine.pool()).await {
            Err(sqlx::Error::Database(error)) if error.is_unique_violation() => Ok(false),
            updated => Ok(updated.map(|_| true)?),
        }
    }
}
