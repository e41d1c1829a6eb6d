//! What a story's summary is made from: all its reports, and the page that a teaser links to.

use std::sync::LazyLock;

use regex::Regex;
use serde::{Deserialize, Serialize};
use tidegate_pipelines::text::{count_words, fold, opening, sha256};
use tidegate_sources::as_url;
use url::Url;

use crate::{
    entries::Entry,
    origin::{FEED, Source},
    services::Ctx,
};

/// Of all reports together.
pub(crate) const READ_BYTES: usize = 24_000;
/// A text with fewer words is a teaser, and so is a short one that breaks off.
pub(crate) const TEASER_WORDS: usize = 60;
const BROKEN_OFF_WORDS: usize = 200;
/// A page with fewer is a notice, or a shell for a script.
const FEWEST_PAGE_WORDS: usize = 20;

/// What feeds put in place of a text.
static FILLER: LazyLock<Regex> = LazyLock::new(|| {
    let phrases = r"https?://\S+|(article|comments) url:|points: \d+|(# )?comments(: \d+)?|\[link\]|submitted by /u/\S+|the post .* appeared first on .*";
    Regex::new(&format!("{phrases}|{READ_MORE}")).expect("the pattern is valid")
});
static BREAKS_OFF: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(&format!(r"(…|\.\.\.)\W*$|({READ_MORE}|appeared first on).{{0,120}}$")).expect("the pattern is valid")
});
const READ_MORE: &str = "read more|continue reading|read the full (story|article|post)|leia mais|czytaj (dalej|więcej)";

#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Report {
    pub title: Option<String>,
    pub url: Option<String>,
    pub text: String,
}

impl Report {
    /// Its words, less its title and a feed's filler.
    pub fn words(&self) -> usize {
        let (title, text) = (fold(self.title.as_deref().unwrap_or_default()), fold(&self.text));
        count_words(&FILLER.replace_all(text.strip_prefix(&title).unwrap_or(&text), ""))
    }

    fn is_a_teaser(&self) -> bool {
        let words = self.words();
        words < TEASER_WORDS || words < BROKEN_OFF_WORDS && BREAKS_OFF.is_match(&fold(&self.text))
    }
}

/// Each different report once, in the order of `entries`.
pub(crate) fn reports(entries: &[Entry]) -> Vec<Report> {
    let mut reports: Vec<Report> = Vec::new();
    for Entry { title, url, content, .. } in entries {
        let is_known = reports.iter().any(|known| known.text.contains(content) && known.title == *title);
        reports.extend((!is_known).then(|| Report { title: title.clone(), url: url.clone(), text: content.clone() }));
    }
    reports
}

/// The entry whose page is worth reading, if all that `reports` hold is teasers.
///
/// A link in a mail is never followed, since it may confirm or cancel something. Nor is one that several items share.
pub(crate) fn teaser<'a>(ctx: &Ctx, entries: &'a [Entry], reports: &[Report]) -> Option<(&'a Entry, Url)> {
    let link = |entry: &'a Entry| {
        let own = entry.url.as_deref().filter(|url| sha256(url) == entry.item_id && !url.contains('#'))?;
        Some((entry, as_url(own)?)).filter(|_| entry.source_type == FEED)
    };
    entries
        .iter()
        .find_map(link)
        .filter(|_| ctx.services().config.follow_links && reports.iter().all(Report::is_a_teaser))
}

/// The linked page, or why it is of no use.
pub(crate) async fn linked_page(ctx: &Ctx, entry: &Entry, url: &Url) -> Result<Report, String> {
    let services = ctx.services();
    let own_feeds = services.config.feeds_of(ctx.tenant());
    let is_own = own_feeds.into_iter().any(|feed| Source::Feed(feed).key() == entry.source);
    let fetcher = if is_own { &services.trusting } else { &services.guarded };
    let page = fetcher.article(url).await.map_err(|error| error.in_step().to_string())?;
    let report = Report { title: entry.title.clone(), url: entry.url.clone(), text: page.text() };
    if report.words() < FEWEST_PAGE_WORDS { Err("the linked page has no text to read".to_owned()) } else { Ok(report) }
}

/// All reports as one text of about `bytes`. What the short ones leave of their share goes to the long ones.
pub(crate) fn joined(reports: &[Report], bytes: usize) -> String {
    let mut lengths = Vec::from_iter(reports.iter().map(|report| report.text.len()));
    lengths.sort_unstable();
    let (mut left, mut longest) = (bytes, 0);
    for (place, length) in lengths.iter().enumerate() {
        longest = (left / (lengths.len() - place)).min(*length);
        left -= longest;
    }
    let told = reports.iter().enumerate().map(|(place, Report { title, text, .. })| match place {
        0 => opening(text, longest).to_owned(),
        _ => format!("Another report: {}\n\n{}", title.as_deref().unwrap_or_default(), opening(text, longest)),
    });
    Vec::from_iter(told).join("\n\n")
}

#[cfg(test)]
mod tests {
    use super::*;

    fn report(text: &str) -> Report {
        Report { title: Some("A tiny database".to_owned()), url: None, text: text.to_owned() }
    }

    #[test]
    fn filler_is_no_text_and_a_text_that_breaks_off_is_a_teaser() {
        let aggregator =
            "Article URL: https://a.example/x\n\nComments URL: https://b.example/1\n\nPoints: 3\n\n# Comments: 0";
        for filler in ["", "Comments", "A tiny database. Read more…", "submitted by /u/x [link] [comments]", aggregator]
        {
            assert_eq!(report(filler).words(), 0, "{filler}");
        }
        let long = "It stores vectors well. ".repeat(20);
        assert!(!report(&long).is_a_teaser() && report(&format!("{long}It also […]")).is_a_teaser());
    }

    #[test]
    fn a_long_report_does_not_crowd_out_a_short_one() {
        let text = joined(&[report(&"Long. ".repeat(1000)), report("It costs $5.")], 600);
        assert!(text.ends_with("It costs $5.") && (550..700).contains(&text.len()), "{text}");
    }
}
