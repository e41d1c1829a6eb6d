//! Finds the references in a model's prose, and checks those to the 66 books.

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

/// Right after a dash, the end of a range that runs on into another chapter.
static RANGE_END: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"^([0-9]{1,4}):([0-9]{1,4})").expect("the pattern is valid"));

/// Words that begin a sentence before a bare "23:1", and that are long enough to be taken for a book.
const NO_BOOKS: &str = "verse verses chapter chapters compare unlike after before between within while whereas although since notice contrast \
                        finally however versículo versículos verso versos capítulo capítulos conforme segundo entre desde depois antes \
                        enquanto embora observe confira texto passagem passage section seção mishnah mishná talmud talmude antiquities";

/// What makes a book's name part of another work's: "Testament of Job", "4 Ezra", "Ignatius, Ephesians".
static OTHER_WORK: LazyLock<Regex> = LazyLock::new(|| {
    let kinds = "Testament|Acts|Atos|Apocal[iy]pse|Protoevangel|Protevangel|Apocryphon|Apócrifo|Ascens|Martyrdom|Martírio|Homil|Tract|Tratado|\
                 Comment|Coment|Serm|Targum|Midra|Pesher|Odes|Psalms|Salmos|Sabedoria|Wisdom";
    let authors = "Ignatius|Inácio|Ign|Polycarp|Policarpo";
    Regex::new(&format!(
        r"(?:\b(?:{kinds})\w* (?:of|on|de|do|sobre|a|ao|aos) (?:the |o )?(?:(?:Gospel of|Evangelho de) )?|\b(?:{authors})(?: (?:of|de) \w+)?[.,]? [*_]?(?:\w+ )?(?:to the |[Aa]os )?|\b(?:[4-6]|IV) )$"
    ))
    .expect("the pattern is valid")
});

/// Right after a reference, this says that it follows another text's numbering.
static OTHER_NUMBERING: LazyLock<Regex> = LazyLock::new(|| {
    let texts =
        "LXX|MT|TM|BHS|Septuagint|Septuaginta|Vulgate|Vulgata|Masoretic|[Mm]assorético|Hebrew Bible|Bíblia Hebraica";
    Regex::new(&format!(r"^[^.;0-9\n]{{0,30}}\b(?:{texts})\b")).expect("the pattern is valid")
});

#[derive(Debug, PartialEq)]
pub(super) struct Citation {
    pub written: String,
    /// `None` for a work that is not among the 66.
    book: Option<&'static Book>,
    chapter: u32,
    verses: Vec<u32>,
    is_numbered_otherwise: bool,
}

pub(super) fn citations(text: &str, language: Language) -> Vec<Citation> {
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
        // The number in "Point 2 Romans 8:1" is no part of the name, but that in "2 Esdras 14:44" is.
        let unnumbered = || Book::called(name.split_once(' ')?.1, language).filter(|book| book.id != "Ezra");
        let known = Book::called(name, language).or_else(unnumbered);
        let before = &text[text.floor_char_boundary(whole.start().saturating_sub(60))..whole.start()];
        let is_gospel_of_judas =
            name == "Judas" && (before.ends_with("Evangelho de ") || before.ends_with("Gospel of "));
        let other_work = OTHER_WORK.find(before).filter(|_| !name.is_empty()).map_or(0, |title| title.len());
        let book = match (known, found.last()) {
            (_, Some(previous)) if name.is_empty() && whole.start() == last_end && !verses.is_empty() => previous.book,
            // "Os 70 anciãos" cites nothing.
            (Some(book), _) if letters > 3 || !verses.is_empty() => {
                Some(book).filter(|_| other_work == 0 && !is_gospel_of_judas)
            }
            // "Aproximadamente 1.000" is a number.
            (None, _)
                if letters > 4
                    && (separator == ":" || !matches!(verses.len(), 0 | 3))
                    && !NO_BOOKS.split(' ').any(|word| word == name.to_lowercase()) =>
            {
                None
            }
            _ => continue,
        };
        let (number, verses) = (part(2).parse().unwrap_or_default(), verse_list(verses).unwrap_or_default());
        let is_a_verse = verses.is_empty() && book.is_some_and(|book| book.chapters.len() == 1);
        let (chapter, verses) = if is_a_verse { (1, vec![number]) } else { (number, verses) };
        found.push(Citation {
            written: text[whole.start() - other_work..at].trim_matches([';', ' ', ',', '-', '–']).to_owned(),
            book,
            chapter,
            verses,
            is_numbered_otherwise: OTHER_NUMBERING.is_match(&text[at..]),
        });
        if let Some(end) =
            RANGE_END.captures(&text[at..]).filter(|_| book.is_some() && text[..at].ends_with(['-', '–']))
        {
            let [chapter, verse] = [1, 2].map(|place| end[place].parse().unwrap_or_default());
            at += end[0].len();
            found.push(Citation {
                written: text[whole.start()..at].trim_start_matches([';', ' ']).to_owned(),
                book,
                chapter,
                verses: vec![verse],
                is_numbered_otherwise: OTHER_NUMBERING.is_match(&text[at..]),
            });
        }
        last_end = at;
    }
    found
}

impl Citation {
    /// Whether it is in the Greek additions to Daniel or Esther, which Catholic and Orthodox Bibles have.
    fn is_in_a_longer_book(&self) -> bool {
        let last = self.verses.iter().copied().max().unwrap_or_default();
        matches!(
            (self.book.map(|book| book.id), self.chapter, last),
            (Some("Dan"), 3, ..=100) | (Some("Dan"), 13 | 14, ..=64) | (Some("Esth"), 10..=16, ..=24)
        )
    }
}

/// What a text cites that code cannot confirm.
#[derive(Default)]
pub(crate) struct Unconfirmed {
    /// Chapters and verses that one of the 66 books does not have, each with the reason.
    pub invented: Vec<String>,
    /// References to other works, which may well exist.
    pub unchecked: Vec<String>,
}

pub(crate) async fn check_references(shelf: &Shelf<'_>, text: &str) -> Result<Unconfirmed, Error> {
    let (mut found, language) = (Unconfirmed::default(), shelf.language);
    for citation in citations(text, language) {
        let fault = match citation.book {
            None => None,
            Some(book) => match (shelf.last_verse(book, citation.chapter).await?, book.name(language)) {
                (Some(last), _) if citation.verses.iter().all(|verse| (1..=last).contains(verse)) => continue,
                _ if citation.is_numbered_otherwise || citation.is_in_a_longer_book() => None,
                (Some(last), name) => {
                    let ends = language.pick("termina no versículo", "ends at verse");
                    Some(format!("{name} {} {ends} {last}", citation.chapter))
                }
                (None, name) => {
                    let ends = language.pick("termina no capítulo", "ends at chapter");
                    Some(format!("{name} {ends} {}", book.chapters.len()))
                }
            },
        };
        let (list, line) = match fault {
            Some(fault) => (&mut found.invented, format!("{} ({fault})", citation.written)),
            None => (&mut found.unchecked, citation.written),
        };
        list.extend((!list.contains(&line)).then_some(line));
    }
    Ok(found)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn references_are_told_from_other_numbers() {
        for (text, expected) in [
            ("Veja Jo 10:11; 21.15-17 e (Ez 34:2, 23).", "John 10 [11], John 21 [15, 16, 17], Ezek 34 [2, 23]"),
            ("Sl 23:1, 2 Sm 7:8; 1 Co 13:4", "Ps 23 [1], 2Sam 7 [8], 1Cor 13 [4]"),
            ("Compare 1 John 4:8 with Jude 25 and John 3:16-4:2.", "1John 4 [8], Jude 1 [25], John 3 [16], John 4 [2]"),
            ("Como no Salmo 151 e em Song of Solomon 2:1.", "Ps 151 [], Song 2 [1]"),
            ("Hezekiah 3:16 says so.", "Hezekiah 3:16? 3 [16]"),
            ("Em 4 Esdras 14:44 e no Testamento de Jó 48:3.", "4 Esdras 14:44? 14 [44], Testamento de Jó 48:3? 48 [3]"),
            ("Inácio de Antioquia, Aos Efésios 19.1.", "Inácio de Antioquia, Aos Efésios 19.1? 19 [1]"),
            ("2 Esdras 14:44; o Evangelho de João 3:16.", "2 Esdras 14:44? 14 [44], John 3 [16]"),
            ("Os 70 anciãos. Em 23:1, no Verso 4:2, por volta de 586 a.C.; 10:30. Aproximadamente 1.000 anos.", ""),
        ] {
            let written = |found: Citation| {
                format!(
                    "{} {} {:?}",
                    found.book.map_or_else(|| format!("{}?", found.written), |book| book.id.to_owned()),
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
