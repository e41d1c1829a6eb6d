//! Chat models, embeddings and vector collections for Tidegate workflows.
//!
//! A node asks [`Models`] for a role and gets text or a typed value. Every answer is recorded under
//! its step, so a retry or a takeover does not pay for it again.

mod builtin;
mod chat;
mod collections;
mod config;
mod embedder;
mod error;
mod hub;
mod prompt;

use std::sync::Arc;

pub use chat::{Chat, ChatModel};
pub use collections::{Change, Collection, Document, Embedded, Hit, Search, migrate, require_pgvector};
pub use config::{ModelsConfig, ProviderConfig, Providers};
pub use embedder::{Embedder, Embedding};
pub use error::Error;
pub use prompt::Prompt;

/// The models of one process. Each loads on first use; clones share them.
#[derive(Clone)]
pub struct Models {
    roles: Arc<chat::Roles>,
    embedder: Embedder,
}

impl Models {
    /// Checks `config`. Nothing is downloaded or loaded yet.
    pub fn new(config: &ModelsConfig) -> Result<Self, Error> {
        Ok(Self { roles: Arc::new(chat::Roles::new(config)?), embedder: Embedder::new(&config.embeddings)? })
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

    /// The embedding model.
    pub fn embedder(&self) -> &Embedder {
        &self.embedder
    }
}

const USER_AGENT: &str = concat!("tidegate/", env!("CARGO_PKG_VERSION"));
