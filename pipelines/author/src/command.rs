//! `tidegate author`.

use clap::Parser;
use serde_json::{Value, json};
use tidegate_pipelines::{
    Failure,
    command::{Host, Shorthand},
    documents::{Purpose, Skipped, Source},
};
use tidegate_sources::as_url;

use crate::{input::GivenDocument, names::NAME};

/// Write a blog article: short for `run author`
#[derive(Parser)]
#[command(name = "author")]
#[command(
    override_usage = "tidegate author <TOPIC> -k <KEYWORD>... [OPTIONS]    (the topic comes first)\n       tidegate author --revise <SLUG|RUN> [OPTIONS]"
)]
#[command(after_help = "Example: tidegate author \"Why queues matter\" -k \"job queue\" --sources notes --out out")]
pub(crate) struct Arguments {
    /// What the article is about
    #[arg(required_unless_present = "revise")]
    topic: Option<String>,
    /// A keyword; repeat for more. The first is the primary one
    #[arg(short = 'k', long = "keyword", value_name = "KEYWORD", num_args = 1..)]
    keywords: Vec<String>,
    /// A tag such as pl or pt-BR [default: that of the topic]
    #[arg(long)]
    language: Option<String>,
    /// Who will read it
    #[arg(long)]
    audience: Option<String>,
    /// The point that it should make
    #[arg(long)]
    angle: Option<String>,
    /// Anything else for the writer; with --revise, what to change
    #[arg(long)]
    notes: Option<String>,
    /// About how many words it should have
    #[arg(long)]
    words: Option<usize>,
    /// An address that it must link to; repeat for more
    #[arg(long = "link", value_name = "URL")]
    links: Vec<String>,
    /// A page or a file to use, beside what the search finds; repeat for more
    #[arg(long = "use", value_name = "URL|FILE")]
    used: Vec<String>,
    /// A domain to take nothing from; repeat for more
    #[arg(long, value_name = "DOMAIN")]
    avoid: Vec<String>,
    /// Revise this published article
    #[arg(long, value_name = "SLUG|RUN")]
    revise: Option<String>,
}

impl Shorthand for Arguments {
    fn input(self, host: &dyn Host) -> Result<(&'static str, Value), Failure> {
        if self.keywords.is_empty() && self.revise.is_none() {
            return Err(Failure::bad_input(
                "no keyword was given; add at least one with `-k KEYWORD`. The first is the primary one",
            ));
        }
        let (sources, files): (Vec<_>, Vec<_>) = self.used.into_iter().partition(|place| as_url(place).is_some());
        let mut documents = Vec::new();
        // A file travels in the input, since the worker may be on another machine.
        for file in files {
            let source = Source::new(file.clone(), file.clone(), host.read_bytes(file.as_ref())?);
            let found = Purpose::Reference.read(&source, host.resources().fetcher.max_bytes());
            let found = found.map_err(|fault| Failure::bad_input(format!("cannot use {file}: {fault}")))?;
            host.note(Skipped::in_words(&found.skipped).trim_end());
            documents
                .extend(found.documents.into_iter().map(|read| GivenDocument { title: read.title, text: read.text }));
        }
        let input = json!({
            "topic": self.topic, "keywords": self.keywords, "language": self.language, "audience": self.audience, "angle": self.angle,
            "notes": self.notes, "words": self.words, "links": self.links, "sources": sources, "documents": documents,
            "avoid": self.avoid, "revises": self.revise,
        });
        Ok((NAME, input))
    }
}
