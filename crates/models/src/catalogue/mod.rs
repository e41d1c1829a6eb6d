//! The table of models' prices, sizes, abilities and retirement dates.

mod litellm;

use std::{cell::OnceCell, collections::BTreeMap, fs, io::ErrorKind, path::Path, sync::LazyLock, time::Duration};

use chrono::{NaiveDate, Utc};
use serde::{Deserialize, Serialize};
use tidegate_engine::error_chain;
use tidegate_sources::fetch::read_up_to;

use crate::{config::ModelsConfig, error::Error, facts::ModelFacts, http::client};

const LARGEST_TABLE: usize = 64 << 20;

static BUILT_IN: LazyLock<Result<Catalogue, toml::de::Error>> =
    LazyLock::new(|| toml::from_str(include_str!("../../models.toml")));

/// Facts by `provider/model`, as of a day.
#[derive(Debug, Clone, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Catalogue {
    /// When it was made.
    pub date: NaiveDate,
    /// Its models.
    pub models: BTreeMap<String, ModelFacts>,
}

impl Catalogue {
    /// Where LiteLLM keeps its table.
    pub const SOURCE: &str =
        "https://raw.githubusercontent.com/BerriAI/litellm/main/model_prices_and_context_window.json";

    /// A catalogue of today, from LiteLLM's table at `source`: an address or a file.
    pub async fn from_litellm(source: &str) -> Result<Self, Error> {
        let refuse = |cause: String| {
            Error::Config(format!(
                "cannot read {source}: {cause}; give the address or the path of LiteLLM's model_prices_and_context_window.json"
            ))
        };
        let bytes = if source.starts_with("http://") || source.starts_with("https://") {
            let download = async {
                let response = client()?.get(source).timeout(Duration::from_secs(120)).send().await?;
                read_up_to(response.error_for_status()?, LARGEST_TABLE).await
            };
            download.await.map_err(|error| refuse(error_chain(&error.without_url())))?
        } else {
            fs::read(source).map_err(|error| refuse(error.to_string()))?
        };
        let table = serde_json::from_slice(&bytes).map_err(|error| refuse(error.to_string()))?;
        let date = Utc::now().date_naive();
        match litellm::convert(&table, date) {
            models if models.is_empty() => Err(refuse("it prices no model of a provider that Tidegate has".to_owned())),
            models => Ok(Self { date, models }),
        }
    }

    /// Writes it to `path`, whole or not at all.
    pub fn save(&self, path: &Path) -> Result<(), Error> {
        let mut text = format!(
            "# Made by `tidegate models update` from LiteLLM's table of models (github.com/BerriAI/litellm, MIT licence).\n\
             # Prices are list prices, in US dollars for a million tokens. Put your own under `[models.known]` in the config.\n\n\
             date = \"{}\"\n\n[models]\n",
            self.date
        );
        for (name, facts) in &self.models {
            text.push_str(&format!("{} = ", toml::Value::from(name.as_str())));
            facts
                .serialize(toml::ser::ValueSerializer::new(&mut text))
                .map_err(|error| Error::Config(error.to_string()))?;
            text.push('\n');
        }
        let unfinished = path.with_extension("new");
        fs::write(&unfinished, text).and_then(|()| fs::rename(&unfinished, path)).map_err(|error| {
            Error::Config(format!("cannot write {}: {error}; check its folder and its permissions", path.display()))
        })
    }

    /// The built-in one and the one at `path`, if there is one. Of the two, the newer speaks for a model that both have.
    fn current(path: &Path) -> Result<Self, Error> {
        let built_in = BUILT_IN.clone().map_err(|error| Error::Config(format!("models.toml: {error}")))?;
        let refuse = |cause: &str| {
            Error::Config(format!(
                "cannot read {}: {cause}; delete it, and make it anew with `tidegate models update`",
                path.display()
            ))
        };
        let own: Self = match fs::read_to_string(path) {
            Err(error) if error.kind() == ErrorKind::NotFound => return Ok(built_in),
            Err(error) => return Err(refuse(&error.to_string())),
            Ok(text) => toml::from_str(&text).map_err(|error| refuse(error.message()))?,
        };
        if let Some((name, fault)) = own.models.iter().find_map(|(name, facts)| Some((name, facts.fault()?))) {
            return Err(refuse(&format!("{name}: {fault}")));
        }
        let (mut older, newer) = if own.date < built_in.date { (own, built_in) } else { (built_in, own) };
        older.models.extend(newer.models);
        Ok(Self { date: newer.date, models: older.models })
    }
}

/// The config's facts over the catalogue's, which is read only if a hosted model is named.
pub(crate) struct Facts<'a> {
    config: &'a ModelsConfig,
    catalogue: OnceCell<Catalogue>,
}

impl<'a> Facts<'a> {
    pub fn new(config: &'a ModelsConfig) -> Self {
        Self { config, catalogue: OnceCell::new() }
    }

    pub fn of(&self, name: &str) -> Result<ModelFacts, Error> {
        let catalogue = match self.catalogue.get() {
            Some(catalogue) => catalogue,
            None => Catalogue::current(&self.config.catalogue).map(|read| self.catalogue.get_or_init(|| read))?,
        };
        let [own, listed] =
            [&self.config.known, &catalogue.models].map(|facts| facts.get(name).cloned().unwrap_or_default());
        Ok(own.or(listed))
    }
}
