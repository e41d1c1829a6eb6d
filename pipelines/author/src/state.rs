//! What a run carries from step to step. Page texts are not in it: they are in the run's `sources`.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};
use tidegate_engine::RunId;
use tidegate_pipelines::choices::Choice;

use crate::{
    brief::Brief,
    contract::{Citation, Outcome, Output, Repair},
    draft::{Draft, Part},
    editor::{About, Editor},
    input::Input,
    outline::Outline,
    report::Report,
};

/// After this many rejections at one gate, the next visit carries a warning.
const SOFT_CAP: u32 = 3;

pub(crate) type Next = tidegate_engine::Next<State, Output>;

#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct State {
    pub brief: Brief,
    pub report: Report,
    pub outline: Outline,
    pub editor: Editor,
    /// The last outline that the editor typed with a rejection.
    pub edited_outline: Option<String>,
    /// What was left out of the editor's outline.
    pub outline_remarks: Vec<String>,
    pub outline_rejections: u32,
    /// The style examples that the writer's system prompt holds.
    pub fragments: Vec<String>,
    pub small_corpus_confirmed: bool,
    pub draft: Draft,
    /// The draft as the editor last saw it.
    pub reviewed_draft: Option<Draft>,
    /// What the last rejection flagged. Nothing else may change until the next review.
    pub flagged: Option<BTreeSet<Part>>,
    pub draft_rejections: u32,
    /// How often the draft was mended since it was written or revised.
    pub mends: u32,
    /// How often its facts were corrected since then, and all that those two changed.
    pub corrections: u32,
    pub repairs: Vec<Repair>,
    /// The editor's own text, which replaces the draft.
    pub corrected_text: Option<String>,
    /// What became of the sources that the brief names, where that is not what it asked for.
    pub source_remarks: Vec<String>,
    /// The links to list after the article, as the editor last saw them, and those that were turned down.
    pub related: Vec<Choice>,
    pub unlinked: Vec<String>,
    /// A note that the next revision has yet to act on.
    pub request: Option<Request>,
    /// The editor went back to the outline, and then said what bears on all of the text.
    pub is_text_outdated: bool,
    /// What the next review must say of the last decision.
    pub remark: Option<String>,
    /// In a revision, the run whose approved text the editor knows that it replaces.
    pub replaces: Option<RunId>,
}

#[derive(Debug, Default, Serialize, Deserialize)]
pub(crate) struct Request {
    pub note: String,
    /// The parts that it is about; with none, the whole draft.
    pub parts: BTreeSet<Part>,
    /// The editor has typed these beside it, so they stand.
    pub has_title: bool,
    pub has_headings: bool,
    pub has_description: bool,
}

impl State {
    pub fn new(input: Input) -> Self {
        let mut state = Self { brief: input.brief(), ..Self::default() };
        match input.notes.filter(|notes| !notes.trim().is_empty()) {
            Some(note) if input.revises.is_some() => state.request = Some(Request { note, ..Request::default() }),
            notes => state.editor.note(notes, About::Article),
        }
        state
    }

    /// That of the editor's front matter, or else the H1.
    pub fn title(&self) -> String {
        let own = self.editor.front_matter.get("title").and_then(|title| title.as_str()).map(str::to_owned);
        own.or_else(|| self.outline.title()).unwrap_or_else(|| self.brief.topic.clone())
    }

    /// Takes `draft`, whose headings are approved.
    pub fn adopt(&mut self, draft: Draft) {
        let outline = Outline::parse(&draft.to_markdown());
        if outline.title() != self.outline.title() {
            self.editor.front_matter.shift_remove("title");
        }
        (self.outline, self.draft) = (outline, draft);
    }

    pub fn may_change(&self, part: Part) -> bool {
        self.flagged.as_ref().is_none_or(|flagged| flagged.contains(&part))
    }

    pub fn record_repair(&mut self, part: Part, reason: String) {
        self.repairs.push(Repair { heading: self.draft.heading_of(part).to_owned(), reason });
    }

    pub fn citations(&self) -> Vec<Citation> {
        self.report
            .sources
            .iter()
            .map(|source| Citation { title: source.title.clone(), url: source.url.clone() })
            .collect()
    }

    pub fn abandon(self) -> Next {
        let (title, sources) = (self.outline.title(), self.citations());
        Next::end(
            Output {
                outcome: Outcome::Abandoned,
                title,
                slug: None,
                revises: None,
                meta_description: None,
                word_count: 0,
                checks: Vec::new(),
                sources,
                approved_by: None,
                warnings: Vec::new(),
            },
            self,
        )
    }
}

pub(crate) fn soft_cap_warning(rejections: u32, what: &str) -> Option<String> {
    (rejections >= SOFT_CAP).then(|| {
        format!("The {what} was rejected {rejections} times. Another round may not help: consider editing it yourself, or abandoning the run. You may still reject it.")
    })
}
