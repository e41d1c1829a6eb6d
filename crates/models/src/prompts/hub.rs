//! Pulling prompts from LangSmith.

use std::{
    collections::BTreeMap,
    sync::{Mutex, PoisonError},
    time::{Duration, Instant},
};

use reqwest::header::HeaderMap;
use secrecy::ExposeSecret;
use serde_json::Value;
use tidegate_engine::error_chain;
use tidegate_sources::fetch::read_up_to;
use url::Url;

use super::{PromptVersion, manifest, wish};
use crate::{
    Error, PromptsConfig,
    http::{client, secret_header},
};

const LONGEST_COMMIT: usize = 16 << 20;
const TIMEOUT: Duration = Duration::from_secs(5);
/// So that a burst of runs asks once, and a hub that is down does not slow each of them.
const REMEMBER_FOR: Duration = Duration::from_secs(30);

type Pulled = Result<PromptVersion, String>;

pub(super) struct Hub {
    /// For each prompt, what the config calls it and where it is.
    addresses: BTreeMap<String, (String, Url)>,
    headers: HeaderMap,
    recent: Mutex<BTreeMap<String, (Instant, Pulled)>>,
}

impl Hub {
    pub fn new(config: &PromptsConfig) -> Result<Self, Error> {
        let mut headers = HeaderMap::new();
        let key = config.langsmith.api_key.as_ref().map(|key| key.expose_secret());
        for (name, value) in [("x-api-key", key), ("x-tenant-id", config.workspace.as_deref())] {
            if let Some(value) = value {
                headers.insert(name, secret_header("LangSmith", value.trim())?);
            }
        }
        let base = config.langsmith.base_url.as_ref().map_or("https://api.smith.langchain.com", Url::as_str);
        let address = |(prompt, id): (&String, &String)| {
            let (name, commit) = id.split_once(':').unwrap_or((id, "latest"));
            let (owner, name) = name.split_once('/').unwrap_or(("-", name));
            let mut url = Url::parse(base)
                .ok()
                .filter(|_| [owner, name, commit].iter().all(|part| !part.trim_matches('.').is_empty()))?;
            url.path_segments_mut().ok()?.pop_if_empty().extend(["commits", owner, name, commit]);
            url.set_query(Some("include_model=true"));
            Some((prompt.clone(), (id.clone(), url)))
        };
        let refuse = |prompt| {
            Error::Config(format!("models.prompts.hub.{prompt:?}: write `name`, `owner/name` or `owner/name:commit`"))
        };
        let addresses =
            config.hub.iter().map(|entry| address(entry).ok_or_else(|| refuse(entry.0))).collect::<Result<_, _>>()?;
        Ok(Self { addresses, headers, recent: Mutex::default() })
    }

    /// `None` for a prompt that the config does not take from the hub.
    pub async fn pull(&self, prompt: &str) -> Option<Result<PromptVersion, Error>> {
        let (id, url) = self.addresses.get(prompt)?;
        let recent = || self.recent.lock().unwrap_or_else(PoisonError::into_inner);
        let remembered =
            recent().get(prompt).filter(|(at, _)| at.elapsed() < REMEMBER_FOR).map(|(_, pulled)| pulled.clone());
        let pulled = match remembered {
            Some(pulled) => pulled,
            None => {
                let pulled = self.fetch(prompt, id, url).await;
                recent().insert(prompt.to_owned(), (Instant::now(), pulled.clone()));
                pulled
            }
        };
        Some(pulled.map_err(|cause| Error::Hub(format!("cannot pull `{id}` for the prompt `{prompt}`: {cause}"))))
    }

    /// An error's body is not quoted, since it could echo the key.
    async fn fetch(&self, prompt: &str, id: &str, url: &Url) -> Pulled {
        let unreachable = |error: reqwest::Error| error_chain(&error.without_url());
        let request = client().map_err(unreachable)?.get(url.clone()).headers(self.headers.clone()).timeout(TIMEOUT);
        let response = request.send().await.map_err(unreachable)?;
        if !response.status().is_success() {
            return Err(format!("LangSmith answered {}; check LANGSMITH_API_KEY and the name", response.status()));
        }
        let commit = read_up_to(response, LONGEST_COMMIT).await.map_err(unreachable)?;
        let commit: Value =
            serde_json::from_slice(&commit).map_err(|error| format!("its answer is no commit: {error}"))?;
        let origin =
            format!("{}:{}", id.split(':').next().unwrap_or(id), commit["commit_hash"].as_str().unwrap_or("unknown"));
        let source = wish::first_line(&commit["manifest"]) + &manifest::template(&commit["manifest"])?;
        PromptVersion::new(prompt, origin, &source).map_err(|error| error.to_string())
    }
}
