//! Finding out whether each configured model could be used, at no cost and with no download.

use std::time::Duration;

use chrono::NaiveDate;
use serde_json::Value;
use tidegate_engine::error_chain;
use tidegate_sources::fetch::read_up_to;

use crate::{
    facts::ModelFacts,
    http::client,
    hub::Source,
    protocols::{Dialect, Protocol},
    providers::{Endpoint, refusal::Refusal},
};

const TIMEOUT: Duration = Duration::from_secs(10);
const LONGEST_LIST: usize = 16 << 20;

/// How a model stands. Each text says what was found and, unless it is ready, what to do.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub enum Readiness {
    /// It can be used.
    Ready(String),
    /// It probably can, or can after a download, or only for some weeks more.
    Doubtful(String),
    /// It cannot.
    Unusable(String),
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
    /// The provider's own date of retirement wins over the catalogue's.
    pub(crate) async fn probe(&self, facts: &ModelFacts) -> Readiness {
        let listed = self.listed().await;
        let day = |entry: &Value| {
            entry["shutdown_date"].as_str().or(entry["retires_at"].as_str())?.get(..10)?.parse::<NaiveDate>().ok()
        };
        let facts = ModelFacts { retires: listed.as_ref().ok().and_then(day).or(facts.retires), ..facts.clone() };
        match (listed, facts.retirement()) {
            (Ok(_), None) => Readiness::Ready("its provider lists it".to_owned()),
            (Ok(_), Some(retirement)) => Readiness::Doubtful(retirement),
            (Err(Readiness::Unusable(found)), Some(retirement)) => {
                Readiness::Unusable(format!("{found}. Also, {retirement}"))
            }
            (Err(Readiness::Doubtful(found)), Some(retirement)) => {
                Readiness::Doubtful(format!("{found}. Also, {retirement}"))
            }
            (Err(found), _) => found,
        }
    }

    /// Its entry in the provider's list of models, which no provider charges for.
    async fn listed(&self) -> Result<Value, Readiness> {
        self.check().map_err(|error| Readiness::Unusable(error.to_string()))?;
        let access = self.access().await.map_err(|failure| Readiness::Unusable(failure.message))?;
        let path = match self.protocol {
            _ if self.dialect == Dialect::Vertex => {
                return Err(Readiness::Doubtful(
                    "it is set up, but only a call can show that the project has it".to_owned(),
                ));
            }
            Protocol::Messages => "/models?limit=1000",
            Protocol::Gemini => "/models?pageSize=1000",
            Protocol::Chat | Protocol::Responses => "/models",
        };
        let unreachable = |error: reqwest::Error| {
            Readiness::Unusable(format!(
                "{}; check the network and the provider's base URL",
                error_chain(&error.without_url())
            ))
        };
        let request = client().map_err(unreachable)?.get(self.url(path)).headers(access.headers).timeout(TIMEOUT);
        let response = request.send().await.map_err(unreachable)?;
        if matches!(response.status().as_u16(), 400..=403) {
            return Err(Readiness::Unusable(
                Refusal::read(response).await.sort(&self.name, self.preset, &access.secret).message,
            ));
        }
        if !response.status().is_success() {
            let status = response.status();
            return Err(Readiness::Doubtful(format!(
                "its list of models answered {status}; check the provider's base URL"
            )));
        }
        let list: Value =
            serde_json::from_slice(&read_up_to(response, LONGEST_LIST).await.map_err(unreachable)?).unwrap_or_default();
        let entries = list["data"].as_array().or(list["models"].as_array()).into_iter().flatten();
        // Providers add a prefix, a date or a tag to the name that they take.
        let lengths = entries.filter_map(|entry| {
            let id = entry["id"].as_str().or(entry["name"].as_str())?;
            let (_, added) = id.rsplit_once(&self.model)?;
            let is_date = added
                .strip_prefix('-')
                .is_some_and(|date| date.len() > 3 && date.bytes().all(|byte| byte.is_ascii_digit() || byte == b'-'));
            (added.is_empty() || is_date || added.starts_with([':', '@']) || added.ends_with(".gguf"))
                .then_some((id.len(), entry))
        });
        let nearest = lengths.min_by_key(|(length, _)| *length).map(|(_, entry)| entry.clone());
        nearest
            .ok_or_else(|| Readiness::Doubtful("its provider answers, but does not list it; check its name".to_owned()))
    }
}
