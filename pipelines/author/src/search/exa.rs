//! Exa, which returns each page's text with the results.

use reqwest::{StatusCode, header::HeaderValue};
use secrecy::ExposeSecret;
use serde::Deserialize;
use serde_json::json;
use tidegate_engine::{StepContext, StepError, StepResult};
use tidegate_pipelines::service::Price;

use super::{Brief, Page, WebSearch, endpoint, understand};

/// Exa gives no more of a page.
const MOST_CHARACTERS: usize = 10_000;
/// What a budget sets aside, in US dollars: the price of a search, and a margin for each page's text.
const MOST_PER_SEARCH: f64 = 0.007;
const MOST_PER_PAGE: f64 = 0.002;

#[derive(Deserialize)]
struct Reply {
    results: Vec<Found>,
}

#[derive(Deserialize)]
struct Found {
    url: String,
    title: Option<String>,
    text: Option<String>,
    summary: Option<String>,
    highlights: Option<Vec<String>>,
}

pub(super) async fn search(web: &WebSearch, ctx: &StepContext, brief: &Brief, wanted: usize) -> StepResult<Vec<Page>> {
    let ask = async {
        let secret = web.config.exa_api_key.as_ref().map_or("", |key| key.expose_secret().trim());
        let mut key = HeaderValue::from_str(secret)
            .map_err(|_| StepError::fatal("EXA_API_KEY holds a control character; paste it again"))?;
        key.set_sensitive(true);
        let mut body = json!({ "query": brief.query(), "type": "auto", "numResults": wanted, "contents": { "text": { "maxCharacters": MOST_CHARACTERS } } });
        if !brief.avoid.is_empty() {
            body["excludeDomains"] = brief.avoided_domains().into();
        }
        let url = endpoint(web.config.exa_base_url.as_ref(), "https://api.exa.ai", "/search");
        let request = web.client.http()?.post(url).header("x-api-key", key).json(&body);

        let most_usd = MOST_PER_SEARCH + MOST_PER_PAGE * wanted as f64;
        let price = Price { service: "exa", most_usd, reported_at: "/costDollars/total" };
        let reply: Reply = understand("Exa", web.client.send_paid(ctx, request, Some(secret), price).await?, remedy)?;
        let pages = reply.results.into_iter().filter_map(|found| {
            let texts = [found.text, found.summary, found.highlights.map(|highlights| highlights.join("\n\n"))];
            texts.iter().flatten().find_map(|text| Page::from_web(&found.url, found.title.as_deref(), text))
        });
        Ok(pages.collect())
    };
    ctx.once("search", ask).await
}

fn remedy(status: StatusCode) -> &'static str {
    match status.as_u16() {
        401 | 403 => "Check the key in EXA_API_KEY",
        402 => "Add credit to the Exa account, or raise the key's budget",
        _ => "Check EXA_BASE_URL",
    }
}
