//! A feed's entries, fetched only if they have changed.

use std::collections::{HashMap, HashSet};

use feed_rs::model::{Entry, Feed};
use serde_json::json;
use tidegate_engine::{StepError, StepResult, json::clean_text};
use tidegate_sources::{
    FetchError, as_url, feeds,
    fetch::{Fetched, Validators, shown},
    html,
};
use url::Url;

use super::{FEED, canonical::canonical, failure};
use crate::{
    digest::{
        Ctx,
        collecting::Collection,
        entries::{self, NewEntry},
    },
    text::{one_line, sha256},
};

pub(in crate::digest) async fn collect(ctx: &Ctx, url: &Url, job: &Collection) -> StepResult<()> {
    let (services, source) = (ctx.services(), job.source.key());
    let fetcher = if services.config.feed_urls().is_ok_and(|own| own.contains(url)) {
        &services.trusting
    } else {
        &services.guarded
    };
    let known =
        sqlx::query_as("SELECT url, etag, last_modified FROM tidegate.news_feeds WHERE (tenant, source) = ($1, $2)");
    let known: Option<(String, _, _)> = known.bind(ctx.tenant()).bind(&source).fetch_optional(ctx.pool()).await?;
    let mut address = url.clone();
    let (new, validators) = loop {
        let validators = known.clone().filter(|(known, ..)| known == address.as_str());
        let validators =
            validators.map(|(_, etag, last_modified)| Validators { etag, last_modified }).unwrap_or_default();
        let Some(page) = fetcher.get_if_changed(&address, &validators).await.map_err(FetchError::in_step)? else {
            return Ok(());
        };
        let (validators, feed_id) = (page.validators.clone(), shown(url));
        match tokio::task::spawn_blocking(move || read(&page, &feed_id)).await?? {
            Body::Entries(new) => break (new, validators),
            Body::Page(Some(advertised)) if address == *url && advertised != *url => address = advertised,
            Body::Page(_) => {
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
    entries::store(&mut tx, ctx.tenant(), &source, new, &[], job.run_date).await?;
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

enum Body {
    Entries(Vec<NewEntry>),
    /// With the feed that it advertises.
    Page(Option<Url>),
}

fn read(page: &Fetched, feed_id: &str) -> Result<Body, StepError> {
    let Ok(text) = feeds::to_text(&page.body, page.charset()) else { return Ok(Body::Page(None)) };
    let Some(source) = feeds::source(&text) else { return Ok(Body::Page(feeds::advertised(&text, &page.url))) };
    let malformed = |fault| {
        failure(
            "parse_error",
            format!("{} cannot be read as a feed: {fault}; tell its publisher", shown(&page.url)),
            false,
        )
    };
    Ok(Body::Entries(new_entries(&feeds::parse(&source, Some(&page.url)).map_err(malformed)?, &page.url, feed_id)))
}

fn new_entries(feed: &Feed, base: &Url, feed_id: &str) -> Vec<NewEntry> {
    let link = |entry: &Entry| {
        let own = feeds::link(entry).and_then(|link| as_url(base.join(link).ok()?.as_str()));
        own.or_else(|| as_url(entry.id.trim()))
    };
    let links: Vec<Option<Url>> = feed.entries.iter().map(link).collect();
    let mut fragments: HashMap<Url, HashSet<Option<&str>>> = HashMap::new();
    for link in links.iter().flatten() {
        fragments.entry(canonical(link)).or_default().insert(link.fragment());
    }
    // Some podcasts link every episode to their home page, which then tells none from another.
    let homes = Vec::from_iter(feed.links.iter().filter_map(|link| Some(canonical(&base.join(&link.href).ok()?))));
    let is_own = |url: &&String| homes.iter().all(|home| home.as_str() != *url);
    let feed_title = feed.title.as_ref().and_then(feeds::title);
    let new_entry = |(entry, link): (&Entry, &Option<Url>)| {
        // A changelog gives each entry an anchor on one page.
        let url = link.as_ref().map(|link| {
            let mut url = canonical(link);
            url.set_fragment(link.fragment().filter(|_| fragments[&canonical(link)].len() > 1));
            String::from(url)
        });
        let (title, content) = (entry.title.as_ref().and_then(feeds::title), content(entry));
        let identity = match (url.as_ref().filter(is_own), entry.id.trim()) {
            (Some(url), _) => url.clone(),
            (None, "") => format!("{}\n{content}", title.as_deref().unwrap_or_default()),
            // A serial number means something else in every feed.
            (None, guid) if guid.len() < 5 || guid.bytes().all(|byte| byte.is_ascii_digit()) => {
                format!("{feed_id}#{guid}")
            }
            (None, guid) => guid.to_owned(),
        };
        let authors = entry
            .authors
            .iter()
            .chain(&feed.authors)
            .filter_map(|person| person.name.as_ref().or(person.email.as_ref()));
        let categories = Vec::from_iter(entry.categories.iter().map(|category| one_line(&category.term)));
        NewEntry {
            item_id: sha256(&identity),
            source_type: FEED,
            source_id: feed_id.to_owned(),
            author: authors.map(|name| one_line(name)).find(|name| !name.is_empty()),
            published_at: entry.published.or(entry.updated),
            metadata: json!({ "feed_title": feed_title, "guid": clean_text(&entry.id), "categories": categories }),
            title,
            content,
            url,
        }
    };
    let entries = feed.entries.iter().zip(&links).map(new_entry);
    entries.filter(|entry| entry.title.is_some() || entry.url.is_some() || !entry.content.is_empty()).collect()
}

/// The longest of its texts. Feeds put HTML in fields that they call plain, so all are read as HTML.
fn content(entry: &Entry) -> String {
    let body = entry.content.iter().filter_map(|content| content.body.as_deref());
    let descriptions = entry.summary.iter().chain(entry.media.iter().filter_map(|media| media.description.as_ref()));
    body.chain(descriptions.map(|text| text.content.as_str()))
        .map(html::to_text)
        .max_by_key(String::len)
        .unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn episodes_that_all_link_to_the_home_page_stay_apart() {
        let base: Url = "https://a.example/feed".parse().unwrap();
        let item =
            |guid| format!("<item><title>Episode</title><link>https://a.example/show</link><guid>{guid}</guid></item>");
        let feed = format!(
            "<rss version='2.0'><channel><link>https://a.example/show</link>{}{}</channel></rss>",
            item(1),
            item(2)
        );
        let entries = new_entries(&feeds::parse(&feed, Some(&base)).unwrap(), &base, "feed");
        assert_ne!(entries[0].item_id, entries[1].item_id);
    }
}
