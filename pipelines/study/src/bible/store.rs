//! Reading a tenant's imported Bible.

use std::cmp::Reverse;

use serde::{Deserialize, Serialize};
use sqlx::{PgPool, types::Json};
use tidegate_engine::Error;

use super::{Book, Language, Passage};

/// Each specialist is sent all of a passage.
const MOST_CHAPTERS: u32 = 10;
const MOST_REFERENCES: usize = 15;
/// Of a cross-reference that spans more, only the start is quoted.
const LONGEST_QUOTE: u32 = 4;

/// A verse, its votes, and the book, chapter, first and last verse that it refers to.
pub(super) type CrossReference = (u32, i32, String, u32, u32, u32);

/// One tenant's Bible in one language.
pub(crate) struct Shelf<'a> {
    pub pool: &'a PgPool,
    pub tenant: &'a str,
    pub language: Language,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub(crate) struct Quote {
    pub reference: String,
    /// Empty if no translation holds it.
    pub text: String,
}

impl Shelf<'_> {
    /// Changes whenever the translation or the cross-references do.
    pub async fn version(&self) -> sqlx::Result<Option<String>> {
        let query = sqlx::query_scalar(
            "SELECT string_agg(version, ' ' ORDER BY part) FROM tidegate.bible_parts WHERE tenant = $1 AND part IN ($2, 'references')",
        );
        query.bind(self.tenant).bind(self.language.code()).fetch_one(self.pool).await
    }

    /// The numbers and texts of a chapter's verses; none if it is not imported.
    async fn chapter(&self, book: &str, chapter: u32) -> sqlx::Result<Vec<(u32, String)>> {
        let query = sqlx::query_as::<_, (i32, String)>(
            "SELECT verse, text FROM tidegate.bible_verses WHERE (tenant, language, book) = ($1, $2, $3) AND chapter = $4 ORDER BY verse",
        );
        let verses = query
            .bind(self.tenant)
            .bind(self.language.code())
            .bind(book)
            .bind(i64::from(chapter))
            .fetch_all(self.pool)
            .await?;
        Ok(verses.into_iter().map(|(verse, text)| (verse.unsigned_abs(), text)).collect())
    }

    /// The chapter's last verse, by the table or the imported translation, whichever counts more; `None` if neither has the chapter.
    pub async fn last_verse(&self, book: &Book, chapter: u32) -> sqlx::Result<Option<u32>> {
        let listed = chapter.checked_sub(1).and_then(|place| book.chapters.get(place as usize)).copied();
        Ok(listed.max(self.chapter(book.id, chapter).await?.last().map(|(verse, _)| *verse)))
    }

    /// The chapter's verses: by the imported translation's numbering where that holds it, and else by the table's.
    /// A refusal is about the input's `field`.
    async fn verses(&self, book: &Book, chapter: u32, field: &str) -> Result<Vec<u32>, Error> {
        let name = book.name(self.language);
        let mut known = Vec::from_iter(self.chapter(book.id, chapter).await?.into_iter().map(|(verse, _)| verse));
        if known.is_empty() {
            let last = chapter.checked_sub(1).and_then(|place| book.chapters.get(place as usize));
            let range = if book.chapters.len() == 1 {
                "only chapter 1".to_owned()
            } else {
                format!("chapters 1 to {}", book.chapters.len())
            };
            known.extend(
                1..=*last.ok_or_else(|| {
                    Error::invalid(field, format!("there is no {name} {chapter}; {name} has {range}"))
                })?,
            );
        }
        Ok(known)
    }

    /// The passage, if it exists.
    pub async fn find(&self, book: &Book, chapter: u32, verses: &[u32]) -> Result<Passage, Error> {
        let (name, known) = (book.name(self.language), self.verses(book, chapter, "input.chapter").await?);
        let last = known.last().copied().unwrap_or_default();
        // Some translations leave a verse out, which a range may still span.
        let is_missing =
            |verse: &&u32| !(1..=last).contains(*verse) || verses.iter().all(|verse| !known.contains(verse));
        if let Some(verse) = verses.iter().rfind(is_missing) {
            let gap =
                if (1..=last).contains(verse) { ", and the imported translation leaves that one out" } else { "" };
            return Err(Error::invalid(
                "input.verses",
                format!("there is no {name} {chapter}:{verse}; that chapter has verses 1 to {last}{gap}"),
            ));
        }
        let wanted = Vec::from_iter(known.iter().copied().filter(|verse| verses.contains(verse)));
        let verses = if wanted == known { Vec::new() } else { wanted };
        Ok(Passage { book: book.id.to_owned(), chapter, verses, until: None })
    }

    /// All from one chapter and verse to another, if both exist. Without a verse, that end is its chapter's.
    pub async fn find_range(
        &self,
        book: &Book,
        (chapter, from_verse): (u32, Option<u32>),
        (to_chapter, to_verse): (u32, Option<u32>),
    ) -> Result<Passage, Error> {
        let name = book.name(self.language);
        let last_of = async |chapter: u32, verse: Option<u32>, [chapter_field, verse_field]: [&str; 2]| {
            let last = self.verses(book, chapter, chapter_field).await?.last().copied().unwrap_or_default();
            match verse.filter(|verse| !(1..=last).contains(verse)) {
                Some(verse) => Err(Error::invalid(
                    verse_field,
                    format!("there is no {name} {chapter}:{verse}; that chapter has verses 1 to {last}"),
                )),
                None => Ok(last),
            }
        };
        last_of(chapter, from_verse, ["input.chapter", "input.from_verse"]).await?;
        let last = last_of(to_chapter, to_verse, ["input.to_chapter", "input.to_verse"]).await?;
        let (from, to) = (from_verse.unwrap_or(1), to_verse.unwrap_or(last));
        if (to_chapter, to) < (chapter, from) {
            let field = if to_chapter == chapter { "input.to_verse" } else { "input.to_chapter" };
            return Err(Error::invalid(field, format!("comes before {name} {chapter}:{from}; swap the two ends")));
        }
        if to_chapter - chapter >= MOST_CHAPTERS {
            let fault = format!("makes a passage of over {MOST_CHAPTERS} chapters; study it in parts");
            return Err(Error::invalid("input.to_chapter", fault));
        }
        if to_chapter == chapter {
            return self.find(book, chapter, &Vec::from_iter(from..=to)).await;
        }
        let (verses, to) = if (from, to) == (1, last) { (Vec::new(), None) } else { (vec![from], Some(to)) };
        Ok(Passage { book: book.id.to_owned(), chapter, verses, until: Some((to_chapter, to)) })
    }

    /// With no text unless every chapter is imported: a part would pass for the whole.
    pub async fn quote(&self, passage: &Passage) -> sqlx::Result<Quote> {
        let (reference, mut lines) = (passage.written(self.language), Vec::new());
        for chapter in passage.chapters() {
            let verses = self.chapter(&passage.book, chapter).await?;
            if verses.is_empty() {
                return Ok(Quote { reference, text: String::new() });
            }
            let prefix = passage.until.map(|_| format!("{chapter}:")).unwrap_or_default();
            let own = verses.into_iter().filter(|(verse, _)| passage.holds(chapter, *verse));
            lines.extend(own.map(|(verse, text)| format!("{prefix}{verse} {text}")));
        }
        Ok(Quote { reference, text: lines.join("\n") })
    }

    /// The passages that most readers have linked to this one, outside its own chapters.
    pub async fn cross_references(&self, passage: &Passage) -> sqlx::Result<Vec<Quote>> {
        let query = sqlx::query_as(
            "SELECT chapter, targets FROM tidegate.bible_references
             WHERE (tenant, book) = ($1, $2) AND chapter BETWEEN $3 AND $4 ORDER BY chapter",
        );
        let found: Vec<(i32, Json<Vec<CrossReference>>)> = query
            .bind(self.tenant)
            .bind(&passage.book)
            .bind(i64::from(passage.chapter))
            .bind(i64::from(*passage.chapters().end()))
            .fetch_all(self.pool)
            .await?;
        let mut references = Vec::new();
        for (from, Json(targets)) in found {
            references.extend(targets.into_iter().filter(|(verse, votes, book, chapter, ..)| {
                let is_inside = *book == passage.book && passage.chapters().contains(chapter);
                *votes >= 0 && passage.holds(from.unsigned_abs(), *verse) && !is_inside
            }));
        }
        references.sort_by_key(|(_, votes, ..)| Reverse(*votes));
        let mut quotes: Vec<Quote> = Vec::new();
        for (.., book, chapter, first, last) in references {
            let verses = (first..=last).take(LONGEST_QUOTE as usize).collect();
            let target = Passage { book, chapter, verses, until: None };
            if quotes.iter().all(|quote| quote.reference != target.written(self.language)) {
                quotes.push(self.quote(&target).await?);
            }
            if quotes.len() == MOST_REFERENCES {
                break;
            }
        }
        Ok(quotes)
    }
}
