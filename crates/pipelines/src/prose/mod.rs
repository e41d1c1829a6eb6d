//! The sentences and table rows of a model's Markdown, by where they stand, so that one can be checked,
//! replaced or taken out with no other byte changed.

mod editing;
mod replacing;
mod wording;

use std::{ops::Range, sync::LazyLock};

use regex::{Captures, Regex};

pub use editing::{edited, without_leftovers};
pub use replacing::check_replacement;
pub use wording::{admits_a_gap, leans_back, plain, without_connective, without_links};

use crate::text::{count_words, sentence_spans};

/// A pattern that is written in the source, and so is known to be valid.
pub fn pattern(source: &str) -> Regex {
    Regex::new(source).expect("the pattern is valid")
}

/// Bullets, quotation marks, a task's box, or the label of a footnote.
static LINE_START: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"^[ \t]*(?:(?:(?:[-*+>]|\d{1,3}[.)])[ \t]+)+(?:\[[ xX]\][ \t]+)?|\[\^[\w-]+\]:[ \t]*)"));
static HEADING: LazyLock<Regex> = LazyLock::new(|| pattern(r"^ {0,3}#{1,6}[ \t]"));
/// A line that stands for a heading: all bold, or leading in to a list.
static LABEL: LazyLock<Regex> = LazyLock::new(|| pattern(r"^(?:\*\*[^*.!\d]+\*\*:?|[^.!\d]+:)$"));
const LONGEST_LABEL: usize = 6;
static FENCE: LazyLock<Regex> = LazyLock::new(|| pattern(r"^\s*(?:`{3,}|~{3,})[\w+-]*\s*$"));
static TABLE_RULE: LazyLock<Regex> = LazyLock::new(|| pattern(r"^\s*\|?(?:\s*:?-+:?\s*\|)+(?:\s*:?-+:?)?\s*$"));
/// No sentence ends inside one of these: half of it would be broken markup.
static INLINE: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"`[^`]+`|\[[^\[\]]*\]\([^\s]*\)|\*\*[^*]+\*\*|\B\*[^*\s][^*]*\*\B|\b_[^_\s][^_]*_\b"));
static RUN_IN_LABEL: LazyLock<Regex> = LazyLock::new(|| pattern(r"^\*\*[^*\d]{1,30}\.\*\*\s*$"));

/// A sentence, or a row of a table.
#[derive(Debug, Clone)]
pub struct Piece {
    /// Its bytes, without a bullet and with its citations.
    pub span: Range<usize>,
    /// For a row, its table's header.
    pub header: Option<Range<usize>>,
}

impl Piece {
    /// What it says without markup and without what `citations` matches. A row names each cell by its column.
    pub fn statement(&self, text: &str, citations: &Regex) -> String {
        let bare = |span: &Range<usize>| citations.replace_all(&text[span.clone()], "").into_owned();
        let Some(header) = self.header.as_ref().filter(|header| **header != self.span) else {
            return plain(&bare(&self.span));
        };
        let names = cells(&bare(header)).into_iter().chain(std::iter::repeat(String::new()));
        let named = cells(&bare(&self.span)).into_iter().zip(names).filter(|(cell, _)| !cell.is_empty());
        let named = named.map(|(cell, name)| if name.is_empty() { cell } else { format!("{name}: {cell}") });
        Vec::from_iter(named).join("; ")
    }
}

fn cells(row: &str) -> Vec<String> {
    let row = row.trim().replace(r"\|", "/");
    row.strip_prefix('|').unwrap_or(&row).split('|').map(plain).collect()
}

fn is_label(line: &str) -> bool {
    LABEL.is_match(line.trim()) && count_words(line) <= LONGEST_LABEL
}

/// All of `text` but headings, labels and the headers of tables. One of those that holds `citations` counts too.
pub fn pieces(text: &str, citations: &Regex) -> Vec<Piece> {
    let lines = Vec::from_iter(text.split_inclusive('\n'));
    let (mut passages, mut header): (Vec<Piece>, Option<Range<usize>>) = (Vec::new(), None);
    let (mut start, mut goes_on) = (0, false);
    for (place, line) in lines.iter().enumerate() {
        let (end, bullet) = (start + line.len(), LINE_START.find(line).map(|bullet| bullet.end()));
        let trimmed = end - line.trim_start().len()..start + line.trim_end().len();
        let is_header = line.contains('|') && lines.get(place + 1).is_some_and(|next| TABLE_RULE.is_match(next));
        header = if is_header { Some(trimmed.clone()) } else { header.filter(|_| line.contains('|')) };
        let is_frame = is_header || !goes_on && is_label(line) || HEADING.is_match(line) || FENCE.is_match(line);
        let is_prose =
            line[bullet.unwrap_or(0)..].contains(char::is_alphanumeric) && !is_frame || citations.is_match(line);
        match passages.last_mut() {
            _ if !is_prose => {}
            _ if header.is_some() => passages.push(Piece { span: trimmed, header: header.clone() }),
            Some(last) if goes_on && bullet.is_none() && !line.starts_with(['|', '#']) => last.span.end = end,
            _ => passages.push(Piece { span: start + bullet.unwrap_or(0)..end, header: None }),
        }
        (start, goes_on) = (end, is_prose && header.is_none());
    }
    let split = |passage: Piece| match passage.header {
        Some(_) => vec![passage],
        None => sentences(text, passage.span, citations).into_iter().map(|span| Piece { span, header: None }).collect(),
    };
    passages.into_iter().flat_map(split).collect()
}

fn sentences(text: &str, passage: Range<usize>, citations: &Regex) -> Vec<Range<usize>> {
    let own = &text[passage.clone()];
    // Blanked out, a citation after a full stop falls between two sentences, and goes to the first.
    let blanked = citations.replace_all(own, |citation: &Captures| " ".repeat(citation[0].len()));
    let unbroken = Vec::from_iter(INLINE.find_iter(&blanked).map(|inline| inline.range()));
    let is_bound = |at: &usize| {
        !unbroken.iter().any(|inline| inline.start < *at && *at < inline.end) && !RUN_IN_LABEL.is_match(&blanked[..*at])
    };
    let starts = sentence_spans(&blanked).into_iter().skip(1).map(|span| span.start).filter(is_bound);
    let bounds = Vec::from_iter([0].into_iter().chain(starts).chain([own.len()]));
    let trimmed = |bound: &[usize]| {
        let whole = &own[bound[0]..bound[1]];
        let start = passage.start + bound[1] - whole.trim_start().len();
        start..start + whole.trim().len()
    };
    bounds.windows(2).map(trimmed).filter(|span| !span.is_empty()).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_row_is_read_with_its_header_and_no_sentence_ends_inside_markup() {
        let text = "See [Dr No. Two](https://a.example/a.B) now.[^1] **It ends. It does.** Run `a. B` too.\n\n\
                    Drug | **Dose**\n:-- | --:\nA | 5 mg. Twice[^2]\n\n- **Cost.** It is low.\n\n[^1]: A note.";
        let notes = pattern(r"\[\^\d\]");
        assert_eq!(
            Vec::from_iter(pieces(text, &notes).iter().map(|piece| piece.statement(text, &notes))),
            [
                "See Dr No. Two now.",
                "It ends. It does.",
                "Run a. B too.",
                "Drug: A; Dose: 5 mg. Twice",
                "Cost. It is low.",
                "A note."
            ]
        );
    }
}
