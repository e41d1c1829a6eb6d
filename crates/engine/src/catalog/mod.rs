//! What is known of workflows without running them: their stored manifests, and the checks of values and of deploys.

pub mod captioning;
pub mod checks;
pub mod deploy;
pub mod difference;
pub mod fit;
pub mod known;
pub mod lookup;
pub mod patch;
pub mod rewriting;
pub mod schemas;
pub mod upgrade;
