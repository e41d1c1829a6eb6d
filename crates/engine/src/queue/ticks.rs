//! Starting the runs of schedules.

use chrono::{DateTime, Utc};

use crate::{
    catalog::lookup::Catalog,
    machine::hint::Hint,
    model::{
        calendar::{Calendar, plan},
        error::Error,
        schedule::{Schedule, schedule_columns},
    },
    store::{
        connection::begin,
        start::{RunRequest, start_runs},
    },
};

/// Starts the runs of due ticks. A tick is taken and its run created in one transaction, under the
/// schedule's row lock, so each gets one run however many workers there are.
pub(crate) async fn start_due(catalog: &Catalog) -> Result<(), Error> {
    #[derive(sqlx::FromRow)]
    struct Due {
        tenant: String,
        #[sqlx(flatten)]
        schedule: Schedule,
        now: DateTime<Utc>,
    }
    let db = catalog.db();
    let mut tx = begin(db.pool()).await?;
    let due = sqlx::query_as(concat!(
        "SELECT tenant, tidegate.now() AS now, ",
        schedule_columns!(),
        " FROM tidegate.schedules s WHERE NOT paused AND next_tick <= tidegate.now() AND workflow = ANY($1)
          AND NOT (overlap = 'wait' AND EXISTS (SELECT FROM tidegate.runs WHERE id = s.last_run AND finished_at IS NULL))
          ORDER BY next_tick LIMIT 100 FOR UPDATE SKIP LOCKED"
    ));
    let due: Vec<Due> =
        due.bind(Vec::from_iter(catalog.held().map(|known| &known.graph.name))).fetch_all(&mut *tx).await?;
    let mut has_ticked = false;
    for Due { tenant, schedule: Schedule { name, spec, next_tick, last_run, .. }, now } in &due {
        // Another release may know a time zone that this one does not. The other schedules must still tick.
        let unreadable = |error: &Error| tracing::warn!(%error, schedule = name, "this worker cannot read a schedule");
        let Ok(calendar) = Calendar::of(spec).inspect_err(unreadable) else { continue };
        let version = catalog.code_of(&spec.workflow, None)?.graph.version;
        has_ticked = true;
        let is_busy =
            sqlx::query_scalar("SELECT EXISTS (SELECT FROM tidegate.runs WHERE id = $1 AND finished_at IS NULL)");
        let plan =
            plan(&calendar, spec, next_tick.unwrap_or(*now), *now, is_busy.bind(last_run).fetch_one(&mut *tx).await?);
        let request = |_| RunRequest {
            project: spec.project.clone(),
            priority: Some(spec.priority),
            schedule: Some(name.clone()),
            ..RunRequest::new(tenant, &spec.workflow, version, spec.input.clone())
        };
        let started = start_runs(&mut tx, &Vec::from_iter(plan.start.iter().map(request))).await?;
        sqlx::query(
            "WITH runs AS (UPDATE tidegate.runs r SET scheduled_for = tick FROM unnest($7::uuid[], $8::timestamptz[]) AS s (id, tick) WHERE r.id = s.id)
             UPDATE tidegate.schedules SET next_tick = $3, last_tick = coalesce($4, last_tick), last_run = coalesce($5, last_run),
                    last_skipped_tick = coalesce($6, last_skipped_tick) WHERE (tenant, name) = ($1, $2)",
        )
        .bind(tenant)
        .bind(name)
        .bind(plan.next)
        .bind(plan.start.last())
        .bind(started.last().map(|run| run.id))
        .bind(plan.last_skipped)
        .bind(Vec::from_iter(started.iter().map(|run| run.id)))
        .bind(&plan.start)
        .execute(&mut *tx)
        .await?;
    }
    tx.commit().await?;
    if has_ticked {
        db.hints().announce([Hint::Jobs, Hint::Chores]);
    }
    Ok(())
}
