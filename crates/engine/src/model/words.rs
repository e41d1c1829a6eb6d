//! The words of a title, for finding its run and for naming its files.

use unicode_normalization::{UnicodeNormalization, char::is_combining_mark};

const LONGEST_SLUG: usize = 80;

/// In lower case, and without the accents that people leave out when they type.
fn folded(text: &str) -> String {
    let bare = text.nfkd().filter(|letter| !('\u{300}'..='\u{36f}').contains(letter)).nfc();
    let with_no_decomposition = [("ł", "l"), ("ø", "o"), ("đ", "d"), ("ı", "i"), ("ß", "ss"), ("æ", "ae"), ("œ", "oe")];
    let lower = String::from_iter(bare.flat_map(char::to_lowercase));
    with_no_decomposition.iter().fold(lower, |text, (letter, plain)| text.replace(letter, plain))
}

fn split(text: &str) -> impl Iterator<Item = &str> {
    text.split(|letter: char| !letter.is_alphanumeric() && !is_combining_mark(letter)).filter(|word| !word.is_empty())
}

/// Chinese and Japanese have no spaces, so each of their signs counts as a word.
pub(crate) fn words(text: &str) -> Vec<String> {
    let is_a_word = |sign: char| ('\u{3040}'..='\u{9fff}').contains(&sign);
    let spaced = folded(text)
        .chars()
        .map(|sign| if is_a_word(sign) { format!(" {sign} ") } else { sign.into() })
        .collect::<String>();
    split(&spaced).map(str::to_owned).collect()
}

/// A `tsquery` for titles that have every word of `text`, or a longer one that begins so. Numbers and short words must be whole.
pub(crate) fn query(text: &str) -> Option<String> {
    let all_of = |words: Vec<String>| {
        let term = |word: &String| {
            let is_stem = word.chars().count() > 2 && !word.chars().all(char::is_numeric);
            format!("'{word}'{}", if is_stem { ":*" } else { "" })
        };
        Vec::from_iter(words.iter().map(term)).join(" & ")
    };
    // The titles that a migration made have kept their accents.
    let (plain, typed) = (all_of(words(text)), all_of(split(&text.to_lowercase()).map(str::to_owned).collect()));
    match plain {
        plain if plain.is_empty() => None,
        plain if typed.is_empty() || plain == typed => Some(plain),
        plain => Some(format!("{plain} | {typed}")),
    }
}

/// The first words of `text` with hyphens between them, as the name of a file or the end of an address. It holds only letters
/// and digits beside those, and is empty if `text` has none.
pub fn slug(text: &str) -> String {
    let whole = Vec::from_iter(split(&folded(&text.replace(['\'', '’'], "")))).join("-");
    if whole.len() <= LONGEST_SLUG {
        return whole;
    }
    let opening = &whole[..whole.floor_char_boundary(LONGEST_SLUG + 1)];
    opening.rsplit_once('-').map_or(opening, |(words, _)| words).to_owned()
}
