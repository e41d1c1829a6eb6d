//! Finding pages about a topic. Each request that has answered is recorded, and never made again.

mod exa;
pub(super) mod local;
mod searxng;
mod wikipedia;

use std::{collections::HashSet, time::Duration};

use reqwest::{RequestBuilder, StatusCode};
use serde::{Deserialize, Serialize, de::DeserializeOwned};
use tidegate_engine::{Error, StepContext, StepError, StepResult};
use tidegate_pipelines::{
    Fetcher,
    service::{Answer, ServiceClient, endpoint},
    settings::Section,
    text::{one_line, opening},
};
use tidegate_sources::as_url;

use crate::{
    brief::Brief,
    config::{SearchConfig, SearchProvider},
};

/// How much of a page is kept. The models never see more, so they can copy from no more.
const PAGE_BYTES: usize = 12_000;
const TIMEOUT: Duration = Duration::from_secs(60);

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(super) struct Page {
    /// Its key in the collection that holds its text.
    pub key: String,
    pub url: String,
    pub title: String,
    pub text: String,
}

impl Page {
    /// `None` for a result that has no web address or no text, since it can be neither cited nor summarised.
    fn from_web(url: &str, title: Option<&str>, text: &str) -> Option<Self> {
        let url = as_url(url).map(|_| one_line(url))?;
        let title = title.map(one_line).filter(|title| !title.is_empty()).unwrap_or_else(|| url.clone());
        let text = opening(text.trim(), PAGE_BYTES).to_owned();
        (!text.is_empty()).then(|| Self { key: url.clone(), url, title: opening(&title, 300).to_owned(), text })
    }
}

pub(super) struct WebSearch {
    config: SearchConfig,
    /// For the pages that a search names.
    fetcher: Fetcher,
    client: ServiceClient,
}

impl WebSearch {
    pub fn new(config: SearchConfig, fetcher: Fetcher) -> Result<Self, Error> {
        config.check()?;
        Ok(Self { config, client: ServiceClient::new(TIMEOUT, fetcher.max_bytes()), fetcher })
    }

    pub fn fetcher(&self) -> &Fetcher {
        &self.fetcher
    }

    pub fn provider(&self) -> SearchProvider {
        self.config.provider()
    }

    /// A topic of a word or two, or one with many keywords, covers more ground.
    pub fn results_for(&self, brief: &Brief) -> usize {
        let is_broad = brief.topic.split(' ').count() <= 2 || brief.keywords.len() >= 6;
        self.config.results + if is_broad { self.config.results / 2 } else { 0 }
    }

    pub async fn pages(&self, ctx: &StepContext, brief: &Brief) -> StepResult<Vec<Page>> {
        let wanted = self.results_for(brief);
        let mut pages = match self.provider() {
            SearchProvider::Exa => exa::search(self, ctx, brief, wanted).await?,
            SearchProvider::Searxng => searxng::search(self, ctx, brief, wanted).await?,
            SearchProvider::Wikipedia => wikipedia::search(self, ctx, brief, wanted).await?,
            SearchProvider::Local => Vec::new(),
        };
        let mut seen = HashSet::new();
        pages.retain(|page| seen.insert(page.url.clone()));
        pages.truncate(wanted);
        Ok(pages)
    }

    /// Sends `request` to `service` and reads its JSON. `remedy` says what mends a permanent refusal.
    async fn call<T: DeserializeOwned>(
        &self,
        service: &str,
        request: RequestBuilder,
        remedy: fn(StatusCode) -> &'static str,
    ) -> StepResult<T> {
        understand(service, self.client.send(request, None).await, remedy)
    }
}

fn understand<T: DeserializeOwned>(
    service: &str,
    answer: Result<Answer, String>,
    remedy: fn(StatusCode) -> &'static str,
) -> StepResult<T> {
    let unreachable = |cause| {
        StepError::retryable(format!(
            "cannot reach {service}: {cause}. Check the network, or research in documents of your own (on the command line, `--sources DIR`)"
        ))
    };
    let Answer { status, pause, body } = answer.map_err(unreachable)?;
    if status.is_success() {
        return serde_json::from_str(&body).map_err(|error| {
            StepError::retryable(format!("the answer of {service} cannot be read ({error}); check its address"))
        });
    }
    let cause = format!("{service} answered HTTP {}: {}", status.as_u16(), opening(&one_line(&body), 300));
    Err(match (status.as_u16(), pause) {
        (429, Some(pause)) => StepError::not_before(pause, cause),
        (408 | 429 | 500.., _) => StepError::retryable(cause),
        _ => StepError::fatal(format!("{cause}. {}", remedy(status))),
    })
}
