//! `models`.

use std::path::PathBuf;

use clap::Subcommand;
use serde::Serialize;
use serde_json::json;
use tidegate_engine::runs::Page;
use tidegate_models::{Catalogue, ModelFacts};
use tidegate_pipelines::Failure;

use crate::{
    app::App,
    terminal::{self, table::listing},
};

#[derive(Subcommand)]
pub enum Command {
    /// List the models that the config names, with their prices, sizes and retirement dates
    #[command(after_help = "Example: tidegate models list")]
    List,
    /// Make the catalogue of prices, sizes, abilities and retirement dates anew, from LiteLLM's table
    #[command(after_help = "Example: tidegate models update")]
    Update {
        /// The table's address, or a copy of it
        #[arg(long, value_name = "URL|FILE", default_value = Catalogue::SOURCE)]
        from: String,
        /// Where to write it [default: the config's `models.catalogue`]
        #[arg(long, value_name = "FILE")]
        out: Option<PathBuf>,
    },
}

pub async fn execute(app: &App, command: Command) -> Result<(), Failure> {
    match command {
        Command::List => {
            let listed = app.resources.models.in_use().map(|(name, facts)| Model { name, facts });
            terminal::result(app.json, &Page::whole(listed.collect()), list);
        }
        Command::Update { from, out } => {
            let (catalogue, path) =
                (Catalogue::from_litellm(&from).await?, out.unwrap_or(app.config.models.catalogue.clone()));
            catalogue.save(&path)?;
            let (models, path) = (catalogue.models.len(), path.display().to_string());
            terminal::result(app.json, &json!({ "models": models, "file": path }), |_| {
                format!("Wrote {models} models to {path}. A process reads it when it starts.")
            });
        }
    }
    Ok(())
}

#[derive(Serialize)]
struct Model<'a> {
    name: &'a str,
    #[serde(flatten)]
    facts: &'a ModelFacts,
}

fn list(page: &Page<Model<'_>>) -> String {
    let row = |Model { name, facts }: &Model<'_>| {
        let price = |price: Option<f64>| price.map_or("unknown".to_owned(), |price| format!("${price}"));
        vec![
            name.to_string(),
            price(facts.input_price),
            price(facts.cached_input_price.or(facts.input_price)),
            price(facts.output_price),
            facts.context_tokens.map_or("unknown".to_owned(), |tokens| tokens.to_string()),
            facts.retires.map(|day| day.to_string()).unwrap_or_default(),
        ]
    };
    listing(page, "No models.", &["MODEL", "IN/MILLION", "CACHED", "OUT", "CONTEXT", "RETIRES"], row)
}
