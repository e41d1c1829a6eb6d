//! Reading a tenant's imported Bible.

use std::cmp::Reverse;

use serde::{Deserialize, Serialize};
use sqlx::{PgPool, types::Json};
use tidegate_engine::Error;

use super::{Book, Language, Passage};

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

    /// The passage, if it exists: by the imported translation's numbering where that holds the chapter, and else by the table's.
    pub async fn find(&self, book: &Book, chapter: u32, verses: &[u32]) -> Result<Passage, Error> {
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
                    Error::invalid("input.chapter", format!("there is no {name} {chapter}; {name} has {range}"))
                })?,
            );
        }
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
        Ok(Passage { book: book.id.to_owned(), chapter, verses: if wanted == known { Vec::new() } else { wanted } })
    }

    pub async fn quote(&self, passage: &Passage) -> sqlx::Result<Quote> {
        let verses = self.chapter(&passage.book, passage.chapter).await?.into_iter();
        let lines = verses
            .filter(|(verse, _)| passage.verses.is_empty() || passage.verses.contains(verse))
            .map(|(verse, text)| format!("{verse} {text}"));
        Ok(Quote { reference: passage.written(self.language), text: Vec::from_iter(lines).join("\n") })
    }

    /// The passages that most readers have linked to this one, outside its own chapter.
    pub async fn cross_references(&self, passage: &Passage) -> sqlx::Result<Vec<Quote>> {
        let query = sqlx::query_scalar(
            "SELECT targets FROM tidegate.bible_references WHERE (tenant, book) = ($1, $2) AND chapter = $3",
        );
        let found: Option<Json<Vec<CrossReference>>> = query
            .bind(self.tenant)
            .bind(&passage.book)
            .bind(i64::from(passage.chapter))
            .fetch_optional(self.pool)
            .await?;
        let mut references = found.map(|found| found.0).unwrap_or_default();
        references.retain(|(verse, votes, book, chapter, ..)| {
            *votes >= 0
                && (passage.verses.is_empty() || passage.verses.contains(verse))
                && (book, chapter) != (&passage.book, &passage.chapter)
        });
        references.sort_by_key(|(_, votes, ..)| Reverse(*votes));
        let mut quotes: Vec<Quote> = Vec::new();
        for (.., book, chapter, first, last) in references {
            let target = Passage { book, chapter, verses: (first..=last).take(LONGEST_QUOTE as usize).collect() };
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
