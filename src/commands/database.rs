//! `db`.

use serde_json::json;
use tidegate_embedded::Status;
use tidegate_engine::ops::connect_pool;

use crate::{app::App, cli::Db, failure::Failure, terminal};

pub async fn execute(app: &App, command: Db) -> Result<(), Failure> {
    let is_external = app.config.database.url.is_some();
    let (document, text) = match command {
        Db::Url => {
            let url = app.database_url().await?;
            (json!({ "url": url }), url)
        }
        Db::Migrate => {
            app.engine().await?;
            (json!({ "migrated": true }), "The database is up to date.".to_owned())
        }
        Db::Prune { older_than } => {
            let pruned = app.client().await?.prune(older_than).await?;
            (json!({ "pruned": pruned }), format!("Runs pruned: {pruned}."))
        }
        Db::Status if is_external => {
            tidegate_models::require_pgvector(&connect_pool(&app.database_url().await?, 2).await?).await?;
            (
                json!({ "embedded": false, "running": true }),
                "The database at DATABASE_URL is running, and has pgvector.".to_owned(),
            )
        }
        Db::Status => {
            let postgres = app.embedded()?;
            let (status, folder) = (postgres.status().await?, postgres.data_folder().display().to_string());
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
        Db::Stop if is_external => {
            return Err(Failure::bad_input(
                "DATABASE_URL is set, and Tidegate stops only its embedded database; unset it to stop that one",
            ));
        }
        Db::Stop => {
            let stopped = app.embedded()?.stop().await?;
            (
                json!({ "stopped": stopped }),
                format!("The embedded database {}.", if stopped { "is stopped" } else { "was not running" }),
            )
        }
    };
    terminal::result(app.json, &document, |_| text);
    Ok(())
}
