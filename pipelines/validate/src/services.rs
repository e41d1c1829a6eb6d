//! What every step has at hand.

use tidegate_models::Models;
use tidegate_pipelines::{Fetcher, GateConfig};

use crate::profile::Profiles;

pub(crate) type Ctx = tidegate_engine::Ctx<Services>;

pub(crate) struct Services {
    pub models: Models,
    pub profiles: Profiles,
    pub gates: GateConfig,
    pub fetcher: Fetcher,
}
