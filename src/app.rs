//! Wires the crates together from the config.

use std::{cell::Cell, path::Path, time::Duration};

use secrecy::ExposeSecret;
use tidegate_delivery::{Courier, CourierHandle};
use tidegate_embedded::Postgres;
use tidegate_engine::{Client, Definition, Engine, EngineBuilder, Error, Graph, ops::connect_pool};
use tidegate_models::Models;
use tidegate_pipelines::{BUILT_IN, Fetcher, author, digest, research, study, validate};
use tidegate_worker::Worker;

use crate::{
    cli::Global,
    config::Config,
    failure::{Exit, Failure},
};

/// What the config gives a program's own workflows.
#[non_exhaustive]
pub struct Resources {
    /// Chat models, embeddings and prompts.
    pub models: Models,
    /// For [`tidegate_pipelines::documents::read`].
    pub fetcher: Fetcher,
}

/// What a command has before it needs the database, so that bad input is refused without one.
pub struct App {
    pub config: Config,
    pub models: Models,
    pub fetcher: Fetcher,
    pub json: bool,
    tenant: String,
    builder: Cell<Option<EngineBuilder>>,
    engine: tokio::sync::OnceCell<Engine>,
}

impl App {
    pub fn new(
        config: Config,
        global: Global,
        own_workflows: impl FnOnce(&Resources) -> Result<Vec<Definition>, Error>,
    ) -> Result<Self, Failure> {
        let models = Models::new(&config.models)?;
        let fetcher = Fetcher::new(&config.fetch.allow_hosts, config.limits.fetched_bytes);
        let fetcher = fetcher.with_timeout(Duration::from_secs_f64(config.fetch.timeout_seconds));
        let fetcher =
            fetcher.with_contact(config.fetch.contact.as_deref()).with_proxy_as_guard(config.fetch.proxy_is_guard);
        let mut workflows = own_workflows(&Resources { models: models.clone(), fetcher: fetcher.clone() })?;
        if workflows.is_empty() {
            config.check_roles()?;
            let is_known = |name: &&String| crate::commands::built_in_prompts().any(|prompt| prompt.name() == *name);
            if let Some(unknown) = config.models.prompts.hub.keys().find(|name| !is_known(name)) {
                return Err(crate::commands::no_such_prompt(unknown));
            }
        }
        workflows.push(author::workflow(
            models.clone(),
            config.author.clone(),
            config.search.clone(),
            fetcher.clone(),
        )?);
        workflows.push(digest::workflow(models.clone(), config.digest.clone(), fetcher.clone())?);
        workflows.push(research::workflow(models.clone(), config.research.clone(), fetcher.clone())?);
        workflows.push(research::claims_workflow(models.clone(), config.research.clone())?);
        workflows.push(study::workflow(models.clone(), config.study.clone())?);
        workflows.push(validate::workflow(models.clone(), config.validate.clone(), fetcher.clone())?);
        workflows.push(validate::site_workflow(config.validate.clone(), fetcher.clone())?);
        let builder = workflows.into_iter().fold(Engine::builder().limits(config.limits), EngineBuilder::workflow);
        Ok(Self {
            models,
            fetcher,
            config,
            json: global.json,
            tenant: global.tenant,
            builder: Some(builder).into(),
            engine: Default::default(),
        })
    }

    pub fn embedded(&self) -> Result<Postgres, Failure> {
        let Some(home) = &self.config.database.home else {
            return Ok(Postgres::in_default_home()?);
        };
        // No shell has seen a path in the config or in `.env`.
        let expanded = home.strip_prefix("~").ok().zip(dirs::home_dir()).map(|(rest, user_home)| user_home.join(rest));
        Ok(Postgres::in_home(expanded.as_ref().unwrap_or(home))?)
    }

    /// A workflow's graph. It needs no database.
    pub fn graph(&self, workflow: &str, version: Option<i32>) -> Result<Graph, Failure> {
        Ok(self.take_builder()?.graph(workflow, version)?.clone())
    }

    /// Adds `workflows` to the engine, which must not have connected yet.
    pub fn add_workflows(&self, workflows: Vec<Definition>) -> Result<(), Failure> {
        self.builder.set(Some(workflows.into_iter().fold(self.take_builder()?, EngineBuilder::workflow)));
        Ok(())
    }

    fn take_builder(&self) -> Result<EngineBuilder, Failure> {
        self.builder
            .take()
            .ok_or_else(|| Failure::failed("the workflows could not be registered; run the command again"))
    }

    pub async fn database_url(&self) -> Result<String, Failure> {
        match &self.config.database.url {
            Some(url) => Ok(url.expose_secret().trim().to_owned()),
            None => Ok(self.embedded()?.start().await?),
        }
    }

    /// The engine with every workflow, on a database that is up to date.
    pub async fn engine(&self) -> Result<&Engine, Failure> {
        let connect = || async {
            let config = &self.config;
            let pool = connect_pool(&self.database_url().await?, config.database.pool_size).await?;
            // First, so that a database that will not do is left as it was.
            tidegate_models::require_pgvector(&pool).await?;
            let engine = self.take_builder()?.with_pool(pool).await?;
            tidegate_models::migrate(engine.pool()).await?;
            tidegate_pipelines::migrate(engine.pool()).await?;
            Ok(engine)
        };
        self.engine.get_or_try_init(connect).await
    }

    pub async fn client(&self) -> Result<Client, Failure> {
        Ok(self.engine().await?.tenant(&self.tenant).acting_as(&actor()))
    }

    pub async fn worker(&self) -> Result<Worker, Failure> {
        self.models.retiring().iter().for_each(|warning| tracing::warn!("{warning}"));
        let settings = &self.config.worker;
        let worker = Worker::new(self.engine().await?.clone()).concurrency(settings.concurrency);
        Ok(worker
            .when_stalled(|| std::process::exit(Exit::Failed as i32))
            .lease(Duration::from_secs_f64(settings.lease_seconds))
            .poll_interval(Duration::from_millis(settings.poll_milliseconds)))
    }

    /// Links lead to `server.public_url`, or else to the server at `address`.
    pub fn courier(&self, address: &str) -> Result<Courier, Failure> {
        Ok(Courier::new(&self.config.delivery(address), &self.tenant)?)
    }

    /// It leads where the links of a courier do. Its secret is in the fragment, which reaches no proxy's log.
    pub async fn sign_in_link(&self, address: &str) -> Result<String, Failure> {
        let secret = self.client().await?.sign_in_link(&actor()).await?;
        Ok(format!("{}/sign-in#{secret}", self.config.delivery(address).public_url.trim_end_matches('/')))
    }

    pub async fn start_courier(&self) -> Result<CourierHandle, Failure> {
        Ok(self.courier(&self.config.server.listen)?.start(self.engine().await?).await?)
    }

    /// Downloads what `workflow` needs and checks its keys, so that neither fails a run halfway.
    pub async fn prepare_models(&self, workflow: &str) -> Result<(), Failure> {
        let judges = [research::NAME, research::CLAIMS_NAME].contains(&workflow);
        let (judge, infers) = (self.config.research.judge, judges && self.config.research.judge.infers());
        let mut roles = match workflow {
            research::NAME => vec![research::PLAN_ROLE, research::REPORT_ROLE],
            // These never ask the trial model, so it is not downloaded for them.
            validate::NAME | validate::SITE_NAME => Vec::from_iter(
                [validate::CHECKER_ROLE, validate::JUDGE_ROLE]
                    .into_iter()
                    .filter(|role| !self.models.role(role).is_builtin()),
            ),
            _ => BUILT_IN
                .iter()
                .filter(|pipeline| pipeline.name == workflow)
                .flat_map(|pipeline| pipeline.roles)
                .copied()
                .collect(),
        };
        roles.extend(judge.chat_role(&self.models, research::REPORT_ROLE).filter(|_| judges));
        for role in roles {
            self.models.role(role).prepare().await?;
        }
        if [author::NAME, research::NAME].contains(&workflow)
            || workflow == digest::NAME && self.config.digest.embeddings
        {
            self.models.embedder().prepare().await?;
        }
        if infers {
            self.models.inference().prepare().await?;
        }
        if workflow == research::NAME || infers {
            self.models.reranker().prepare().await?;
        }
        Ok(())
    }

    /// A command line that goes on in this tenant.
    pub fn command(&self, arguments: impl std::fmt::Display) -> String {
        let program = program();
        match self.tenant.as_str() {
            tidegate_engine::DEFAULT_TENANT => format!("{program} {arguments}"),
            tenant => format!("{program} --tenant '{}' {arguments}", tenant.replace('\'', r"'\''")),
        }
    }

    /// Tells workers in other processes of what this one wrote.
    pub async fn finish(&self) {
        if let Some(engine) = self.engine.get() {
            let _ = tokio::time::timeout(Duration::from_secs(1), engine.flush()).await;
        }
    }
}

/// The name that this process was started by.
pub fn program() -> String {
    let started_as = std::env::args_os().next().unwrap_or_default();
    Path::new(&started_as).file_name().map_or("tidegate".to_owned(), |name| name.to_string_lossy().into_owned())
}

/// Whoever can run this command can reach the database, so the login name is a record, not a proof.
pub fn actor() -> String {
    let login = ["USER", "LOGNAME"].iter().find_map(|name| std::env::var(name).ok().filter(|login| !login.is_empty()));
    login.map_or("cli".to_owned(), |login| format!("cli:{login}"))
}
