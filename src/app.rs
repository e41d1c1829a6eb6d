//! Wires the crates together from the config.

use std::time::Duration;

use secrecy::ExposeSecret;
use tidegate_embedded::Postgres;
use tidegate_engine::{Client, Engine, connect_pool};
use tidegate_models::Models;
use tidegate_pipelines::{Fetcher, author};
use tidegate_worker::Worker;

use crate::{cli::Global, config::Config, failure::Failure};

/// What a command has before it needs the database, so that bad input is refused without one.
pub struct App {
    pub config: Config,
    pub models: Models,
    pub fetcher: Fetcher,
    pub json: bool,
    tenant: String,
    engine: tokio::sync::OnceCell<Engine>,
}

impl App {
    pub fn new(config: Config, global: Global) -> Result<Self, Failure> {
        let fetcher = Fetcher::new(&config.fetch.allow_hosts, config.limits.fetched_bytes);
        Ok(Self {
            models: Models::new(&config.models)?,
            fetcher,
            config,
            json: global.json,
            tenant: global.tenant,
            engine: Default::default(),
        })
    }

    pub fn embedded(&self) -> Result<Postgres, Failure> {
        Ok(self.config.database.home.as_ref().map_or_else(Postgres::in_default_home, Postgres::in_home)?)
    }

    pub async fn database_url(&self) -> Result<String, Failure> {
        match &self.config.database.url {
            Some(url) => Ok(url.expose_secret().trim().to_owned()),
            None => Ok(self.embedded()?.start().await?),
        }
    }

    /// The engine with every built-in workflow, on a database that is up to date.
    pub async fn engine(&self) -> Result<&Engine, Failure> {
        let connect = || async {
            let config = &self.config;
            let author = author::workflow(
                self.models.clone(),
                config.author.clone(),
                config.search.clone(),
                self.fetcher.clone(),
            )?;
            let pool = connect_pool(&self.database_url().await?, config.database.pool_size).await?;
            // First, so that a database that will not do is left as it was.
            tidegate_models::require_pgvector(&pool).await?;
            let engine = Engine::builder().limits(config.limits).workflow(author).with_pool(pool).await?;
            tidegate_models::migrate(engine.pool()).await?;
            Ok(engine)
        };
        self.engine.get_or_try_init(connect).await
    }

    pub async fn client(&self) -> Result<Client, Failure> {
        Ok(self.engine().await?.tenant(&self.tenant))
    }

    pub async fn worker(&self) -> Result<Worker, Failure> {
        let settings = &self.config.worker;
        let worker = Worker::new(self.engine().await?.clone()).concurrency(settings.concurrency);
        Ok(worker
            .lease(Duration::from_secs_f64(settings.lease_seconds))
            .poll_interval(Duration::from_millis(settings.poll_milliseconds)))
    }

    /// Downloads what `workflow` needs and checks its keys, so that neither fails a run halfway.
    pub async fn prepare_models(&self, workflow: &str) -> Result<(), Failure> {
        if workflow == author::NAME {
            self.models.role(author::RESEARCH_ROLE).prepare().await?;
            self.models.role(author::DRAFT_ROLE).prepare().await?;
            self.models.embedder().prepare().await?;
        }
        Ok(())
    }

    /// A command line that goes on in this tenant.
    pub fn command(&self, arguments: impl std::fmt::Display) -> String {
        match self.tenant.as_str() {
            tidegate_engine::DEFAULT_TENANT => format!("tidegate {arguments}"),
            tenant => format!("tidegate --tenant '{}' {arguments}", tenant.replace('\'', r"'\''")),
        }
    }

    /// Tells workers in other processes of what this one wrote.
    pub async fn finish(&self) {
        if let Some(engine) = self.engine.get() {
            let _ = tokio::time::timeout(Duration::from_secs(1), engine.flush()).await;
        }
    }
}
