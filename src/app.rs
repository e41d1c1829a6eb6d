//! Wires the crates together from the config.

use std::{
    cell::{Cell, RefCell},
    collections::HashMap,
    path::Path,
    sync::Arc,
    time::Duration,
};

use secrecy::ExposeSecret;
use tidegate_backtest::Gateway;
use tidegate_delivery::{Courier, CourierHandle};
use tidegate_embedded::Postgres;
use tidegate_engine::{Client, Definition, Engine, EngineBuilder, Error, Graph, RunId, ops::connect_pool};
use tidegate_models::Models;
use tidegate_pipelines::{Exit, Failure, Fetcher, Needs, Pipeline, Resources};
use tidegate_worker::Worker;

use crate::{arguments::Global, backtesting::Backtesting, config::Config, library::Library, pipelines::Pipelines};

/// Makes a program's own workflows, which belong to no pipeline.
pub type MakeWorkflows<'a> = Box<dyn FnOnce(&Resources) -> Result<Vec<Definition>, Error> + 'a>;

/// What a command has before it needs the database, so that bad input is refused without one.
pub struct App {
    pub config: Config,
    pub resources: Resources,
    pub pipelines: Pipelines,
    pub library: Library,
    pub backtesting: Arc<dyn Gateway>,
    pub json: bool,
    /// Those of `--app`.
    pub apps: Vec<String>,
    tenant: String,
    workflows: RefCell<Vec<Definition>>,
    /// How the engine treats stored manifests that differ from these.
    stance: Cell<fn(EngineBuilder) -> EngineBuilder>,
    /// By the name of a workflow.
    owners: HashMap<String, Pipeline>,
    engine: tokio::sync::OnceCell<Engine>,
}

impl App {
    pub fn new(
        config: Config,
        global: Global,
        pipelines: Pipelines,
        own_workflows: MakeWorkflows<'_>,
    ) -> Result<Self, Failure> {
        let fetcher = Fetcher::new(&config.fetch.allow_hosts, config.limits.fetched_bytes)
            .with_timeout(Duration::from_secs_f64(config.fetch.timeout_seconds))
            .with_contact(config.fetch.contact.as_deref())
            .with_proxy_as_guard(config.fetch.proxy_is_guard);
        let mut resources = Resources::new(Models::new(&config.models)?, fetcher.clone(), config.settings.clone());
        resources.public_url = config.delivery(&config.server.listen).public_url;
        let (mut workflows, mut owners) = (own_workflows(&resources)?, HashMap::new());
        // Workflows that belong to no pipeline may ask for any role or prompt.
        if workflows.is_empty() && global.apps.is_empty() && config.apps.is_empty() {
            pipelines.check_names(&config.models)?;
        }
        for pipeline in pipelines.iter() {
            for workflow in (pipeline.workflows)(&resources)? {
                owners.insert(workflow.graph().name.to_string(), *pipeline);
                workflows.push(workflow);
            }
        }
        let built_in = crate::BUILT_IN.iter().map(|pipeline| pipeline.name).collect();
        let backtesting = Arc::new(Backtesting { models: resources.models.clone(), owners: owners.clone(), built_in });
        workflows.push(tidegate_backtest::workflow(backtesting.clone())?);
        Ok(Self {
            backtesting,
            library: Library {
                embedder: resources.models.embedder().clone(),
                fetcher,
                importers: pipelines.importers(),
            },
            config,
            resources,
            pipelines,
            json: global.json,
            apps: global.apps,
            tenant: global.tenant,
            workflows: workflows.into(),
            stance: Cell::new(EngineBuilder::without_deploying),
            owners,
            engine: Default::default(),
        })
    }

    /// Adds `workflows` to the engine, which must not have been built yet.
    pub fn add_workflows(&self, workflows: Vec<Definition>) {
        self.workflows.borrow_mut().extend(workflows);
    }

    /// For a command that runs steps, before its engine is built: its manifests replace stored ones that are older, or with `roll_back` any.
    pub fn deploy(&self, roll_back: bool) {
        self.stance.set(if roll_back { EngineBuilder::rolling_back } else { std::convert::identity });
    }

    /// The one place where the engine gets its workflows. It needs no database.
    async fn builder(&self) -> Result<EngineBuilder, Failure> {
        let builder = self.stance.get()(Engine::builder().limits(self.config.limits));
        Ok(self.workflows.borrow().iter().cloned().fold(builder, EngineBuilder::workflow))
    }

    /// The engine with every workflow, on a database that is up to date.
    pub async fn engine(&self) -> Result<&Engine, Failure> {
        let connect = || async {
            let pool = connect_pool(&self.database_url().await?, self.config.database.pool_size).await?;
            let engine = self.builder().await?.with_pool(pool).await?;
            tidegate_models::migrate_if_possible(engine.pool()).await?;
            tidegate_apps::migrate(engine.pool()).await?;
            for tables in self.pipelines.tables() {
                tables.migrate(engine.pool()).await?;
            }
            Ok(engine)
        };
        self.engine.get_or_try_init(connect).await
    }

    /// A workflow's graph. Only one that this program lacks is looked for in the database, and only if there is one.
    pub async fn graph(&self, workflow: &str, version: Option<i32>) -> Result<Graph, Failure> {
        let held = self.builder().await?.graph(workflow, version).cloned();
        if held.is_err() && (self.config.database.url.is_some() || self.embedded()?.data_folder().exists()) {
            return Ok(self.engine().await?.manifest(workflow, version).await?);
        }
        Ok(held?)
    }

    pub fn embedded(&self) -> Result<Postgres, Failure> {
        let Some(home) = &self.config.database.home else {
            return Postgres::in_default_home().map_err(Failure::failed);
        };
        // No shell has seen a path in the config or in `.env`.
        let expanded = home.strip_prefix("~").ok().zip(dirs::home_dir()).map(|(rest, user_home)| user_home.join(rest));
        Postgres::in_home(expanded.as_ref().unwrap_or(home)).map_err(Failure::failed)
    }

    pub async fn database_url(&self) -> Result<String, Failure> {
        match &self.config.database.url {
            Some(url) => Ok(url.expose_secret().trim().to_owned()),
            None => self.embedded()?.start().await.map_err(Failure::failed),
        }
    }

    pub async fn client(&self) -> Result<Client, Failure> {
        Ok(self.engine().await?.tenant(&self.tenant).acting_as(&actor()))
    }

    pub async fn worker(&self) -> Result<Worker, Failure> {
        self.resources.models.retiring().iter().for_each(|warning| tracing::warn!("{warning}"));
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

    /// What a run of `workflow` needs, if it is a pipeline's. Of any other, nothing is known.
    pub fn needs(&self, workflow: &str) -> Result<Option<Needs>, Error> {
        self.owners.get(workflow).map(|pipeline| pipeline.needs_of(&self.resources, workflow)).transpose()
    }

    /// Downloads what `workflow` needs and checks its keys, so that neither fails a run halfway.
    pub async fn prepare_models(&self, workflow: &str) -> Result<(), Failure> {
        let (needs, models) = (self.needs(workflow)?.unwrap_or_default(), &self.resources.models);
        for role in needs.roles {
            models.role(role).prepare().await?;
        }
        if needs.embedder {
            models.embedder().prepare().await?;
        }
        if needs.inference {
            models.inference().prepare().await?;
        }
        if needs.reranker {
            models.reranker().prepare().await?;
        }
        Ok(())
    }

    /// Says that something was `done` to `run`, and how it goes on.
    pub fn taken_on(&self, done: &str, run: RunId) -> String {
        format!(
            "{done}. A worker takes the run on; if none is running:\n  {}",
            self.command(format_args!("resume {run}"))
        )
    }

    /// A command line that goes on in this tenant, and with these apps.
    pub fn command(&self, arguments: impl std::fmt::Display) -> String {
        let tenant = Some(("tenant", &self.tenant)).filter(|_| self.tenant != tidegate_engine::DEFAULT_TENANT);
        let flags = tenant.into_iter().chain(self.apps.iter().map(|app| ("app", app)));
        let flags: String =
            flags.map(|(flag, value)| format!(" --{flag} '{}'", value.replace('\'', r"'\''"))).collect();
        format!("{}{flags} {arguments}", program())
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
