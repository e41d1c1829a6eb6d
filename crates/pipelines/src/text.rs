//! Small rules about plain text.

use std::{ops::Range, sync::LazyLock};

use regex::Regex;
use sha2::{Digest, Sha256};
pub use tidegate_sources::text::{fold, one_line};

/// The SHA-256 of `text`, in hex.
pub fn sha256(text: &str) -> String {
    hex::encode(Sha256::digest(text))
}

/// The form in which a quotation is looked for. Models straighten quotation marks and dashes as they copy.
pub fn quotable(text: &str) -> String {
    fold(text).replace(['“', '”', '‘', '"', '\''], "").replace(['–', '—', '‑'], "-")
}

/// Whether two headings differ in no more than case, punctuation, markup and a final plural.
pub fn is_same_heading(one: &str, other: &str) -> bool {
    let letters = |text: &str| {
        let unmarked = fold(text).replace(" #", "");
        unmarked.trim_start_matches('#').replace(|letter: char| !letter.is_alphanumeric() && !"+#".contains(letter), "")
    };
    let (one, other) = (letters(one), letters(other));
    one == other || one.strip_suffix('s') == Some(&other) || other.strip_suffix('s') == Some(&one)
}

/// Whether `text` holds `keyword` from the start of a word. An ending may follow, as in "queues",
/// except on a short keyword: "AI" is not in "aim".
pub fn mentions(text: &str, keyword: &str) -> bool {
    let (text, keyword) = (fold(text), fold(keyword));
    let joins = |a: Option<char>, b: Option<char>| {
        [a, b].iter().all(|letter| letter.is_some_and(|letter| letter.is_alphanumeric() && !is_ideograph(letter)))
    };
    text.match_indices(&keyword).any(|(at, found)| {
        let starts_inside = joins(text[..at].chars().next_back(), found.chars().next());
        let ends_inside = joins(found.chars().next_back(), text[at + found.len()..].chars().next());
        !starts_inside && (!ends_inside || keyword.chars().count() > 3)
    })
}

/// Words as a word processor counts them. Scripts without spaces count a word for each character.
pub fn count_words(text: &str) -> usize {
    let words = text.split_whitespace().filter(|word| word.contains(char::is_alphanumeric));
    words.map(|word| word.chars().filter(|letter| is_ideograph(*letter)).count().max(1)).sum()
}

/// "1 issue", "2 issues".
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

fn is_ideograph(letter: char) -> bool {
    matches!(letter, '\u{3040}'..='\u{30ff}' | '\u{3400}'..='\u{9fff}')
}

/// The sentences of `text`, which is taken as one paragraph.
pub fn sentences(text: &str) -> Vec<String> {
    sentence_spans(text).into_iter().map(|span| one_line(&text[span])).collect()
}

static SENTENCE_END: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r#"[.!?…]+["'”’»)\]*_]*\s+|[。！？]+\s*"#).expect("the pattern is valid"));
const ABBREVIATIONS: &str = "al e.g i.e eg ie vs cf fig figs eq eqs ref refs approx ca dr prof mr mrs ms st vol pp resp viz incl \
                             np tzw tj m.in ul godz tzn sr sra z.b bzw";
const BEFORE_A_NUMBER: &str = "no nr ok p sec art ch jan feb aug sept oct nov dec";
/// After one of these, a single capital was no initial: "vitamin D. The".
const OPENERS: &str =
    "A An The This That These Those It Its They Their We Our In On At For By With However Thus Here There";

/// Where the sentences of `text` are, without the space between them. A line break ends none.
pub fn sentence_spans(text: &str) -> Vec<Range<usize>> {
    let is_in = |list: &str, word: &str| list.split(' ').any(|known| known == word);
    let is_end = |stop: &regex::Match| {
        let before = text[..stop.start()]
            .rsplit(|letter: char| letter.is_whitespace() || letter == '(')
            .next()
            .unwrap_or_default();
        let after =
            text[stop.end()..].split(|letter: char| letter.is_whitespace() || letter == ',').next().unwrap_or_default();
        let is_initial = before
            .rsplit('.')
            .next()
            .is_some_and(|last| last.chars().count() == 1 && last.starts_with(char::is_uppercase));
        let is_numbered = is_in(BEFORE_A_NUMBER, &before.to_lowercase()) && after.starts_with(char::is_numeric);
        let is_shortened =
            is_numbered || is_in(ABBREVIATIONS, &before.to_lowercase()) || is_initial && !is_in(OPENERS, after);
        // "mRNA" and "p53" can begin one.
        let goes_on = after.starts_with(char::is_lowercase)
            && !after.contains(|letter: char| letter.is_uppercase() || letter.is_numeric());
        before.is_empty() || !(goes_on || stop.as_str().starts_with('.') && is_shortened)
    };
    let ends = SENTENCE_END.find_iter(text).filter(is_end).map(|stop| stop.end());
    let bounds = Vec::from_iter([0].into_iter().chain(ends).chain([text.len()]));
    let trimmed = |bound: &[usize]| {
        bound[1] - text[bound[0]..bound[1]].trim_start().len()..bound[0] + text[bound[0]..bound[1]].trim_end().len()
    };
    bounds.windows(2).map(trimmed).filter(|span| !span.is_empty()).collect()
}

/// The start of `text`, at most `bytes` long, ending at the end of a sentence where there is one.
pub fn opening(text: &str, bytes: usize) -> &str {
    if text.len() <= bytes {
        return text;
    }
    let start = &text[..text.floor_char_boundary(bytes)];
    let ends = start
        .rmatch_indices(['.', '!', '?'])
        .map(|(at, _)| at + 1)
        .find(|end| text[*end..].starts_with(char::is_whitespace));
    &start[..ends.filter(|end| *end > bytes / 3).or_else(|| start.rfind(' ')).unwrap_or(start.len())]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_keyword_is_found_whatever_its_case_or_composition_but_not_inside_a_word() {
        for (text, keyword, expected) in [
            ("ŻÓŁTA  kolejka", "z\u{307}o\u{301}łta kolejka", true),
            ("Die STRASSE", "straße", true),
            ("Durable queues win", "durable queue", true),
            ("In trust we build", "rust", false),
            ("We aim high", "AI", false),
            ("We aim at AI.", "AI", true),
            ("Modern C++ today", "c++", true),
            ("关于队列的文章", "队列", true),
        ] {
            assert_eq!(mentions(text, keyword), expected, "{keyword} in {text}");
        }
    }

    #[test]
    fn abbreviations_initials_and_decimals_end_no_sentence() {
        let expected = [
            "Lee et al. (2020) and J. Doe saw 3.5 more, e.g. Rust (cf. Fig. 2).",
            "Take vitamin D.",
            "A trial, No. 5, said no.",
            "The U.S. Army did!",
            "mRNA in E. coli \"fell.\"",
            "好。",
            "Why?",
        ];
        assert_eq!(sentences(&expected.join("\n ")), expected);
    }

    #[test]
    fn dashes_are_no_words_and_a_hyphenated_word_is_one() {
        assert_eq!(count_words("A well-kept queue — żółć, 42."), 5);
    }

    #[test]
    fn an_opening_ends_with_a_sentence_and_never_inside_a_character() {
        assert_eq!(opening("One is 3.5 here. Two is far too long.", 25), "One is 3.5 here.");
        assert_eq!(opening("żółć", 3), "ż");
    }

    #[test]
    fn headings_differ_by_their_symbols_but_not_by_markup_or_a_plural() {
        assert!(is_same_heading("## **Queues:**", "queue"));
        for other in ["C++", "C#", "CSS"] {
            assert!(!is_same_heading("C", other), "{other}");
        }
    }
}
