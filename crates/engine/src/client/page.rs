//! Lists in parts.

use schemars::JsonSchema;
use serde::Serialize;

use crate::model::error::Error;

/// A part of a list.
#[derive(Debug, Clone, Serialize, JsonSchema)]
#[non_exhaustive]
#[schemars(rename = "{T}Page")]
pub struct Page<T> {
    /// The items of this part.
    pub items: Vec<T>,
    /// The cursor of the next part, if there is one.
    pub next: Option<String>,
}

const LARGEST_PAGE: u32 = 1000;

impl<T> Page<T> {
    /// A whole list.
    pub fn whole(items: Vec<T>) -> Self {
        Self { items, next: None }
    }

    /// The items of every page that `read` gives for a cursor and a limit.
    pub(crate) async fn all<F: Future<Output = Result<Self, Error>>>(
        read: impl Fn(Option<String>, u32) -> F,
    ) -> Result<Vec<T>, Error> {
        let Self { mut items, mut next } = read(None, LARGEST_PAGE).await?;
        while next.is_some() {
            let mut page = read(next, LARGEST_PAGE).await?;
            items.append(&mut page.items);
            next = page.next;
        }
        Ok(items)
    }

    /// How many rows to ask for: one more than fits tells whether a next page exists.
    pub(crate) fn rows_for(limit: u32) -> Result<i64, Error> {
        if !(1..=LARGEST_PAGE).contains(&limit) {
            return Err(Error::invalid("limit", format!("must be from 1 to {LARGEST_PAGE}")));
        }
        Ok(i64::from(limit) + 1)
    }

    pub(crate) fn cut(mut items: Vec<T>, limit: u32, cursor: impl Fn(&T) -> String) -> Self {
        let has_more = items.len() > limit as usize;
        items.truncate(limit as usize);
        Self { next: items.last().filter(|_| has_more).map(cursor), items }
    }
}

pub(crate) fn parse_cursor<T: std::str::FromStr>(cursor: Option<&str>) -> Result<Option<T>, Error> {
    let refuse = |_| Error::invalid("cursor", "is not a cursor of this list; pass the `next` of the page before");
    cursor.map(|cursor| cursor.parse().map_err(refuse)).transpose()
}
