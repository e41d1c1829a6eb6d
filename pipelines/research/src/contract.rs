//! The input and the output.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use tidegate_engine::Error;

const MOST_ITERATIONS: u32 = 5;
const MOST_SOURCES: usize = 100;
const LONGEST_TEXT: usize = 2000;

/// A literature report with citations, whose claims are checked.
#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct Input {
    /// The question that the report answers, in English.
    #[schemars(extend("x-tidegate" = { "show": "title" }))]
    pub query: String,
    /// What the report is for.
    pub research_goal: Option<String>,
    /// How many drafts may be checked.
    #[serde(default = "most_iterations")]
    #[schemars(range(min = 1, max = MOST_ITERATIONS))]
    pub max_iterations: u32,
    /// How many retrieved works are kept. Your own papers come on top.
    #[serde(default = "usual_sources")]
    #[schemars(range(min = 1, max = MOST_SOURCES))]
    pub max_sources: usize,
    /// Use only your own papers: those of this run, or else the collection `sources`.
    #[serde(default)]
    pub offline: bool,
}

fn most_iterations() -> u32 {
    MOST_ITERATIONS
}

fn usual_sources() -> usize {
    15
}

impl Input {
    pub fn check(&self) -> Result<(), Error> {
        let texts = [
            ("input.query", self.query.as_str()),
            ("input.research_goal", self.research_goal.as_deref().unwrap_or_default()),
        ];
        if !self.query.contains(char::is_alphanumeric) {
            Err(Error::invalid("input.query", "is empty; give the question that the report should answer"))
        } else if let Some((field, _)) = texts.iter().find(|(_, text)| text.chars().count() > LONGEST_TEXT) {
            Err(Error::invalid(*field, format!("is over {LONGEST_TEXT} characters; shorten it")))
        } else if !(1..=MOST_ITERATIONS).contains(&self.max_iterations) {
            Err(Error::invalid("input.max_iterations", format!("must be from 1 to {MOST_ITERATIONS}")))
        } else if !(1..=MOST_SOURCES).contains(&self.max_sources) {
            Err(Error::invalid("input.max_sources", format!("must be from 1 to {MOST_SOURCES}")))
        } else {
            Ok(())
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Outcome {
    Verified,
    Incomplete,
}

#[derive(Debug, Serialize, JsonSchema)]
pub(crate) struct Output {
    pub verdict: Outcome,
    /// Those of the report and those that were taken out. A claim with no valid citation counts as insufficient.
    pub claims: Tally,
    /// How many of them were taken out.
    pub removed: usize,
    /// How many were contradicted, and were put right.
    pub corrected: usize,
    pub iterations: u32,
    /// Why the checking stopped.
    pub reason: String,
    pub sources: usize,
    /// What the run had to do without.
    pub warnings: Vec<String>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub(crate) struct Tally {
    pub supported: usize,
    pub contradicted: usize,
    pub insufficient: usize,
}
