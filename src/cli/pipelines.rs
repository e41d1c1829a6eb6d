//! The commands that are short for `run` with a built-in pipeline.

use std::path::PathBuf;

use clap::Subcommand;
use tidegate_pipelines::study::Language;

use super::{FollowOptions, SubmitOptions};

#[derive(Subcommand)]
pub enum Pipeline {
    /// Write a blog article: short for `run author`
    #[command(override_usage = "tidegate author <TOPIC> -k <KEYWORD>... [OPTIONS]    (the topic comes first)")]
    #[command(after_help = "Example: tidegate author \"Why queues matter\" -k \"job queue\" --sources notes --out out")]
    Author {
        /// What the article is about
        topic: String,
        /// A keyword; repeat for more. The first is the primary one
        #[arg(short = 'k', long = "keyword", value_name = "KEYWORD", num_args = 1..)]
        keywords: Vec<String>,
        /// A tag such as pl or pt-BR [default: that of the topic]
        #[arg(long)]
        language: Option<String>,
        #[command(flatten)]
        submit: SubmitOptions,
        #[command(flatten)]
        follow: FollowOptions,
    },
    /// Make a news digest from feeds and newsletters: short for `run digest`
    #[command(after_help = "Example: tidegate digest --feed https://blog.rust-lang.org/feed.xml --days 30 --out out")]
    Digest {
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
        /// Leave out what an earlier digest of the same project has held
        #[arg(long)]
        only_new: bool,
        #[command(flatten)]
        submit: SubmitOptions,
        #[command(flatten)]
        follow: FollowOptions,
    },
    /// Write a cited literature report, and check its claims: short for `run research`
    #[command(after_help = "Example: tidegate research \"Does sleep improve memory?\" --sources papers --out out")]
    Research {
        /// The question, in English
        question: String,
        /// What the report is for
        #[arg(long)]
        goal: Option<String>,
        /// Search neither OpenAlex nor arXiv: use only your own papers
        #[arg(long)]
        offline: bool,
        /// How many retrieved works to keep [default: 15]
        #[arg(long, value_name = "N")]
        max_sources: Option<u32>,
        /// How many drafts may be checked [default: 5]
        #[arg(long, value_name = "N")]
        max_iterations: Option<u32>,
        #[command(flatten)]
        submit: SubmitOptions,
        #[command(flatten)]
        follow: FollowOptions,
    },
    /// Judge claims against abstracts, with the judge of `research`
    #[command(after_help = "Example: tidegate check-claims claims.jsonl --json")]
    CheckClaims {
        /// JSON Lines of {"claim", "title", "abstract"}; with a "label" too, the judge is scored
        file: PathBuf,
    },
    /// Check a medical web page, or every page of a sitemap: short for `run validate`
    #[command(after_help = "Example: tidegate validate draft.html --url https://example.com/shingles --out out")]
    Validate {
        /// The page's address, or an HTML file
        #[arg(value_name = "URL|FILE", required_unless_present = "sitemap")]
        page: Option<String>,
        /// Check every page that this lists, and end in one table, with no reviews
        #[arg(long, value_name = "URL", conflicts_with_all = ["page", "url"])]
        sitemap: Option<String>,
        /// Where the file will be published
        #[arg(long)]
        url: Option<String>,
        /// general, mayo-clinic, or one of your own [default: that of the page's host]
        #[arg(long)]
        profile: Option<String>,
        /// End with the findings, and ask nobody
        #[arg(long)]
        skip_review: bool,
        #[command(flatten)]
        submit: SubmitOptions,
        #[command(flatten)]
        follow: FollowOptions,
    },
    /// Study a Bible passage: short for `run study`
    #[command(after_help = "Example: tidegate study \"Sl 23:1-3\" --module exegese --out out")]
    Study {
        /// A chapter or some of its verses, in Portuguese or English
        #[arg(required = true)]
        reference: Vec<String>,
        /// panorama, exegese or teologia; repeat for more [default: all three]
        #[arg(short, long = "module", visible_alias = "modules", value_name = "MODULE", value_delimiter = ',')]
        modules: Vec<String>,
        /// pt or en [default: that of the book's name]
        #[arg(long, value_parser = language)]
        language: Option<Language>,
        /// Make a new study, which replaces the cached one
        #[arg(long)]
        fresh: bool,
        #[command(flatten)]
        submit: SubmitOptions,
        #[command(flatten)]
        follow: FollowOptions,
    },
}

pub fn language(tag: &str) -> Result<Language, &'static str> {
    serde_json::from_value(tag.into()).map_err(|_| "give pt or en")
}
