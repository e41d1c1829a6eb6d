//! The arguments that several commands take.

use std::{path::PathBuf, time::Duration};

use clap::{Args, builder::NonEmptyStringValueParser};
use tidegate_engine::DEFAULT_TENANT;

pub fn duration(text: &str) -> Result<Duration, String> {
    text.parse()
        .map(Duration::from_secs)
        .or_else(|_| humantime::parse_duration(text))
        .map_err(|_| "give a number and a unit, such as 90s, 15m, 2h or 30d".to_owned())
}

#[derive(Args)]
pub struct Paging {
    /// How many to list
    #[arg(long, default_value_t = 50)]
    pub limit: u32,
    /// Go on from the end of an earlier list
    #[arg(long)]
    pub cursor: Option<String>,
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

#[derive(Args)]
#[command(next_help_heading = "Options of every command")]
pub struct Global {
    /// The config file [default: tidegate.toml, if there is one]
    #[arg(long, global = true, env = "TIDEGATE_CONFIG", value_name = "FILE")]
    pub config: Option<PathBuf>,
    /// Whose runs, gates, keys and collections to work with
    #[arg(long, global = true, default_value = DEFAULT_TENANT, value_parser = NonEmptyStringValueParser::new())]
    pub tenant: String,
    /// A Python file or module whose workflows to load; may be repeated [default: `apps` in the config]
    #[arg(long = "app", global = true, value_name = "APP", value_parser = NonEmptyStringValueParser::new())]
    pub apps: Vec<String>,
    /// Print one JSON document on standard output, the same as the API's
    #[arg(long, global = true)]
    pub json: bool,
}
