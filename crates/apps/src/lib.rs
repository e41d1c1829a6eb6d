//! Workflows whose code is in another process: an app, such as a Python file.
//!
//! The worker starts the app, and speaks to it over a private socket as `docs/protocol.md` describes. Claims, leases,
//! commits and models stay here, so a node that blocks or crashes its interpreter holds up none of them.

mod calls;
mod code;
mod definitions;
mod hello;
mod import;
mod kit;
mod link;
mod pool;
mod process;
mod reload;
mod schema;
mod wire;

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use tidegate_engine::Definition;
use tidegate_models::Models;

use definitions::definitions;
pub use import::{ImportedThreads, ThreadSource, import_threads};
pub use kit::Kit;
use pool::Pool;
pub use schema::{migrate, pending_migrations};

/// Why an app cannot be served: the place, the cause and the remedy.
#[derive(Debug, Clone, thiserror::Error)]
#[error("{0}")]
pub struct Error(String);

/// What to start.
#[derive(Debug, Clone)]
pub struct Launch {
    /// Files or modules, as `--app` takes them. Each process loads all.
    pub names: Vec<String>,
    /// How many processes share the steps.
    pub processes: usize,
    /// Keeps what the app prints out of a command's own result.
    pub prints_to_stderr: bool,
    /// The settings of LangGraph graphs, by workflow. The package checks them.
    pub langgraph: serde_json::Map<String, serde_json::Value>,
}

/// Running apps. Their processes end once this and their [`Definition`]s are dropped, or this process ends in any way.
pub struct Apps {
    launch: Launch,
    pool: Arc<Pool>,
    models: Models,
}

impl Apps {
    /// Starts the processes, and waits until they have loaded the apps.
    pub async fn start(launch: Launch, models: Models) -> Result<Self, Error> {
        Ok(Self { pool: Pool::start(launch.clone()).await?, launch, models })
    }

    /// Their workflows, checked, for an engine.
    pub fn definitions(&self) -> Result<Vec<Definition>, Error> {
        definitions(&self.pool.hello, &self.pool, &self.models)
    }
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
