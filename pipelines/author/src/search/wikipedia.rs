//! Wikipedia, which needs no key: a search, and then the lead section of each article.

use std::time::Duration;

use reqwest::header::USER_AGENT;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use tidegate_engine::{OrFatal, SharedLimit, StepContext, StepError, StepResult};
use tidegate_pipelines::text::opening;
use tidegate_sources::html;
use unicode_segmentation::UnicodeSegmentation;
use url::Url;

use super::{Brief, Page, WebSearch, endpoint};

/// The API takes no longer query, and returns no more extracts at once.
const LONGEST_QUERY: usize = 300;
const MOST_EXTRACTS: usize = 20;
/// Requests a minute that Wikimedia gives a client, by whether its `User-Agent` holds a contact.
const RATE_WITH_CONTACT: u32 = 200;
const RATE_WITHOUT: u32 = 10;

#[derive(Serialize, Deserialize)]
struct Found {
    pageid: u64,
    title: String,
    #[serde(default)]
    snippet: String,
}

pub(super) async fn search(web: &WebSearch, ctx: &StepContext, brief: &Brief, wanted: usize) -> StepResult<Vec<Page>> {
    let usual = format!("https://{}.wikipedia.org", brief.language_code().as_deref().unwrap_or("en"));
    let site = endpoint(web.config.wikipedia_base_url.as_ref(), &usual, "");
    let wanted = wanted.min(MOST_EXTRACTS);

    // Every word of a query must match, so a whole topic often finds little; the keywords fill up.
    let phrases: Vec<String> = brief.keywords.iter().map(|keyword| format!("\"{}\"", plain_words(keyword))).collect();
    let mut results: Vec<Found> = Vec::new();
    for (key, query) in [("search", plain_words(&brief.query())), ("search by keyword", phrases.join(" OR "))] {
        if results.len() < wanted {
            let parameters =
                [("list", "search"), ("srsearch", opening(&query, LONGEST_QUERY)), ("srlimit", &wanted.to_string())];
            let reply = ctx.once(key, ask(web, ctx, &site, &parameters)).await?;
            let mut found: Vec<Found> = serde_json::from_value(reply["search"].clone())?;
            found.retain(|new| results.iter().all(|known| known.pageid != new.pageid));
            results.append(&mut found);
        }
    }
    results.truncate(wanted);
    if results.is_empty() {
        return Ok(Vec::new());
    }

    let ids = results.iter().map(|found| found.pageid.to_string()).collect::<Vec<_>>().join("|");
    let parameters =
        [("prop", "extracts"), ("exintro", "1"), ("explaintext", "1"), ("exlimit", "max"), ("pageids", &ids)];
    let reply = ctx.once("pages", ask(web, ctx, &site, &parameters)).await?;
    let wiki = Url::parse(&format!("{site}/wiki")).or_fatal()?;
    let pages = results.iter().filter_map(|found| {
        let mut url = wiki.clone();
        url.path_segments_mut().ok()?.extend(found.title.replace(' ', "_").split('/'));
        let extract = reply["pages"]
            .as_array()
            .and_then(|pages| pages.iter().find(|page| page["pageid"] == found.pageid)?["extract"].as_str());
        let page = |text: &str| Page::from_web(url.as_str(), Some(&found.title), text);
        extract.and_then(page).or_else(|| page(&html::joined(&html::blocks(&found.snippet, None).ok()?)))
    });
    Ok(pages.collect())
}

/// The `query` part of an answer. Errors come under HTTP 200.
async fn ask(web: &WebSearch, ctx: &StepContext, site: &str, parameters: &[(&str, &str)]) -> StepResult<Value> {
    let rate = if web.fetcher.has_contact() { RATE_WITH_CONTACT } else { RATE_WITHOUT };
    ctx.acquire(&SharedLimit::new("wikipedia").rate(rate, Duration::from_secs(60))).await?;
    let common = [("action", "query"), ("format", "json"), ("formatversion", "2")];
    let request = web.client.http()?.get(format!("{site}/w/api.php")).query(&common).query(parameters);
    let request = request.header(USER_AGENT, web.fetcher.user_agent());
    let mut reply: Value = web
        .call(
            "Wikipedia",
            request,
            |_| "Set EXA_API_KEY, or research in documents of your own (on the command line, `--sources DIR`)",
        )
        .await?;
    let missing = StepError::retryable(format!(
        "Wikipedia refused the search: {}",
        reply["error"]["info"].as_str().unwrap_or("no reason given")
    ));
    reply.get_mut("query").map(Value::take).ok_or(missing)
}

/// Without the punctuation and the capitals that the search would read as operators.
fn plain_words(text: &str) -> String {
    text.to_lowercase().replace(':', " ").unicode_words().collect::<Vec<_>>().join(" ")
}
