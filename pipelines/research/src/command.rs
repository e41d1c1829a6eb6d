//! `tidegate research`.

use clap::Parser;
use serde_json::{Value, json};
use tidegate_pipelines::{
    Failure,
    command::{Host, Shorthand},
};

use crate::names::NAME;

/// Write a cited literature report, and check its claims: short for `run research`
#[derive(Parser)]
#[command(name = "research")]
#[command(after_help = "Example: tidegate research \"Does sleep improve memory?\" --sources papers --out out")]
pub(crate) struct Arguments {
    /// The question, in English
    question: String,
    /// What the report is for
    #[arg(long)]
    goal: Option<String>,
    /// Search neither OpenAlex nor arXiv: use only your own papers
    #[arg(long)]
    offline: bool,
    /// A collection of your own papers to draw on, beside the project's `sources-PROJECT`; repeat for more
    #[arg(long = "collection", value_name = "NAME")]
    collections: Vec<String>,
    /// Retrieve only works of this year or later
    #[arg(long, value_name = "YEAR")]
    from_year: Option<i32>,
    /// Retrieve only works of this year or earlier
    #[arg(long, value_name = "YEAR")]
    to_year: Option<i32>,
    /// Fetch no papers, even where they are open access
    #[arg(long)]
    abstracts_only: bool,
    /// Have a person vet the sources and the outline before anything is written
    #[arg(long)]
    review: bool,
    /// How many retrieved works to keep [default: 15]
    #[arg(long, value_name = "N")]
    max_sources: Option<u32>,
    /// How many drafts may be checked [default: 5]
    #[arg(long, value_name = "N")]
    max_iterations: Option<u32>,
}

impl Shorthand for Arguments {
    fn input(self, _: &dyn Host) -> Result<(&'static str, Value), Failure> {
        let Self { question, goal, offline, max_sources, max_iterations, .. } = self;
        let input = json!({
            "query": question, "research_goal": goal, "offline": offline, "max_sources": max_sources, "max_iterations": max_iterations,
            "collections": self.collections, "from_year": self.from_year, "to_year": self.to_year,
            "full_text": self.abstracts_only.then_some(false), "review": self.review,
        });
        Ok((NAME, input))
    }
}
