//! `graph`.

use clap::Subcommand;
use tidegate_engine::Graph;
use tidegate_pipelines::Failure;

use crate::{app::App, terminal};

#[derive(Subcommand)]
pub enum Command {
    /// Print a workflow's graph as Mermaid
    #[command(after_help = "Example: tidegate graph author")]
    Graph {
        workflow: String,
        /// Which version [default: the highest]
        #[arg(long, value_name = "N")]
        workflow_version: Option<i32>,
    },
}

pub async fn execute(app: &App, command: Command) -> Result<(), Failure> {
    let Command::Graph { workflow, workflow_version } = command;
    terminal::result(app.json, &app.graph(&workflow, workflow_version).await?, Graph::to_mermaid);
    Ok(())
}
