//! Settings of `author`.

use secrecy::SecretString;
use serde::Deserialize;
use tidegate_engine::Error;
use tidegate_pipelines::{GateConfig, judge::JudgeKind, settings::Section};
use url::Url;

/// What an article must meet.
#[derive(Debug, Clone, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct AuthorConfig {
    /// A topic whose cosine similarity to an earlier one is at least this opens `duplicate_warning`.
    pub duplicate_threshold: f64,
    /// The fewest words of prose that a draft may have.
    pub min_word_count: usize,
    /// The address of an article that was published here, for links to it. `{slug}` stands for its slug.
    pub post_url: String,
    /// Who judges the facts of a draft.
    pub judge: JudgeKind,
    /// What holds at each gate.
    pub gates: GateConfig,
}

impl Default for AuthorConfig {
    fn default() -> Self {
        Self {
            duplicate_threshold: 0.85,
            min_word_count: 800,
            post_url: "../{slug}/".to_owned(),
            judge: JudgeKind::default(),
            gates: GateConfig::default(),
        }
    }
}

impl AuthorConfig {
    /// The address of a post in the log, which has its `url` if it was imported and its `slug` if it was written here.
    pub(crate) fn address_of(&self, url: Option<&str>, slug: Option<&str>) -> Option<String> {
        url.map(str::to_owned).or_else(|| slug.map(|slug| self.post_url.replace("{slug}", slug)))
    }
}

impl Section for AuthorConfig {
    const NAME: &'static str = "author";
    const VARIABLES: &'static [(&'static str, &'static str)] =
        &[("DUPLICATE_THRESHOLD", "duplicate_threshold"), ("MIN_WORD_COUNT", "min_word_count")];

    fn check(&self) -> Result<(), Error> {
        if !(0.0..=1.0).contains(&self.duplicate_threshold) {
            return Err(Error::invalid(
                "author.duplicate_threshold",
                "is a cosine similarity; give a number from 0 to 1, such as 0.85",
            ));
        }
        if self.min_word_count > 20_000 {
            return Err(Error::invalid("author.min_word_count", "must be at most 20000"));
        }
        if !self.post_url.contains("{slug}")
            || self.post_url.contains(|sign: char| sign.is_whitespace() || "<>".contains(sign))
        {
            return Err(Error::invalid(
                "author.post_url",
                "must be an address with {slug} in it, such as https://example.com/{slug}/",
            ));
        }
        self.gates.check().map_err(|error| error.within("author.gates"))
    }
}

/// Where research looks, for a run that brings no sources of its own.
#[derive(Debug, Clone, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct SearchConfig {
    /// Without this: Exa if it has a key, else SearXNG if it has an address, else the collection `sources` if it holds
    /// any, else Wikipedia.
    pub provider: Option<SearchProvider>,
    /// How many results to ask for. A broad topic gets half as many again.
    pub results: usize,
    /// The key for Exa.
    pub exa_api_key: Option<SecretString>,
    /// Replaces Exa's address.
    pub exa_base_url: Option<Url>,
    /// The address of a SearXNG instance.
    pub searxng_base_url: Option<Url>,
    /// Replaces the Wikipedia of the run's language, with any MediaWiki.
    pub wikipedia_base_url: Option<Url>,
}

impl Default for SearchConfig {
    fn default() -> Self {
        Self {
            provider: None,
            results: 8,
            exa_api_key: None,
            exa_base_url: None,
            searxng_base_url: None,
            wikipedia_base_url: None,
        }
    }
}

/// A place to search.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum SearchProvider {
    /// Exa, with a key.
    Exa,
    /// A SearXNG instance with JSON turned on.
    Searxng,
    /// Wikipedia.
    Wikipedia,
    /// The collection `sources`.
    Local,
}

impl Section for SearchConfig {
    const NAME: &'static str = "search";
    const VARIABLES: &'static [(&'static str, &'static str)] =
        &[("EXA_API_KEY", "exa_api_key"), ("EXA_BASE_URL", "exa_base_url"), ("SEARXNG_BASE_URL", "searxng_base_url")];

    fn check(&self) -> Result<(), Error> {
        match self.provider() {
            SearchProvider::Exa if self.exa_api_key.is_none() => {
                Err(Error::invalid("search.provider", "Exa needs a key; set EXA_API_KEY"))
            }
            SearchProvider::Searxng if self.searxng_base_url.is_none() => {
                Err(Error::invalid("search.provider", "SearXNG needs an address; set SEARXNG_BASE_URL"))
            }
            _ if !(1..=50).contains(&self.results) => Err(Error::invalid("search.results", "must be from 1 to 50")),
            _ => Ok(()),
        }
    }
}

impl SearchConfig {
    /// Whether a place to search was named, or given a key or an address.
    pub(super) fn is_set_up(&self) -> bool {
        self.provider.is_some() || self.provider() != SearchProvider::Wikipedia
    }

    pub(super) fn provider(&self) -> SearchProvider {
        match self.provider {
            Some(provider) => provider,
            None if self.exa_api_key.is_some() => SearchProvider::Exa,
            None if self.searxng_base_url.is_some() => SearchProvider::Searxng,
            None => SearchProvider::Wikipedia,
        }
    }
}
