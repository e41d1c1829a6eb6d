//! What a run of `digest` is given, and what it ends with.

use std::collections::{BTreeMap, HashSet};

use chrono::{DateTime, TimeDelta, Utc};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use tidegate_engine::{Error, RunId, json::parse_time};

use crate::{
    config::DigestConfig,
    origin::{Gap, Source},
    rules::{check_days, check_topics, feed_url},
};

/// A digest of the news in feeds and newsletters.
#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Input {
    /// The addresses of feeds, or of web pages that advertise one. With neither these nor mailboxes, the config's are read.
    pub feeds: Option<Vec<String>>,
    /// Names of mailboxes in the config.
    pub mailboxes: Option<Vec<String>>,
    /// Items from more than this many days before `run_date` are left out; 7 unless the config says otherwise.
    pub backfill_days: Option<u32>,
    /// Where the window ends: a date, which is taken whole, or a time in RFC 3339. By default the time of the submit, or of the schedule's tick.
    pub run_date: Option<String>,
    /// What items are sorted under.
    pub topics: Option<Vec<String>>,
    /// Leaves out what an earlier digest of the same schedule, or else project, has held.
    pub only_new: bool,
}

impl Input {
    /// Checks the input, and returns each of its sources once.
    pub fn sources(&self, config: &DigestConfig, tenant: &str) -> Result<Vec<Source>, Error> {
        self.run_date()?;
        self.backfill_days.iter().try_for_each(|days| check_days("input.backfill_days", *days))?;
        self.topics.iter().try_for_each(|topics| check_topics("input.topics", topics))?;
        let own: Vec<String> = config
            .mailboxes
            .iter()
            .filter(|(_, mailbox)| mailbox.tenant == tenant)
            .map(|(name, _)| name.clone())
            .collect();
        let (feeds, mailboxes) =
            match (self.feeds.as_deref().unwrap_or_default(), self.mailboxes.as_deref().unwrap_or_default()) {
                ([], []) => (if config.tenant == tenant { &config.feeds[..] } else { &[] }, &own[..]),
                named => named,
            };
        if let Some(place) = mailboxes.iter().position(|name| !own.contains(name)) {
            let remedy = if own.is_empty() {
                "add it under `[digest.mailboxes.NAME]`".to_owned()
            } else {
                format!("use one of: {}", own.join(", "))
            };
            return Err(Error::invalid(
                format!("input.mailboxes[{place}]"),
                format!("the config has no mailbox {:?}; {remedy}", mailboxes[place]),
            ));
        }
        let feeds = feeds
            .iter()
            .enumerate()
            .map(|(place, feed)| feed_url(&format!("input.feeds[{place}]"), feed).map(Source::Feed));
        let mut sources =
            feeds.chain(mailboxes.iter().cloned().map(Source::Mailbox).map(Ok)).collect::<Result<Vec<_>, _>>()?;
        let mut seen = HashSet::new();
        sources.retain(|source| seen.insert(source.key()));
        if sources.is_empty() {
            return Err(Error::invalid(
                "input.feeds",
                "names no source, and nor does the config for this tenant; give `--feed URL` or `--opml FILE`, or set `digest.feeds` and `digest.tenant`",
            ));
        }
        Ok(sources)
    }

    pub fn run_date(&self) -> Result<Option<DateTime<Utc>>, Error> {
        self.run_date.as_deref().map(parse_time).transpose().map_err(|fault| Error::invalid("input.run_date", fault))
    }

    /// The time that was given, or the end of the day.
    pub fn window_end(&self) -> Result<Option<DateTime<Utc>>, Error> {
        let is_a_day = self.run_date.as_ref().is_some_and(|date| !date.contains(':'));
        let rest = if is_a_day { TimeDelta::days(1) - TimeDelta::microseconds(1) } else { TimeDelta::zero() };
        Ok(self.run_date()?.map(|start| start.checked_add_signed(rest).unwrap_or(start)))
    }
}

#[derive(Debug, Serialize, JsonSchema)]
pub(crate) struct Output {
    pub meta: Meta,
    pub stats: Stats,
    /// The items again, each under its first topic; a bare headline has none, and is under `Headlines`.
    pub by_topic: BTreeMap<String, Vec<Item>>,
    /// Newest first.
    pub items: Vec<Item>,
    pub errors: Vec<Gap>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub(crate) struct Meta {
    pub run_id: RunId,
    pub run_date: DateTime<Utc>,
    pub generated_at: DateTime<Utc>,
    pub version: &'static str,
}

#[derive(Debug, Serialize, JsonSchema)]
pub(crate) struct Stats {
    pub total_items: usize,
    pub persisted_count: usize,
    /// How many sources could not be read.
    pub collection_errors: usize,
    pub topic_distribution: BTreeMap<String, usize>,
    pub source_distribution: BTreeMap<String, usize>,
    pub article_type_distribution: BTreeMap<String, usize>,
}

#[derive(Debug, Clone, Serialize, JsonSchema)]
pub(crate) struct Item {
    pub item_id: String,
    pub title: String,
    /// Up to three paragraphs, with a blank line between them; empty for a bare headline.
    pub summary: String,
    pub key_points: Vec<String>,
    pub topics: Vec<String>,
    /// `news` or `tutorial`.
    pub article_type: String,
    pub original_urls: Vec<String>,
    /// `rss`, `gmail` or both.
    pub source_types: Vec<String>,
    /// Who sent the newsletters that it was in.
    pub senders: Vec<String>,
    pub basis: Basis,
    /// Why the page that it links to was not read.
    pub link_error: Option<String>,
    pub published_at: DateTime<Utc>,
    pub processed_at: DateTime<Utc>,
}

/// What an item's summary was made from.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Basis {
    /// What its feeds and newsletters gave.
    #[default]
    Text,
    /// The page that it links to.
    LinkedPage,
    /// A teaser, whose page could not be read.
    Teaser,
    /// Nothing: it has no summary.
    Headline,
}
