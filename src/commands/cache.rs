//! `uncache`.

use clap::Subcommand;
use serde_json::json;
use tidegate_engine::RunId;
use tidegate_pipelines::Failure;

use crate::{app::App, terminal};

#[derive(Subcommand)]
pub enum Command {
    /// Take a run's result, such as a study, out of the cache
    #[command(after_help = "Example: tidegate uncache RUN")]
    Uncache {
        /// The run that made it, or any that was served it
        run: RunId,
    },
}

pub async fn execute(app: &App, Command::Uncache { run }: Command) -> Result<(), Failure> {
    let was_cached = app.client().await?.uncache(run).await?;
    let done = if was_cached { "Taken out. The next request makes a new one." } else { "It is not in the cache." };
    terminal::result(app.json, &json!({ "was_cached": was_cached }), |_| done.to_owned());
    Ok(())
}
