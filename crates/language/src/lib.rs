//! How likely a text is to be in each of seven languages, by its runs of up to five letters.
//!
//! The statistics are those of [Lingua](https://github.com/pemistahl/lingua-rs) (Apache-2.0), less the rare runs.
//! It is a crate of its own so that its table is made once, by optimised code; its API is no promise.

mod row;

use std::{collections::HashSet, sync::LazyLock};

use fst::Map;

use row::{LANGUAGES, STEPS_PER_NAT, beginnings};

const LONGEST_RUN: usize = 5;

static TABLE: LazyLock<Map<&[u8]>> = LazyLock::new(|| {
    Map::new(include_bytes!(concat!(env!("OUT_DIR"), "/table.fst")).as_slice()).expect("the build wrote the table")
});

/// Each language's ISO 639-1 code and its share of 1. There are none for a text in another script, or without letters.
pub fn confidences(text: &str) -> Vec<(&'static str, f64)> {
    let text = text.to_lowercase();
    let is_known = |letter: &char| TABLE.contains_key(letter.encode_utf8(&mut [0; 4]));
    let (known, other): (Vec<char>, Vec<char>) = text.chars().filter(|c| c.is_alphabetic()).partition(is_known);
    if known.len() <= other.len() {
        return Vec::new();
    }
    // A run counts once, so that a name that is repeated does not outweigh the prose around it.
    let runs: HashSet<&str> = text.split(|letter: char| !letter.is_alphabetic()).flat_map(runs).collect();
    let mut surprises = [0.0; LANGUAGES.len()];
    for row in runs.into_iter().filter_map(row) {
        surprises.iter_mut().zip(row).for_each(|(sum, byte)| *sum += f64::from(byte));
    }
    // Runs overlap, so their plain sum would be far too sure of a word or two.
    let damping = STEPS_PER_NAT * HashSet::<char>::from_iter(known).len() as f64;
    let least = surprises.into_iter().fold(f64::INFINITY, f64::min);
    let odds = surprises.map(|surprise| ((least - surprise) / damping).exp());
    let total: f64 = odds.iter().sum();
    LANGUAGES.into_iter().zip(odds.map(|odds| odds / total)).collect()
}

fn runs(word: &str) -> impl Iterator<Item = &str> {
    word.char_indices().flat_map(|(start, _)| beginnings(&word[start..]).take(LONGEST_RUN))
}

/// That of `run`, or else of its longest beginning that has one.
fn row(run: &str) -> Option<[u8; 8]> {
    beginnings(run).rev().find_map(|beginning| TABLE.get(beginning)).map(u64::to_le_bytes)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn likeliest(text: &str) -> Option<&'static str> {
        confidences(text).into_iter().max_by(|a, b| a.1.total_cmp(&b.1)).map(|(code, _)| code)
    }

    /// Lingua 1.8 itself, choosing among these seven, gets 79.3%, 93.1% and 99.4% of its test texts right.
    #[test]
    fn it_is_right_as_often_as_lingua_on_linguas_own_texts() {
        let folders = [
            lingua_english_language_model::ENGLISH_TESTDATA_DIRECTORY,
            lingua_polish_language_model::POLISH_TESTDATA_DIRECTORY,
            lingua_portuguese_language_model::PORTUGUESE_TESTDATA_DIRECTORY,
            lingua_spanish_language_model::SPANISH_TESTDATA_DIRECTORY,
            lingua_german_language_model::GERMAN_TESTDATA_DIRECTORY,
            lingua_french_language_model::FRENCH_TESTDATA_DIRECTORY,
            lingua_italian_language_model::ITALIAN_TESTDATA_DIRECTORY,
        ];
        for (file, linguas) in [("single-words.txt", 0.793), ("word-pairs.txt", 0.931), ("sentences.txt", 0.994)] {
            let verdicts = Vec::from_iter(LANGUAGES.iter().zip(&folders).flat_map(|(code, folder)| {
                let texts = folder.get_file(file).unwrap().contents_utf8().unwrap().lines();
                texts.map(|text| likeliest(text) == Some(code))
            }));
            let share = verdicts.iter().filter(|is_right| **is_right).count() as f64 / verdicts.len() as f64;
            assert!(share > linguas - 0.005, "{file}: {share}");
        }
    }

    #[test]
    fn only_text_that_is_mostly_in_latin_letters_has_a_language() {
        for text in ["", "12:30 — 4 %", "Очереди задач в Rust", "任务队列", "Ουρές εργασιών", "تاريخ"]
        {
            assert_eq!(likeliest(text), None, "{text}");
        }
        assert_eq!(likeliest("The word Очередь means a queue"), Some("en"));
        assert_eq!(likeliest("ZAŻÓŁĆ GĘŚLĄ JAŹŃ"), Some("pl"));
    }

    #[test]
    fn the_table_stays_small() {
        assert!(TABLE.as_fst().size() < 5_000_000);
    }
}
