//! Joining workflows to a database.

use std::{sync::Arc, time::SystemTime};

use chrono::{DateTime, Utc};
use sqlx::PgPool;

use crate::{
    catalog::{
        deploy::{Intent, register},
        lookup::{Catalog, not_among},
    },
    engine::handle::Engine,
    model::{error::Error, graph::Graph, limits::Limits},
    queue::{Lender, Parked},
    store::{connection::connect_pool, db::Db, schema},
    workflow::definition::Definition,
};

/// The most connections that [`EngineBuilder::connect`] opens. A worker adds one for its lease.
pub const DEFAULT_POOL_SIZE: u32 = 9;

/// Collects what an [`Engine`] needs.
#[must_use]
pub struct EngineBuilder {
    limits: Limits,
    workflows: Vec<Definition>,
    intent: Intent,
}

impl Engine {
    /// Starts with no workflows and the default limits.
    pub fn builder() -> EngineBuilder {
        EngineBuilder { limits: Limits::default(), workflows: Vec::new(), intent: Intent::Deploy }
    }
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

    /// For a program that runs no steps: it stores a manifest only where the catalog has none, and checks no stored run.
    pub fn without_deploying(self) -> Self {
        Self { intent: Intent::Use, ..self }
    }

    /// Replaces the stored manifests even where a newer program has stored them.
    pub fn rolling_back(self) -> Self {
        Self { intent: Intent::RollBack, ..self }
    }

    /// The graph of `workflow` at `version`, or at its highest.
    pub fn graph(&self, workflow: &str, version: Option<i32>) -> Result<&Graph, Error> {
        let graphs = self.workflows.iter().map(Definition::graph);
        let wanted = graphs
            .clone()
            .filter(|graph| graph.name == workflow && version.is_none_or(|version| graph.version == version));
        let held = graphs.map(|graph| (graph.name.as_str(), graph.version));
        wanted.max_by_key(|graph| graph.version).ok_or_else(|| not_among("this program", held, workflow, version))
    }

    /// Connects to the Postgres at `url`, and creates or upgrades the schema `tidegate`.
    pub async fn connect(self, url: &str) -> Result<Engine, Error> {
        let pool = connect_pool(url, DEFAULT_POOL_SIZE).await?;
        self.with_pool(pool).await
    }

    /// Like [`connect`](Self::connect), on a pool of the caller's. One connection is kept for listening.
    #[crate::model::compiled_once]
    pub async fn with_pool(mut self, pool: PgPool) -> Result<Engine, Error> {
        let key = |definition: &Definition| (definition.graph().name.clone(), definition.graph().version);
        self.workflows.sort_by_key(key);
        if let Some((name, version)) =
            self.workflows.windows(2).find(|pair| key(&pair[0]) == key(&pair[1])).map(|pair| key(&pair[0]))
        {
            let fault = format!("version {version} is registered twice; remove one or give it another version");
            return Err(Error::Graph { workflow: name, fault });
        }
        let db = Db::new(pool, self.limits);
        schema::set_up(db.pool()).await?;
        self.find_children(&db).await?;
        let built_at = std::env::current_exe()
            .and_then(|program| program.metadata()?.modified())
            .unwrap_or(SystemTime::UNIX_EPOCH);
        let (mut held, mut outdated) = (Vec::new(), None);
        for definition in self.workflows {
            let written_at = DateTime::<Utc>::from(definition.written_at.unwrap_or(built_at));
            match register(&db, &definition.known, written_at, self.intent).await? {
                None => held.push(definition),
                Some(conflict) => outdated = outdated.or(Some((definition.graph().name.clone(), conflict))),
            }
        }
        let catalog = Catalog::new(db, held.iter().map(|definition| definition.known.clone()).collect());
        Ok(Engine {
            catalog,
            definitions: held.into(),
            outdated: outdated.map(Arc::new),
            lender: Lender::default(),
            parked: Parked::default(),
        })
    }

    async fn find_children(&self, db: &Db) -> Result<(), Error> {
        let others = Catalog::new(db.clone(), Vec::new());
        for definition in &self.workflows {
            for node in &definition.graph().nodes {
                let Some(child) = node.workflow.as_deref() else { continue };
                if self.graph(child, None).is_err() && others.stored(child, None).await?.is_none() {
                    let fault = format!(
                        "it has `{child}` as a child, which is not registered; add that workflow to the engine, or start its worker first"
                    );
                    return Err(Error::Graph { workflow: definition.graph().name.clone(), fault });
                }
            }
        }
        Ok(())
    }
}
