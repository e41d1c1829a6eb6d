//! What callers see: the input, what the gate shows and takes, and the output.

use std::collections::{BTreeMap, BTreeSet};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use sqlx::PgPool;
use tidegate_engine::{Error, RunId};

use crate::bible::{Book, Language, Passage, Shelf};

/// A study of a Bible passage by several specialists.
#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct Input {
    /// A name or a usual abbreviation, in Portuguese or English.
    #[schemars(extend("x-tidegate" = { "show": "title" }))]
    pub book: String,
    #[schemars(extend("x-tidegate" = { "show": "title" }))]
    pub chapter: u32,
    /// The whole chapter if there are none.
    pub verses: Option<Vec<u32>>,
    /// In place of `verses`, where a range begins; by default at the chapter's start.
    pub from_verse: Option<u32>,
    /// The chapter that the passage runs on to.
    pub to_chapter: Option<u32>,
    /// Where it ends in that chapter; by default at its end.
    pub to_verse: Option<u32>,
    /// Any of `panorama`, `exegese` and `teologia`; all three by default. Intertextual links are always studied.
    pub selected_modules: Option<Vec<String>>,
    #[serde(default)]
    pub language: Language,
    /// Makes a new study, which replaces the cached one.
    #[serde(default)]
    pub fresh: bool,
    /// Sends it to the expert whatever its risk. If it is in the cache, that very study is sent.
    #[serde(default)]
    pub review: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Specialist {
    Panorama,
    Lexical,
    Historical,
    Intertextual,
}

impl Specialist {
    /// By its own name, or that of the module which asks for it.
    pub fn called(name: &str) -> Option<Self> {
        match name.trim().to_lowercase().as_str() {
            "panorama" => Some(Self::Panorama),
            "exegese" | "lexical" => Some(Self::Lexical),
            "teologia" | "historical" => Some(Self::Historical),
            "intertextual" => Some(Self::Intertextual),
            _ => None,
        }
    }
}

impl std::fmt::Display for Specialist {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.serialize(f)
    }
}

impl Input {
    /// The input in the one form that all its spellings share.
    pub async fn resolve(&self, pool: &PgPool, tenant: &str) -> Result<(Passage, BTreeSet<Specialist>), Error> {
        let book = Book::meant_by(&self.book, self.language).map_err(|fault| Error::invalid("input.book", fault))?;
        let mut specialists = BTreeSet::from([Specialist::Intertextual]);
        for (place, module) in self.selected_modules.iter().flatten().enumerate() {
            let unknown = || {
                Error::invalid(
                    format!("input.selected_modules[{place}]"),
                    format!("there is no module {module:?}; use some of: panorama, exegese, teologia"),
                )
            };
            specialists.insert(Specialist::called(module).ok_or_else(unknown)?);
        }
        if self.selected_modules.is_none() {
            specialists.extend([Specialist::Panorama, Specialist::Lexical, Specialist::Historical]);
        }
        let verses = Vec::from_iter(BTreeSet::from_iter(self.verses.iter().flatten().copied()));
        let shelf = Shelf { pool, tenant, language: self.language };
        let passage = match self.from_verse.or(self.to_chapter).or(self.to_verse) {
            None => shelf.find(book, self.chapter, &verses).await?,
            Some(_) if verses.is_empty() => {
                let end = (self.to_chapter.unwrap_or(self.chapter), self.to_verse);
                shelf.find_range(book, (self.chapter, self.from_verse), end).await?
            }
            Some(_) => {
                let fault = "does not go with a range; leave it out, and give the first verse as `from_verse`";
                return Err(Error::invalid("input.verses", fault));
            }
        };
        Ok((passage, specialists))
    }
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Risk {
    Low,
    Medium,
    #[default]
    High,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub(crate) enum ReviewStatus {
    Pending,
    Approved,
    Edited,
    Rejected,
}

/// Only its schema is used.
#[derive(JsonSchema)]
#[schemars(inline, description = "", extend("contentMediaType" = "text/markdown"))]
struct Markdown(#[expect(dead_code)] String);

/// A study whose risk is high, or that somebody has sent to the expert.
#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub(crate) struct Review {
    #[serde(default)]
    #[schemars(extend("x-tidegate" = { "show": "title" }))]
    pub reference: String,
    #[schemars(extend("x-tidegate" = { "show": "lead" }))]
    pub message: String,
    #[schemars(extend("x-tidegate" = { "show": "quote" }))]
    pub passage: String,
    pub risk_level: Risk,
    #[schemars(extend("x-tidegate" = { "show": "hidden" }))]
    pub hitl_status: ReviewStatus,
    #[schemars(extend("x-tidegate" = { "show": "alert" }))]
    pub alerts: Vec<String>,
    /// The study as readers get it, if it is finished. An approval with no edit and no note keeps it word for word.
    #[schemars(extend("contentMediaType" = "text/markdown"))]
    pub study: Option<String>,
    #[schemars(with = "BTreeMap<Specialist, Markdown>")]
    pub analyses: BTreeMap<Specialist, String>,
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct Verdict {
    #[schemars(extend("x-tidegate" = { "grave": ["reject"] }))]
    pub action: Action,
    /// From a module to the text that replaces its analysis.
    #[schemars(extend("x-tidegate" = { "edit": "analyses", "actions": ["approve"] }))]
    pub edits: Option<BTreeMap<String, String>>,
    /// Kept with the decision. With `approve`, the synthesis is told it too.
    pub note: Option<String>,
}

/// `approve` has the study written from these analyses; `reject` ends it with none.
#[derive(Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[schemars(inline)]
pub(crate) enum Action {
    Approve,
    Reject,
}

#[derive(Debug, Clone, Copy, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Outcome {
    NotReviewed,
    Approved,
    Edited,
    Rejected,
}

impl From<Option<ReviewStatus>> for Outcome {
    fn from(review: Option<ReviewStatus>) -> Self {
        match review {
            None | Some(ReviewStatus::Pending) => Self::NotReviewed,
            Some(ReviewStatus::Approved) => Self::Approved,
            Some(ReviewStatus::Edited) => Self::Edited,
            Some(ReviewStatus::Rejected) => Self::Rejected,
        }
    }
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub(crate) struct Output {
    pub passage: String,
    pub outcome: Outcome,
    /// Null if the reviewer rejected it.
    #[schemars(extend("contentMediaType" = "text/markdown"))]
    pub final_analysis: Option<String>,
    pub from_cache: bool,
    pub run_id: RunId,
    /// Whether the specialists had the passage's real text.
    pub grounded: bool,
    pub risk_level: Risk,
    /// The alerts that nobody has dealt with. They are in the study's file.
    #[serde(default)]
    #[schemars(extend("x-tidegate" = { "show": "alert" }))]
    pub open_alerts: Vec<String>,
    /// Every alert that was raised, dealt with or not.
    pub alerts: Vec<String>,
    /// What the study cites outside the 66 books, which code cannot check.
    #[serde(default)]
    pub unchecked_references: Vec<String>,
    /// Null if no review was needed.
    pub hitl_status: Option<ReviewStatus>,
    /// The reviewer's.
    pub note: Option<String>,
    /// What this run used; nothing, for one from the cache.
    pub tokens_consumed: BTreeMap<String, Tokens>,
    /// The model that really answered for each node.
    pub model_versions: BTreeMap<String, String>,
    pub reasoning_steps: Vec<ReasoningStep>,
}

#[derive(Debug, Clone, Copy, Default, Serialize, Deserialize, JsonSchema)]
pub(crate) struct Tokens {
    pub input: i64,
    pub output: i64,
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub(crate) struct ReasoningStep {
    pub node: String,
    pub model: String,
    pub tokens: Tokens,
    pub duration_ms: i64,
    pub prompt_commit_hash: String,
}
