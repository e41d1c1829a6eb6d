//! What workflows are made from.

use tidegate_models::Models;
use tidegate_sources::Fetcher;

use crate::settings::Settings;

/// What the config gives a program's workflows.
#[derive(Clone)]
#[non_exhaustive]
pub struct Resources {
    /// Chat models, embeddings and prompts.
    pub models: Models,
    /// For pages, feeds and [`documents::read`](crate::documents::read).
    pub fetcher: Fetcher,
    /// The pipelines' sections of the config.
    pub settings: Settings,
    /// The address at which people reach the server, for links. Empty if that is not known.
    pub public_url: String,
}

impl Resources {
    /// Resources as given. The `tidegate` command makes its own from the config; a test may use this.
    pub fn new(models: Models, fetcher: Fetcher, settings: Settings) -> Self {
        Self { models, fetcher, settings, public_url: String::new() }
    }
}
