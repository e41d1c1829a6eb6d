//! Chat models, embeddings and vector collections for Tidegate workflows.
//!
//! A node asks [`Models`] for a role and gets text or a typed value. Every answer is recorded under
//! its step, so a retry or a takeover does not pay for it again.

mod builtin;
mod chat;
mod collections;
mod config;
mod cross_encoder;
mod embedder;
mod error;
mod hub;
mod probe;
mod prompts;
mod providers;

use std::sync::Arc;

pub use chat::{Chat, ChatModel, Reply};
#[cfg(any(test, fuzzing))]
pub use collections::properties;
pub use collections::{
    Change, Collection, Document, Embedded, Hit, Search, StoredDocument, StoredFile, migrate, pending_migrations,
    require_pgvector,
};
pub use config::{Chain, Choice, ModelFacts, ModelsConfig, PromptsConfig, ProviderConfig, Providers};
pub use cross_encoder::{CrossEncoder, Inference};
pub use embedder::{Embedder, Embedding};
pub use error::Error;
pub use probe::Readiness;
pub use prompts::{Prompt, PromptSet, PromptVersion, Prompts, Text};

/// The models of one process. Each loads on first use; clones share them.
#[derive(Clone)]
pub struct Models {
    roles: Arc<chat::Roles>,
    embedder: Embedder,
    reranker: CrossEncoder,
    inference: CrossEncoder,
    prompts: Arc<Prompts>,
}

impl Models {
    /// Checks `config`. Nothing is downloaded or loaded yet.
    pub fn new(config: &ModelsConfig) -> Result<Self, Error> {
        Ok(Self {
            roles: Arc::new(chat::Roles::new(config)?),
            embedder: Embedder::configured(config)?,
            reranker: CrossEncoder::new(&config.reranker)?,
            inference: CrossEncoder::new(&config.inference)?,
            prompts: Prompts::new(&config.prompts)?.into(),
        })
    }

    /// Uses `embedder` in place of the configured one, so that several `Models` hold one copy in memory.
    #[must_use]
    pub fn with_embedder(self, embedder: Embedder) -> Self {
        Self { embedder, ..self }
    }

    /// The chat model for `role`: its own if the config names one, or else the default.
    pub fn role(&self, role: &str) -> &ChatModel {
        self.roles.get(role)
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
}

const USER_AGENT: &str = concat!("tidegate/", env!("CARGO_PKG_VERSION"));
