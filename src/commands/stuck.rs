//! `stuck`.

use std::time::Duration;

use chrono::Utc;
use clap::Subcommand;
use tidegate_engine::{
    ops::{Stuck, StuckFilter, StuckReason},
    runs::Page,
};
use tidegate_pipelines::Failure;

use crate::{
    app::{App, program},
    arguments::{Paging, duration},
    terminal::{
        self,
        table::{brief, more, span},
    },
};

#[derive(Subcommand)]
pub enum Command {
    /// List the runs that stand still, each with its cause and the command that mends it
    #[command(after_help = "Example: tidegate stuck --older-than 0")]
    Stuck {
        /// Count a gate once it has been open for this long, such as 15m or 2d [default: 1h]
        #[arg(long, value_name = "DURATION", value_parser = duration)]
        older_than: Option<Duration>,
        /// Only runs with this reason, such as failed or no_worker
        #[arg(long)]
        reason: Option<StuckReason>,
        #[command(flatten)]
        paging: Paging,
    },
}

pub async fn execute(app: &App, command: Command) -> Result<(), Failure> {
    let Command::Stuck { older_than, reason, paging } = command;
    let mut filter = StuckFilter::default();
    (filter.older_than, filter.reason) = (older_than.map(|age| age.as_secs_f64()), reason);
    (filter.limit, filter.cursor) = (Some(paging.limit), paging.cursor);
    terminal::result(app.json, &app.client().await?.stuck(&filter).await?, list);
    Ok(())
}

/// The remedy has a line of its own, to be copied.
pub fn in_words(stuck: &Stuck) -> String {
    let (age, remedy) =
        (span((Utc::now() - stuck.since).as_seconds_f64()), stuck.remedy.replacen("tidegate", &program(), 1));
    format!("{} for {age}: {}\n  {remedy}\n", stuck.reason, brief(&stuck.detail, 1000))
}

fn list(page: &Page<Stuck>) -> String {
    if page.items.is_empty() {
        return "No run is stuck.".to_owned();
    }
    let entry = |run: &Stuck| {
        let caption = String::from_iter(
            run.title
                .iter()
                .map(|title| format!(": {title}"))
                .chain(run.outcome.iter().map(|outcome| format!(" ({outcome})"))),
        );
        format!("{} {}{caption}\n{}\n", run.run_id, run.workflow, in_words(run))
    };
    page.items.iter().map(entry).collect::<String>() + &more(page)
}
