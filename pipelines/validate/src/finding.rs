//! What a checker finds.

use std::collections::BTreeMap;

use chrono::{DateTime, Utc};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Checker {
    Metadata,
    Editorial,
    Compliance,
    Accuracy,
    EmptyTag,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Code {
    MissingDescription,
    DescriptionLength,
    MissingCanonical,
    MissingJsonLd,
    JsonLdType,
    BrokenJsonLd,
    MissingOpenGraph,
    MissingH1,
    HeadingOrder,
    OverdueReview,
    MissingReviewDate,
    MissingAttribution,
    MissingSection,
    ReadingGrade,
    UnexplainedJargon,
    AbsoluteClaim,
    MissingDisclaimer,
    RegulatoryWording,
    PersonalHealthData,
    MissingHedge,
    DangerousDose,
    ContradictedFact,
    MisleadingClaim,
    EmptyTitle,
    EmptyHeading,
    EmptyElement,
}

impl Code {
    /// Whether it fails its checker, whatever the score.
    pub fn is_blocking(self) -> bool {
        use Code::*;
        matches!(self, AbsoluteClaim | ContradictedFact | DangerousDose | PersonalHealthData | OverdueReview)
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Status {
    Passed,
    Failed,
    PartlyChecked,
    NotChecked,
    Error,
}

/// How much of its work a checker could do, the most first.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Reach {
    #[default]
    Whole,
    Part,
    TooLittle,
    /// Its model failed for good.
    BrokenOff,
}

macro_rules! display_as_serialized {
    ($($kind:ty),+) => {$(
        impl std::fmt::Display for $kind {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                self.serialize(f)
            }
        }
    )+};
}
pub(crate) use display_as_serialized;

display_as_serialized!(Checker, Code, Status);

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub(crate) struct Issue {
    /// The same on every check of a page, for as long as the text that it is about stays.
    #[serde(default)]
    pub id: String,
    #[schemars(extend("x-tidegate" = { "show": "hidden" }))]
    pub code: Code,
    pub message: String,
    /// The page's own words, unless it is `unlocated`.
    #[schemars(extend("x-tidegate" = { "show": "quote" }))]
    pub quote: Option<String>,
    /// Where on the page the quotation stands.
    pub place: Option<String>,
    /// Whether the model's quotation was not found on the page. The issue counts all the same.
    #[serde(default)]
    #[schemars(extend("x-tidegate" = { "show": "flag" }))]
    pub unlocated: bool,
    /// In the raw HTML.
    pub line: Option<usize>,
    /// Whether it fails its checker, whatever the score.
    #[schemars(extend("x-tidegate" = { "show": "alert" }))]
    pub blocking: bool,
    /// Whether a model raised it, and not code.
    #[schemars(extend("x-tidegate" = { "show": "flag" }))]
    pub from_model: bool,
    pub recommendation: String,
    /// Whether the page was checked before, and did not have it then.
    #[serde(default)]
    #[schemars(extend("x-tidegate" = { "show": "flag" }))]
    pub new: bool,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub dismissal: Option<Dismissal>,
}

/// Why an issue does not count, and who said so.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub(crate) struct Dismissal {
    pub reason: String,
    pub by: String,
    pub at: DateTime<Utc>,
}

impl Issue {
    pub fn new(code: Code, message: impl Into<String>, recommendation: impl Into<String>) -> Self {
        Self {
            id: String::new(),
            code,
            message: message.into(),
            quote: None,
            place: None,
            unlocated: false,
            line: None,
            blocking: code.is_blocking(),
            from_model: false,
            recommendation: recommendation.into(),
            new: false,
            dismissal: None,
        }
    }

    pub fn quoting(self, quote: impl Into<String>) -> Self {
        Self { quote: Some(quote.into()), ..self }
    }

    pub fn at(self, place: impl Into<String>) -> Self {
        Self { place: Some(place.into()), ..self }
    }
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub(crate) struct Finding {
    pub agent: Checker,
    pub status: Status,
    pub passed: bool,
    /// Null if too little was checked.
    #[schemars(extend("x-tidegate" = { "show": "score" }))]
    pub score: Option<f64>,
    /// For `accuracy`, the share of the article that was checked against a reference.
    pub coverage: Option<f64>,
    #[schemars(extend("x-tidegate" = { "label": "message" }))]
    pub issues: Vec<Issue>,
    /// Those that a reviewer has dismissed. They do not count.
    #[serde(default)]
    #[schemars(extend("x-tidegate" = { "label": "message" }))]
    pub dismissed: Vec<Issue>,
    /// How many more of each kind were found than are listed. They count.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    #[schemars(extend("x-tidegate" = { "show": "hidden" }))]
    pub unlisted: BTreeMap<Code, usize>,
    /// How much of its work the checker could do.
    #[serde(default)]
    #[schemars(extend("x-tidegate" = { "show": "hidden" }))]
    pub reach: Reach,
    #[schemars(extend("x-tidegate" = { "show": "hidden" }))]
    pub recommendations: Vec<String>,
    /// What was not checked, and why.
    pub notes: Vec<String>,
}

impl Finding {
    /// Such as "accuracy is not checked".
    pub fn standing(&self) -> String {
        let words = match self.status {
            Status::Passed => "passed",
            Status::Failed => "failed",
            Status::PartlyChecked => "is only partly checked",
            Status::NotChecked => "is not checked",
            Status::Error => "ended in an error",
        };
        format!("{} {words}", self.agent)
    }
}

/// So that three weights of 0.1 leave exactly 0.7.
pub(crate) fn rounded(score: f64) -> f64 {
    (score * 1000.0).round() / 1000.0
}
