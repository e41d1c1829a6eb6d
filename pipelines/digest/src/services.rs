//! What every step has at hand.

use tidegate_models::Models;
use tidegate_pipelines::Fetcher;

use crate::config::DigestConfig;

pub(crate) type Ctx = tidegate_engine::Ctx<Services>;

pub(crate) struct Services {
    pub models: Models,
    pub config: DigestConfig,
    /// For the feeds in a run's input.
    pub guarded: Fetcher,
    /// For those in the config, which may be on private hosts.
    pub trusting: Fetcher,
}
