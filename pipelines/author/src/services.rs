//! What every step has at hand.

use tidegate_models::Models;

use crate::{config::AuthorConfig, search::WebSearch};

pub(crate) type Ctx = tidegate_engine::Ctx<Services>;

pub(crate) struct Services {
    pub models: Models,
    pub config: AuthorConfig,
    pub search: WebSearch,
    pub is_search_set_up: bool,
}
