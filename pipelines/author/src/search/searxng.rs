//! SearXNG, which returns snippets only, so the pages are fetched.

use futures::future::join_all;
use reqwest::StatusCode;
use serde::Deserialize;
use serde_json::Value;
use tidegate_engine::{StepContext, StepError, StepResult};
use tidegate_sources::as_url;

use super::{Brief, Page, WebSearch, endpoint};

#[derive(Deserialize)]
struct Reply {
    results: Vec<Found>,
    #[serde(default)]
    unresponsive_engines: Vec<Value>,
}

#[derive(serde::Serialize, Deserialize)]
struct Found {
    #[serde(default)]
    url: String,
    title: Option<String>,
    content: Option<String>,
}

pub(super) async fn search(web: &WebSearch, ctx: &StepContext, brief: &Brief, wanted: usize) -> StepResult<Vec<Page>> {
    let ask = async {
        // A word that begins with `!` or `:` would choose an engine or a language.
        let words: Vec<String> =
            brief.query().split(' ').map(|word| word.trim_start_matches(['!', ':', '<']).to_owned()).collect();
        let query = [
            ("q", words.join(" ")),
            ("format", "json".to_owned()),
            ("language", brief.language_code().unwrap_or_else(|| "all".to_owned())),
        ];
        let request =
            web.client.http()?.get(endpoint(web.config.searxng_base_url.as_ref(), "", "/search")).query(&query);
        let mut reply: Reply = web.call("SearXNG", request, remedy).await?;
        if reply.results.is_empty() && !reply.unresponsive_engines.is_empty() {
            return Err(StepError::retryable(format!(
                "the engines behind SearXNG did not answer: {}",
                Value::from(reply.unresponsive_engines)
            )));
        }
        reply.results.retain(|found| !brief.avoids(&found.url));
        reply.results.truncate(wanted);
        Ok(reply.results)
    };
    let results: Vec<Found> = ctx.once("search", ask).await?;
    let read_all =
        async { Ok(join_all(results.iter().map(|found| read(web, ctx, found))).await.into_iter().flatten().collect()) };
    ctx.once("pages", read_all).await
}

async fn read(web: &WebSearch, ctx: &StepContext, found: &Found) -> Option<Page> {
    let url = as_url(&found.url)?;
    let text = web.fetcher.article(&url).await.map(|article| article.text()).unwrap_or_else(|cause| {
        ctx.progress(format!("Only the search snippet of {} is used: {cause}", found.url));
        found.content.clone().unwrap_or_default()
    });
    Page::from_web(&found.url, found.title.as_deref(), &text)
}

fn remedy(status: StatusCode) -> &'static str {
    match status {
        StatusCode::FORBIDDEN => "Add `json` to `search.formats` in the instance's settings.yml",
        _ => "Check SEARXNG_BASE_URL",
    }
}
