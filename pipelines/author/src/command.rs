//! `tidegate author`.

use clap::Parser;
use serde_json::{Value, json};
use tidegate_pipelines::{
    Failure,
    command::{Host, Shorthand},
};

use crate::names::NAME;

/// Write a blog article: short for `run author`
#[derive(Parser)]
#[command(name = "author")]
#[command(override_usage = "tidegate author <TOPIC> -k <KEYWORD>... [OPTIONS]    (the topic comes first)")]
#[command(after_help = "Example: tidegate author \"Why queues matter\" -k \"job queue\" --sources notes --out out")]
pub(crate) struct Arguments {
    /// What the article is about
    topic: String,
    /// A keyword; repeat for more. The first is the primary one
    #[arg(short = 'k', long = "keyword", value_name = "KEYWORD", num_args = 1..)]
    keywords: Vec<String>,
    /// A tag such as pl or pt-BR [default: that of the topic]
    #[arg(long)]
    language: Option<String>,
}

impl Shorthand for Arguments {
    fn input(self, _: &dyn Host) -> Result<(&'static str, Value), Failure> {
        if self.keywords.is_empty() {
            return Err(Failure::bad_input(
                "no keyword was given; add at least one with `-k KEYWORD`. The first is the primary one",
            ));
        }
        Ok((NAME, json!({ "topic": self.topic, "keywords": self.keywords, "language": self.language })))
    }
}
