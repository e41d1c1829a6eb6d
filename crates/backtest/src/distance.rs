//! How two texts differ, word by word.

use std::{
    collections::HashMap,
    time::{Duration, Instant},
};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use similar::{Algorithm, DiffOp, DiffTag, capture_diff_slices_deadline, diff_ratio};

/// Past this, what is left of two very long texts counts as rewritten.
const LONGEST_SEARCH: Duration = Duration::from_secs(2);

/// No line of a label, an amount or a list of fields has more.
const WORDS_OF_A_VALUE: usize = 3;
/// Shorter ones, such as articles, are in any text.
const BYTES_OF_A_TELLING_WORD: usize = 4;
/// A text has strayed if the old one has more than so many times as much of the reviewer's words.
const STRAYED: usize = 5;

/// A stretch of a difference.
#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct Piece {
    /// Which text has it.
    pub mark: Mark,
    /// Its words.
    pub text: String,
}

/// Which of two texts has a [`Piece`].
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Mark {
    /// Both.
    Kept,
    /// Only the earlier.
    Removed,
    /// Only the later.
    Added,
}

fn stands_alone(letter: char) -> bool {
    matches!(letter, '\u{e00}'..='\u{eff}' | '\u{3000}'..='\u{9fff}' | '\u{ff00}'..='\u{ffef}')
}

/// A word is the same in other capitals, and with other marks around it.
fn plain(word: &str) -> String {
    word.trim_matches(|letter: char| !letter.is_alphanumeric()).to_lowercase()
}

/// Each with the space after it. In scripts that set no space between words, a character is one.
fn words(text: &str) -> Vec<&str> {
    let (mut words, mut start, mut has_ended) = (Vec::new(), 0, false);
    for (place, letter) in text.char_indices() {
        if has_ended && !letter.is_whitespace() {
            words.push(&text[start..place]);
            start = place;
        }
        has_ended = letter.is_whitespace() || stands_alone(letter);
    }
    words.push(&text[start..]);
    words
}

fn changes(before: &[&str], after: &[&str], as_compared: fn(&str) -> String) -> Vec<DiffOp> {
    let [before, after] = [before, after].map(|words| Vec::from_iter(words.iter().map(|word| as_compared(word))));
    capture_diff_slices_deadline(Algorithm::Myers, &before, &after, Some(Instant::now() + LONGEST_SEARCH))
}

/// The share of the words of both that they do not have in common and in order: from 0 to 1.
pub(crate) fn distance(before: &str, after: &str) -> f64 {
    let (before, after) = (words(before.trim()), words(after.trim()));
    let changes = changes(&before, &after, plain);
    (f64::from(1.0 - diff_ratio(&changes, before.len(), after.len())) * 1e4).round() / 1e4
}

/// Whether `new` is further from `ended_on` than another wording of `old` would be. The reviewer started from `old`, so any new
/// wording is further in some measure. But a value has no other wording, and one of prose keeps some of its words.
pub(crate) fn has_strayed(old: &str, new: &str, ended_on: &str) -> bool {
    let counted = |text: &str| {
        let mut counts: HashMap<String, usize> = HashMap::new();
        let is_telling = |word: &String| word.len() >= BYTES_OF_A_TELLING_WORD || word.contains(stands_alone);
        words(text).into_iter().map(plain).filter(is_telling).for_each(|word| *counts.entry(word).or_default() += 1);
        counts
    };
    let wanted = counted(ended_on);
    let kept = |text: &str| -> usize {
        counted(text).into_iter().filter_map(|(word, count)| Some(count.min(*wanted.get(&word)?))).sum()
    };
    ended_on.lines().all(|line| words(line.trim()).len() <= WORDS_OF_A_VALUE) || kept(new) * STRAYED < kept(old)
}

pub(crate) fn difference(before: &str, after: &str) -> Vec<Piece> {
    let (before, after) = (words(before), words(after));
    let pieces = changes(&before, &after, |word| word.trim().to_owned()).into_iter().flat_map(|change| {
        let (tag, old, new) = change.as_tag_tuple();
        let piece = |mark, words: &[&str]| Piece { mark, text: words.concat() };
        match tag {
            DiffTag::Equal => vec![piece(Mark::Kept, &after[new])],
            _ => vec![piece(Mark::Removed, &before[old]), piece(Mark::Added, &after[new])],
        }
    });
    pieces.filter(|piece| !piece.text.is_empty()).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn words_count_and_their_spacing_capitals_and_marks_do_not() {
        assert_eq!(distance("one two\r\nthree four ", " One  **two** three, four."), 0.0);
        assert_eq!(distance("one two three four", "one two three five"), 0.25);
        assert_eq!(distance("今日は晴れ", "今日は曇れ"), 0.2);
        assert_eq!(distance("", "anything"), 1.0);
    }

    #[test]
    fn another_wording_has_not_strayed_and_another_matter_or_value_has() {
        let reply = "We are sorry that your kettle arrived broken. A replacement will ship today, free of charge.";
        for (accepted, new, strayed) in [
            (reply, "Apologies for the broken kettle! Today we send you another at no cost.", false),
            (reply, "Things are nice, and people like nice things a lot.", true),
            (reply, "", true),
            ("label: refund\namount: 100", "label: refund\namount: 900", true),
        ] {
            assert_eq!(has_strayed(accepted, new, accepted), strayed, "{new}");
        }
    }
}
