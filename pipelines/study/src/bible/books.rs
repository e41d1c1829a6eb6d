//! The 66 books, by every name that readers of Portuguese and English use.

use std::{collections::HashMap, sync::LazyLock};

use unicode_normalization::UnicodeNormalization;

use super::Language;

#[derive(Debug, PartialEq)]
pub(crate) struct Book {
    pub id: &'static str,
    english: &'static str,
    portuguese: &'static str,
    others: &'static str,
    /// The last verse of each chapter.
    pub chapters: Vec<u32>,
}

static BOOKS: LazyLock<Vec<Book>> = LazyLock::new(|| {
    let book = |line: &'static str| match Vec::from_iter(line.split('|'))[..] {
        [id, english, portuguese, others, chapters] => Some(Book {
            id,
            english,
            portuguese,
            others,
            chapters: chapters.split(' ').map(|last| last.parse().ok()).collect::<Option<_>>()?,
        }),
        _ => None,
    };
    include_str!("books.txt").lines().filter_map(book).collect()
});

static BY_NAME: LazyLock<HashMap<String, &'static Book>> = LazyLock::new(|| {
    let spelt = || BOOKS.iter().flat_map(|book| book.names().map(move |name| (compact(name), book)));
    // A name as it is spelt wins over another's without its accents: "Jo" is John, and not "Jó".
    spelt().map(|(name, book)| (unaccented(&name), book)).chain(spelt()).collect()
});

/// Longer words first, so that "III" is not read as "I".
const ORDINALS: [(&[&str], char); 3] = [
    (&["iii", "terceira", "third", "3rd", "3ª", "3º"], '3'),
    (&["ii", "segunda", "segundo", "second", "2nd", "2ª", "2º"], '2'),
    (&["i", "primeira", "primeiro", "first", "1st", "1ª", "1º"], '1'),
];

fn compact(name: &str) -> String {
    name.nfc().filter(|letter| letter.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

fn unaccented(name: &str) -> String {
    name.nfd().filter(char::is_ascii).collect()
}

/// The ways to read `typed`, the likeliest first: "Is" is Isaiah, and "I Sa" is 1 Samuel.
fn readings(typed: &str) -> Vec<String> {
    let (name, first_word) = (compact(typed), compact(typed.trim().split([' ', '.']).next().unwrap_or_default()));
    let ordinals = || ORDINALS.iter().flat_map(|(words, digit)| words.iter().map(move |word| (*word, digit)));
    let numbered = ordinals().find_map(|(word, digit)| Some(format!("{digit}{}", name.strip_prefix(word)?)));
    let mut readings = Vec::from_iter([name].into_iter().chain(numbered));
    if ordinals().any(|(word, _)| word == first_word) {
        readings.reverse();
    }
    readings
}

impl Book {
    fn names(&self) -> impl Iterator<Item = &'static str> {
        [self.id, self.english, self.portuguese].into_iter().chain(self.others.split(' '))
    }

    pub fn name(&self, language: Language) -> &'static str {
        if language == Language::En { self.english } else { self.portuguese }
    }

    /// The book that has exactly this name or abbreviation.
    pub fn called(typed: &str, language: Language) -> Option<&'static Self> {
        let known = |name: &String| match (name.as_str(), language) {
            // The one abbreviation that the two languages give to different books.
            ("jn", Language::En) => BY_NAME.get("john"),
            _ => BY_NAME.get(name).or_else(|| BY_NAME.get(&unaccented(name))),
        };
        readings(typed).iter().find_map(known).copied()
    }

    /// Also takes the start of a name, if only one book has it. A refusal names the nearest book.
    pub fn meant_by(typed: &str, language: Language) -> Result<&'static Self, String> {
        let readings = Vec::from_iter(readings(typed).iter().map(|name| unaccented(name)));
        let plain_names = |book: &'static Self| {
            [book.name(language), book.english, book.portuguese].map(|name| (unaccented(&compact(name)), name))
        };
        let begins = |book: &&'static Self| {
            plain_names(book)
                .iter()
                .any(|(name, _)| readings.iter().any(|start| start.len() > 1 && name.starts_with(start)))
        };
        match (Self::called(typed, language), &Vec::from_iter(BOOKS.iter().filter(begins))[..]) {
            (Some(book), _) | (None, &[book]) => Ok(book),
            (None, []) => {
                let start: String = readings[0].chars().take(40).collect();
                let names = BOOKS
                    .iter()
                    .flat_map(plain_names)
                    .map(|(plain, name)| (strsim::jaro_winkler(&start, &plain), name));
                let nearest = names.rev().max_by(|a, b| a.0.total_cmp(&b.0)).map_or("", |(_, name)| name);
                Err(format!("there is no book {typed:?} among the 66; the nearest is {nearest}"))
            }
            (None, several) => Err(format!(
                "{typed:?} could be {}; give more of the name",
                Vec::from_iter(several.iter().map(|book| book.name(language))).join(" or ")
            )),
        }
    }

    /// English if `typed` is this book's name, or the start of it, in English alone.
    pub fn language_of(&self, typed: &str) -> Language {
        let begins =
            |name: &str| readings(typed).iter().any(|start| unaccented(&compact(name)).starts_with(&unaccented(start)));
        if begins(self.english) && !begins(self.portuguese) { Language::En } else { Language::Pt }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_table_is_whole_and_every_name_leads_to_its_own_book() {
        assert_eq!((BOOKS.len(), BOOKS.iter().map(|book| book.chapters.len()).sum::<usize>()), (66, 1189));
        for book in BOOKS.iter() {
            for name in book.names() {
                assert_eq!(
                    Book::called(&name.to_uppercase(), Language::Pt).map(|found| found.id),
                    Some(book.id),
                    "{name}"
                );
            }
        }
    }
}
