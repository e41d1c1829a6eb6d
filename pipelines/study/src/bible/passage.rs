//! A passage: as people type it, and as it is written back to them.

use std::{ops::RangeInclusive, sync::LazyLock};

use regex::Regex;
use serde::{Deserialize, Serialize};

use super::{Book, Language};

const LONGEST_CHAPTER: u32 = 176;

static TYPED: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(
        r"^\s*([0-9]?[^0-9]*[\p{L}\p{M}])[.,\s]*(?:([0-9]{1,6})\s*(?:([:.,\-–—\s])\s*([0-9][0-9\s.,;\-–—]*))?)?\.?\s*$",
    )
    .expect("the pattern is valid")
});

/// A name, then a chapter and perhaps a verse on each side of a dash.
static ACROSS: LazyLock<Regex> = LazyLock::new(|| {
    let place = r"([0-9]{1,6})(?:\s*([:.,])\s*([0-9]{1,6}))?";
    Regex::new(&format!(r"^\s*([0-9]?[^0-9]*[\p{{L}}\p{{M}}])[.,\s]*{place}\s*[-–—]\s*{place}\.?\s*$"))
        .expect("the pattern is valid")
});

/// A reference that was read. Whether its chapter and verses exist is not known yet.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Reference {
    /// The book's OSIS id.
    pub book: &'static str,
    /// The chapter.
    pub chapter: u32,
    /// The verses; none for the whole chapter.
    pub verses: Vec<u32>,
    /// Of a passage that runs on into another chapter, its first verse, unless that is the chapter's.
    pub from_verse: Option<u32>,
    /// Its last chapter.
    pub to_chapter: Option<u32>,
    /// Its last verse there, unless that is the chapter's.
    pub to_verse: Option<u32>,
    /// The language that was asked for, or else that of the book's name.
    pub language: Language,
}

impl Reference {
    /// Reads "Sl 23", "salmos 23:1-3", "Sl 23.1,3", "I Cor 13,4", "Jd 3", "Gn 1:1-2:3" and "Mt 5-7".
    pub fn parse(typed: &str, language: Option<Language>) -> Result<Self, String> {
        let unreadable =
            || format!("{typed:?} is no reference; give one like \"Sl 23\", \"John 3:16-18\" or \"Gn 1:1-2:3\"");
        if let Some(across) = Self::across(typed, language) {
            return Ok(across);
        }
        let parts = TYPED.captures(typed).ok_or_else(unreadable)?;
        let book = Book::meant_by(&parts[1], language.unwrap_or_default())?;
        let part = |place: usize| parts.get(place).map_or("", |part| part.as_str());
        let (number, separator, rest) = (part(2), part(3), part(4));
        let is_range = matches!(separator, "-" | "–" | "—");
        let (chapter, verses) = match (book.chapters.len(), number) {
            (1, "") => ("1", String::new()),
            // In a book of one chapter, a number that stands alone is a verse.
            (1, _) if is_range || number != "1" && separator != ":" => ("1", format!("{number}{separator}{rest}")),
            (chapters, "") => {
                return Err(format!(
                    "no chapter was given; {} has {chapters}",
                    book.name(language.unwrap_or_default())
                ));
            }
            _ if is_range => return Err(unreadable()),
            _ => (number, rest.to_owned()),
        };
        Ok(Self {
            book: book.id,
            chapter: chapter.parse().map_err(|_| unreadable())?,
            verses: verse_list(&verses).ok_or_else(unreadable)?,
            from_verse: None,
            to_chapter: None,
            to_verse: None,
            language: language.unwrap_or_else(|| book.language_of(&parts[1])),
        })
    }

    /// `None` for all that is no range from one chapter to the same or a later one.
    fn across(typed: &str, language: Option<Language>) -> Option<Self> {
        let parts = ACROSS.captures(typed)?;
        let book = Book::meant_by(&parts[1], language.unwrap_or_default()).ok()?;
        let part = |place: usize| parts.get(place).map(|part| part.as_str());
        let [chapter, from_verse, to_chapter, to_verse] = [2, 4, 5, 7].map(|place| part(place)?.parse::<u32>().ok());
        // "23:1-3" and "23:1-3,5" are verses. Whatever sign parts the first chapter from its verse must part the second too.
        let names_a_chapter = part(3).is_none() && book.chapters.len() > 1 || part(3).is_some() && part(6) == part(3);
        let is_forward = (chapter, from_verse) <= (to_chapter, to_verse.or(Some(u32::MAX)));
        (names_a_chapter && is_forward).then_some(Self {
            book: book.id,
            chapter: chapter?,
            verses: Vec::new(),
            from_verse,
            to_chapter,
            to_verse,
            language: language.unwrap_or_else(|| book.language_of(&parts[1])),
        })
    }

    /// As it would be written if all that it names exists.
    pub(super) fn as_passage(&self) -> Passage {
        let until = self.to_chapter.map(|chapter| (chapter, self.to_verse));
        let verses = self.verses.iter().copied().chain(self.from_verse).collect();
        Passage { book: self.book.to_owned(), chapter: self.chapter, verses, until }
    }
}

/// The numbers in a list like "1-3, 5", in order and each once. A range that no chapter could hold keeps its end, to be refused by it.
pub(super) fn verse_list(text: &str) -> Option<Vec<u32>> {
    let mut verses = Vec::new();
    for part in text.split([',', '.', ';']).map(str::trim).filter(|part| !part.is_empty()) {
        let (first, last) = part.split_once(['-', '–', '—']).unwrap_or((part, part));
        let (first, last): (u32, u32) = (first.trim().parse().ok()?, last.trim().parse().ok()?);
        (first <= last).then(|| verses.extend((first..last.min(LONGEST_CHAPTER)).chain([last])))?;
    }
    verses.sort_unstable();
    verses.dedup();
    Some(verses)
}

/// Verses that exist.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Passage {
    pub book: String,
    pub chapter: u32,
    /// None for the whole chapter. With `until`, only the first.
    pub verses: Vec<u32>,
    /// The later chapter that it runs on to, and its last verse there unless both ends are whole chapters.
    pub until: Option<(u32, Option<u32>)>,
}

impl Passage {
    pub fn chapters(&self) -> RangeInclusive<u32> {
        self.chapter..=self.until.map_or(self.chapter, |(chapter, _)| chapter)
    }

    pub fn holds(&self, chapter: u32, verse: u32) -> bool {
        match self.until {
            None => chapter == self.chapter && (self.verses.is_empty() || self.verses.contains(&verse)),
            Some((last_chapter, last_verse)) => {
                let first = (self.chapter, self.verses.first().copied().unwrap_or_default());
                (first..=(last_chapter, last_verse.unwrap_or(u32::MAX))).contains(&(chapter, verse))
            }
        }
    }

    /// Like "Salmos 23:1-3,5" or "Gênesis 1:1-2:3".
    pub fn written(&self, language: Language) -> String {
        let name = Book::called(&self.book, language).map_or(self.book.as_str(), |book| book.name(language));
        let runs = self.verses.chunk_by(|a, b| a + 1 == *b).map(|run| match run {
            [first, .., last] => format!("{first}-{last}"),
            only => only[0].to_string(),
        });
        let start = format!("{name} {}:{}", self.chapter, Vec::from_iter(runs).join(","));
        let end = match self.until {
            Some((chapter, Some(verse))) => format!("-{chapter}:{verse}"),
            Some((chapter, None)) => format!("-{chapter}"),
            None => String::new(),
        };
        start.trim_end_matches(':').to_owned() + &end
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn references_resolve_as_a_reader_means_them() {
        for (typed, expected) in [
            ("Sl 23", "Salmos 23"),
            ("salmos 23:1-3", "Salmos 23:1-3"),
            ("Sl 23.1,3", "Salmos 23:1,3"),
            (" sl23 : 3, 1 - 2,2 ", "Salmos 23:1-3"),
            ("Sl. 23,1.3", "Salmos 23:1,3"),
            ("1Co 13", "1 Coríntios 13"),
            ("1 Coríntios 13:4–7", "1 Coríntios 13:4-7"),
            ("I Cor 13", "1 Coríntios 13"),
            ("1ª corintios 13", "1 Coríntios 13"),
            ("Jó 1", "Jó 1"),
            ("JO\u{301} 1", "Jó 1"),
            ("Jo 3:16", "João 3:16"),
            ("Joao 3.16", "João 3:16"),
            ("Psalm 119:176", "Psalms 119:176"),
            ("Jd 3", "Judas 1:3"),
            ("Jd 1:3", "Judas 1:3"),
            ("Jude 1-3", "Jude 1:1-3"),
            ("Jd 3,5", "Judas 1:3,5"),
            ("III João", "3 João 1"),
            ("Is 53", "Isaías 53"),
            ("I Sa 3", "1 Samuel 3"),
            ("Cântico dos Cânticos 2", "Cantares 2"),
            ("Revel 1", "Revelation 1"),
            ("Jn 1", "Jonas 1"),
            ("Gn 1:1-2:3", "Gênesis 1:1-2:3"),
            ("Is 52.13 – 53.12", "Isaías 52:13-53:12"),
            ("Is 52,13-53,12.", "Isaías 52:13-53:12"),
            ("Mt 5–7", "Mateus 5-7"),
            ("Gn 1-2:3", "Gênesis 1-2:3"),
            ("Sl 1:1-3,5", "Salmos 1:1-3,5"),
            ("Sl 23.1-3.5", "Salmos 23:1-3,5"),
        ] {
            let read = Reference::parse(typed, None).unwrap_or_else(|fault| panic!("{typed}: {fault}"));
            assert_eq!(read.as_passage().written(read.language), expected);
        }
        assert_eq!(Reference::parse("Jn 3:16", Some(Language::En)).unwrap().book, "John");
    }

    #[test]
    fn what_is_no_reference_is_refused_with_a_way_on() {
        for (typed, expected) in [
            ("Hezekiah 1", "the nearest is Ezekiel"),
            ("Salmoss 1", "the nearest is Salmos"),
            ("Fil 1", "Filipenses or Filemom"),
            ("Salmos", "has 150"),
            ("Sl 24-23", "no reference"),
            ("Sl 23:3-1", "no reference"),
            ("Jo 4:2-3:16", "no reference"),
            ("Sl 23:99999999999", "no reference"),
            ("", "no reference"),
        ] {
            let refusal = Reference::parse(typed, None).unwrap_err();
            assert!(refusal.contains(expected), "{typed}: {refusal}");
        }
    }
}
