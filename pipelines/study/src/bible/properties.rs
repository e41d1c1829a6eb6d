//! What the reading of references must hold to on any text.

use super::{Language, Reference, citations::citations};

/// A reference that was read, written back and read again, is the same; and one found in prose is a part of that prose.
pub fn references(text: &str) {
    for language in [Language::Pt, Language::En] {
        if let Ok(read) = Reference::parse(text, Some(language)) {
            let passage = read.as_passage();
            // "Jude 2" is a verse, so a second chapter of Jude has no spelling. It is refused later, as not in the book.
            if read.chapter == 1 || !passage.verses.is_empty() || !is_one_chapter(&read) {
                assert_eq!(Reference::parse(&passage.written(language), Some(language)), Ok(read));
            }
        }
        assert!(citations(text, language).iter().all(|found| text.contains(&found.written)));
    }
}

fn is_one_chapter(read: &Reference) -> bool {
    super::Book::called(read.book, read.language).is_some_and(|book| book.chapters.len() == 1)
}
