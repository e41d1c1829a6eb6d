//! What one step hands to the next.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};
use tidegate_engine::StepContext;
use tidegate_pipelines::{
    judge::{Judgement, Verdict},
    text::{one_line, sha256},
};

use crate::{
    claims::{Claim, Code},
    contract::{Input, Outcome, Output, Tally},
    scholarly::Work,
    section::{Plan, Section},
    source::{Snippet, Source},
};

pub(crate) type Next = tidegate_engine::Next<State, Output>;

#[derive(Debug, Default, Serialize, Deserialize)]
pub(crate) struct State {
    pub input: Input,
    /// Those that are still to be sent.
    pub queries: Vec<String>,
    /// What the last retrieval found, until it is vetted.
    pub works: Vec<Work>,
    pub sources: Vec<Source>,
    /// The ids of those whose full text is being looked for.
    #[serde(default)]
    pub being_read: Vec<String>,
    /// What the reviewer struck, which no later retrieval brings back.
    #[serde(default)]
    pub struck: Vec<Source>,
    /// The outline that a reviewer approved, which no model replaces.
    #[serde(default)]
    pub approved_outline: Vec<Plan>,
    /// What the reviewer wrote, at each visit.
    #[serde(default)]
    pub notes: Vec<String>,
    /// Another retrieval would bring nothing.
    pub is_exhausted: bool,
    pub sections: Vec<Section>,
    /// All that a writer or a repair was given, by id. No other can be cited.
    pub snippets: BTreeMap<String, Snippet>,
    pub claims: Vec<Claim>,
    /// By [`key`], so that no claim is judged twice.
    pub judgements: BTreeMap<String, Judgement>,
    /// What repairs took out.
    pub removed: Vec<Claim>,
    /// What repairs put right, each with the statement that took its place.
    #[serde(default)]
    pub corrected: Vec<(Claim, String)>,
    /// The statements that a repair found no support for.
    #[serde(default)]
    pub hedged: BTreeSet<String>,
    pub iterations: u32,
    pub repairs: u32,
    pub evaluations: Vec<Evaluation>,
    pub warnings: Vec<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Route {
    Stop,
    Retrieve,
    Rewrite,
    Repair,
    GiveUp,
}

#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Evaluation {
    pub iteration: u32,
    pub route: Route,
    pub reason: String,
}

pub(crate) fn key(statement: &str, citations: &[String]) -> String {
    sha256(&format!("{}\n{statement}", citations.join(",")))[..24].to_owned()
}

impl State {
    pub fn new(mut input: Input) -> Self {
        input.query = one_line(&input.query);
        Self { is_exhausted: input.offline, input, ..Self::default() }
    }

    pub fn warn(&mut self, ctx: &StepContext, warning: String) {
        if !self.warnings.contains(&warning) {
            ctx.progress(&warning);
            self.warnings.push(warning);
        }
    }

    /// The output, with no claim counted yet.
    pub fn output(&self, verdict: Outcome, reason: String) -> Output {
        Output {
            verdict,
            claims: Tally::default(),
            removed: 0,
            corrected: 0,
            iterations: self.iterations,
            reason,
            sources: self.sources.len(),
            full_texts: self.sources.iter().filter(|source| source.full_text.is_some()).count(),
            struck: self.struck.iter().map(|source| source.title().to_owned()).collect(),
            note: (!self.notes.is_empty()).then(|| self.notes.join("\n")),
            warnings: self.warnings.clone(),
        }
    }

    pub fn source(&self, id: &str) -> Option<&Source> {
        self.sources.iter().find(|source| source.source_id == id)
    }

    pub fn judgement(&self, claim: &Claim) -> Option<&Judgement> {
        self.judgements.get(&key(&claim.statement, &claim.citations))
    }

    pub fn verdict(&self, claim: &Claim) -> Verdict {
        self.judgement(claim).map_or(Verdict::Insufficient, |judgement| judgement.verdict)
    }

    pub fn text_of(&self, section: usize) -> &str {
        self.sections[section].text.as_deref().unwrap_or_default()
    }

    pub fn is_hedged(&self, claim: &Claim) -> bool {
        claim.issue == Some(Code::UnsupportedClaim) && self.hedged.contains(&claim.statement)
    }

    pub fn errors(&self) -> impl Iterator<Item = &Claim> {
        self.claims.iter().filter(|claim| claim.issue.is_some_and(Code::is_error))
    }
}
