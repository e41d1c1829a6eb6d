//! Items as their sources gave them, in the table `news_entries`.

use std::collections::HashMap;

use chrono::{DateTime, TimeDelta, Utc};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use sqlx::{PgConnection, types::Json};
use tidegate_engine::{StepContext, json::clean_text};
use tidegate_pipelines::text::opening;

/// Clocks and time zones are often a little off, which does not make a date one in the future.
pub(crate) const CLOCK_SLACK: TimeDelta = TimeDelta::hours(1);
/// Of one source, so that a broken archive does not fill the digest.
const MOST_LOSSES: usize = 20;

/// A source's key, and an item's id.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) struct EntryKey(pub String, pub String);

#[derive(Debug, Clone, Serialize)]
pub(crate) struct NewEntry {
    pub item_id: String,
    pub source_type: &'static str,
    pub source_id: String,
    pub title: Option<String>,
    pub content: String,
    pub author: Option<String>,
    pub url: Option<String>,
    pub published_at: Option<DateTime<Utc>>,
    pub metadata: Value,
}

#[derive(Debug, tidegate_derive::FromRow)]
pub(crate) struct Entry {
    pub source: String,
    pub item_id: String,
    /// What it has in common with the same item of another source: its id, or that of a newsletter story's link.
    pub identity: String,
    /// The id of the mail that it came in.
    pub mail: Option<String>,
    pub author: Option<String>,
    pub source_type: String,
    pub source_id: String,
    pub title: Option<String>,
    /// As much of it as was asked for.
    pub content: String,
    pub length: i32,
    pub url: Option<String>,
    pub published_at: DateTime<Utc>,
}

impl Entry {
    pub fn key(&self) -> EntryKey {
        EntryKey(self.source.clone(), self.item_id.clone())
    }

    /// Every id under which a digest may have published it. Its mail's is there only if that was published whole.
    pub fn ids(&self) -> impl Iterator<Item = &String> {
        [&self.item_id, &self.identity].into_iter().chain(&self.mail)
    }

    pub fn is_a_whole_mail(&self) -> bool {
        self.mail.as_ref() == Some(&self.item_id)
    }
}

/// Makes `new` and the ids `kept` all that `source` lists. What it has not listed for 90 days is forgotten.
/// An item's date never moves forward, so no item comes back for ever.
pub(crate) async fn store(
    conn: &mut PgConnection,
    tenant: &str,
    source: &str,
    mut new: Vec<NewEntry>,
    kept: &[String],
    run_date: DateTime<Utc>,
) -> sqlx::Result<()> {
    // In id order, so that two runs cannot deadlock; of entries with one id, the longest stays, with the earliest date.
    new.sort_by(|a, b| a.item_id.cmp(&b.item_id).then(b.content.len().cmp(&a.content.len())));
    new.dedup_by(|shorter, longest| {
        let is_same = shorter.item_id == longest.item_id;
        if is_same {
            longest.published_at = longest.published_at.into_iter().chain(shorter.published_at).min();
        }
        is_same
    });
    let credible = DateTime::UNIX_EPOCH + TimeDelta::days(1)..Utc::now().max(run_date) + CLOCK_SLACK;
    let mut undated = Vec::new();
    for entry in &mut new {
        if entry.published_at.is_none_or(|date| !credible.contains(&date)) {
            entry.published_at = Some(run_date);
            undated.push(entry.item_id.clone());
        }
    }
    let listed: Vec<&String> = new.iter().map(|entry| &entry.item_id).chain(kept).collect();
    sqlx::query("SELECT pg_advisory_xact_lock(hashtext('tidegate.news'), hashtext($1 || $2))")
        .bind(tenant)
        .bind(source)
        .execute(&mut *conn)
        .await?;
    sqlx::query(
        "WITH forgotten AS (
             DELETE FROM tidegate.news_entries
             WHERE (tenant, source) = ($1, $2) AND unlisted_at < tidegate.now() - interval '90 days' AND item_id <> ALL($4)
         ), unlisted AS (
             UPDATE tidegate.news_entries SET unlisted_at = tidegate.now()
             WHERE (tenant, source) = ($1, $2) AND unlisted_at IS NULL AND item_id <> ALL($4)
         ), listed_again AS (
             UPDATE tidegate.news_entries SET unlisted_at = NULL WHERE (tenant, source) = ($1, $2) AND unlisted_at IS NOT NULL AND item_id = ANY($5)
         )
         INSERT INTO tidegate.news_entries AS e (tenant, source, item_id, source_type, source_id, title, content, author, url, metadata, published_at)
         SELECT $1, $2, item_id, source_type, source_id, title, content, author, url, metadata, published_at
         FROM jsonb_populate_recordset(NULL::tidegate.news_entries, $3)
         ON CONFLICT (tenant, source, item_id) DO UPDATE
         SET title = excluded.title, content = excluded.content, author = excluded.author, metadata = excluded.metadata,
             unlisted_at = NULL, embedding = NULL, embedded_by = NULL,
             published_at = CASE WHEN e.item_id = ANY($6) THEN e.published_at ELSE least(e.published_at, excluded.published_at) END
         WHERE (e.title, e.content, e.author, e.metadata, e.unlisted_at)
               IS DISTINCT FROM (excluded.title, excluded.content, excluded.author, excluded.metadata, NULL)
               OR excluded.published_at < e.published_at AND e.item_id <> ALL($6)",
    )
    .bind(tenant)
    .bind(source)
    .bind(Json(&new))
    .bind(listed)
    .bind(kept)
    .bind(undated)
    .execute(conn)
    .await?;
    Ok(())
}

/// The loss of the item `name`, whose date has a `fault`. Whether it is news cannot be told.
pub(crate) fn undated(name: &str, fault: &str) -> String {
    format!("unreadable_date: {:?} is left out, since {fault}", opening(name, 120))
}

/// Keeps what of `source` could not be read, to be told for as long as the source stays as it is.
pub(crate) async fn store_losses(
    conn: &mut PgConnection,
    tenant: &str,
    source: &str,
    mut losses: Vec<String>,
) -> sqlx::Result<()> {
    if losses.len() > MOST_LOSSES {
        let more = losses.split_off(MOST_LOSSES).len();
        losses.push(format!("parse_error: {more} more of its items could not be read, or had no date that can be"));
    }
    let keep = sqlx::query(
        "INSERT INTO tidegate.news_losses (tenant, source, losses) VALUES ($1, $2, $3)
         ON CONFLICT (tenant, source) DO UPDATE SET losses = $3",
    );
    keep.bind(tenant)
        .bind(source)
        .bind(Vec::from_iter(losses.iter().map(|loss| clean_text(loss))))
        .execute(conn)
        .await
        .map(drop)
}

/// What each of `sources` lost when it was last read.
pub(crate) async fn losses(ctx: &StepContext, sources: &[String]) -> sqlx::Result<HashMap<String, Vec<String>>> {
    let query =
        sqlx::query_as("SELECT source, losses FROM tidegate.news_losses WHERE tenant = $1 AND source = ANY($2)");
    Ok(query.bind(ctx.tenant()).bind(sources).fetch_all(ctx.pool()).await?.into_iter().collect())
}

/// The ids of what `source` lists and published from `since` to `until`.
pub(crate) async fn listed_within(
    ctx: &StepContext,
    source: &str,
    since: DateTime<Utc>,
    until: DateTime<Utc>,
) -> sqlx::Result<Vec<String>> {
    let query = sqlx::query_scalar(
        "SELECT item_id FROM tidegate.news_entries WHERE (tenant, source) = ($1, $2) AND unlisted_at IS NULL AND published_at BETWEEN $3 AND $4",
    );
    query.bind(ctx.tenant()).bind(source).bind(since.max(DateTime::UNIX_EPOCH)).bind(until).fetch_all(ctx.pool()).await
}

pub(crate) fn columns<'a>(keys: impl IntoIterator<Item = &'a EntryKey>) -> (Vec<&'a str>, Vec<&'a str>) {
    keys.into_iter().map(|EntryKey(source, id)| (source.as_str(), id.as_str())).unzip()
}

/// The entries `keys`, each with the first `characters` of its content.
pub(crate) async fn read<'a>(
    ctx: &StepContext,
    keys: impl IntoIterator<Item = &'a EntryKey>,
    characters: i32,
) -> sqlx::Result<HashMap<EntryKey, Entry>> {
    let (sources, ids) = columns(keys);
    let query = sqlx::query_as::<_, Entry>(
        "SELECT e.* FROM unnest($2::text[], $3::text[]) AS k (source, item_id), LATERAL (
             SELECT source, item_id, source_type, source_id, title, left(content, $4) AS content, octet_length(content) AS length, url, published_at,
                    author, coalesce(metadata ->> 'same_as', item_id) AS identity, metadata ->> 'mail' AS mail
             FROM tidegate.news_entries WHERE (tenant, source, item_id) = ($1, k.source, k.item_id) LIMIT 1) e",
    );
    let entries = query.bind(ctx.tenant()).bind(sources).bind(ids).bind(characters).fetch_all(ctx.pool()).await?;
    Ok(entries.into_iter().map(|entry| (entry.key(), entry)).collect())
}
