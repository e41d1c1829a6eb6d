//! Chat models, embeddings and vector collections for Tidegate workflows.
//!
//! A node asks [`Models`] for a role and gets text or a typed value. Every answer is recorded under
//! its step, so a retry or a takeover does not pay for it again.

mod builtin;
mod catalogue;
mod chat;
mod collections;
mod config;
mod cross_encoder;
mod embedder;
mod error;
mod exchange;
mod facts;
mod hosted;
mod http;
mod hub;
mod probe;
mod prompts;
mod protocols;
mod providers;
mod trial;
mod turns;

use std::sync::Arc;

use tidegate_engine::spend::Payer;

use chat::{link::Backend, own::Prices, roles::Roles};

pub use catalogue::Catalogue;
pub use chat::{
    Chat, ChatModel, Reply,
    own::{OwnCall, OwnOutcome, OwnRequest},
};
#[cfg(any(test, fuzzing))]
pub use collections::properties;
pub use collections::{
    Change, Collection, Document, Embedded, Hit, Search, StoredDocument, StoredFile, migrate, migrate_if_possible,
    pending_migrations, require_collections, require_pgvector,
};
pub use config::{Chain, Choice, ModelsConfig, PromptsConfig, ProviderConfig, Providers};
pub use cross_encoder::{CrossEncoder, Inference};
pub use embedder::{Embedder, Embedding};
pub use error::Error;
pub use exchange::message::{Message, Speaker, Tool, ToolCall};
pub use facts::{Effort, LongContext, ModelFacts};
pub use probe::Readiness;
pub use prompts::{Prompt, PromptSet, PromptVersion, Prompts, Text, Wish};
pub use protocols::Protocol;
pub use turns::take_turn;

/// The models of one process. Each loads on first use; clones share them.
#[derive(Clone)]
pub struct Models {
    roles: Arc<Roles>,
    embedder: Embedder,
    reranker: CrossEncoder,
    inference: CrossEncoder,
    prompts: Arc<Prompts>,
    prices: Arc<Prices>,
}

impl Models {
    /// Checks `config`. Nothing is downloaded or loaded yet.
    pub fn new(config: &ModelsConfig) -> Result<Self, Error> {
        let facts = catalogue::Facts::new(config);
        Ok(Self {
            roles: Arc::new(Roles::new(config, &facts)?),
            embedder: Embedder::configured(config, &facts)?,
            reranker: CrossEncoder::new(&config.reranker)?,
            inference: CrossEncoder::new(&config.inference)?,
            prompts: Prompts::new(&config.prompts)?.into(),
            prices: Prices::new(config).into(),
        })
    }

    /// Uses `embedder` in place of the configured one, so that several `Models` hold one copy in memory.
    #[must_use]
    pub fn with_embedder(self, embedder: Embedder) -> Self {
        Self { embedder, ..self }
    }

    /// The chat model for `role`: its own if the config names one, or else the default.
    pub fn role(&self, role: &str) -> &ChatModel {
        let payer = Payer::current();
        let Some(sandbox) = payer.as_ref().and_then(|payer| payer.step()?.sandbox()) else {
            return self.roles.get(role);
        };
        match trial::chain(sandbox, role).map(|chain| self.named(chain)) {
            Some(Ok(tried)) => return tried,
            Some(Err(error)) => drop(sandbox.stop(error)),
            None => {}
        }
        self.roles.get(role)
    }

    /// The chat model of a chain that the config need not name, such as one that a backtest tries.
    pub fn named(&self, chain: &str) -> Result<&ChatModel, Error> {
        self.roles.named(chain)
    }

    /// The models of `role`, with `model` tried first; `None` unless the config names it as a default, or in a role or a tier.
    /// A model that a backtest tries gives way to none.
    pub fn preferring(&self, role: &str, model: &str) -> Option<ChatModel> {
        self.roles.preferring(self.role(role), model)
    }

    /// The prompts.
    pub fn prompts(&self) -> &Prompts {
        &self.prompts
    }

    /// The embedding model.
    pub fn embedder(&self) -> &Embedder {
        &self.embedder
    }

    /// The model that scores how well a passage answers a query.
    pub fn reranker(&self) -> &CrossEncoder {
        &self.reranker
    }

    /// The model that judges whether one text follows from another.
    pub fn inference(&self) -> &CrossEncoder {
        &self.inference
    }

    /// Each chat model that some role may call, and a provider's embedding model, with what is known of it.
    pub fn in_use(&self) -> impl Iterator<Item = (&str, &ModelFacts)> {
        let chat = self.roles.in_use().map(|link| (link.name.as_str(), &link.facts));
        chat.chain(self.embedder.facts().map(|facts| (self.embedder.name(), facts)))
    }

    /// A warning for each of those that has retired, or does within 60 days.
    pub fn retiring(&self) -> Vec<String> {
        self.in_use().filter_map(|(name, facts)| Some(format!("{name}: {}", facts.retirement()?))).collect()
    }

    /// Each model that the config names, with how it stands. It costs nothing, and downloads nothing.
    pub async fn probe(&self) -> Vec<(String, Readiness)> {
        let chat = futures::future::join_all(self.roles.in_use().map(async |link| {
            let readiness = match &link.backend {
                Backend::Hosted(hosted) => hosted.endpoint.probe(&link.facts).await,
                Backend::BuiltIn(builtin) => builtin.source.probe(),
            };
            (link.name.clone(), readiness)
        }));
        let (mut found, embedder) = tokio::join!(chat, self.embedder.probe());
        found.push((self.embedder.name().to_owned(), embedder));
        found.extend([&self.reranker, &self.inference].map(|model| (model.name().to_owned(), model.probe())));
        found
    }
}
