//! What a checker finds, and the score that code makes of it.

use std::collections::HashMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::profile::Profile;

/// A page with more of one kind than this has long since lost its whole score.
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

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema)]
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
    /// The page's own words.
    #[schemars(extend("x-tidegate" = { "show": "quote" }))]
    pub quote: Option<String>,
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
            Code::AbsoluteClaim | Code::ContradictedFact | Code::PersonalHealthData | Code::OverdueReview
        );
        Self {
            code,
            message: message.into(),
            quote: None,
            line: None,
            blocking,
            from_model: false,
            recommendation: recommendation.into(),
        }
    }

    pub fn quoting(self, quote: impl Into<String>) -> Self {
        Self { quote: Some(quote.into()), ..self }
    }
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub(super) struct Finding {
    pub agent: Checker,
    pub status: Status,
    pub passed: bool,
    /// Null if nothing was checked.
    #[schemars(extend("x-tidegate" = { "show": "score" }))]
    pub score: Option<f64>,
    #[schemars(extend("x-tidegate" = { "label": "message" }))]
    pub issues: Vec<Issue>,
    #[schemars(extend("x-tidegate" = { "show": "hidden" }))]
    pub recommendations: Vec<String>,
    /// What was not checked, and why.
    pub notes: Vec<String>,
}

impl Finding {
    /// A model can only add issues, and so can never raise a score.
    pub fn scored(agent: Checker, mut issues: Vec<Issue>, notes: Vec<String>, profile: &Profile) -> Self {
        let mut counts: HashMap<Code, usize> = HashMap::new();
        issues.retain(|issue| *counts.entry(issue.code).and_modify(|count| *count += 1).or_insert(1) <= MOST_OF_A_KIND);
        let score =
            rounded((1.0 - issues.iter().filter_map(|issue| profile.weights.get(&issue.code)).sum::<f64>()).max(0.0));
        let passed = profile.pass_at.get(&agent).is_some_and(|least| score >= *least)
            && issues.iter().all(|issue| !issue.blocking);
        let mut recommendations: Vec<String> = Vec::new();
        for issue in &issues {
            recommendations
                .extend((!recommendations.contains(&issue.recommendation)).then(|| issue.recommendation.clone()));
        }
        Self {
            agent,
            status: if passed { Status::Passed } else { Status::Failed },
            passed,
            score: Some(score),
            issues,
            recommendations,
            notes,
        }
    }

    pub fn unscored(agent: Checker, status: Status, why: String) -> Self {
        Self {
            agent,
            status,
            passed: false,
            score: None,
            issues: Vec::new(),
            recommendations: Vec::new(),
            notes: vec![why],
        }
    }
}

/// So that three weights of 0.1 leave exactly 0.7.
pub(super) fn rounded(score: f64) -> f64 {
    (score * 1000.0).round() / 1000.0
}
