//! The pages that a sitemap lists.

use std::{
    collections::{HashMap, HashSet, VecDeque},
    sync::LazyLock,
    time::Duration,
};

use regex::Regex;
use tidegate_engine::{StepError, StepResult};
use tidegate_sources::{
    FetchError, Label, as_url,
    fetch::{Robots, shown, without_password},
    gunzipped,
};
use url::Url;

use super::Ctx;
use crate::{fetching, profile::Profile};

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
    let text = Label::default().decode(&gunzipped(body, max_bytes)?)?.0;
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

/// Each page once, in order; and the sitemaps and pages that cannot or may not be read.
pub(super) async fn pages(
    ctx: &Ctx,
    first: Url,
    profile: &Profile,
) -> StepResult<(Vec<String>, Vec<(String, String)>)> {
    let (services, mut seen) = (ctx.services(), HashSet::from([first.clone()]));
    let (mut pending, mut pages, mut unread, mut sitemaps) =
        (VecDeque::from([first.clone()]), Vec::new(), Vec::new(), 1);
    // A sitemap may be 50 MiB, which is this much of the default limit.
    let fetcher = services.fetcher.clone().with_max_bytes(services.fetcher.max_bytes().saturating_mul(5) / 2);
    while let Some(url) = pending.pop_front() {
        let read = async {
            let fetched = fetching::get(ctx, &fetcher, profile, &url, PATIENCE).await?.map_err(FetchError::in_step)?;
            locations(&fetched.body, fetcher.max_bytes())
                .map_err(|fault| StepError::fatal(format!("not_a_sitemap: {}: {fault}", shown(&url))))
        };
        match read.await {
            Ok((is_index, listed)) => {
                let new = listed.into_iter().filter(|url| seen.insert(url.clone()));
                if is_index { pending.extend(new.inspect(|_| sitemaps += 1)) } else { pages.extend(new) }
            }
            Err(error) if url != first && (error.is_fatal() || error.is_retryable() && ctx.failures() > 0) => {
                unread.push((without_password(&url), error.to_string()))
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
    let pages = allowed(ctx, pages, profile, &mut unread).await?;
    if pages.is_empty() {
        let cause = unread.first().map_or("check its address", |(_, fault)| fault);
        return Err(StepError::fatal(format!("not_a_sitemap: {} leads to no page; {cause}", shown(&first))));
    }
    Ok((pages, unread))
}

/// Those of `pages` that their site's `robots.txt` allows. The others are added to `unread`.
async fn allowed(
    ctx: &Ctx,
    pages: Vec<Url>,
    profile: &Profile,
    unread: &mut Vec<(String, String)>,
) -> StepResult<Vec<String>> {
    let (mut sites, mut allowed) = (HashMap::new(), Vec::new());
    for page in pages {
        let address = Robots::address_for(&page);
        if !sites.contains_key(&address) {
            let rules = Robots::of(fetching::get(ctx, &ctx.services().fetcher, profile, &address, PATIENCE).await?);
            match rules {
                Err(error) if ctx.failures() == 0 => return Err(error.in_step()),
                rules => sites.insert(address.clone(), rules.map_err(|error| error.in_step().to_string())),
            };
        }
        match &sites[&address] {
            Ok(rules) if rules.allow(&page) => allowed.push(page.into()),
            Ok(_) => {
                let fault =
                    "disallowed: the site's robots.txt forbids it; allow `tidegate` there, or validate the page alone";
                unread.push((without_password(&page), fault.to_owned()));
            }
            Err(fault) => unread.push((without_password(&page), fault.clone())),
        }
    }
    Ok(allowed)
}
