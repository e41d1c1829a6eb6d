//! Settings of `validate`.

use std::path::PathBuf;

use serde::Deserialize;
use tidegate_engine::Error;
use tidegate_pipelines::{GateConfig, settings::Section};

/// Settings of `validate`.
#[derive(Debug, Clone, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct ValidateConfig {
    /// A folder in which `NAME.toml` adds the profile `NAME`, or changes the built-in one.
    pub profiles: Option<PathBuf>,
    /// The most pages that a sitemap may list.
    pub most_pages: usize,
    /// What holds at its gate.
    pub gates: GateConfig,
}

impl Default for ValidateConfig {
    fn default() -> Self {
        Self { profiles: None, most_pages: 2000, gates: GateConfig::default() }
    }
}

impl Section for ValidateConfig {
    const NAME: &'static str = "validate";

    fn check(&self) -> Result<(), Error> {
        self.gates.check().map_err(|error| error.within("validate.gates"))
    }
}
