//! What every step has at hand.

use tidegate_models::Models;

use crate::{config::ResearchConfig, scholarly::Library};

pub(crate) type Ctx = tidegate_engine::Ctx<Services>;

pub(crate) struct Services {
    pub models: Models,
    pub config: ResearchConfig,
    pub library: Library,
}
