//! `tidegate validate`.

use clap::Parser;
use serde_json::{Value, json};
use tidegate_pipelines::{
    Failure,
    command::{Host, Shorthand},
};

use crate::names::{NAME, SITE_NAME};

/// Check a medical web page, or every page of a sitemap: short for `run validate`
#[derive(Parser)]
#[command(name = "validate")]
#[command(after_help = "Example: tidegate validate draft.html --url https://example.com/shingles --out out")]
pub(crate) struct Arguments {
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
}

impl Shorthand for Arguments {
    fn input(self, host: &dyn Host) -> Result<(&'static str, Value), Failure> {
        let Self { page, sitemap, url, profile, skip_review } = self;
        if let Some(sitemap) = sitemap {
            return Ok((SITE_NAME, json!({ "sitemap": sitemap, "profile": profile })));
        }
        let (url, html) = match page.unwrap_or_default() {
            address if address.contains("://") && url.is_some() => {
                return Err(Failure::bad_input(
                    "`--url` says where a file will be published; with an address, leave it out",
                ));
            }
            address if address.contains("://") => (Some(address), None),
            file => (url, Some(host.read_text(file.as_ref())?)),
        };
        Ok((NAME, json!({ "url": url, "html": html, "profile": profile, "skip_review": skip_review })))
    }
}
