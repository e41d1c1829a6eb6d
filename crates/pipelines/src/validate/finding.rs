//! What a checker finds, and the score that code makes of it.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::profile::Profile;

/// More of one kind than this are counted, and not listed.
const MOST_OF_A_KIND: usize = 50;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub(super) enum Checker {
    Metadata,
    Editorial,
    Compliance,
    Accuracy,
    EmptyTag,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub(super) enum Code {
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

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub(super) enum Status {
    Passed,
    Failed,
    PartlyChecked,
    NotChecked,
    Error,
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
pub(super) use display_as_serialized;

display_as_serialized!(Checker, Code, Status);

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub(super) struct Issue {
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
}

impl Issue {
    pub fn new(code: Code, message: impl Into<String>, recommendation: impl Into<String>) -> Self {
        let blocking = matches!(
            code,
            Code::AbsoluteClaim
                | Code::ContradictedFact
                | Code::DangerousDose
                | Code::PersonalHealthData
                | Code::OverdueReview
        );
        Self {
            code,
            message: message.into(),
            quote: None,
            place: None,
            unlocated: false,
            line: None,
            blocking,
            from_model: false,
            recommendation: recommendation.into(),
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
pub(super) struct Finding {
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
    #[schemars(extend("x-tidegate" = { "show": "hidden" }))]
    pub recommendations: Vec<String>,
    /// What was not checked, and why.
    pub notes: Vec<String>,
}

/// How much of its work a checker could do, the most first.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Reach {
    #[default]
    Whole,
    Part,
    TooLittle,
    /// Its model failed for good.
    BrokenOff,
}

/// A checker's work so far. Nothing is ever taken out of it, so a model can neither raise a score nor erase an issue.
#[derive(Debug, Default)]
pub(super) struct Work {
    pub issues: Vec<Issue>,
    pub notes: Vec<String>,
    pub coverage: Option<f64>,
    reach: Reach,
}

impl From<Vec<Issue>> for Work {
    fn from(issues: Vec<Issue>) -> Self {
        Self { issues, ..Self::default() }
    }
}

impl Work {
    /// From here on the checker cannot pass.
    pub fn falls_short(&mut self, reach: Reach, why: impl Into<String>) {
        self.reach = self.reach.max(reach);
        self.notes.push(why.into());
    }

    pub fn finish(self, agent: Checker, profile: &Profile) -> Finding {
        let (Self { mut issues, mut notes, coverage, reach }, mut counts) = (self, BTreeMap::<Code, usize>::new());
        let score =
            rounded((1.0 - issues.iter().filter_map(|issue| profile.weights.get(&issue.code)).sum::<f64>()).max(0.0));
        issues.retain(|issue| *counts.entry(issue.code).and_modify(|count| *count += 1).or_insert(1) <= MOST_OF_A_KIND);
        let too_many = counts.iter().filter(|(_, count)| **count > MOST_OF_A_KIND);
        notes.extend(too_many.map(|(code, count)| {
            format!("Of {count} issues of the kind {code}, the first {MOST_OF_A_KIND} are listed.")
        }));
        let is_sound = profile.pass_at.get(&agent).is_some_and(|least| score >= *least)
            && issues.iter().all(|issue| !issue.blocking);
        let status = match reach {
            Reach::BrokenOff => Status::Error,
            _ if !is_sound => Status::Failed,
            Reach::TooLittle => Status::NotChecked,
            Reach::Part => Status::PartlyChecked,
            Reach::Whole => Status::Passed,
        };
        let mut recommendations: Vec<String> = Vec::new();
        for issue in &issues {
            recommendations
                .extend((!recommendations.contains(&issue.recommendation)).then(|| issue.recommendation.clone()));
        }
        // What was found is a fault however little was read; what was not found is no merit.
        let score = Some(score).filter(|_| reach <= Reach::Part || !is_sound);
        Finding { agent, status, passed: status == Status::Passed, score, coverage, issues, recommendations, notes }
    }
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
pub(super) fn rounded(score: f64) -> f64 {
    (score * 1000.0).round() / 1000.0
}
