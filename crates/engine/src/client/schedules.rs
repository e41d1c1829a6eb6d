//! Runs that start by the calendar.

use std::collections::BTreeMap;

use chrono::{DateTime, Utc};
use serde_json::json;
use sqlx::PgConnection;

use crate::{
    client::{handle::Client, submit::Submission},
    model::{
        calendar::Calendar,
        error::Error,
        json,
        limits::check_label,
        schedule::{Schedule, ScheduleSpec, schedule_columns},
    },
    store::{
        connection::begin,
        start::{RunRequest, Submitted},
        write::text,
    },
};

impl Client {
    /// This tenant's schedules, by name.
    pub async fn schedules(&self) -> Result<Vec<Schedule>, Error> {
        let query = sqlx::query_as(concat!(
            "SELECT ",
            schedule_columns!(),
            " FROM tidegate.schedules s WHERE tenant = $1 ORDER BY name"
        ));
        Ok(query.bind(&self.tenant).fetch_all(self.pool()).await?)
    }

    /// One schedule.
    pub async fn schedule(&self, name: &str) -> Result<Schedule, Error> {
        let query = sqlx::query_as(concat!(
            "SELECT ",
            schedule_columns!(),
            " FROM tidegate.schedules s WHERE (tenant, name) = ($1, $2)"
        ));
        let schedule = query.bind(&self.tenant).bind(json::clean_text(name)).fetch_optional(self.pool()).await?;
        schedule.ok_or_else(|| {
            Error::NotFound(format!("there is no schedule {name:?}; list the schedules for their names"))
        })
    }

    /// Creates or replaces the schedule `name`. Its next tick changes only if its times do.
    pub async fn set_schedule(&self, name: &str, spec: ScheduleSpec) -> Result<Schedule, Error> {
        let spec = self.admit_schedule(name, spec).await?;
        let mut tx = begin(self.pool()).await?;
        if !self.put_schedule(&mut tx, name, &spec, false).await? {
            return Err(owned_by_config(name));
        }
        self.record(&mut *tx, "schedule.set", json!({ "name": name, "cron": spec.cron, "workflow": spec.workflow }))
            .await?;
        tx.commit().await?;
        self.schedule(name).await
    }

    /// Makes `schedules` all that a config owns in this tenant: it stores these and removes its others.
    pub async fn sync_schedules(&self, schedules: &BTreeMap<String, ScheduleSpec>) -> Result<(), Error> {
        let mut admitted = Vec::new();
        for (name, spec) in schedules {
            let spec = self.admit_schedule(name, spec.clone()).await;
            admitted.push((name, spec.map_err(|error| error.within(&format!("schedules.{name}")))?));
        }
        let mut tx = begin(self.pool()).await?;
        for (name, spec) in admitted {
            self.put_schedule(&mut tx, name, &spec, true).await?;
        }
        let others =
            sqlx::query("DELETE FROM tidegate.schedules WHERE tenant = $1 AND from_config AND name <> ALL($2)");
        others.bind(&self.tenant).bind(Vec::from_iter(schedules.keys())).execute(&mut *tx).await?;
        Ok(tx.commit().await?)
    }

    /// Removes a schedule. Its runs stay.
    pub async fn remove_schedule(&self, name: &str) -> Result<(), Error> {
        let Schedule { name, from_config, .. } = self.schedule(name).await?;
        if from_config {
            return Err(owned_by_config(&name));
        }
        let remove = sqlx::query("DELETE FROM tidegate.schedules WHERE (tenant, name) = ($1, $2) AND NOT from_config");
        let mut tx = begin(self.pool()).await?;
        remove.bind(&self.tenant).bind(&name).execute(&mut *tx).await?;
        self.record(&mut *tx, "schedule.remove", json!({ "name": name })).await?;
        Ok(tx.commit().await?)
    }

    /// Pauses or resumes a schedule. Ticks that pass while it is paused are not made up for.
    #[crate::model::compiled_once]
    pub async fn pause_schedule(&self, name: &str, paused: bool) -> Result<Schedule, Error> {
        let Schedule { name, spec, .. } = self.schedule(name).await?;
        let mut tx = begin(self.pool()).await?;
        let next_tick = Calendar::of(&spec)?.after(now(&mut tx).await?);
        let update = sqlx::query(
            "UPDATE tidegate.schedules SET paused = $3, next_tick = $4 WHERE (tenant, name) = ($1, $2) AND paused <> $3",
        );
        update.bind(&self.tenant).bind(&name).bind(paused).bind(next_tick).execute(&mut *tx).await?;
        self.record(&mut *tx, if paused { "schedule.pause" } else { "schedule.resume" }, json!({ "name": name }))
            .await?;
        tx.commit().await?;
        self.schedule(&name).await
    }

    /// Starts a run of the schedule now, paused or not. It counts among the schedule's runs, and moves no tick.
    pub async fn run_schedule(&self, name: &str, idempotency_key: Option<String>) -> Result<Submitted, Error> {
        let Schedule { name, spec: ScheduleSpec { workflow, input, project, priority, .. }, .. } =
            self.schedule(name).await?;
        let submission =
            Submission { project, priority: Some(priority), idempotency_key, ..Submission::new(workflow, input) };
        self.start(RunRequest { schedule: Some(name), ..self.admit(submission).await? }).await
    }

    async fn admit_schedule(&self, name: &str, spec: ScheduleSpec) -> Result<ScheduleSpec, Error> {
        check_label("name", name)?;
        spec.check_calendar()?;
        let submission = Submission { project: spec.project.clone(), ..Submission::new(&spec.workflow, spec.input) };
        Ok(ScheduleSpec { input: self.admit(submission).await?.input, ..spec })
    }

    /// Returns false if a config owns the schedule and this is not one.
    async fn put_schedule(
        &self,
        conn: &mut PgConnection,
        name: &str,
        spec: &ScheduleSpec,
        from_config: bool,
    ) -> Result<bool, Error> {
        let next_tick = Calendar::of(spec)?.after(now(conn).await?);
        let put = sqlx::query(
            "INSERT INTO tidegate.schedules AS s (tenant, name, cron, time_zone, workflow, input, project, priority,
                                                  missed, overlap, paused, from_config, next_tick)
             VALUES ($1, $2, $3, $4, $5, $6::json, $7, $8, $9, $10, false, $11, $12)
             ON CONFLICT (tenant, name) DO UPDATE
             SET cron = $3, time_zone = $4, workflow = $5, input = $6::json, project = $7, priority = $8, missed = $9,
                 overlap = $10, from_config = $11,
                 next_tick = CASE WHEN (s.cron, s.time_zone) = ($3, $4) THEN s.next_tick ELSE $12 END
             WHERE $11 OR NOT s.from_config",
        )
        .bind(&self.tenant)
        .bind(name)
        .bind(&spec.cron)
        .bind(&spec.time_zone)
        .bind(&spec.workflow)
        .bind(text(&spec.input)?)
        .bind(&spec.project)
        .bind(spec.priority)
        .bind(spec.missed)
        .bind(spec.overlap)
        .bind(from_config)
        .bind(next_tick);
        Ok(put.execute(conn).await?.rows_affected() == 1)
    }
}

async fn now(conn: &mut PgConnection) -> Result<DateTime<Utc>, Error> {
    Ok(sqlx::query_scalar("SELECT tidegate.now()").fetch_one(conn).await?)
}

fn owned_by_config(name: &str) -> Error {
    Error::Conflict(format!("the schedule `{name}` comes from the config file; change it there, or pause it"))
}
