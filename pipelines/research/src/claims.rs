//! The claims of a section's text, and the markers that they cite by.

use std::{ops::Range, sync::LazyLock};

use regex::Regex;
use serde::{Deserialize, Serialize};
use tidegate_pipelines::prose::{self, pattern};

/// With the spaces before it. One that a model left unclosed or unopened is a marker too.
pub(crate) static MARKER: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"[ \t]*(?:\[\s*(?i:cite)\s*:[^\[\]\n]{0,200}\]|\(CITE:[^()\n]{0,200}\)|\[?\bCITE:[ \t]*\w*\]?)")
});
static ABOUT_THE_REPORT: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?ix)^(?: (?:this|the\ (?:next|following|present)) \ (?:report|review|survey|section|chapter)s?
                  | (?:below|in\ (?:this|the\ (?:next|following))\ (?:report|review|survey|section|chapter)s?),?\ we )
          \ (?:will\ |also\ |first\ |then\ |briefly\ )*
          (?:review|survey|describe|discuss|cover|outline|examine|summari[sz]e|introduce|present|explore|consider|address|turn|look|(?:is|are)\ (?:organi[sz]ed|structured))",
    )
});
/// Any of these can carry a finding inside a sentence that begins as one about the report.
static ASSERTS: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"(?i)\d|[;:]|\b(?:that|which|because|since|why|how|as shown|show\w*|prov\w+|found|but|while|whereas)\b")
});

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
pub(crate) enum Code {
    MissingCitation,
    InvalidCitation,
    ContradictedClaim,
    UnsupportedClaim,
    /// It speaks of something that only a sentence which was taken out names.
    MissingAntecedent,
}

impl Code {
    pub fn is_error(self) -> bool {
        self != Self::UnsupportedClaim
    }
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Claim {
    pub section: usize,
    /// The bytes of its sentence in the section's text, markers included.
    pub span: Range<usize>,
    /// Without markers and markup.
    pub statement: String,
    /// It is a row of a table, and not a sentence.
    #[serde(default)]
    pub is_row: bool,
    pub citations: Vec<String>,
    pub issue: Option<Code>,
}

pub(crate) fn cited_ids(text: &str) -> Vec<String> {
    let mut ids = Vec::new();
    for marker in MARKER.find_iter(text) {
        let words = marker.as_str().split(|letter: char| letter.is_whitespace() || "[](),;:".contains(letter));
        for id in words.map(str::to_lowercase).filter(|word| !word.is_empty() && word != "cite") {
            if !ids.contains(&id) {
                ids.push(id);
            }
        }
    }
    ids
}

impl Claim {
    /// `written`, its sentence or row, without its markers and cut before the punctuation or the bar that closes it.
    pub fn cut_at_end(&self, written: &str) -> (String, String) {
        let bare = MARKER.replace_all(written, "");
        let closing: &[char] = if self.is_row { &['|', ' ', '\t'] } else { &['.', '!', '?'] };
        let (words, stop) = bare.split_at(bare.trim_end_matches(closing).len());
        (words.to_owned(), stop.to_owned())
    }

    /// `written` citing just `ids`.
    pub fn citing(&self, written: &str, ids: &[String]) -> String {
        let (words, stop) = self.cut_at_end(written);
        format!("{words} {}{stop}", String::from_iter(ids.iter().map(|id| format!("[CITE:{id}]"))))
    }
}

/// Every sentence and row that needs evidence. When in doubt, one does.
pub(crate) fn extract(section: usize, text: &str) -> Vec<Claim> {
    let claim = |piece: prose::Piece| {
        let (written, statement) = (&text[piece.span.clone()], piece.statement(text, &MARKER));
        let only_frames = ABOUT_THE_REPORT.is_match(&statement) && !ASSERTS.is_match(&statement)
            || statement.ends_with('?') && !statement.contains(char::is_numeric)
            || prose::admits_a_gap(&statement);
        let (is_row, citations) = (piece.header.is_some(), cited_ids(written));
        (MARKER.is_match(written) || !only_frames).then_some(Claim {
            section,
            span: piece.span,
            statement,
            is_row,
            citations,
            issue: None,
        })
    };
    prose::pieces(text, &MARKER).into_iter().filter_map(claim).collect()
}

/// Whether the claim at `place` is a sentence that follows another claim of its section.
pub(crate) fn follows_another(claims: &[Claim], place: usize) -> bool {
    place > 0 && claims[place - 1].section == claims[place].section && !claims[place].is_row
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(text: &str) -> Vec<String> {
        extract(0, text).iter().map(|claim| format!("{} {:?}", claim.statement, claim.citations)).collect()
    }

    #[test]
    fn a_marker_belongs_to_its_sentence_in_any_spelling() {
        let text = "Lee et al. (2020) saw 3.5 more, e.g. Rust [CITE:a]. It held. [cite: B, c][CITE:a] No cite.\nIt runs\non [CITE:d";
        assert_eq!(
            read(text),
            [
                r#"Lee et al. (2020) saw 3.5 more, e.g. Rust. ["a"]"#,
                r#"It held. ["b", "c", "a"]"#,
                "No cite. []",
                r#"It runs on ["d"]"#
            ]
        );
    }

    #[test]
    fn only_headings_questions_and_talk_of_the_report_need_no_evidence() {
        let free = "## Sleep\n\n**Key points**\n\nThey include:\n\n---\nThis section reviews the methods. Does sleep help? In this report, we first discuss naps. The sources do not say why.";
        assert_eq!(read(free), [""; 0]);
        let bound = "This section describes a drug that cures all. This review shows it works.\n- An item\n- Another\n\n| a | 4 |\n| b | 5 |";
        assert_eq!(read(bound).len(), 6);
    }
}
