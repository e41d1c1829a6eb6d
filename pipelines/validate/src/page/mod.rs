//! All that the checkers need of a page, read once.

mod dating;
mod empty_tags;
mod passage;

use std::collections::{BTreeMap, BTreeSet};

use chrono::NaiveDate;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use tidegate_pipelines::text::{count_words, one_line};
use tidegate_sources::{
    fetch::shown,
    html::{self, Block, joined},
};
use url::Url;

use crate::profile::Profile;

pub(super) use empty_tags::EmptyTag;
pub(super) use passage::Passage;

/// Fewer words than this are a notice or an empty shell, not a page to check.
const FEWEST_WORDS: usize = 5;
const ERROR_TITLES: [&str; 6] =
    ["access denied", "page not found", "404 not found", "403 forbidden", "just a moment", "attention required"];

#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
pub(super) struct Page {
    /// Where the redirects led.
    pub url: Option<String>,
    pub title: String,
    pub meta_description: Option<String>,
    pub canonical_url: Option<String>,
    /// Each object, out of any list or `@graph`.
    pub json_ld: Vec<Value>,
    pub open_graph: BTreeMap<String, String>,
    /// Paragraphs and headings, with a blank line between them.
    pub body_text: String,
    pub last_reviewed: Option<NaiveDate>,
    /// The `h1` to `h4` in the body.
    pub headings: Vec<Heading>,
    pub internal_links: Vec<String>,
    pub external_links: Vec<String>,
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub(super) struct Heading {
    pub level: u8,
    pub text: String,
}

/// What checkers need beside the [`Page`], and callers do not.
#[derive(Debug, Default, Serialize, Deserialize)]
pub(super) struct Particulars {
    pub has_h1: bool,
    pub is_english: bool,
    pub names_an_author: bool,
    /// The words or the markup that `last_reviewed` was read from.
    pub review_quote: Option<String>,
    /// The parser's complaint and the start of the block.
    pub broken_json_ld: Vec<(String, String)>,
    /// All that is seen, footers too: that is where disclaimers are.
    pub whole_text: String,
    /// The same, block by block.
    #[serde(default)]
    pub visible: Vec<Passage>,
    pub empty_tags: Vec<EmptyTag>,
}

/// An error begins with its kind.
pub(super) fn read(
    source: &str,
    url: Option<&Url>,
    profile: &Profile,
    today: NaiveDate,
) -> Result<(Page, Particulars), String> {
    let read = html::Page::read(source, url, &profile.not_body).map_err(|fault| format!("not_html: {fault}"))?;
    let title = read.title();
    let html::Page { head, base, headline, article: paragraphs, visible } = read;
    let resolve = |link: &str| Url::options().base_url(base.as_ref()).parse(link.trim()).ok();
    let whole_text = joined(visible.iter().map(|(block, _)| block));
    let review = dating::last_reviewed(&head, &whole_text, profile, today);
    let words = paragraphs
        .iter()
        .filter(|paragraph| paragraph.heading_level().is_none())
        .map(|paragraph| count_words(&paragraph.text))
        .sum::<usize>();
    if words < 150 && ERROR_TITLES.iter().any(|error| title.to_lowercase().starts_with(error)) {
        return Err(format!(
            "error_page: the server answered with the error page {title:?}; check the address, and the profile's `user_agent`"
        ));
    }
    if words < FEWEST_WORDS {
        return Err(
            "no_body: the page has no body text; if a script writes it, give the rendered page as a file or as `html`"
                .to_owned(),
        );
    }
    let (mut internal, mut external) = (BTreeSet::new(), BTreeSet::new());
    let site = |url: &Url| url.host_str().map(|host| host.trim_start_matches("www.").to_owned());
    for link in
        paragraphs.iter().flat_map(|block| &block.links).map(|link| &link.url).filter(|link| !link.starts_with('#'))
    {
        match resolve(link) {
            Some(target) if !matches!(target.scheme(), "http" | "https") => false,
            Some(target) if url.is_none_or(|url| site(url) != site(&target)) => external.insert(String::from(target)),
            target => internal.insert(target.map_or_else(|| one_line(link), String::from)),
        };
    }
    let heading = |paragraph: &Block| {
        Some(Heading { level: paragraph.heading_level().filter(|level| *level <= 4)?, text: paragraph.text.clone() })
    };
    let page = Page {
        url: url.map(shown),
        title,
        meta_description: head.meta("description").map(str::to_owned),
        canonical_url: head.canonical.as_ref().map(|link| resolve(link).map_or(link.clone(), String::from)),
        open_graph: head.metas.iter().rev().filter(|(name, _)| name.starts_with("og:")).cloned().collect(),
        body_text: joined(&paragraphs),
        last_reviewed: review.as_ref().map(|(date, _)| *date),
        headings: paragraphs.iter().filter_map(heading).collect(),
        internal_links: internal.into_iter().collect(),
        external_links: external.into_iter().collect(),
        json_ld: head.json_ld.clone(),
    };
    let particulars = Particulars {
        has_h1: headline.is_some(),
        is_english: tidegate_pipelines::language::detect(&page.body_text).is_some_and(|language| language == "en"),
        names_an_author: head.names_an_author(),
        review_quote: review.map(|(_, quote)| quote),
        broken_json_ld: head.broken_json_ld,
        whole_text,
        visible: Passage::all(visible),
        empty_tags: empty_tags::find(source),
    };
    Ok((page, particulars))
}

/// An object's `@type`s, without their vocabulary.
pub(super) fn types_of(object: &Value) -> impl Iterator<Item = &str> {
    let types = object["@type"].as_array().map_or(std::slice::from_ref(&object["@type"]), Vec::as_slice);
    types.iter().filter_map(|kind| kind.as_str()?.rsplit(['/', ':']).next())
}
