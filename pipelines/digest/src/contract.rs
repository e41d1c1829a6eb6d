//! What a run of `digest` is given, and what it ends with.

use std::collections::{BTreeMap, HashSet};

use chrono::{DateTime, TimeDelta, Utc};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use tidegate_engine::{Error, RunId, json::parse_time};
use tidegate_pipelines::choices::Choice;

use crate::{
    config::DigestConfig,
    origin::{Gap, Source},
    rules::{check_days, check_taste, check_topics, feed_url},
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
    /// What items are sorted under. A story that fits none is left out.
    pub topics: Option<Vec<String>>,
    /// Keeps the stories that fit no topic, under "Other".
    pub keep_off_topic: Option<bool>,
    /// What the reader cares about most, in their own words. Stories on these rank higher.
    pub interests: Option<Vec<String>>,
    /// The most stories that it holds; those that rank highest stay.
    pub max_items: Option<usize>,
    /// The language to write it in, such as `pl` or `pt-BR`.
    pub language: Option<String>,
    /// Leaves out what an earlier digest of the same schedule, or else project, has held.
    pub only_new: bool,
    /// Has a person approve it before it is mailed or added to the feed. The config may ask for that in any case.
    pub review: bool,
}

impl Input {
    /// Checks the input, and returns each of its sources once.
    pub fn sources(&self, config: &DigestConfig, tenant: &str) -> Result<Vec<Source>, Error> {
        self.run_date()?;
        self.backfill_days.iter().try_for_each(|days| check_days("input.backfill_days", *days))?;
        self.topics.iter().try_for_each(|topics| check_topics("input.topics", topics))?;
        check_taste("input", self.interests.as_deref().unwrap_or_default(), self.max_items, self.language.as_deref())?;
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
                "names no source, and nor does the config for this tenant; give `feeds` (on the command line, `--feed URL` or `--opml FILE`), or set `digest.feeds` and `digest.tenant`",
            ));
        }
        Ok(sources)
    }

    pub fn keeps_off_topic(&self, config: &DigestConfig) -> bool {
        self.keep_off_topic.unwrap_or(config.keep_off_topic)
    }

    pub fn language<'a>(&'a self, config: &'a DigestConfig) -> Option<&'a str> {
        self.language.as_ref().or(config.language.as_ref()).map(|tag| tag.trim())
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

/// A digest that nobody has been sent yet.
#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub(crate) struct Review {
    #[schemars(extend("x-tidegate" = { "show": "title" }))]
    pub title: String,
    #[schemars(extend("x-tidegate" = { "show": "lead" }))]
    pub message: String,
    #[schemars(extend("contentMediaType" = "text/markdown"))]
    pub digest: String,
    pub stories: Vec<Choice>,
    pub left_out: Vec<Choice>,
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct Verdict {
    #[schemars(extend("x-tidegate" = { "grave": ["reject"] }))]
    pub action: Action,
    /// Stories to take out.
    #[schemars(extend("x-tidegate" = { "choose": "stories", "actions": ["approve"] }))]
    pub strike: Option<Vec<String>>,
    /// Stories that were left out, to put in.
    #[schemars(extend("x-tidegate" = { "choose": "left_out", "actions": ["approve"] }))]
    pub restore: Option<Vec<String>>,
    /// Kept with the decision. Readers do not see it.
    pub note: Option<String>,
}

/// `approve` sends the digest; `reject` sends nothing, and leaves its stories for the next.
#[derive(Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[schemars(inline)]
pub(crate) enum Action {
    Approve,
    Reject,
}

#[derive(Debug, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Outcome {
    Published,
    Rejected,
}

#[derive(Debug, Serialize, JsonSchema)]
pub(crate) struct Output {
    pub title: String,
    pub outcome: Outcome,
    /// The Atom feed of this schedule's, or else this project's, digests. Anybody who has it can read them, so no file holds it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub feed_url: Option<String>,
    /// The reviewer's. No file holds it either.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub note: Option<String>,
    pub meta: Meta,
    pub stats: Stats,
    /// The items again, each under its first topic. A bare headline is under `Headlines`, and any other that has none under `Other`.
    pub by_topic: BTreeMap<String, Vec<Item>>,
    /// By rank, and among equals newest first.
    pub items: Vec<Item>,
    pub left_out: Vec<LeftOut>,
    pub errors: Vec<Gap>,
}

/// A story that was summarised, and is not in the digest.
#[derive(Debug, Serialize, JsonSchema)]
pub(crate) struct LeftOut {
    pub item_id: String,
    pub title: String,
    pub url: Option<String>,
    pub reason: Omission,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Omission {
    OffTopic,
    OverTheCap,
    Struck,
}

impl Omission {
    /// What a reviewer reads after the story's title.
    pub fn mark(self) -> &'static str {
        match self {
            Self::OffTopic => " (off topic)",
            Self::OverTheCap => " (over the cap)",
            Self::Struck => " (struck)",
        }
    }
}

/// How much a story bears on the reader's interests.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Interest {
    #[serde(alias = "None", alias = "low")]
    None,
    #[serde(alias = "Some", alias = "medium")]
    Some,
    #[serde(alias = "High")]
    High,
}

#[derive(Debug, Serialize, JsonSchema)]
pub(crate) struct Meta {
    pub run_id: RunId,
    pub run_date: DateTime<Utc>,
    pub generated_at: DateTime<Utc>,
    pub version: &'static str,
    /// The one that was asked for.
    pub language: Option<String>,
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
    /// How many feeds and senders told it.
    pub sources: usize,
    /// Null if no interests were stated.
    pub interest: Option<Interest>,
    pub basis: Basis,
    /// Why the page that it links to was not read.
    pub link_error: Option<String>,
    pub published_at: DateTime<Utc>,
    pub processed_at: DateTime<Utc>,
}

impl Item {
    /// No model has read a bare headline, so that is on no topic and off none.
    pub fn is_off_topic(&self) -> bool {
        self.topics.is_empty() && self.basis != Basis::Headline
    }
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
