//! Settings of `study`.

use serde::Deserialize;
use tidegate_engine::Error;

use crate::GateConfig;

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

impl StudyConfig {
    /// Refuses a value out of range, naming its key.
    pub fn check(&self) -> Result<(), Error> {
        self.gates.check().map_err(|error| error.within("study.gates"))
    }
}
