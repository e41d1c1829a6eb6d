//! The report's sections: their plans, their texts, and what their writers are given.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{
    contract::Input,
    source::{Snippet, Source},
};

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Part {
    ExecutiveSummary,
    Problem,
    ResearchQuestions,
    Foundations,
    RecentAdvances,
    CommonMethods,
    NovelMethods,
    EmpiricalFindings,
    TheoreticalFindings,
    CurrentApplications,
    EmergingApplications,
    Challenges,
    Limitations,
    FutureDirections,
    Conclusion,
}

pub(crate) const MOST_SECTIONS: usize = 20;
pub(crate) const LONGEST_LINE: usize = 300;

/// In the order of [`Part`]: its chapter, and the title and evidence of its section when no model planned one.
pub(crate) const PARTS: [(Part, &str, &str, &str); 15] = [
    (Part::ExecutiveSummary, "Executive summary", "Executive summary", "the main results"),
    (Part::Problem, "Introduction", "The problem", "the problem and why it matters"),
    (Part::ResearchQuestions, "Introduction", "Research questions", "the aims and questions of the studies"),
    (Part::Foundations, "Literature review", "Foundations", "background and earlier work"),
    (Part::RecentAdvances, "Literature review", "Recent advances", "recent advances"),
    (Part::CommonMethods, "Methods", "Common methods", "established methods and study designs"),
    (Part::NovelMethods, "Methods", "Novel methods", "newly proposed methods"),
    (Part::EmpiricalFindings, "Findings", "Empirical findings", "measured results of experiments"),
    (Part::TheoreticalFindings, "Findings", "Theoretical findings", "theory and mechanisms"),
    (Part::CurrentApplications, "Applications", "Current applications", "uses in practice"),
    (Part::EmergingApplications, "Applications", "Emerging applications", "potential new uses"),
    (Part::Challenges, "Challenges and limitations", "Challenges", "difficulties and open problems"),
    (Part::Limitations, "Challenges and limitations", "Limitations", "limitations and weaknesses"),
    (Part::FutureDirections, "Future directions", "Future directions", "future work"),
    (Part::Conclusion, "Conclusion", "Conclusion", "the conclusions"),
];

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub(crate) struct Plan {
    pub part: Part,
    pub title: String,
    pub evidence: String,
    /// The reviewer's, in place of its part's.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schemars(skip)]
    pub chapter: Option<String>,
}

impl Plan {
    pub fn chapter(&self) -> &str {
        self.chapter.as_deref().unwrap_or(PARTS[self.part as usize].1)
    }
}

#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Section {
    pub plan: Plan,
    /// With its `[CITE:id]` markers. None if there was no evidence to write from.
    pub text: Option<String>,
    /// Its writer is at work.
    pub is_assigned: bool,
}

impl Section {
    pub fn assigned(plan: Plan) -> Self {
        Self { plan, text: None, is_assigned: true }
    }
}

#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Assignment {
    pub input: Input,
    pub plan: Plan,
    pub sources: Vec<Source>,
    /// Sentences of the last draft, each with its fault.
    pub failed_before: Vec<serde_json::Value>,
}

#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Written {
    pub text: Option<String>,
    pub snippets: Vec<Snippet>,
}
