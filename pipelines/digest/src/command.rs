//! `tidegate digest`.

use std::path::PathBuf;

use clap::Parser;
use serde_json::{Value, json};
use tidegate_pipelines::{
    Failure,
    command::{Host, Shorthand},
    documents::Skipped,
};

use crate::{names::NAME, opml::feeds_in_opml};

/// Make a news digest from feeds and newsletters: short for `run digest`
#[derive(Parser)]
#[command(name = "digest")]
#[command(after_help = "Example: tidegate digest --feed https://blog.rust-lang.org/feed.xml --days 30 --out out")]
pub(crate) struct Arguments {
    /// A feed, or a web page that advertises one; repeat for more [default: the config's sources]
    #[arg(long = "feed", value_name = "URL")]
    feeds: Vec<String>,
    /// A feed reader's export
    #[arg(long, value_name = "FILE")]
    opml: Vec<PathBuf>,
    /// A mailbox in the config; repeat for more
    #[arg(long = "mailbox", value_name = "NAME")]
    mailboxes: Vec<String>,
    /// How many days to cover [default: 7]
    #[arg(long, value_name = "N")]
    days: Option<u32>,
    /// The last day, which they count back from [default: now]
    #[arg(long, value_name = "TIME")]
    date: Option<String>,
    /// A topic to sort items under; repeat for more
    #[arg(long = "topic", value_name = "TOPIC")]
    topics: Vec<String>,
    /// Keep the stories that fit no topic, under "Other"
    #[arg(long)]
    keep_off_topic: bool,
    /// Something that the reader cares about, which ranks its stories higher; repeat for more
    #[arg(long = "interest", value_name = "TEXT")]
    interests: Vec<String>,
    /// Keep only so many stories, those that rank highest
    #[arg(long, value_name = "N")]
    max_items: Option<usize>,
    /// The language to write in, such as pl or pt-BR
    #[arg(long, value_name = "CODE")]
    language: Option<String>,
    /// Have a person approve it before it is mailed
    #[arg(long)]
    review: bool,
    /// Leave out what an earlier digest of the same project has held
    #[arg(long)]
    only_new: bool,
}

impl Shorthand for Arguments {
    fn input(self, host: &dyn Host) -> Result<(&'static str, Value), Failure> {
        let Self { mut feeds, opml, mailboxes, days, date, topics, only_new, .. } = self;
        for path in opml {
            let found = feeds_in_opml(&host.read_bytes(&path)?);
            let (mut listed, skipped) =
                found.map_err(|fault| Failure::bad_input(format!("{}: {fault}", path.display())))?;
            host.note(Skipped::in_words(&skipped).trim_end());
            feeds.append(&mut listed);
        }
        let input = json!({
            "feeds": feeds, "mailboxes": mailboxes, "backfill_days": days, "run_date": date, "topics": topics, "only_new": only_new,
            "keep_off_topic": self.keep_off_topic.then_some(true), "interests": self.interests, "max_items": self.max_items,
            "language": self.language, "review": self.review,
        });
        Ok((NAME, input))
    }
}
