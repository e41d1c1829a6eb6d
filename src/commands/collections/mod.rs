//! The commands about collections.

mod filling;
mod reading;

use clap::Subcommand;
use tidegate_pipelines::Failure;

use crate::app::App;
use filling::Import;
use reading::Shelf;

pub use filling::embed;

#[derive(Subcommand)]
pub enum Command {
    /// Load files, folders or URLs into a collection
    #[command(after_help = "Examples:\n  tidegate import style posts/\n  tidegate import topics catalogue.csv")]
    Import(Import),
    #[command(flatten)]
    Shelf(Shelf),
    /// Find what is nearest to a text in a collection
    #[command(after_help = "Example: tidegate search topics \"job queues\"")]
    Search {
        /// style, topics, sources, or one of your own
        collection: String,
        text: String,
        /// How many results
        #[arg(long, default_value_t = 10, value_parser = clap::value_parser!(u16).range(1..=1000))]
        limit: u16,
    },
    /// Embed collections anew, after `models.embeddings` has changed
    #[command(after_help = "Example: tidegate reembed style")]
    Reembed {
        /// Only this one [default: all that hold another model's vectors]
        collection: Option<String>,
    },
}

pub async fn execute(app: &App, command: Command) -> Result<(), Failure> {
    match command {
        Command::Import(import) => filling::import(app, import).await,
        Command::Shelf(command) => reading::manage(app, command).await,
        Command::Search { collection, text, limit } => reading::search(app, &collection, &text, limit.into()).await,
        Command::Reembed { collection } => filling::reembed(app, collection.as_deref()).await,
    }
}
