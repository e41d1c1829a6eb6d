//! What callers see: the input, what the gate shows and takes, and the output.

use chrono::{DateTime, Utc};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use tidegate_engine::{Error, RunId};
use tidegate_pipelines::choices::Choice;
use tidegate_sources::as_url;
use url::Url;

use crate::{
    finding::{Finding, Issue, display_as_serialized},
    page::Page,
    profile::{Profile, Profiles},
};

pub(crate) const NOTICE: &str = "These checks aid a reviewer. They can miss faults, and are not medical advice.";

/// A check of a medical page before it is published.
#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Input {
    /// The page to fetch; or, with `html`, where it will be published.
    #[schemars(extend("x-tidegate" = { "show": "title" }))]
    pub url: Option<String>,
    /// A page that is not public yet.
    #[schemars(extend("contentMediaType" = "text/html"))]
    pub html: Option<String>,
    /// By default that of the page's host, or else `general`.
    pub profile: Option<String>,
    /// Ends with the findings, as `not_reviewed`, and asks nobody.
    pub skip_review: bool,
}

impl Input {
    pub fn resolve<'a>(&self, profiles: &'a Profiles) -> Result<(Option<Url>, &'a str, &'a Profile), Error> {
        let url = self.url.as_deref().map(|url| web_address("input.url", url)).transpose()?;
        match &self.html {
            Some(html) if html.trim().is_empty() => {
                return Err(Error::invalid("input.html", "is blank; give the page, or leave it out to fetch `url`"));
            }
            None if url.is_none() => {
                return Err(Error::invalid("input.url", "is missing; give the page's address, or its `html`"));
            }
            _ => {}
        }
        let (name, profile) = profiles.choose(self.profile.as_deref(), url.as_ref())?;
        Ok((url, name, profile))
    }
}

pub(crate) fn web_address(field: &str, text: &str) -> Result<Url, Error> {
    as_url(text.trim())
        .ok_or_else(|| Error::invalid(field, format!("{text:?} is no web address; give one that starts with https://")))
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Recommendation {
    Approve,
    Reject,
    NeedsRevision,
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub(crate) struct Judgement {
    pub recommendation: Recommendation,
    /// From 0 to 1; null if no model judged.
    #[schemars(extend("x-tidegate" = { "show": "score" }))]
    pub confidence: Option<f64>,
    pub reasoning: String,
    pub model: Option<String>,
    /// Whether the reviewer has dismissed or restored an issue since.
    #[serde(default)]
    #[schemars(title = "Outdated", extend("x-tidegate" = { "show": "flag" }))]
    pub is_outdated: bool,
}

impl Judgement {
    /// No page that did not pass is recommended for approval.
    pub fn hold_to(&mut self, findings: &[Finding]) {
        if let Some(shortfall) = shortfall(findings).filter(|_| self.recommendation == Recommendation::Approve) {
            self.recommendation = Recommendation::NeedsRevision;
            self.reasoning = format!("The model would approve, but {shortfall}. It says: {}", self.reasoning);
        }
    }

    /// What follows "the judge".
    pub fn in_words(&self) -> String {
        let verb = if self.is_outdated { "recommended, before the reviewer's changes" } else { "recommends" };
        format!("{verb}: {}", self.recommendation.to_string().replace('_', " "))
    }
}

/// What has changed since the page was last checked.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub(crate) struct Changes {
    /// That check.
    pub run_id: RunId,
    pub checked_at: DateTime<Utc>,
    /// How many issues it did not have. Each is marked `new`.
    pub new: usize,
    /// Its issues whose text has changed, or whose rule is now met.
    #[schemars(extend("x-tidegate" = { "label": "message" }))]
    pub mended: Vec<Issue>,
    /// Its issues that nothing raised this time, though they were not seen to be mended. They do not count.
    #[schemars(extend("x-tidegate" = { "label": "message" }))]
    pub not_raised_again: Vec<Issue>,
}

impl Changes {
    pub fn in_words(&self) -> String {
        let (day, new, mended) = (self.checked_at.date_naive(), self.new, self.mended.len());
        let unseen = match self.not_raised_again.len() {
            0 => String::new(),
            count => format!(", {count} neither mended nor raised again"),
        };
        format!("Since the check of {day}: {new} new, {mended} mended{unseen}.")
    }
}

/// What the checkers found on a page, and what the judge advises.
#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub(crate) struct Review {
    #[schemars(extend("x-tidegate" = { "show": "lead" }))]
    pub message: String,
    #[serde(default)]
    #[schemars(extend("x-tidegate" = { "show": "title" }))]
    pub title: String,
    #[schemars(extend("x-tidegate" = { "show": "title" }))]
    pub url: Option<String>,
    #[schemars(extend("x-tidegate" = { "show": "score" }))]
    pub overall_score: Option<f64>,
    pub overall_passed: bool,
    /// The share of the article that was checked against a reference.
    #[schemars(extend("x-tidegate" = { "show": "score" }))]
    pub coverage: Option<f64>,
    pub judge: Option<Judgement>,
    #[schemars(extend("x-tidegate" = { "show": "checklist", "label": "agent" }))]
    pub findings: Vec<Finding>,
    #[schemars(title = "Since the last check")]
    pub changes: Option<Changes>,
    /// What can be dismissed or restored.
    #[serde(default)]
    #[schemars(extend("x-tidegate" = { "show": "hidden" }))]
    pub issues: Vec<Choice>,
    pub notice: String,
}

impl Review {
    /// Why only a person may approve the page.
    pub fn objection(self) -> Option<String> {
        let is_rejected = self.judge.is_some_and(|judge| judge.recommendation == Recommendation::Reject);
        let others = [
            (is_rejected, "the judge recommends rejecting the page"),
            (self.coverage.is_none(), "it is not known how much of the page was checked"),
        ];
        shortfall(&self.findings).or_else(|| others.iter().find(|(holds, _)| *holds).map(|(_, why)| (*why).to_owned()))
    }
}

/// Each checker that did not pass, in words.
pub(crate) fn shortfall(findings: &[Finding]) -> Option<String> {
    let standings = Vec::from_iter(findings.iter().filter(|finding| !finding.passed).map(Finding::standing));
    (!standings.is_empty()).then(|| standings.join(", "))
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct Verdict {
    pub action: Action,
    /// Which issues.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schemars(extend("x-tidegate" = { "choose": "issues", "actions": ["dismiss", "restore"] }))]
    pub issues: Option<Vec<String>>,
    /// Kept with the decision, and written into the report. With `dismiss`, it is the reason, and is needed.
    pub note: Option<String>,
}

/// `dismiss` sets issues aside for as long as their text stays, and `restore` undoes that. After either, the review opens again.
#[derive(Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[schemars(inline)]
pub(crate) enum Action {
    Approve,
    Reject,
    NeedsRevision,
    Dismiss,
    Restore,
}

#[derive(Debug, Clone, Copy, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Outcome {
    Approved,
    Rejected,
    NeedsRevision,
    NotReviewed,
}

display_as_serialized!(Recommendation, Outcome);

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub(crate) struct Output {
    pub status: Outcome,
    /// The mean of the scores that were given.
    #[schemars(extend("x-tidegate" = { "show": "score" }))]
    pub overall_score: Option<f64>,
    /// Whether every checker ran and passed.
    pub overall_passed: bool,
    /// The share of the article that was checked against a reference.
    #[schemars(extend("x-tidegate" = { "show": "score" }))]
    pub coverage: Option<f64>,
    #[schemars(extend("x-tidegate" = { "show": "checklist", "label": "agent" }))]
    pub findings: Vec<Finding>,
    pub judge: Option<Judgement>,
    /// Null on a page's first check.
    #[schemars(title = "Since the last check")]
    pub changes: Option<Changes>,
    /// Who decided; under a quorum, all who agreed.
    pub decided_by: Option<String>,
    pub decided_at: Option<DateTime<Utc>>,
    /// Whether that was `--yes` or a deadline, and no person.
    #[serde(default)]
    #[schemars(extend("x-tidegate" = { "show": "flag" }))]
    pub decided_automatically: bool,
    /// The reviewer's.
    pub note: Option<String>,
    pub profile: String,
    pub page: Page,
    pub notice: String,
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_stored_pass_with_no_coverage_needs_a_person() {
        let accuracy = json!({ "agent": "accuracy", "status": "passed", "passed": true, "issues": [], "recommendations": [], "notes": [] });
        let mut shown = json!({ "message": "", "overall_passed": true, "findings": [accuracy], "notice": "" });
        let objection = |shown: &serde_json::Value| Review::deserialize(shown).unwrap().objection();
        assert!(objection(&shown).unwrap().contains("how much"));
        shown["coverage"] = json!(0.9);
        assert_eq!(objection(&shown), None);
    }
}
