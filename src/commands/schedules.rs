//! `schedule`.

use clap::Subcommand;
use serde_json::json;
use tidegate_engine::{
    json::decode,
    runs::{Page, Schedule, ScheduleSpec},
};
use tidegate_pipelines::Failure;

use crate::{
    app::App,
    files::read_json,
    terminal::{
        self,
        table::{listing, time},
    },
};

#[derive(Subcommand)]
pub enum Command {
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

pub async fn execute(app: &App, command: Command) -> Result<(), Failure> {
    let schedule = match command {
        Command::List => {
            terminal::result(app.json, &Page::whole(app.client().await?.schedules().await?), list);
            return Ok(());
        }
        Command::Remove { name } => {
            app.client().await?.remove_schedule(&name).await?;
            terminal::result(app.json, &json!({ "removed": name }), |_| "Removed. Its runs stay.".to_owned());
            return Ok(());
        }
        Command::Set { name, cron, workflow, input, time_zone, missed, overlap, project, priority } => {
            let spec = json!({
                "cron": cron, "workflow": workflow, "input": read_json(&app.config.limits, "--input", &input)?, "time_zone": time_zone,
                "missed": missed, "overlap": overlap, "project": project, "priority": priority,
            });
            let spec: ScheduleSpec = decode("", &spec)?;
            spec.check_calendar()?;
            app.client().await?.set_schedule(&name, spec).await?
        }
        Command::Pause { name } => app.client().await?.pause_schedule(&name, true).await?,
        Command::Resume { name } => app.client().await?.pause_schedule(&name, false).await?,
    };
    terminal::result(app.json, &schedule, |schedule| list(&Page::whole(vec![schedule.clone()])));
    Ok(())
}

fn list(page: &Page<Schedule>) -> String {
    let row = |schedule: &Schedule| {
        let next = if schedule.paused { Some("paused".to_owned()) } else { schedule.next_tick.map(time) };
        let spec = &schedule.spec;
        vec![
            schedule.name.clone(),
            spec.workflow.clone(),
            format!("{} ({})", spec.cron, spec.time_zone),
            format!("missed: {}, overlap: {}", spec.missed, spec.overlap),
            next.unwrap_or_default(),
            schedule.last_run.map(|run| run.to_string()).unwrap_or_default(),
        ]
    };
    listing(page, "No schedules.", &["NAME", "WORKFLOW", "WHEN", "RULES", "NEXT", "LAST RUN"], row)
}
