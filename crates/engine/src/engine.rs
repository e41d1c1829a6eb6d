//! Joins workflows to a database.

use std::{collections::BTreeMap, sync::Arc};

use sqlx::PgPool;

use crate::{Client, Definition, Error, Graph, Limits, closest, hints::Hints, json, store};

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
        store::migrate::migrate(&pool, "engine", store::migrate::ENGINE).await?;
        for definition in workflows.values() {
            sqlx::query(
                "INSERT INTO tidegate.workflows AS w (name, version, graph) VALUES ($1, $2, $3::json)
                 ON CONFLICT (name, version) DO UPDATE SET graph = excluded.graph WHERE w.graph::text <> $3",
            )
            .bind(&definition.graph.name)
            .bind(definition.graph.version)
            .bind(store::write::text(&definition.graph)?)
            .execute(&pool)
            .await?;
        }
        Ok(Engine(Arc::new(Shared { hints: Hints::new(pool.clone()), pool, limits: self.limits, workflows })))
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
        Client { engine: self.clone(), tenant: json::clean_text(tenant) }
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

    pub(crate) fn definition(&self, name: &str, version: i32) -> Option<&Arc<Definition>> {
        self.0.workflows.get(&(name.to_owned(), version))
    }

    pub(crate) fn newest(&self, name: &str) -> Result<&Definition, Error> {
        let newest = self.0.workflows.values().rev().find(|definition| definition.graph.name == name);
        newest.map(Arc::as_ref).ok_or_else(|| {
            let mut names: Vec<&str> = self.workflows().map(|graph| graph.name.as_str()).collect();
            names.dedup();
            let remedy = match closest(name, names.iter().copied()) {
                Some(near) => format!("did you mean `{near}`?"),
                None => format!("use one of: {}", names.join(", ")),
            };
            Error::invalid("workflow", format!("there is no workflow {name:?}; {remedy}"))
        })
    }
}
