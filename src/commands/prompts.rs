//! `prompts`.

use clap::Subcommand;
use tidegate_engine::runs::Page;
use tidegate_models::PromptVersion;
use tidegate_pipelines::Failure;

use crate::{
    app::App,
    terminal::{self, table::listing},
};

#[derive(Subcommand)]
pub enum Command {
    /// List each prompt that a new run would use, with its hash and origin
    #[command(after_help = "Example: tidegate prompts list")]
    List,
    /// Print a prompt's template
    #[command(after_help = "Example: tidegate prompts show author/outline")]
    Show { name: String },
    /// Copy the hub's prompts into the folder, as the fallback
    #[command(after_help = "Example: tidegate prompts sync")]
    Sync,
}

pub async fn execute(app: &App, command: Command) -> Result<(), Failure> {
    let (all, prompts) = (Vec::from_iter(app.pipelines.prompts().copied()), app.resources.models.prompts());
    let current = async |prompt| {
        let (version, warning) = prompts.current(prompt).await?;
        terminal::note(&warning.unwrap_or_default());
        Ok::<_, Failure>(version)
    };
    let versions = match command {
        Command::Show { name } => {
            let prompt = app.pipelines.prompt(&name)?;
            terminal::result(app.json, &current(prompt).await?, |version| version.source.clone());
            return Ok(());
        }
        Command::List => futures::future::try_join_all(all.iter().map(current)).await?,
        Command::Sync => prompts.sync(&all).await?,
    };
    terminal::result(app.json, &Page::whole(versions), list);
    Ok(())
}

fn list(page: &Page<PromptVersion>) -> String {
    let row = |version: &PromptVersion| vec![version.name.clone(), version.hash.clone(), version.origin.clone()];
    listing(
        page,
        "No prompt is taken from the hub; name some under `[models.prompts.hub]`.",
        &["PROMPT", "HASH", "FROM"],
        row,
    )
}
