//! The arguments of the commands that steer runs and schedules.

use chrono::{DateTime, Utc};
use clap::{Args, Subcommand};
use tidegate_engine::{RunId, json::parse_time, runs::RunStatus};

#[derive(Subcommand)]
pub enum Control {
    /// End a run and its children, and close their gates
    #[command(after_help = "Example: tidegate cancel --project spring --status waiting --dry-run")]
    Cancel(Targets),
    /// Start no more steps of a run, until `resume`
    #[command(after_help = "Example: tidegate pause RUN")]
    Pause { run: RunId },
    /// Take up a failed run at the step that failed
    #[command(after_help = "Example: tidegate retry --workflow author --error \"HTTP 401\" --dry-run")]
    Retry(Targets),
    /// Try a run's waiting steps now, without waiting out their backoff
    #[command(after_help = "Example: tidegate wake RUN")]
    Wake { run: RunId },
    /// Start a new run from a step of another, and print its id
    #[command(after_help = "Example: tidegate fork RUN --step 3 --patch '{\"brief\": {\"language\": \"pl\"}}'")]
    Fork {
        run: RunId,
        /// The step to do anew, from `tidegate show`. All before it is reused
        #[arg(long)]
        step: i32,
        /// A JSON merge patch to the state
        #[arg(long, value_name = "JSON|@FILE|-")]
        patch: Option<String>,
    },
    /// Send a signal to a run
    #[command(after_help = "Example: tidegate signal RUN paid '{\"amount\": 120}' --key invoice-7")]
    Signal {
        run: RunId,
        /// The signal's name
        name: String,
        /// What it carries
        #[arg(default_value = "null", value_name = "JSON|@FILE|-")]
        payload: String,
        /// An idempotency key: the same key again sends nothing
        #[arg(long)]
        key: Option<String>,
    },
    /// Move parked runs to a newer version of their workflow
    #[command(after_help = "Example: tidegate move --workflow onboarding --to 2 --dry-run")]
    Move(Move),
}

/// One run, or all that some filters match.
#[derive(Args)]
pub struct Targets {
    /// One run. Without it, every run that the filters match
    #[arg(conflicts_with_all = ["workflow", "status", "project", "schedule", "error", "after", "before", "all", "dry_run"])]
    pub run: Option<RunId>,
    /// Only runs of this workflow
    #[arg(long)]
    pub workflow: Option<String>,
    /// Only runs with this status
    #[arg(long)]
    pub status: Option<RunStatus>,
    /// Only runs of this project
    #[arg(long)]
    pub project: Option<String>,
    /// Only runs that this schedule started
    #[arg(long)]
    pub schedule: Option<String>,
    /// Only runs whose error holds this text
    #[arg(long, value_name = "TEXT")]
    pub error: Option<String>,
    /// Only runs submitted at or after this
    #[arg(long, value_name = "TIME", value_parser = parse_time)]
    pub after: Option<DateTime<Utc>>,
    /// Only runs submitted before this
    #[arg(long, value_name = "TIME", value_parser = parse_time)]
    pub before: Option<DateTime<Utc>>,
    /// Every run that it applies to
    #[arg(long)]
    pub all: bool,
    /// Only say which runs match
    #[arg(long)]
    pub dry_run: bool,
}

#[derive(Args)]
pub struct Move {
    /// One run
    #[arg(required_unless_present = "workflow", conflicts_with_all = ["workflow", "dry_run"])]
    pub run: Option<RunId>,
    /// Every unfinished run of this workflow
    #[arg(long)]
    pub workflow: Option<String>,
    /// The version to move to
    #[arg(long, value_name = "VERSION")]
    pub to: i32,
    /// A JSON merge patch that makes the state fit the new version
    #[arg(long, value_name = "JSON|@FILE|-")]
    pub patch: Option<String>,
    /// Only say which runs would move
    #[arg(long)]
    pub dry_run: bool,
}

#[derive(Subcommand)]
pub enum ScheduleCommand {
    /// List the schedules
    #[command(after_help = "Example: tidegate schedule list")]
    List,
    /// Create or replace a schedule
    #[command(
        after_help = "Example: tidegate schedule set weekly \"0 7 * * MON\" author --input @brief.json --time-zone Europe/Warsaw"
    )]
    Set {
        name: String,
        /// Minute, hour, day, month and weekday; or a word like @daily
        cron: String,
        workflow: String,
        /// Each run's input
        #[arg(long, default_value = "{}", value_name = "JSON|@FILE|-")]
        input: String,
        /// The zone that the cron line is read in
        #[arg(long, default_value = "UTC", value_name = "ZONE")]
        time_zone: String,
        /// Which of the ticks that passed while no worker ran get a run
        #[arg(long, default_value = "latest", value_parser = ["latest", "all", "skip"])]
        missed: String,
        /// What a tick does while the last run has not ended
        #[arg(long, default_value = "allow", value_parser = ["allow", "skip", "wait"])]
        overlap: String,
        /// Each run's project
        #[arg(long)]
        project: Option<String>,
        /// Each run's priority
        #[arg(long, default_value_t = 0, allow_negative_numbers = true)]
        priority: i16,
    },
    /// Remove a schedule. Its runs stay
    #[command(after_help = "Example: tidegate schedule remove weekly")]
    Remove { name: String },
    /// Pass over a schedule's ticks
    #[command(after_help = "Example: tidegate schedule pause weekly")]
    Pause { name: String },
    /// Go on with a schedule, from its next tick
    #[command(after_help = "Example: tidegate schedule resume weekly")]
    Resume { name: String },
}
