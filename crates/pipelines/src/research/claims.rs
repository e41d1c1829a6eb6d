//! The claims of a section's text, and the markers that they cite by.

use std::{ops::Range, sync::LazyLock};

use regex::Regex;
use serde::{Deserialize, Serialize};

use crate::text::{count_words, one_line, sentence_spans};

/// What a repair puts before a claim that its source does not bear out.
pub(super) const HEDGE: &str = "Possibly, though the cited source does not show it: ";

fn pattern(source: &str) -> Regex {
    Regex::new(source).expect("the pattern is valid")
}

/// With the spaces before it. One that a model left unclosed or unopened is a marker too.
pub(super) static MARKER: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"[ \t]*(?:\[\s*(?i:cite)\s*:[^\[\]\n]{0,200}\]|\(CITE:[^()\n]{0,200}\)|\[?\bCITE:[ \t]*\w*\]?)")
});
static LIST_ITEM: LazyLock<Regex> = LazyLock::new(|| pattern(r"^[ \t]*(?:(?:[-*+>]|\d{1,3}[.)])[ \t]+)+"));
static HEADING: LazyLock<Regex> = LazyLock::new(|| pattern(r"^ {0,3}#{1,6}[ \t]"));
/// A line that stands for a heading: all bold, or leading in to a list.
static LABEL: LazyLock<Regex> = LazyLock::new(|| pattern(r"^(?:\*\*[^*.!\d]+\*\*:?|[^.!\d]+:)$"));
const LONGEST_LABEL: usize = 6;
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
pub(super) enum Code {
    MissingCitation,
    InvalidCitation,
    ContradictedClaim,
    UnsupportedClaim,
}

impl Code {
    pub fn is_error(self) -> bool {
        self != Self::UnsupportedClaim
    }
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(super) struct Claim {
    pub section: usize,
    /// The bytes of its sentence in the section's text, markers included.
    pub span: Range<usize>,
    /// Without markers and without a hedge.
    pub statement: String,
    pub is_hedged: bool,
    pub citations: Vec<String>,
    pub issue: Option<Code>,
}

pub(super) fn cited_ids(text: &str) -> Vec<String> {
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

/// `sentence` citing just `ids`, before its final punctuation.
pub(super) fn citing(sentence: &str, ids: &[String]) -> String {
    let bare = MARKER.replace_all(sentence, "");
    let (words, stop) = bare.split_at(bare.trim_end_matches(['.', '!', '?']).len());
    format!("{words} {}{stop}", String::from_iter(ids.iter().map(|id| format!("[CITE:{id}]"))))
}

/// Paragraphs and list items, without their bullets. Headings are left out.
fn passages(text: &str) -> Vec<Range<usize>> {
    let (mut passages, mut start, mut goes_on): (Vec<Range<usize>>, _, _) = (Vec::new(), 0, false);
    for line in text.split_inclusive('\n') {
        let (end, bullet) = (start + line.len(), LIST_ITEM.find(line).map(|bullet| bullet.end()));
        let is_label = !goes_on && LABEL.is_match(line.trim()) && count_words(line) <= LONGEST_LABEL;
        let is_prose =
            line.contains(char::is_alphanumeric) && (MARKER.is_match(line) || !is_label && !HEADING.is_match(line));
        match passages.last_mut() {
            Some(last) if is_prose && goes_on && bullet.is_none() && !line.starts_with(['|', '#']) => last.end = end,
            _ if is_prose => passages.push(start + bullet.unwrap_or(0)..end),
            _ => {}
        }
        (start, goes_on) = (end, is_prose);
    }
    passages
}

/// Every sentence that needs evidence. When in doubt, one does.
pub(super) fn extract(section: usize, text: &str) -> Vec<Claim> {
    let mut claims = Vec::new();
    for passage in passages(text) {
        // Blanked out, a marker after a full stop falls between two sentences, and goes to the first.
        let blanked =
            MARKER.replace_all(&text[passage.clone()], |marker: &regex::Captures| " ".repeat(marker[0].len()));
        let starts = sentence_spans(&blanked).into_iter().skip(1).map(|span| passage.start + span.start);
        let bounds = Vec::from_iter([passage.start].into_iter().chain(starts).chain([passage.end]));
        for bound in bounds.windows(2) {
            let whole = &text[bound[0]..bound[1]];
            let (start, sentence) = (bound[1] - whole.trim_start().len(), whole.trim());
            let statement = one_line(&MARKER.replace_all(sentence.strip_prefix(HEDGE).unwrap_or(sentence), ""));
            let only_frames = ABOUT_THE_REPORT.is_match(&statement) && !ASSERTS.is_match(&statement)
                || statement.ends_with('?') && !statement.contains(char::is_numeric);
            if MARKER.is_match(sentence) || !only_frames {
                let (is_hedged, citations) = (sentence.starts_with(HEDGE), cited_ids(sentence));
                claims.push(Claim {
                    section,
                    span: start..start + sentence.len(),
                    statement,
                    is_hedged,
                    citations,
                    issue: None,
                });
            }
        }
    }
    claims
}

/// `text` with each span replaced, or taken out with the space or the bullet that it would leave. No other byte changes.
pub(super) fn edited(text: &str, mut edits: Vec<(Range<usize>, Option<String>)>) -> String {
    let mut text = text.to_owned();
    edits.sort_by_key(|(span, _)| std::cmp::Reverse(span.start));
    for (Range { mut start, mut end }, replacement) in edits {
        if replacement.is_none() {
            let line_start = text[..start].rfind('\n').map_or(0, |at| at + 1);
            let is_first = LIST_ITEM.replace(&text[line_start..start], "").trim().is_empty();
            end = text.len() - text[end..].trim_start_matches([' ', '\t']).len();
            match (is_first, text[end..].chars().next().is_none_or(|next| next == '\n')) {
                (true, true) => (start, end) = (line_start, (end + 1).min(text.len())),
                (false, true) => start = text[..start].trim_end_matches([' ', '\t']).len(),
                (_, false) => {}
            }
        }
        text.replace_range(start..end, &replacement.unwrap_or_default());
    }
    text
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
        let free = "## Sleep\n\n**Key points**\n\nThey include:\n\n---\nThis section reviews the methods. Does sleep help? In this report, we first discuss naps.";
        assert_eq!(read(free), [""; 0]);
        let bound = "This section describes a drug that cures all. This review shows it works.\n- An item\n- Another\n\n| a | 4 |\n| b | 5 |";
        assert_eq!(read(bound).len(), 6);
    }

    #[test]
    fn a_sentence_goes_with_its_space_or_its_bullet_and_nothing_else() {
        let text = "One.  Two. Three.\n\n- Four.\n- Five. Six.";
        let without = |gone: &[usize]| {
            edited(text, gone.iter().map(|place| (extract(0, text)[*place].span.clone(), None)).collect())
        };
        assert_eq!(without(&[1, 3]), "One.  Three.\n\n- Five. Six.");
        assert_eq!(without(&[1, 2, 4]), "One.\n\n- Four.\n- Six.");
        assert_eq!(without(&[0, 1, 2, 3, 4, 5]).trim(), "");
    }
}
