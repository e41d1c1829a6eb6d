//! Telling apart the items of one feed that share a link or a `guid`, at once or one after another.

use std::collections::{HashMap, HashSet};

use chrono::{DateTime, Utc};
use sqlx::PgConnection;
use tidegate_pipelines::text::{fold, sha256};
use unicode_segmentation::UnicodeSegmentation;

use crate::entries::NewEntry;

/// How many characters of two contents are compared.
const OPENING: i32 = 1000;

/// What says which item an entry is.
#[derive(Debug, Clone, PartialEq, tidegate_derive::FromRow)]
struct Marks {
    item_id: String,
    guid: String,
    title: Option<String>,
    /// The start of its content.
    content: String,
    published_at: Option<DateTime<Utc>>,
}

impl Marks {
    fn of(entry: &NewEntry) -> Self {
        Self {
            item_id: entry.item_id.clone(),
            guid: entry.metadata["guid"].as_str().unwrap_or_default().trim().to_owned(),
            title: entry.title.clone(),
            content: entry.content.chars().take(OPENING as usize).collect(),
            published_at: entry.published_at,
        }
    }

    /// Whether it is what the feed listed `earlier` at the same link, perhaps edited. Some feeds make up a new `guid`
    /// at each fetch, or give the time of the fetch for a date.
    fn continues(&self, earlier: &Self) -> bool {
        let (has_title, has_date) = (self.title == earlier.title, self.published_at == earlier.published_at);
        let has_content = self.content == earlier.content;
        let words =
            |marks: &Self| HashSet::<String>::from_iter(fold(&marks.content).unicode_words().map(str::to_owned));
        let is_revised = || {
            let (now, before) = (words(self), words(earlier));
            now.intersection(&before).count() * 5 >= now.len().min(before.len()).max(1) * 4
        };
        match self.guid == earlier.guid {
            true => !self.guid.is_empty() || has_title || has_date || is_revised(),
            false => has_title && has_content || has_date && (has_title || has_content),
        }
    }

    /// Whether a feed that lists both lists one item twice.
    fn repeats(&self, other: &Self) -> bool {
        let is_one_day =
            self.published_at.map(|date| date.date_naive()) == other.published_at.map(|date| date.date_naive());
        let is_one_entry = self.guid == other.guid && self.title.is_some();
        self.title == other.title && is_one_day && (is_one_entry || self.content == other.content)
    }
}

/// Gives an id of its own to each of `new` that would share one with another item, new or stored.
pub(super) async fn tell_apart(
    conn: &mut PgConnection,
    tenant: &str,
    source: &str,
    new: &mut [NewEntry],
) -> sqlx::Result<()> {
    let stored = sqlx::query_as(
        "SELECT item_id, btrim(coalesce(metadata ->> 'guid', ''), E' \\t\\n') AS guid, title, published_at,
                left(content, $3) AS content
         FROM tidegate.news_entries WHERE (tenant, source) = ($1, $2)",
    );
    let stored: Vec<Marks> = stored.bind(tenant).bind(source).bind(OPENING).fetch_all(conn).await?;
    let ids = ids(&Vec::from_iter(new.iter().map(Marks::of)), &stored);
    new.iter_mut().zip(ids).for_each(|(entry, id)| entry.item_id = id);
    Ok(())
}

fn ids(listed: &[Marks], stored: &[Marks]) -> Vec<String> {
    let stored: HashMap<&str, &Marks> = stored.iter().map(|marks| (&*marks.item_id, marks)).collect();
    let (mut first, mut is_shared, mut guids) = (HashMap::new(), HashMap::new(), HashMap::new());
    for marks in listed {
        let head: &Marks = first.entry(&marks.item_id).or_insert(marks);
        *is_shared.entry(&marks.item_id).or_insert(false) |= !marks.repeats(head);
        let (head, is_unique) = guids.entry((&marks.item_id, &marks.guid)).or_insert((marks, true));
        *is_unique &= marks.repeats(head);
    }
    let id = |marks: &Marks| {
        let title = marks.title.as_ref().unwrap_or(&marks.content);
        let by_guid = sha256(&format!("{}\n{}", marks.item_id, marks.guid));
        let by_title =
            sha256(&format!("{}\n{title}\n{:?}", marks.item_id, marks.published_at.map(|date| date.date_naive())));
        let has_own_guid = !marks.guid.is_empty() && guids[&(&marks.item_id, &marks.guid)].1;
        let own = if has_own_guid && !stored.contains_key(&*by_title) { by_guid } else { by_title };
        let keeps_the_plain_id = match (stored.get(&*marks.item_id), is_shared[&marks.item_id]) {
            _ if stored.contains_key(&*own) => false,
            (Some(earlier), false) => marks.continues(earlier),
            (Some(earlier), true) => {
                (if has_own_guid { marks.guid == earlier.guid } else { marks.title == earlier.title })
                    && marks.published_at.is_none_or(|date| Some(date) == earlier.published_at)
            }
            (None, is_shared) => !is_shared,
        };
        if keeps_the_plain_id { marks.item_id.clone() } else { own }
    };
    listed.iter().map(id).collect()
}
