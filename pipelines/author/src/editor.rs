//! All that the editor has asked for or written in a run. It outranks every automatic repair.

use std::{collections::BTreeSet, sync::LazyLock};

use regex::Regex;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use tidegate_pipelines::{
    prose::pattern,
    text::{fold, mentions},
};
use unicode_segmentation::UnicodeSegmentation;

use crate::draft::{Draft, Part};

/// In English, Polish and Portuguese. A note that is wrongly taken for one only keeps a repair from being made.
static ABOUT_LENGTH: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?i)\b(?:short|longer|length|brief|concise|trim|s?kró[tc]|dłu[gż]|zwięz|zwięź|(?:en)?curt|breve|resum|concis)|\b(?:words|characters|chars|słów|znaków|palavras|caracteres)\b",
    )
});
static ABOUT_KEYWORDS: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?i)key ?word|kluczow|palavras?.chave"));
/// Shorter words are in any two texts.
const TELLING_LETTERS: usize = 5;

#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Editor {
    /// The oldest first.
    notes: Vec<Note>,
    /// The parts that were changed by hand.
    by_hand: BTreeSet<Part>,
    /// The sentences and rows that were written or changed by hand, as Markdown.
    sentences: Vec<String>,
    /// The links that were added by hand.
    links: Vec<String>,
    /// That of a text that came with a rejection.
    pub front_matter: Map<String, Value>,
}

#[derive(Debug, Serialize, Deserialize)]
struct Note {
    text: String,
    about: About,
}

#[derive(Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum About {
    /// A rejected outline.
    Outline,
    /// The article that is still to be written.
    Article,
    /// The whole of a rejected draft.
    Draft,
    Parts(BTreeSet<Part>),
}

impl Note {
    fn is_on(&self, part: Part) -> bool {
        match &self.about {
            About::Outline => false,
            About::Article | About::Draft => true,
            About::Parts(parts) => parts.contains(&part),
        }
    }
}

impl Editor {
    pub fn note(&mut self, text: Option<String>, about: About) {
        self.notes.extend(text.filter(|text| !text.trim().is_empty()).map(|text| Note { text, about }));
    }

    /// Moves what was said or done to the parts of `shown` to their places in `edited`.
    pub fn follow(&mut self, shown: &Draft, edited: &Draft) {
        let moved = |parts: &BTreeSet<Part>| parts.iter().filter_map(|part| edited.counterpart(shown, *part)).collect();
        self.by_hand = moved(&self.by_hand);
        for note in &mut self.notes {
            if let About::Parts(parts) = &mut note.about {
                *parts = moved(parts);
            }
        }
    }

    /// Records how the editor made `edited` of `shown`. A sentence that is in neither is forgotten.
    pub fn edit(&mut self, shown: &Draft, edited: &Draft) {
        self.follow(shown, edited);
        self.sentences.retain(|sentence| edited.holds(sentence));
        let was_shown = Vec::from_iter(shown.parts().flat_map(|part| shown.sentences_of(part)));
        for part in edited.parts() {
            if shown.counterpart(edited, part).map_or("", |before| shown.text_of(before)) != edited.text_of(part) {
                self.by_hand.insert(part);
                let new = edited.sentences_of(part).filter(|sentence| !was_shown.contains(sentence));
                self.sentences.extend(new.map(str::to_owned));
            }
        }
        let shown_links = shown.links();
        self.links.extend(edited.links().into_iter().filter(|link| !shown_links.contains(link)));
    }

    /// The notes and the links, for the addresses in them.
    pub fn texts(&self) -> impl Iterator<Item = &str> {
        self.notes.iter().map(|note| &note.text).chain(&self.links).map(String::as_str)
    }

    pub fn last_note(&self) -> Option<&str> {
        self.notes.last().map(|note| note.text.as_str())
    }

    pub fn notes_on_outline(&self) -> Option<String> {
        listed(self.notes.iter().map(|note| note.text.clone()).collect())
    }

    /// What the writer of `part` is told. The `small` model would copy any word that is not the editor's.
    pub fn notes_on(&self, part: Part, draft: &Draft, small: bool) -> Option<String> {
        if small {
            let own = Vec::from_iter(self.notes.iter().filter(|note| note.is_on(part)).map(|note| note.text.as_str()));
            return (!own.is_empty()).then(|| own.join("\n"));
        }
        let told = |note: &Note| match &note.about {
            _ if note.is_on(part) => note.text.clone(),
            About::Outline => format!("(Said of an earlier outline; follow what bears on the text.) {}", note.text),
            _ => format!(
                "(Said of another part; follow it here only if it is meant for the whole article.) {}",
                note.text
            ),
        };
        let kept = self.sentences_in(draft.text_of(part)).map(|sentence| {
            format!("I wrote this myself; keep it word for word, unless a note asks otherwise: {sentence}")
        });
        listed(self.notes.iter().map(told).chain(kept).collect())
    }

    pub fn sentences_in<'a>(&'a self, text: &'a str) -> impl Iterator<Item = &'a str> {
        self.sentences.iter().map(String::as_str).filter(|sentence| text.contains(sentence))
    }

    /// What was written by hand, and is not in `draft`.
    pub fn lost_in<'a>(&'a self, draft: &'a Draft) -> impl Iterator<Item = &'a String> {
        self.sentences.iter().filter(|sentence| !draft.holds(sentence))
    }

    pub fn has_written(&self, part: Part) -> bool {
        self.by_hand.contains(&part)
    }

    /// Whether `part` has the length that the editor gave it, by hand or by a note on its text.
    pub fn has_shaped(&self, part: Part) -> bool {
        self.by_hand.contains(&part) || self.notes.iter().any(|note| note.is_on(part) && note.about != About::Article)
    }

    /// Any note on a text may be why it is short, as "drop the second example" is.
    pub fn allows_extending(&self, part: Part) -> bool {
        !self.has_shaped(part) && !self.notes.iter().any(|note| note.is_on(part) && ABOUT_LENGTH.is_match(&note.text))
    }

    pub fn has_set_the_descriptions_length(&self) -> bool {
        let mut own =
            self.notes.iter().filter(|note| matches!(note.about, About::Parts(_)) && note.is_on(Part::MetaDescription));
        self.by_hand.contains(&Part::MetaDescription) || own.any(|note| ABOUT_LENGTH.is_match(&note.text))
    }

    /// Whether the editor has settled how the introduction opens, or what becomes of `keyword` in it.
    pub fn has_placed(&self, keyword: &str) -> bool {
        let mut own = self.notes.iter().filter(|note| note.is_on(Part::Section(0)) && note.about != About::Article);
        self.by_hand.contains(&Part::Section(0))
            || own.any(|note| ABOUT_KEYWORDS.is_match(&note.text) || mentions(&note.text, keyword))
    }

    /// Whether the editor wrote `text`, or dictated it: one note has a number of it, or most of its telling words.
    pub fn stands_behind(&self, text: &str) -> bool {
        let words = |text: &str| Vec::from_iter(fold(text).unicode_words().map(str::to_owned));
        let (own, is_number) = (words(text), |word: &str| word.starts_with(char::is_numeric));
        let telling =
            Vec::from_iter(own.iter().filter(|word| is_number(word) || word.chars().count() >= TELLING_LETTERS));
        let is_dictated = |note: &Note| {
            let said = words(&note.text);
            let shared = Vec::from_iter(telling.iter().filter(|word| said.contains(word)));
            shared.len() * 2 > telling.len() || shared.len() > 1 && shared.iter().any(|word| is_number(word))
        };
        let run = own.join(" ");
        words(&self.sentences.join(" ")).join(" ").contains(&run) && !run.is_empty()
            || self.notes.iter().any(is_dictated)
    }
}

fn listed(mut notes: Vec<String>) -> Option<String> {
    if notes.len() < 2 {
        return notes.pop();
    }
    Some(format!("All of these hold; where two differ, the later one does.\n- {}", notes.join("\n- ")))
}
