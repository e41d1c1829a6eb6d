//! Runs that start by the calendar.

mod ticks;

use std::{collections::BTreeMap, fmt};

use chrono::{DateTime, Utc};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use sqlx::PgConnection;

pub(crate) use ticks::start_due;

use crate::{
    Client, Error, RunId, Submission,
    client::check_label,
    json,
    store::{self, write::text},
};
use ticks::Calendar;

/// What to start, and when. As JSON, it is the body of `PUT /v1/schedules/{name}`.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema, sqlx::FromRow)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct ScheduleSpec {
    /// Five fields from minute to weekday, six with seconds first, or a word like `@daily`.
    pub cron: String,
    /// The zone that the cron line is read in, such as `Europe/Warsaw`. The default is UTC.
    #[serde(default = "utc")]
    pub time_zone: String,
    /// The workflow's name. Each run takes the highest version of the worker that starts it.
    pub workflow: String,
    /// Each run's input.
    #[serde(default = "no_fields")]
    pub input: Value,
    /// Each run's project.
    pub project: Option<String>,
    /// Each run's priority.
    #[serde(default)]
    pub priority: i16,
    /// What becomes of ticks that passed while no worker ran.
    #[serde(default)]
    pub missed: Missed,
    /// What becomes of a tick while the run of the one before has not ended.
    #[serde(default)]
    pub overlap: Overlap,
}

fn utc() -> String {
    "UTC".to_owned()
}

fn no_fields() -> Value {
    json!({})
}

impl ScheduleSpec {
    /// A run of `workflow` on `input` at each tick of `cron`, in UTC.
    pub fn new(cron: impl Into<String>, workflow: impl Into<String>, input: Value) -> Self {
        let (cron, workflow) = (cron.into(), workflow.into());
        Self {
            cron,
            time_zone: utc(),
            workflow,
            input,
            project: None,
            priority: 0,
            missed: Missed::default(),
            overlap: Overlap::default(),
        }
    }

    /// Refuses a cron line or a time zone that cannot be used.
    pub fn check_calendar(&self) -> Result<(), Error> {
        Calendar::of(self).map(drop)
    }
}

/// The rule for ticks that passed while no worker ran.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema, sqlx::Type)]
#[serde(rename_all = "snake_case")]
#[sqlx(type_name = "text", rename_all = "snake_case")]
#[non_exhaustive]
pub enum Missed {
    /// The last of them gets a run.
    #[default]
    Latest,
    /// Each gets a run, oldest first.
    All,
    /// None that is more than a minute late does.
    Skip,
}

/// The rule for a tick that comes while the schedule's last run has not ended.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema, sqlx::Type)]
#[serde(rename_all = "snake_case")]
#[sqlx(type_name = "text", rename_all = "snake_case")]
#[non_exhaustive]
pub enum Overlap {
    /// It gets its run all the same.
    #[default]
    Allow,
    /// It gets none.
    Skip,
    /// It waits until that run has ended, and then counts as missed.
    Wait,
}

impl fmt::Display for Missed {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

impl fmt::Display for Overlap {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

/// A stored schedule.
#[derive(Debug, Clone, Serialize, JsonSchema, sqlx::FromRow)]
#[non_exhaustive]
pub struct Schedule {
    /// Its name in its tenant.
    pub name: String,
    /// What it starts, and when.
    #[serde(flatten)]
    #[sqlx(flatten)]
    pub spec: ScheduleSpec,
    /// Whether its ticks are passed over.
    pub paused: bool,
    /// Whether a config file owns it, so that only that file can change or remove it.
    pub from_config: bool,
    /// The first tick that has not been dealt with.
    pub next_tick: Option<DateTime<Utc>>,
    /// The last tick that got a run.
    pub last_tick: Option<DateTime<Utc>>,
    /// That run.
    pub last_run: Option<RunId>,
    /// The last tick that a rule left without a run.
    pub last_skipped_tick: Option<DateTime<Utc>>,
}

macro_rules! schedule_columns {
    () => {
        "name, cron, time_zone, workflow, input, project, priority, missed, overlap, paused, from_config, \
         next_tick, last_tick, last_run, last_skipped_tick"
    };
}
use schedule_columns;

impl Client {
    /// This tenant's schedules, by name.
    pub async fn schedules(&self) -> Result<Vec<Schedule>, Error> {
        let query = sqlx::query_as(concat!(
            "SELECT ",
            schedule_columns!(),
            " FROM tidegate.schedules WHERE tenant = $1 ORDER BY name"
        ));
        Ok(query.bind(&self.tenant).fetch_all(self.pool()).await?)
    }

    /// One schedule.
    pub async fn schedule(&self, name: &str) -> Result<Schedule, Error> {
        let query = sqlx::query_as(concat!(
            "SELECT ",
            schedule_columns!(),
            " FROM tidegate.schedules WHERE (tenant, name) = ($1, $2)"
        ));
        let schedule = query.bind(&self.tenant).bind(json::clean_text(name)).fetch_optional(self.pool()).await?;
        schedule.ok_or_else(|| {
            Error::NotFound(format!("there is no schedule {name:?}; list the schedules for their names"))
        })
    }

    /// Creates or replaces the schedule `name`. Its next tick changes only if its times do.
    pub async fn set_schedule(&self, name: &str, spec: ScheduleSpec) -> Result<Schedule, Error> {
        let spec = self.admit_schedule(name, spec).await?;
        let mut tx = store::begin(self.pool()).await?;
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
        let mut tx = store::begin(self.pool()).await?;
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
        let mut tx = store::begin(self.pool()).await?;
        remove.bind(&self.tenant).bind(&name).execute(&mut *tx).await?;
        self.record(&mut *tx, "schedule.remove", json!({ "name": name })).await?;
        Ok(tx.commit().await?)
    }

    /// Pauses or resumes a schedule. Ticks that pass while it is paused are not made up for.
    pub async fn pause_schedule(&self, name: &str, paused: bool) -> Result<Schedule, Error> {
        let Schedule { name, spec, .. } = self.schedule(name).await?;
        let mut tx = store::begin(self.pool()).await?;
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
