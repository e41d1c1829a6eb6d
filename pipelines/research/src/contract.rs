//! What callers see: the input, what the gate shows and takes, and the output.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use tidegate_engine::Error;
use tidegate_pipelines::choices::Choice;

const MOST_ITERATIONS: u32 = 5;
const MOST_SOURCES: usize = 100;
const LONGEST_TEXT: usize = 2000;
const MOST_COLLECTIONS: usize = 20;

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
    /// Retrieve only works of this year or later.
    pub from_year: Option<i32>,
    /// Retrieve only works of this year or earlier.
    pub to_year: Option<i32>,
    /// Whether to read open-access papers whole; yes, unless the config says otherwise.
    pub full_text: Option<bool>,
    /// Collections of your own papers to draw on. That of the run's project, `sources-PROJECT`, always is.
    #[serde(default)]
    pub collections: Vec<String>,
    /// Use only your own papers: those of this run, its project and its `collections`, or else the collection `sources`.
    #[serde(default)]
    pub offline: bool,
    /// Has a person vet the sources and the outline before anything is written. The config may ask for that in any case.
    #[serde(default)]
    pub review: bool,
}

/// The years that works are retrieved from, both included.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Years {
    pub from: Option<i32>,
    pub to: Option<i32>,
}

impl Years {
    pub fn are_any(self) -> bool {
        self.from.or(self.to).is_none()
    }

    /// A work with no year is not known to be in any range.
    pub fn hold(self, year: Option<i32>) -> bool {
        let range = self.from.unwrap_or(i32::MIN)..=self.to.unwrap_or(i32::MAX);
        self.are_any() || year.is_some_and(|year| range.contains(&year))
    }

    /// With a space before it, unless it is empty.
    pub fn in_words(self) -> String {
        match (self.from, self.to) {
            (Some(from), Some(to)) => format!(" from {from} to {to}"),
            (Some(from), None) => format!(" from {from} on"),
            (None, Some(to)) => format!(" up to {to}"),
            (None, None) => String::new(),
        }
    }
}

fn most_iterations() -> u32 {
    MOST_ITERATIONS
}

fn usual_sources() -> usize {
    15
}

impl Input {
    pub fn years(&self) -> Years {
        Years { from: self.from_year, to: self.to_year }
    }

    pub fn check(&self) -> Result<(), Error> {
        let texts = [
            ("input.query", self.query.as_str()),
            ("input.research_goal", self.research_goal.as_deref().unwrap_or_default()),
        ];
        let years = [("input.from_year", self.from_year), ("input.to_year", self.to_year)];
        if !self.query.contains(char::is_alphanumeric) {
            Err(Error::invalid("input.query", "is empty; give the question that the report should answer"))
        } else if let Some((field, _)) = texts.iter().find(|(_, text)| text.chars().count() > LONGEST_TEXT) {
            Err(Error::invalid(*field, format!("is over {LONGEST_TEXT} characters; shorten it")))
        } else if !(1..=MOST_ITERATIONS).contains(&self.max_iterations) {
            Err(Error::invalid("input.max_iterations", format!("must be from 1 to {MOST_ITERATIONS}")))
        } else if !(1..=MOST_SOURCES).contains(&self.max_sources) {
            Err(Error::invalid("input.max_sources", format!("must be from 1 to {MOST_SOURCES}")))
        } else if let Some((field, _)) =
            years.iter().find(|(_, year)| year.is_some_and(|year| !(1000..=9999).contains(&year)))
        {
            Err(Error::invalid(*field, "is no year; give one of four digits, like 2020"))
        } else if self.from_year.zip(self.to_year).is_some_and(|(from, to)| to < from) {
            Err(Error::invalid("input.to_year", "comes before `from_year`; swap the two"))
        } else if self.offline && !self.years().are_any() {
            Err(Error::invalid(
                "input.offline",
                "retrieves nothing, and your own papers have no year; leave out the years",
            ))
        } else if self.collections.len() > MOST_COLLECTIONS {
            Err(Error::invalid("input.collections", format!("must name at most {MOST_COLLECTIONS}")))
        } else {
            Ok(())
        }
    }
}

/// The sources and the outline, before anything is written.
#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub(crate) struct Review {
    #[schemars(extend("x-tidegate" = { "show": "title" }))]
    pub question: String,
    #[schemars(extend("x-tidegate" = { "show": "lead" }))]
    pub message: String,
    #[schemars(extend("x-tidegate" = { "show": "alert" }))]
    pub warnings: Vec<String>,
    #[schemars(extend("contentMediaType" = "text/markdown"))]
    pub outline: String,
    pub sources: Vec<Shown>,
    #[schemars(extend("x-tidegate" = { "show": "hidden" }))]
    pub choices: Vec<Choice>,
}

/// A source, as its reviewer sees it.
#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub(crate) struct Shown {
    pub id: String,
    pub title: String,
    pub authors: String,
    pub year: Option<i32>,
    pub venue: Option<String>,
    /// Its address, or its file.
    pub from: Option<String>,
    #[schemars(extend("x-tidegate" = { "show": "flag" }))]
    pub abstract_only: bool,
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct Verdict {
    #[schemars(extend("x-tidegate" = { "grave": ["reject"] }))]
    pub action: Action,
    /// Sources that the report must not draw on.
    #[schemars(extend("x-tidegate" = { "choose": "choices", "actions": ["approve"] }))]
    pub strike: Option<Vec<String>>,
    /// An edited outline: `##` for a chapter, `###` for a section, and under each section what it needs from the sources.
    #[schemars(extend("x-tidegate" = { "edit": "outline", "actions": ["approve"] }))]
    pub outline: Option<String>,
    /// Kept with the decision.
    pub note: Option<String>,
}

/// `approve` has the report written; `reject` ends the run with none.
#[derive(Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[schemars(inline)]
pub(crate) enum Action {
    Approve,
    Reject,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Outcome {
    Verified,
    Incomplete,
    Rejected,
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
    /// How many of them are retrieved works that were read beyond their abstracts.
    pub full_texts: usize,
    /// The titles of the sources that the reviewer struck.
    pub struck: Vec<String>,
    /// The reviewer's.
    pub note: Option<String>,
    /// What the run had to do without.
    pub warnings: Vec<String>,
}

#[derive(Debug, Default, Serialize, JsonSchema)]
pub(crate) struct Tally {
    pub supported: usize,
    pub contradicted: usize,
    pub insufficient: usize,
}
