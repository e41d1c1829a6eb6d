//! A feed's entries, fetched only if they have changed.

use std::{
    collections::{HashMap, HashSet},
    time::Duration,
};

use serde_json::json;
use tidegate_engine::{StepResult, json::clean_text};
use tidegate_pipelines::text::sha256;
use tidegate_sources::{
    feeds::{self, Feed, Found},
    fetch::{Validators, failure, shown, without_password},
    html::joined,
};
use url::Url;

use super::{canonical::canonical, identity};
use crate::{
    entries::{self, NewEntry},
    origin::{Collection, FEED},
    services::Ctx,
};

/// A feed that asks for a longer pause is missing from this digest.
const LONGEST_PAUSE: Duration = Duration::from_secs(60);

pub(crate) async fn collect(ctx: &Ctx, url: &Url, job: &Collection) -> StepResult<()> {
    let (services, source) = (ctx.services(), job.source.key());
    let fetcher =
        if services.config.feeds_of(ctx.tenant()).contains(url) { &services.trusting } else { &services.guarded };
    let known =
        sqlx::query_as("SELECT url, etag, last_modified FROM tidegate.news_feeds WHERE (tenant, source) = ($1, $2)");
    let known: Option<(String, _, _)> = known.bind(ctx.tenant()).bind(&source).fetch_optional(ctx.pool()).await?;
    let mut address = url.clone();
    let (feed, validators) = loop {
        let validators = known.clone().filter(|(known, ..)| known == address.as_str());
        let validators =
            validators.map(|(_, etag, last_modified)| Validators { etag, last_modified }).unwrap_or_default();
        let page = match fetcher.get_if_changed(&address, &validators).await {
            Ok(Some(page)) => page,
            Ok(None) => return Ok(()),
            Err(error) if error.pause() > Some(LONGEST_PAUSE) => return Err(failure("http_error", error, false)),
            Err(error) => {
                tokio::time::sleep(error.pause().unwrap_or_default()).await;
                return Err(error.in_step());
            }
        };
        let (validators, max_bytes) = (page.validators.clone(), fetcher.max_bytes());
        let read = move || {
            feeds::read(&page.body, page.label(), Some(&page.url), None, max_bytes).map_err(|fault| {
                let message = format!("{} cannot be read as a feed: {fault}; tell its publisher", shown(&page.url));
                failure("parse_error", message, false)
            })
        };
        match tokio::task::spawn_blocking(read).await?? {
            Found::Feed(feed) => break (feed, validators),
            Found::Other(Some(advertised)) if address == *url && advertised != *url => address = advertised,
            Found::Other(_) => {
                return Err(failure(
                    "not_a_feed",
                    format!("{} is no feed, and advertises none; give the feed's own address", shown(&address)),
                    false,
                ));
            }
        }
    };
    // Together, or a "not modified" could vouch for entries that were never stored.
    let mut tx = ctx.pool().begin().await?;
    let (mut new, losses) = new_entries(feed, &without_password(url));
    identity::tell_apart(&mut tx, ctx.tenant(), &source, &mut new).await?;
    entries::store(&mut tx, ctx.tenant(), &source, new, &[], job.run_date).await?;
    entries::store_losses(&mut tx, ctx.tenant(), &source, losses).await?;
    let remember = sqlx::query(
        "INSERT INTO tidegate.news_feeds (tenant, source, url, etag, last_modified) VALUES ($1, $2, $3, $4, $5)
         ON CONFLICT (tenant, source) DO UPDATE SET url = $3, etag = $4, last_modified = $5",
    );
    remember
        .bind(ctx.tenant())
        .bind(source)
        .bind(address.as_str())
        .bind(validators.etag)
        .bind(validators.last_modified)
        .execute(&mut *tx)
        .await?;
    Ok(tx.commit().await?)
}

/// The entries, each with the id that it has if no other shares it; and what is lost, each with its kind first.
fn new_entries(feed: Feed, feed_id: &str) -> (Vec<NewEntry>, Vec<String>) {
    let mut fragments: HashMap<Url, HashSet<Option<&str>>> = HashMap::new();
    for link in feed.entries.iter().filter_map(|entry| entry.link.as_ref()) {
        fragments.entry(canonical(link)).or_default().insert(link.fragment());
    }
    // Some podcasts link every episode to their home page, which then tells none from another.
    let homes = Vec::from_iter(feed.links.iter().map(canonical));
    let is_own = |url: &&String| homes.iter().all(|home| home.as_str() != *url);
    let (mut new, mut losses) =
        (Vec::new(), Vec::from_iter(feed.losses.iter().map(|loss| format!("parse_error: {loss}"))));
    for entry in
        feed.entries.iter().filter(|entry| entry.title.is_some() || entry.link.is_some() || !entry.blocks.is_empty())
    {
        // A changelog gives each entry an anchor on one page.
        let url = entry.link.as_ref().map(|link| {
            let mut url = canonical(link);
            url.set_fragment(link.fragment().filter(|_| fragments[&canonical(link)].len() > 1));
            String::from(url)
        });
        let (title, content) = (entry.title.clone(), joined(&entry.blocks));
        let published_at = match &entry.date {
            Ok(date) => date.map(|date| date.to_utc()),
            Err(fault) => {
                losses.push(entries::undated(title.as_ref().or(url.as_ref()).unwrap_or(&content), fault));
                continue;
            }
        };
        let identity = match (url.as_ref().filter(is_own), entry.id.trim()) {
            (Some(url), _) => url.clone(),
            (None, "") => format!("{}\n{content}", title.as_deref().unwrap_or_default()),
            // A serial number means something else in every feed.
            (None, guid) if guid.len() < 5 || guid.bytes().all(|byte| byte.is_ascii_digit()) => {
                format!("{feed_id}#{guid}")
            }
            (None, guid) => guid.to_owned(),
        };
        new.push(NewEntry {
            item_id: sha256(&identity),
            source_type: FEED,
            source_id: feed_id.to_owned(),
            author: entry.author.clone(),
            metadata: json!({ "feed_title": feed.title, "guid": clean_text(&entry.id), "categories": entry.categories }),
            published_at,
            title,
            content,
            url,
        });
    }
    (new, losses)
}
