//! What callers see: what each gate shows and takes, and the output.
//!
//! The doc comments become descriptions in the JSON Schemas. `x-tidegate` tells a generic client how to
//! show a field and how to ask for one; `docs/console.md` lists the hints.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use tidegate_pipelines::choices::Choice;

/// An answer to a warning.
#[derive(Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct Confirmation {
    #[schemars(extend("x-tidegate" = { "grave": ["reject"] }))]
    pub action: ConfirmationAction,
    /// With `approve`, the outline and the draft follow it.
    pub note: Option<String>,
}

impl Confirmation {
    pub const REJECT: Self = Self { action: ConfirmationAction::Reject, note: None };
}

/// `approve` goes on; `reject` ends the run.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[schemars(inline)]
pub(crate) enum ConfirmationAction {
    Approve,
    Reject,
}

/// `approve` goes on; `reject` asks for another version; `abandon` ends the run.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[schemars(inline)]
pub(crate) enum ReviewAction {
    Approve,
    Reject,
    Abandon,
}

/// `approve` publishes; `reject` asks for a revision; `back_to_outline` reopens the outline; `abandon` ends the run.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[schemars(inline)]
pub(crate) enum DraftAction {
    Approve,
    Reject,
    BackToOutline,
    Abandon,
}

/// An article that was written, or is being written, on a like topic.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub(crate) struct EarlierArticle {
    /// Its title; for one in progress, its topic.
    pub title: String,
    /// The day that it was published or begun.
    pub date: Option<String>,
    /// The cosine similarity of the two topics.
    #[schemars(extend("x-tidegate" = { "show": "score" }))]
    pub score: f64,
    /// Whether a run is still working on it.
    pub in_progress: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub url: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub run_id: Option<String>,
}

/// The topic is close to an earlier one.
#[derive(Debug, Serialize, JsonSchema)]
pub(crate) struct DuplicateWarning {
    #[schemars(extend("x-tidegate" = { "show": "lead" }))]
    pub message: String,
    pub topic: String,
    #[serde(flatten)]
    pub earlier: EarlierArticle,
    pub threshold: f64,
}

/// The corpus is too small to show the blog's voice well.
#[derive(Debug, Serialize, JsonSchema)]
pub(crate) struct CorpusWarning {
    #[schemars(extend("x-tidegate" = { "show": "lead" }))]
    pub message: String,
    /// How many articles the corpus holds.
    pub articles: usize,
    /// How many it should hold.
    pub minimum: usize,
}

/// A proposed outline, and the research that it is built on.
#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub(crate) struct OutlineReview {
    /// The research report.
    #[schemars(extend("contentMediaType" = "text/markdown"))]
    pub report: String,
    /// The nearest earlier articles, at most three.
    pub similar_articles: Vec<EarlierArticle>,
    /// The language that the article will be in.
    pub language: Option<String>,
    /// Those of the report.
    #[serde(default)]
    #[schemars(extend("x-tidegate" = { "show": "hidden" }))]
    pub sources: Vec<Choice>,
    /// The headings.
    #[schemars(extend("contentMediaType" = "text/markdown", "x-tidegate" = { "show": "headings" }))]
    pub outline: String,
    /// How many outlines were rejected before this one.
    pub rejections: u32,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[schemars(extend("x-tidegate" = { "show": "alert" }))]
    pub warnings: Vec<String>,
}

/// A verdict on an outline.
#[derive(Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct OutlineDecision {
    pub action: ReviewAction,
    /// An edited outline, as Markdown headings. With `approve` it is used as it stands.
    #[schemars(extend("x-tidegate" = { "edit": "outline", "actions": ["approve", "reject"] }))]
    pub outline: Option<String>,
    /// With `reject`, what the next proposal should do differently; with `approve`, what the writer should do.
    #[schemars(extend("x-tidegate" = { "actions": ["approve", "reject"] }))]
    pub note: Option<String>,
    /// Sources that the article must not use, by address or by their number in the report.
    #[schemars(extend("x-tidegate" = { "choose": "sources", "actions": ["approve", "reject"] }))]
    pub strike: Option<Vec<String>>,
}

impl OutlineDecision {
    pub const ABANDON: Self = Self { action: ReviewAction::Abandon, outline: None, note: None, strike: None };
}

/// A draft, with its checks.
#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub(crate) struct DraftReview {
    #[serde(default)]
    pub title: String,
    /// The article, without front matter.
    #[schemars(extend("contentMediaType" = "text/markdown"))]
    pub draft: String,
    pub meta_description: String,
    pub word_count: usize,
    /// Its headings, without the title.
    #[serde(default)]
    #[schemars(extend("contentMediaType" = "text/markdown", "x-tidegate" = { "show": "headings" }))]
    pub headings: String,
    /// The links that will be listed after the article.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub related: Vec<Choice>,
    /// The parts that a rejection can name.
    pub sections: Vec<SectionSummary>,
    /// What changed since the last review.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub changes: Vec<SectionChange>,
    /// What was mended without asking.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub repairs: Vec<Repair>,
    /// Each factual sentence that the sources contradict or do not bear out.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[schemars(extend("x-tidegate" = { "label": "sentence" }))]
    pub unverified: Vec<Unverified>,
    #[schemars(extend("x-tidegate" = { "show": "checklist" }))]
    pub checks: Vec<CheckResult>,
    /// How many drafts were rejected before this one.
    pub rejections: u32,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[schemars(extend("x-tidegate" = { "show": "alert" }))]
    pub warnings: Vec<String>,
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub(crate) struct SectionSummary {
    pub id: String,
    pub heading: String,
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub(crate) struct SectionChange {
    pub id: String,
    pub heading: String,
    /// The old and the new text, as a unified diff with a sentence on each line.
    #[schemars(extend("contentMediaType" = "text/x-diff"))]
    pub diff: String,
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub(crate) struct Repair {
    pub heading: String,
    /// What was wrong, and what was done about it.
    pub reason: String,
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub(crate) struct Unverified {
    pub finding: Finding,
    pub sentence: String,
    /// The id of its section.
    pub section: String,
    /// The nearest evidence in the sources.
    #[schemars(extend("x-tidegate" = { "show": "quote" }))]
    pub evidence: String,
    /// Where that stands.
    pub source: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub note: Option<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[schemars(inline)]
pub(crate) enum Finding {
    Contradicted,
    NotBorneOut,
    NotChecked,
}

/// A verdict on a draft.
#[derive(Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct DraftDecision {
    pub action: DraftAction,
    /// The sections to rewrite, by id or by heading. With none, the whole draft is revised.
    #[schemars(extend("x-tidegate" = { "choose": "sections", "actions": ["reject"] }))]
    pub sections: Option<Vec<String>>,
    /// What the revision should do differently.
    #[schemars(extend("x-tidegate" = { "actions": ["reject", "back_to_outline"] }))]
    pub note: Option<String>,
    /// The editor's own corrected text. With `approve` it is published as it stands; with `reject` the revision starts from it.
    #[schemars(extend("x-tidegate" = { "edit": "draft", "actions": ["approve", "reject", "back_to_outline"] }))]
    pub draft: Option<String>,
    /// Another title.
    #[schemars(extend("x-tidegate" = { "edit": "title", "actions": ["approve", "reject"] }))]
    pub title: Option<String>,
    /// Other headings, in Markdown. Each keeps its text, that of a removed one joins the section before, and `reject` has a new one written.
    #[schemars(extend("x-tidegate" = { "edit": "headings", "actions": ["approve", "reject"] }))]
    pub outline: Option<String>,
    /// Another meta description.
    #[schemars(extend("x-tidegate" = { "edit": "meta_description", "actions": ["approve", "reject"] }))]
    pub meta_description: Option<String>,
    /// Related links to leave out.
    #[schemars(extend("x-tidegate" = { "choose": "related", "actions": ["approve", "reject"] }))]
    pub unlink: Option<Vec<String>>,
}

impl DraftDecision {
    pub const ABANDON: Self = Self {
        action: DraftAction::Abandon,
        sections: None,
        note: None,
        draft: None,
        title: None,
        outline: None,
        meta_description: None,
        unlink: None,
    };
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub(crate) struct CheckResult {
    pub name: String,
    pub passed: bool,
    /// What was measured or found.
    pub detail: String,
    /// The ids of the sections at fault.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub sections: Vec<String>,
    /// It failed in a way that only a person may approve.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    #[schemars(extend("x-tidegate" = { "show": "alert" }))]
    pub blocking: bool,
}

/// How the run ended.
#[derive(Debug, Serialize, JsonSchema)]
pub(crate) struct Output {
    pub outcome: Outcome,
    pub title: Option<String>,
    /// The end of its address.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub slug: Option<String>,
    /// For a revision, the run that first published the article.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub revises: Option<String>,
    pub meta_description: Option<String>,
    pub word_count: usize,
    #[schemars(extend("x-tidegate" = { "show": "checklist" }))]
    pub checks: Vec<CheckResult>,
    pub sources: Vec<Citation>,
    /// Who approved the draft.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub approved_by: Option<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    #[schemars(extend("x-tidegate" = { "show": "alert" }))]
    pub warnings: Vec<String>,
}

#[derive(Debug, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Outcome {
    Published,
    Abandoned,
}

#[derive(Debug, Serialize, JsonSchema)]
pub(crate) struct Citation {
    pub title: String,
    pub url: String,
}
