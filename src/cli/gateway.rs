//! The arguments of the commands about models, prompts and spending.

use std::path::PathBuf;

use chrono::{DateTime, Utc};
use clap::{Args, Subcommand};
use tidegate_engine::{RunId, json::parse_time};
use tidegate_models::Catalogue;

#[derive(Subcommand)]
pub enum GatewayCommand {
    /// List a run's calls to models and other paid services
    #[command(after_help = "Example: tidegate calls RUN --json")]
    Calls { run: RunId },
    /// Sum tokens and cost
    #[command(after_help = "Example: tidegate usage --by model --from 2027-01-01")]
    Usage {
        /// What to sum by. With `tenant`, every tenant is listed
        #[arg(long, default_value = "day", value_parser = ["run", "workflow", "model", "project", "tenant", "day"])]
        by: String,
        /// Only calls at or after this
        #[arg(long, value_name = "TIME", value_parser = parse_time)]
        from: Option<DateTime<Utc>>,
        /// Only calls before this
        #[arg(long, value_name = "TIME", value_parser = parse_time)]
        to: Option<DateTime<Utc>>,
        #[command(flatten)]
        paging: super::Paging,
    },
    /// Show or set what the tenant may spend in a day
    #[command(after_help = "Example: tidegate budget --usd 20")]
    Budget {
        #[command(flatten)]
        budget: BudgetArgs,
        /// Remove the budget
        #[arg(long, conflicts_with_all = ["usd", "tokens"])]
        none: bool,
    },
    /// See what is known of the configured models, and renew it
    #[command(subcommand)]
    Models(ModelCommand),
    /// See and replace the built-in pipelines' prompts
    #[command(subcommand)]
    Prompts(PromptCommand),
    /// Embed collections anew, after `models.embeddings` has changed
    #[command(after_help = "Example: tidegate reembed style")]
    Reembed {
        /// Only this one [default: all that hold another model's vectors]
        collection: Option<String>,
    },
}

#[derive(Args)]
pub struct BudgetArgs {
    /// The new budget, in US dollars
    #[arg(long)]
    pub usd: Option<f64>,
    /// The new budget, in tokens
    #[arg(long, value_name = "N")]
    pub tokens: Option<u64>,
}

#[derive(Subcommand)]
pub enum ModelCommand {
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

#[derive(Subcommand)]
pub enum PromptCommand {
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
