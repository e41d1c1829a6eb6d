//! The pages that a sitemap lists.

use std::{
    collections::{HashSet, VecDeque},
    sync::LazyLock,
    time::Duration,
};

use regex::Regex;
use tidegate_engine::{StepError, StepResult};
use tidegate_sources::{as_url, feeds::to_text, fetch::shown, gunzipped};
use url::Url;

use super::Ctx;
use crate::validate::{fetching, profile::Profile};

const MOST_SITEMAPS: usize = 500;
/// Giving up the slot would mean reading every sitemap again.
const PATIENCE: Duration = Duration::from_secs(120);

/// A comment, or a `loc` that is not an image's or a video's.
static LOCATION: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?is)<!--.*?-->|<(?:(?:sm|ns[0-9]|sitemap):)?loc\s*>\s*(?:<!\[CDATA\[)?(.*?)(?:\]\]>)?\s*</")
        .expect("the pattern is valid")
});

/// Whether it is an index, and what it lists.
fn locations(body: &[u8], max_bytes: usize) -> Result<(bool, Vec<Url>), String> {
    let text = to_text(&gunzipped(body, max_bytes)?, None)?;
    let is_index = text.contains("sitemapindex");
    if !is_index && !text.contains("urlset") {
        let lines: Option<Vec<Url>> = text.split_whitespace().map(as_url).collect();
        return lines
            .map(|urls| (false, urls))
            .ok_or_else(|| "it is no sitemap; look for the right address in the site's robots.txt".to_owned());
    }
    if !["urlset>", "sitemapindex>"].iter().any(|end| text.rfind(end).is_some_and(|at| !text[at..].contains("loc>"))) {
        return Err("it breaks off; tell the site's owner".to_owned());
    }
    let address = |written: &str| as_url(quick_xml::escape::unescape(written).as_deref().unwrap_or(written).trim());
    Ok((is_index, LOCATION.captures_iter(&text).filter_map(|found| address(found.get(1)?.as_str())).collect()))
}

/// Each page once, in order; and the sitemaps of an index that could not be read.
pub(super) async fn pages(
    ctx: &Ctx,
    first: Url,
    profile: &Profile,
) -> StepResult<(Vec<String>, Vec<(String, String)>)> {
    let (services, mut seen) = (ctx.services(), HashSet::from([first.clone()]));
    let (mut pending, mut pages, mut unread, mut sitemaps) =
        (VecDeque::from([first.clone()]), Vec::new(), Vec::new(), 1);
    while let Some(url) = pending.pop_front() {
        let read = async {
            let fetched = fetching::get(ctx, &services.fetcher, profile, &url, PATIENCE).await?;
            locations(&fetched.body, services.fetcher.max_bytes())
                .map_err(|fault| StepError::fatal(format!("not_a_sitemap: {}: {fault}", shown(&url))))
        };
        match read.await {
            Ok((is_index, listed)) => {
                let new = listed.into_iter().filter(|url| seen.insert(url.clone()));
                if is_index {
                    pending.extend(new.inspect(|_| sitemaps += 1))
                } else {
                    pages.extend(new.map(String::from))
                }
            }
            Err(error) if url != first && (error.is_fatal() || error.is_retryable() && ctx.failures() > 0) => {
                unread.push((shown(&url), error.to_string()))
            }
            Err(error) => return Err(error),
        }
        if pages.len() > services.most_pages || sitemaps > MOST_SITEMAPS {
            let limit = services.most_pages;
            return Err(StepError::fatal(format!(
                "too_large: it lists over {limit} pages or {MOST_SITEMAPS} sitemaps; give one of its parts, or raise `validate.most_pages`"
            )));
        }
    }
    if pages.is_empty() {
        let cause = unread.first().map_or("check its address", |(_, fault)| fault);
        return Err(StepError::fatal(format!("not_a_sitemap: {} leads to no page; {cause}", shown(&first))));
    }
    Ok((pages, unread))
}
