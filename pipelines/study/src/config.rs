//! Settings of `study`.

use serde::Deserialize;
use tidegate_engine::Error;
use tidegate_pipelines::{GateConfig, settings::Section};

/// Settings of `study`.
#[derive(Debug, Clone, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct StudyConfig {
    /// For how many days a finished study is served again.
    pub cache_days: u32,
    /// What holds at its gate.
    pub gates: GateConfig,
}

impl Default for StudyConfig {
    fn default() -> Self {
        Self { cache_days: 30, gates: GateConfig::default() }
    }
}

impl Section for StudyConfig {
    const NAME: &'static str = "study";

    fn check(&self) -> Result<(), Error> {
        self.gates.check().map_err(|error| error.within("study.gates"))
    }
}
