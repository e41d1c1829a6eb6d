//! `tidegate study`.

use clap::Parser;
use serde_json::{Value, json};
use tidegate_pipelines::{
    Failure,
    command::{Host, Shorthand},
};

use crate::{
    bible::{Language, Reference},
    names::NAME,
};

/// Study a Bible passage: short for `run study`
#[derive(Parser)]
#[command(name = "study")]
#[command(after_help = "Example: tidegate study \"Sl 23:1-3\" --module exegese --out out")]
pub(crate) struct Arguments {
    /// A chapter, some of its verses, or a range like "Gn 1:1-2:3", in Portuguese or English
    #[arg(required = true)]
    reference: Vec<String>,
    /// panorama, exegese or teologia; repeat for more [default: all three]
    #[arg(short, long = "module", value_name = "MODULE", value_delimiter = ',')]
    modules: Vec<String>,
    /// pt or en [default: that of the book's name]
    #[arg(long, value_parser = language)]
    language: Option<Language>,
    /// Make a new study, which replaces the cached one
    #[arg(long)]
    fresh: bool,
    /// Send it to the expert whatever its risk; if it is cached, that very study
    #[arg(long)]
    review: bool,
}

impl Shorthand for Arguments {
    fn input(self, _: &dyn Host) -> Result<(&'static str, Value), Failure> {
        let mut input = json!(Reference::parse(&self.reference.join(" "), self.language).map_err(Failure::bad_input)?);
        (input["selected_modules"], input["fresh"]) = (json!(self.modules), json!(self.fresh));
        input["review"] = json!(self.review);
        Ok((NAME, input))
    }
}

pub(crate) fn language(tag: &str) -> Result<Language, &'static str> {
    serde_json::from_value(tag.into()).map_err(|_| "give pt or en")
}
