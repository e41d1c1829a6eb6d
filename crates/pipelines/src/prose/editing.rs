//! Taking pieces out of a text, and what would be left hanging without them.

use std::{ops::Range, sync::LazyLock};

use regex::Regex;

use super::{HEADING, LINE_START, TABLE_RULE, is_label, pattern};
use crate::text::sentence_spans;

static NUMBERED: LazyLock<Regex> = LazyLock::new(|| pattern(r"^(\d{1,3})([.)][ \t].*)"));

/// `text` with each span replaced, or taken out with the space or the bullet that it would leave. No other
/// byte changes. The header of a table is emptied, since a table must have one.
pub fn edited(text: &str, mut edits: Vec<(Range<usize>, Option<String>)>) -> String {
    let mut text = text.to_owned();
    edits.sort_by_key(|(span, _)| std::cmp::Reverse(span.start));
    for (Range { mut start, mut end }, mut replacement) in edits {
        let rule =
            text[end..].lines().nth(1).filter(|next| TABLE_RULE.is_match(next) && text[start..end].contains('|'));
        replacement =
            replacement.or(rule.map(|rule| "| ".repeat(rule.trim().trim_matches('|').split('|').count()) + "|"));
        if replacement.is_none() {
            let line_start = text[..start].rfind('\n').map_or(0, |at| at + 1);
            let before = &text[line_start..start];
            // The text still refers to a footnote, so its label stays.
            let is_first = LINE_START.replace(before, "").trim().is_empty() && !before.contains("[^");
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

/// `text`, which has no code, without a table that has no row and a heading or a lead-in with nothing after it.
/// Its lists are numbered without gaps.
pub fn without_leftovers(text: &str) -> String {
    // From the end, since what a line leads to may have gone itself.
    let (mut kept, mut lines): (Vec<&str>, _) = (Vec::new(), text.lines().rev());
    while let Some(mut line) = lines.next() {
        let next = kept.iter().rev().find(|line| !line.trim().is_empty()).copied();
        let is_title = |line: &str| HEADING.is_match(line) || is_label(line) && line.trim_start().starts_with("**");
        if TABLE_RULE.is_match(line) && kept.last().is_none_or(|row| !row.contains('|')) {
            lines.next();
            continue;
        } else if is_title(line) {
            let level = |line: &str| {
                Some(line.trim_start().bytes().take_while(|byte| *byte == b'#').count()).filter(|level| *level > 0)
            };
            if next.is_none_or(|next| is_title(next) && level(next).unwrap_or(7) <= level(line).unwrap_or(7)) {
                continue;
            }
        } else if line.trim_end().ends_with(':')
            && next.is_none_or(|next| !LINE_START.is_match(next) && !next.contains('|'))
        {
            line = line[..sentence_spans(line).last().map_or(0, |lead_in| lead_in.start)].trim_end();
            if !LINE_START.replace(&format!("{line} "), "").contains(char::is_alphanumeric) {
                continue;
            }
        }
        if !line.trim().is_empty() || kept.last().is_some_and(|next| !next.trim().is_empty()) {
            kept.push(line);
        }
    }
    let mut number = 0;
    let numbered = kept.into_iter().rev().map(|line| match NUMBERED.captures(line) {
        Some(item) => {
            number += 1;
            format!("{number}{}", &item[2])
        }
        None => {
            number *= u32::from(line.is_empty() || line.starts_with([' ', '\t']));
            line.to_owned()
        }
    });
    Vec::from_iter(numbered).join("\n").trim().to_owned()
}

#[cfg(test)]
mod tests {
    use super::{super::pieces, *};

    fn without(text: &str, gone: &[usize]) -> String {
        let pieces = pieces(text, &pattern(r"\[c\]"));
        edited(text, gone.iter().map(|place| (pieces[*place].span.clone(), None)).collect())
    }

    #[test]
    fn a_sentence_goes_with_its_space_or_its_bullet_and_nothing_else() {
        let text = "One.  Two. Three.\n\n- Four.\n- Five. Six.";
        assert_eq!(without(text, &[1, 3]), "One.  Three.\n\n- Five. Six.");
        assert_eq!(without(text, &[1, 2, 4]), "One.\n\n- Four.\n- Six.");
        assert_eq!(without(text, &[0, 1, 2, 3, 4, 5]).trim(), "");
        assert_eq!(without("| A [c] | B |\n|---|---|\n| 1 | 2 |", &[0]), "| | |\n|---|---|\n| 1 | 2 |");
    }

    #[test]
    fn nothing_is_left_to_lead_to_what_has_gone() {
        let text = "## Doses\n\nThey are:\n\n| A | B |\n|---|---|\n| 1 | 2 |\n\n## Steps\n\nRest. Then do these:\n\n1. Nap.\n2. Wake.\n3. Eat.";
        assert_eq!(without_leftovers(text), text);
        assert_eq!(without_leftovers(&without(text, &[0, 3])), "## Steps\n\nRest. Then do these:\n\n1. Wake.\n2. Eat.");
        assert_eq!(without_leftovers(&without(text, &[0, 3, 4, 5])), "## Steps\n\nRest.");
    }
}
