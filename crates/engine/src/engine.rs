//! Joins workflows to a database.

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::Arc,
};

use sqlx::PgPool;

use crate::{
    Client, Definition, Error, Graph, Limits, closest, deploy,
    hints::Hints,
    json,
    store::{self, lines::Lines},
};

/// The tenant of an installation that names none.
pub const DEFAULT_TENANT: &str = "default";

/// The most connections that [`EngineBuilder::connect`] opens. A worker adds one for its lease.
pub const DEFAULT_POOL_SIZE: u32 = 9;

/// Workflows and the database that holds their runs. Clones share everything.
#[derive(Clone)]
pub struct Engine(Arc<Shared>);

struct Shared {
    pool: PgPool,
    limits: Limits,
    workflows: BTreeMap<(String, i32), Arc<Definition>>,
    hints: Hints,
    lines: Lines,
}

/// Collects what an [`Engine`] needs.
#[must_use]
pub struct EngineBuilder {
    limits: Limits,
    workflows: Vec<Definition>,
}

impl EngineBuilder {
    /// Adds a workflow. With several versions of one name, new runs take the highest.
    pub fn workflow(mut self, definition: Definition) -> Self {
        self.workflows.push(definition);
        self
    }

    /// Replaces the default limits.
    pub fn limits(self, limits: Limits) -> Self {
        Self { limits, ..self }
    }

    /// The graph of `workflow` at `version`, or at its highest.
    pub fn graph(&self, workflow: &str, version: Option<i32>) -> Result<&Graph, Error> {
        Ok(&find(self.workflows.iter(), workflow, version)?.graph)
    }

    /// Connects to the Postgres at `url`, and creates or upgrades the schema `tidegate`.
    pub async fn connect(self, url: &str) -> Result<Engine, Error> {
        let pool = store::connect_pool(url, DEFAULT_POOL_SIZE).await?;
        self.with_pool(pool).await
    }

    /// Like [`connect`](Self::connect), on a pool of the caller's. One connection is kept for listening.
    pub async fn with_pool(self, pool: PgPool) -> Result<Engine, Error> {
        let mut workflows = BTreeMap::new();
        for definition in self.workflows {
            let (name, version) = (definition.graph.name.clone(), definition.graph.version);
            if workflows.insert((name.clone(), version), Arc::new(definition)).is_some() {
                let fault = format!("version {version} is registered twice; remove one or give it another version");
                return Err(Error::Graph { workflow: name, fault });
            }
        }
        let (hints, lines) = (Hints::new(pool.clone()), Lines::new(pool.clone()));
        let engine = Engine(Arc::new(Shared { hints, lines, pool, limits: self.limits, workflows }));
        for graph in engine.workflows() {
            let mut children = graph.nodes.iter().filter_map(|node| node.workflow.as_deref());
            if let Some(missing) = children.find(|child| engine.newest(child).is_err()) {
                let fault =
                    format!("it has `{missing}` as a child, which is not registered; add that workflow to the engine");
                return Err(Error::Graph { workflow: graph.name.clone(), fault });
            }
        }
        store::migrate::migrate(engine.pool(), "engine", store::migrate::ENGINE).await?;
        for definition in engine.0.workflows.values() {
            deploy::register(&engine, definition).await?;
        }
        Ok(engine)
    }
}

impl Engine {
    /// Starts with no workflows and the default limits.
    pub fn builder() -> EngineBuilder {
        EngineBuilder { limits: Limits::default(), workflows: Vec::new() }
    }

    /// A client for the tenant `default`.
    pub fn client(&self) -> Client {
        self.tenant(DEFAULT_TENANT)
    }

    /// A client that sees only `tenant`'s runs and gates.
    pub fn tenant(&self, tenant: &str) -> Client {
        Client { engine: self.clone(), tenant: json::clean_text(tenant), actor: "library".to_owned() }
    }

    /// The database.
    pub fn pool(&self) -> &PgPool {
        &self.0.pool
    }

    /// The limits in force.
    pub fn limits(&self) -> &Limits {
        &self.0.limits
    }

    /// The registered workflows, by name and version.
    pub fn workflows(&self) -> impl Iterator<Item = &Graph> {
        self.0.workflows.values().map(|definition| &definition.graph)
    }

    /// The graph of `workflow` at `version`, or at its highest. For a version whose runs are upgraded, it is the one that they go on in.
    pub fn graph(&self, workflow: &str, version: Option<i32>) -> Result<&Graph, Error> {
        let successor = version.and_then(|version| self.successor(workflow, version));
        Ok(&successor.map_or_else(|| self.version_of(workflow, version), Ok)?.graph)
    }

    /// Checks that the database answers.
    pub async fn ping(&self) -> Result<(), Error> {
        sqlx::query("SELECT 1").execute(self.pool()).await?;
        Ok(())
    }

    /// Wakes other processes for what this one wrote last. Call it before a short-lived process
    /// exits; without it they notice at their next poll.
    pub async fn flush(&self) {
        self.hints().flush().await;
    }

    pub(crate) fn hints(&self) -> &Hints {
        &self.0.hints
    }

    pub(crate) fn lines(&self) -> &Lines {
        &self.0.lines
    }

    pub(crate) fn definition(&self, name: &str, version: i32) -> Option<&Arc<Definition>> {
        self.0.workflows.get(&(name.to_owned(), version))
    }

    pub(crate) fn version_of(&self, name: &str, version: Option<i32>) -> Result<&Definition, Error> {
        find(self.0.workflows.values().map(Arc::as_ref), name, version)
    }

    /// The definition that a stored run needs.
    pub(crate) fn definition_for(&self, name: &str, version: i32) -> Result<&Definition, Error> {
        self.definition(name, version).map(Arc::as_ref).or_else(|| self.successor(name, version)).ok_or_else(|| {
            Error::Conflict(format!(
                "this program does not hold `{name}` version {version}, so it cannot check this; use one that does"
            ))
        })
    }

    pub(crate) fn newest(&self, name: &str) -> Result<&Definition, Error> {
        self.version_of(name, None)
    }
}

/// The workflow `name` at `version`, or at its highest.
fn find<'a>(
    all: impl Iterator<Item = &'a Definition> + Clone,
    name: &str,
    version: Option<i32>,
) -> Result<&'a Definition, Error> {
    let versions = all.clone().filter(|definition| definition.graph.name == name);
    let wanted =
        versions.clone().filter(|definition| version.is_none_or(|version| definition.graph.version == version));
    wanted.max_by_key(|definition| definition.graph.version).ok_or_else(|| {
        let held: Vec<String> = versions.map(|definition| definition.graph.version.to_string()).collect();
        if let Some(version) = version.filter(|_| !held.is_empty()) {
            return Error::invalid(
                "version",
                format!("this program does not hold version {version} of `{name}`; it holds: {}", held.join(", ")),
            );
        }
        let names: BTreeSet<&str> = all.map(|definition| definition.graph.name.as_str()).collect();
        let remedy = match closest(name, names.iter().copied()) {
            Some(near) => format!("did you mean `{near}`?"),
            None => format!("use one of: {}", Vec::from_iter(names).join(", ")),
        };
        Error::invalid("workflow", format!("there is no workflow {name:?}; {remedy}"))
    })
}
