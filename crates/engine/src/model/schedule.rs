//! What a schedule starts, and when.

use std::fmt;

use chrono::{DateTime, Utc};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::model::{ids::RunId, status::RunStatus};

/// What to start, and when. As JSON, it is the body of `PUT /v1/schedules/{name}`.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema, tidegate_derive::FromRow)]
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
}

/// The rule for ticks that passed while no worker ran.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema, tidegate_derive::Column)]
#[serde(rename_all = "snake_case")]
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
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema, tidegate_derive::Column)]
#[serde(rename_all = "snake_case")]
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
#[derive(Debug, Clone, Serialize, JsonSchema, tidegate_derive::FromRow)]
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
    /// How its last five runs stand, newest first.
    #[sqlx(json)]
    pub recent: Vec<RunStatus>,
    /// Whether a live worker holds its workflow. Without one, it does not tick.
    pub has_worker: bool,
}

/// Of the schedule `s`.
macro_rules! schedule_columns {
    () => {
        "name, cron, time_zone, workflow, input, project, priority, missed, overlap, paused, from_config, \
         next_tick, last_tick, last_run, last_skipped_tick,
         to_json(ARRAY(SELECT status FROM tidegate.runs WHERE (tenant, schedule) = (s.tenant, s.name) ORDER BY id DESC LIMIT 5)) AS recent,
         EXISTS (SELECT FROM tidegate.workers w, unnest(w.workflows) held
                 WHERE w.renewed_at + w.lease > now() AND w.only_run IS NULL AND starts_with(held, s.workflow || '@')) AS has_worker"
    };
}

pub(crate) use schedule_columns;
