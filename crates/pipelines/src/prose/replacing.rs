//! Whether what a model gave can take the place of a sentence or a row.

use super::{HEADING, LINE_START};
use crate::text::count_words;

/// Fewer words state nothing.
const FEWEST_WORDS: usize = 3;

/// Refuses a `new` that is a fragment, or whose markup would not fit where `old` stands. The error is for the model.
/// Whether it is true is for a judge to say.
pub fn check_replacement(old: &str, new: &str) -> Result<(), String> {
    let count = |text: &str, mark: &str| text.matches(mark).count();
    let unclosed = |text: &str| {
        let open = [("[", "]"), ("(", ")")].map(|(start, end)| count(text, start) as isize - count(text, end) as isize);
        (open, ["**", "*", "`"].map(|mark| count(text, mark) % 2))
    };
    let is_new = |mark: &&str| new.contains(mark) && !old.contains(mark);
    let opens_a_block =
        |text: &str| HEADING.is_match(text) || LINE_START.find(text).is_some_and(|start| !start.is_empty());
    if count(new, "|") != count(old, "|") {
        Err("it must have as many `|` as the original".to_owned())
    } else if count_words(new) < count_words(old).min(FEWEST_WORDS) || is_finished(old) && !is_finished(new) {
        Err("it is a fragment; give the whole sentence, with its final mark".to_owned())
    } else if unclosed(new) != unclosed(old) {
        Err("a bracket, `*` or backtick in it lacks its partner".to_owned())
    } else if let Some(mark) = ["{", "}", "\u{fffd}", "\\n", "...", "…"].into_iter().find(is_new) {
        Err(format!("it holds `{mark}`, which the original does not"))
    } else if opens_a_block(new) && !opens_a_block(old) {
        Err("it must not begin a heading, a list or a quotation".to_owned())
    } else {
        Ok(())
    }
}

/// Whether it ends as a sentence does, before any closing marks and footnotes.
fn is_finished(text: &str) -> bool {
    let mut rest = text.trim_end();
    while let Some((before, _)) =
        rest.rsplit_once("[^").filter(|(_, label)| label.find(']') == Some(label.len().saturating_sub(1)))
    {
        rest = before.trim_end();
    }
    rest.trim_end_matches(['*', '_', '`', '"', '\'', '”', '’', '»', ')'])
        .ends_with(['.', '!', '?', '…', ':', '。', '！', '？'])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_whole_sentence_with_sound_markup_replaces_one() {
        let old = "Rust has **19 goals** for 2025.[^1]";
        for good in
            ["Rust has **26 goals** for 2025.[^1]", "Rust (the project) has 26 goals[^1].", "It has “26 goals.”"]
        {
            assert_eq!(check_replacement(old, good), Ok(()), "{good}");
        }
        for garbled in [
            "Rust Project Goals for 19**",
            "Rust Project Goals for 2025",
            "Rust has **26 goals for 2025.",
            "Rust has [26 goals](https://a.example for 2025.",
            "26.",
            "...",
            "Rust has 26 ... for 2025.",
            "{\"sentence\": \"Rust has 26 goals.\"}.",
            "Rust has 2\u{fffd} goals.",
            "## Rust has 26 goals.",
            "- Rust has 26 goals.",
            "Rust has | 26 goals.",
        ] {
            assert!(check_replacement(old, garbled).is_err(), "{garbled}");
        }
        assert_eq!(check_replacement("| Goals | 19 |", "| Goals | 26 |"), Ok(()));
        assert_eq!(check_replacement("Up to 8 retries", "Up to 5 retries"), Ok(()));
    }
}
