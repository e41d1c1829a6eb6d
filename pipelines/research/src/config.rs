//! Settings of `research`.

use secrecy::SecretString;
use serde::Deserialize;
use tidegate_engine::Error;
use tidegate_pipelines::{GateConfig, judge::JudgeKind, settings::Section};
use url::Url;

/// Where works are searched for, and who judges claims.
#[derive(Debug, Clone, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct ResearchConfig {
    /// Who judges claims.
    pub judge: JudgeKind,
    /// A free key gives ten times the searches.
    pub openalex_api_key: Option<SecretString>,
    /// Replaces OpenAlex's usual address.
    pub openalex_base_url: Option<Url>,
    /// Replaces arXiv's usual address.
    pub arxiv_base_url: Option<Url>,
    /// The time between two requests to arXiv, across all workers. Under 3 is only for another address.
    pub arxiv_seconds: f64,
    /// How many works each query asks each service for.
    pub results: u32,
    /// The cosine similarity to the question from which a work is relevant.
    pub relevance_floor: f64,
    /// Whether open-access papers are fetched and read, where an input does not say.
    pub full_text: bool,
    /// Whether a person vets the sources and the outline of every run, whatever its input says.
    pub review: bool,
    /// What holds at that gate.
    pub gates: GateConfig,
}

/// What arXiv's terms ask for.
const ARXIV_SECONDS: f64 = 3.0;

impl Default for ResearchConfig {
    fn default() -> Self {
        Self {
            judge: JudgeKind::default(),
            openalex_api_key: None,
            openalex_base_url: None,
            arxiv_base_url: None,
            arxiv_seconds: ARXIV_SECONDS,
            results: 10,
            relevance_floor: 0.4,
            full_text: true,
            review: false,
            gates: GateConfig::default(),
        }
    }
}

impl Section for ResearchConfig {
    const NAME: &'static str = "research";
    const VARIABLES: &'static [(&'static str, &'static str)] = &[
        ("OPENALEX_API_KEY", "openalex_api_key"),
        ("OPENALEX_BASE_URL", "openalex_base_url"),
        ("ARXIV_BASE_URL", "arxiv_base_url"),
    ];

    fn check(&self) -> Result<(), Error> {
        let least_seconds = if self.arxiv_base_url.is_some() { 0.0 } else { ARXIV_SECONDS };
        if !(least_seconds..=3600.0).contains(&self.arxiv_seconds) {
            Err(Error::invalid("research.arxiv_seconds", format!("must be from {least_seconds} to 3600")))
        } else if !(1..=100).contains(&self.results) {
            Err(Error::invalid("research.results", "must be from 1 to 100"))
        } else if !(-1.0..=1.0).contains(&self.relevance_floor) {
            Err(Error::invalid("research.relevance_floor", "must be from -1 to 1"))
        } else {
            self.gates.check().map_err(|error| error.within("research.gates"))
        }
    }
}
