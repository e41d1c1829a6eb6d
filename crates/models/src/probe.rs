//! Finding out whether each configured model could be used, at no cost and with no download.

use std::{collections::BTreeMap, time::Duration};

use async_openai::config::Config;
use serde_json::Value;
use tidegate_engine::error_chain;

use crate::{
    Models,
    chat::failure::Refusal,
    hub::Source,
    providers::{Endpoint, http_client},
};

const TIMEOUT: Duration = Duration::from_secs(10);

/// How a model stands. Each text says what was found and, unless it is ready, what to do.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub enum Readiness {
    /// It can be used.
    Ready(String),
    /// It probably can, or can after a download.
    Doubtful(String),
    /// It cannot.
    Unusable(String),
}

impl Models {
    /// Each model that the config names, with how it stands.
    pub async fn probe(&self) -> Vec<(String, Readiness)> {
        let links: BTreeMap<_, _> =
            self.roles.all().flat_map(|role| role.links()).map(|link| (&link.name, link)).collect();
        let chat =
            futures::future::join_all(links.into_values().map(async |link| (link.name.clone(), link.probe().await)));
        let (mut found, embedder) = tokio::join!(chat, self.embedder.probe());
        found.push((self.embedder.name().to_owned(), embedder));
        found.extend([&self.reranker, &self.inference].map(|model| (model.name().to_owned(), model.probe())));
        found
    }
}

impl Source {
    pub(crate) fn probe(&self) -> Readiness {
        match (self, self.has("model.safetensors")) {
            (_, true) => Readiness::Ready("it is on this machine".to_owned()),
            (Self::Hub(_), false) => {
                Readiness::Doubtful("it is not downloaded yet; the first run that needs it downloads it".to_owned())
            }
            (Self::Folder(_), false) => Readiness::Unusable(
                "its folder has no model.safetensors; copy all of the model's files there".to_owned(),
            ),
        }
    }
}

impl Endpoint {
    /// Asks for the list of models, which no provider charges for.
    pub(crate) async fn probe(&self, model: &str) -> Readiness {
        let name = format!("{}/{model}", self.preset.name);
        if let Err(error) = self.check_key(&name) {
            return Readiness::Unusable(error.to_string());
        }
        let ask = async {
            http_client()?.get(self.url("/models")).headers(self.listing_headers()).timeout(TIMEOUT).send().await
        };
        match ask.await {
            Err(error) => Readiness::Unusable(format!(
                "{}; check the network and the provider's base URL",
                error_chain(&error.without_url())
            )),
            Ok(response) if matches!(response.status().as_u16(), 400..=403) => {
                Readiness::Unusable(Refusal::read(response).await.sort(&name, self).message)
            }
            Ok(response) if !response.status().is_success() => Readiness::Doubtful(format!(
                "its list of models answered {}; check the provider's base URL",
                response.status()
            )),
            Ok(response) => {
                let listed: Value = response.json().await.unwrap_or_default();
                let mut ids =
                    listed["data"].as_array().into_iter().flatten().filter_map(|listed| listed["id"].as_str());
                // Providers add a prefix, a date or a tag to the name that they take.
                if ids.any(|id| id.contains(model)) {
                    Readiness::Ready("its provider lists it".to_owned())
                } else {
                    Readiness::Doubtful("its provider answers, but does not list it; check its name".to_owned())
                }
            }
        }
    }
}
