//! `db`.

use std::time::Duration;

use clap::Subcommand;
use serde_json::json;
use tidegate_embedded::Status;
use tidegate_engine::ops::connect_pool;
use tidegate_pipelines::Failure;

use crate::{app::App, arguments::duration, terminal};

#[derive(Subcommand)]
pub enum Command {
    /// Say which database is used, and whether it is running
    #[command(after_help = "Example: tidegate db status")]
    Status,
    /// Print the database's URL, starting the embedded one if need be
    #[command(after_help = "Example: tidegate db url")]
    Url,
    /// Stop the embedded database. Its data stays
    #[command(after_help = "Example: tidegate db stop")]
    Stop,
    /// Create or upgrade the tables. Every other command does this too
    #[command(after_help = "Example: tidegate db migrate")]
    Migrate,
    /// Delete the tenant's runs that ended long ago, with all that they stored
    #[command(after_help = "Example: tidegate db prune --older-than 90d")]
    Prune {
        /// How long ago, such as 90d
        #[arg(long, value_name = "DURATION", value_parser = duration)]
        older_than: Duration,
    },
}

pub async fn execute(app: &App, command: Command) -> Result<(), Failure> {
    let is_external = app.config.database.url.is_some();
    let (document, text) = match command {
        Command::Url => {
            let url = app.database_url().await?;
            (json!({ "url": url }), url)
        }
        Command::Migrate => {
            app.engine().await?;
            (json!({ "migrated": true }), "The database is up to date.".to_owned())
        }
        Command::Prune { older_than } => {
            let pruned = app.client().await?.prune(older_than).await?;
            (json!({ "pruned": pruned }), format!("Runs pruned: {pruned}."))
        }
        Command::Status if is_external => {
            let pool = connect_pool(&app.database_url().await?, 2).await?;
            let lack = match tidegate_models::require_pgvector(&pool).await {
                Err(tidegate_models::Error::Collection(lack)) => Some(lack),
                found => found.map(|()| None)?,
            };
            let words = lack
                .as_ref()
                .map_or("and has pgvector".to_owned(), |lack| format!("but can hold no collection: {lack}"));
            (
                json!({ "embedded": false, "running": true, "pgvector": lack.is_none() }),
                format!("The database at DATABASE_URL is running, {words}."),
            )
        }
        Command::Status => {
            let postgres = app.embedded()?;
            let (status, folder) =
                (postgres.status().await.map_err(Failure::failed)?, postgres.data_folder().display().to_string());
            let words = match status {
                Status::Running => "is running",
                Status::NotCreated => "does not exist yet; the first command that needs it creates it",
                _ => "is stopped; the next command that needs it starts it",
            };
            (
                json!({ "embedded": true, "running": status == Status::Running, "folder": folder }),
                format!("The embedded database in {folder} {words}."),
            )
        }
        Command::Stop if is_external => {
            return Err(Failure::bad_input(
                "DATABASE_URL is set, and Tidegate stops only its embedded database; unset it to stop that one",
            ));
        }
        Command::Stop => {
            let stopped = app.embedded()?.stop().await.map_err(Failure::failed)?;
            (
                json!({ "stopped": stopped }),
                format!("The embedded database {}.", if stopped { "is stopped" } else { "was not running" }),
            )
        }
    };
    terminal::result(app.json, &document, |_| text);
    Ok(())
}
