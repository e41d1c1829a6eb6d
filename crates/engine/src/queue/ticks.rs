//! Starting the runs of schedules.

use chrono::{DateTime, Utc};

use crate::{
    catalog::lookup::Catalog,
    machine::hint::Hint,
    model::{
        calendar::{Calendar, plan},
        error::Error,
        sandbox::LOWEST_PRIORITY,
        schedule::{Schedule, schedule_columns},
    },
    store::{
        connection::begin,
        start::{RunRequest, start_runs},
    },
};

/// The schedule `s` has a tick to deal with.
macro_rules! is_due {
    () => {
        "NOT paused AND next_tick <= tidegate.now()
         AND NOT (overlap = 'wait' AND EXISTS (SELECT FROM tidegate.runs WHERE id = s.last_run AND finished_at IS NULL))"
    };
}

/// Starts the runs of due ticks. A schedule that cannot be read or started keeps no other from ticking: another release may know
/// a time zone or a rule that this one does not.
pub(crate) async fn start_due(catalog: &Catalog) -> Result<(), Error> {
    let due = sqlx::query_as(concat!(
        "SELECT tenant, name FROM tidegate.schedules s WHERE workflow = ANY($1) AND ",
        is_due!(),
        " ORDER BY next_tick"
    ));
    let held = Vec::from_iter(catalog.held().map(|known| &known.graph.name));
    let due: Vec<(String, String)> = due.bind(held).fetch_all(catalog.db().pool()).await?;
    for (tenant, name) in &due {
        match tick(catalog, tenant, name).await {
            Ok(()) => {}
            Err(error) if error.is_transient() && !error.is_timeout() => return Err(error),
            Err(error) => tracing::warn!(%error, tenant, schedule = name, "this worker cannot start a schedule"),
        }
    }
    Ok(())
}

/// A tick is taken and its run created in one transaction, under the schedule's row lock, so each gets one run however many workers there are.
async fn tick(catalog: &Catalog, tenant: &str, name: &str) -> Result<(), Error> {
    #[derive(tidegate_derive::FromRow)]
    struct Due {
        #[sqlx(flatten)]
        schedule: Schedule,
        now: DateTime<Utc>,
    }
    let mut tx = begin(catalog.db().pool()).await?;
    let due = sqlx::query_as(concat!(
        "SELECT tidegate.now() AS now, ",
        schedule_columns!(),
        " FROM tidegate.schedules s WHERE (tenant, name) = ($1, $2) AND ",
        is_due!(),
        " FOR UPDATE SKIP LOCKED"
    ));
    let Some(Due { schedule: Schedule { spec, next_tick, last_run, .. }, now }) =
        due.bind(tenant).bind(name).fetch_optional(&mut *tx).await?
    else {
        return Ok(());
    };
    let (calendar, version) = (Calendar::of(&spec)?, catalog.code_of(&spec.workflow, None)?.graph.version);
    let is_busy = sqlx::query_scalar("SELECT EXISTS (SELECT FROM tidegate.runs WHERE id = $1 AND finished_at IS NULL)");
    let plan = plan(&calendar, &spec, next_tick.unwrap_or(now), now, is_busy.bind(last_run).fetch_one(&mut *tx).await?);
    let request = |_| RunRequest {
        project: spec.project.clone(),
        priority: Some(spec.priority.max(LOWEST_PRIORITY)),
        schedule: Some(name.to_owned()),
        ..RunRequest::new(tenant, &spec.workflow, version, spec.input.clone())
    };
    let started = start_runs(&mut tx, &Vec::from_iter(plan.start.iter().map(request))).await?;
    sqlx::query(
        "WITH runs AS (UPDATE tidegate.runs SET scheduled_for = ($8::timestamptz[])[array_position($7::uuid[], id)] WHERE id = ANY($7))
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
    tx.commit().await?;
    catalog.db().hints().announce([Hint::Jobs, Hint::Chores]);
    Ok(())
}
