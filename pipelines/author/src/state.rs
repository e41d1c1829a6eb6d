//! What a run carries from step to step. Page texts are not in it: they are in the run's `sources`.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};
use tidegate_pipelines::text::one_line;

use crate::{
    brief::Brief,
    contract::{Citation, Input, Outcome, Output, Repair},
    draft::{Draft, Part},
    editor::Editor,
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
}

impl State {
    pub fn new(input: Input) -> Self {
        let topic = one_line(&input.topic);
        let language = input.language.map(|tag| tag.trim().to_owned());
        Self {
            brief: Brief {
                topic,
                keywords: input.keywords.iter().map(|keyword| one_line(keyword)).collect(),
                language,
            },
            ..Self::default()
        }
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
