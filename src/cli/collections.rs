//! The commands that fill and empty collections.

use clap::{Args, Subcommand, ValueEnum};

#[derive(Args)]
pub struct Import {
    /// style, topics, sources, medical, bible, or one of your own
    pub collection: String,
    /// Markdown, text, HTML, PDF, Word, OpenDocument, or a WordPress or Ghost export; for topics, a CSV file, a feed or an export; for medical, JSON; for bible, texts and cross-references
    #[arg(required = true, value_name = "PATH|URL")]
    pub places: Vec<String>,
    /// For style: whether the blog wrote the texts itself
    #[arg(long, default_value = "own_text")]
    pub source_type: SourceType,
    /// For topics: how to read a date like 03/04/2025
    #[arg(long)]
    pub date_order: Option<DateOrder>,
    /// Make these all that the collection holds. Runs see the old ones until the new are stored
    #[arg(long)]
    pub replace: bool,
    /// For bible: pt or en [default: that of the text]
    #[arg(long, value_parser = super::pipelines::language)]
    pub language: Option<tidegate_pipelines::study::Language>,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
#[value(rename_all = "snake_case")]
pub enum SourceType {
    OwnText,
    External,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum DateOrder {
    Dmy,
    Mdy,
}

#[derive(Subcommand)]
pub enum Shelf {
    /// List the files that a collection was filled from
    #[command(after_help = "Example: tidegate files style")]
    Files { collection: String },
    /// List the documents of a collection
    #[command(after_help = "Example: tidegate documents topics --file catalogue.csv")]
    Documents {
        collection: String,
        /// Only those of this file
        #[arg(long)]
        file: Option<String>,
        /// How many
        #[arg(long, default_value_t = 50, value_parser = clap::value_parser!(u32).range(1..=1000))]
        limit: u32,
        /// Where the page before ended
        #[arg(long)]
        cursor: Option<String>,
    },
    /// Take files, folders or single documents out of a collection
    #[command(
        after_help = "Examples:\n  tidegate remove style posts/old.md\n  tidegate remove topics --document \"2025-03-04 queues\""
    )]
    Remove {
        collection: String,
        /// As `tidegate files` lists them, or by a path or a name that fits one
        #[arg(value_name = "FILE", required_unless_present = "documents")]
        files: Vec<String>,
        /// A document's key, as `tidegate documents` lists it
        #[arg(long = "document", value_name = "KEY")]
        documents: Vec<String>,
    },
}
