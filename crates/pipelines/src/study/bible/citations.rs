//! Finds the references in a model's prose, and checks that each exists.

use std::sync::LazyLock;

use regex::Regex;
use tidegate_engine::Error;

use super::{Book, Language, Shelf, passage::verse_list};

/// A name, a chapter, and perhaps a separator with verses; or, after a `;`, another chapter of the same book.
static CITATION: LazyLock<Regex> = LazyLock::new(|| {
    let name = r"\b(?:Song of \w+|Cântico dos Cânticos|Cantares de Salomão|(?:[123][ªº]? ?|I{1,3} )?\p{Lu}\p{L}+)";
    Regex::new(&format!(r"(?:({name})\.? ?|; ?)([0-9]{{1,4}})(?:([:.])([0-9]{{1,4}}(?:(?:[-–]|, ?)[0-9]{{1,4}})*))?"))
        .expect("the pattern is valid")
});

/// Words that begin a sentence before a bare "23:1", and that are long enough to be taken for a book.
const NO_BOOKS: &str = "verse verses chapter chapters compare unlike after before between within while whereas although since notice contrast \
                        finally however versículo versículos verso versos capítulo capítulos conforme segundo entre desde depois antes \
                        enquanto embora observe confira texto passagem passage section seção mishnah mishná talmud talmude antiquities";

#[derive(Debug, PartialEq)]
pub(super) struct Citation<'a> {
    pub written: String,
    /// `Err` holds a name that is no book's.
    book: Result<&'static Book, &'a str>,
    chapter: u32,
    verses: Vec<u32>,
}

pub(super) fn citations(text: &str, language: Language) -> Vec<Citation<'_>> {
    let (mut found, mut at): (Vec<Citation>, _) = (Vec::new(), 0);
    let mut last_end = usize::MAX;
    while let Some(parts) = CITATION.captures_at(text, at) {
        let (whole, part) = (parts.get_match(), |place: usize| parts.get(place).map_or("", |part| part.as_str()));
        let (name, separator, mut verses, after) = (part(1), part(3), part(4), &text[whole.end()..]);
        // In "Sl 23:1, 2 Sm 7:8" and "Jo 3:16-4:2", the last number begins something else.
        let begins_a_name = |number: &str| {
            matches!(number.trim(), "1" | "2" | "3") && after.trim_start_matches(' ').starts_with(char::is_uppercase)
        };
        let begins_verses =
            after.strip_prefix(':').is_some_and(|rest| rest.starts_with(|digit: char| digit.is_ascii_digit()));
        at = whole.end();
        match verses.rsplit_once([',', '-', '–']) {
            Some((own, next)) if begins_a_name(next) || begins_verses => (verses, at) = (own, at - next.len()),
            None if separator.is_empty() && begins_a_name(part(2)) => {
                at -= 1;
                continue;
            }
            _ => {}
        }
        let letters = name.chars().filter(|letter| letter.is_alphabetic()).count();
        // The number in "Point 2 Romans 8:1" is no part of the name.
        let known = Book::called(name, language).or_else(|| Book::called(name.split_once(' ')?.1, language));
        let book = match (known, found.last()) {
            (_, Some(previous)) if name.is_empty() && whole.start() == last_end && !verses.is_empty() => previous.book,
            // "Os 70 anciãos" cites nothing.
            (Some(book), _) if letters > 3 || !verses.is_empty() => Ok(book),
            (None, _)
                if letters > 4 && separator == ":" && !NO_BOOKS.split(' ').any(|word| word == name.to_lowercase()) =>
            {
                Err(name)
            }
            _ => continue,
        };
        let (number, verses) = (part(2).parse().unwrap_or_default(), verse_list(verses).unwrap_or_default());
        let is_a_verse = verses.is_empty() && book.is_ok_and(|book| book.chapters.len() == 1);
        let (chapter, verses) = if is_a_verse { (1, vec![number]) } else { (number, verses) };
        found.push(Citation {
            written: text[whole.start()..at].trim_matches([';', ' ', ',', '-', '–']).to_owned(),
            book,
            chapter,
            verses,
        });
        last_end = at;
    }
    found
}

/// Each reference in `text` that does not exist, with the reason.
pub(in crate::study) async fn invented_references(shelf: &Shelf<'_>, text: &str) -> Result<Vec<String>, Error> {
    let mut invented = Vec::new();
    for Citation { written, book, chapter, verses } in citations(text, shelf.language) {
        let fault = match book {
            Err(name) => format!("{name} is none of the 66 books"),
            Ok(book) => match shelf.find(book, chapter, &verses).await {
                Err(Error::Invalid { message, .. }) => message,
                other => other.map(|_| String::new())?,
            },
        };
        let line = format!("{written} ({fault})");
        invented.extend((!fault.is_empty() && !invented.contains(&line)).then_some(line));
    }
    Ok(invented)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn references_are_told_from_other_numbers() {
        for (text, expected) in [
            ("Veja Jo 10:11; 21.15-17 e (Ez 34:2, 23).", "John 10 [11], John 21 [15, 16, 17], Ezek 34 [2, 23]"),
            ("Sl 23:1, 2 Sm 7:8; 1 Co 13:4", "Ps 23 [1], 2Sam 7 [8], 1Cor 13 [4]"),
            ("Compare 1 John 4:8 with Jude 25 and John 3:16-4:2.", "1John 4 [8], Jude 1 [25], John 3 [16]"),
            ("Como no Salmo 151 e em Song of Solomon 2:1.", "Ps 151 [], Song 2 [1]"),
            ("Hezekiah 3:16 says so.", "Hezekiah? 3 [16]"),
            ("Os 70 anciãos. Em 23:1, no Verso 4:2, por volta de 586 a.C.; 10:30.", ""),
        ] {
            let written = |found: Citation| {
                format!(
                    "{} {} {:?}",
                    found.book.map_or_else(|name| format!("{name}?"), |book| book.id.to_owned()),
                    found.chapter,
                    found.verses
                )
            };
            assert_eq!(
                Vec::from_iter(citations(text, Language::Pt).into_iter().map(written)).join(", "),
                expected,
                "{text}"
            );
        }
    }
}
