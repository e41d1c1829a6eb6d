//! `schedule`.

use serde_json::json;
use tidegate_engine::{
    json::decode,
    runs::{Page, ScheduleSpec},
};

use super::files::read_json;
use crate::{
    app::App,
    cli::ScheduleCommand,
    failure::Failure,
    terminal::{self, view},
};

pub async fn execute(app: &App, command: ScheduleCommand) -> Result<(), Failure> {
    let schedule = match command {
        ScheduleCommand::List => {
            terminal::result(app.json, &Page::whole(app.client().await?.schedules().await?), view::schedules);
            return Ok(());
        }
        ScheduleCommand::Remove { name } => {
            app.client().await?.remove_schedule(&name).await?;
            terminal::result(app.json, &json!({ "removed": name }), |_| "Removed. Its runs stay.".to_owned());
            return Ok(());
        }
        ScheduleCommand::Set { name, cron, workflow, input, time_zone, missed, overlap, project, priority } => {
            let spec = json!({
                "cron": cron, "workflow": workflow, "input": read_json(app, "--input", &input)?, "time_zone": time_zone,
                "missed": missed, "overlap": overlap, "project": project, "priority": priority,
            });
            let spec: ScheduleSpec = decode("", &spec)?;
            spec.check_calendar()?;
            app.client().await?.set_schedule(&name, spec).await?
        }
        ScheduleCommand::Pause { name } => app.client().await?.pause_schedule(&name, true).await?,
        ScheduleCommand::Resume { name } => app.client().await?.pause_schedule(&name, false).await?,
    };
    terminal::result(app.json, &schedule, |schedule| view::schedules(&Page::whole(vec![schedule.clone()])));
    Ok(())
}
