//! The jobs that one worker can run.

use std::{
    collections::BTreeSet,
    sync::{Arc, Mutex, MutexGuard, PoisonError},
    time::{Duration, Instant},
};

use chrono::{DateTime, Utc};

use crate::{
    catalog::lookup::Catalog,
    machine::{hint::Hint, rows::JobRow},
    model::{error::Error, graph::GraphNode, ids::RunId, time::seconds},
    queue::{horizon::Horizon, parked::Parked, report::Claim},
    store::connection::Locks,
    store::{db::Db, hints::Subscription},
    workflow::definition::Definition,
};

/// The jobs that one worker can run.
#[derive(Clone)]
pub struct Queue {
    pub(super) db: Db,
    pub(super) catalog: Catalog,
    definitions: Arc<[Definition]>,
    /// Each as `name@version`.
    pub(super) workflows: Arc<[String]>,
    pub(super) queues: Option<Arc<[String]>>,
    pub(super) only_run: Option<RunId>,
    /// The next claim begins with the tenant after this one.
    last_served: Arc<Mutex<String>>,
    pub(super) heads: Arc<Mutex<Option<Heads>>>,
    pub(super) horizon: Arc<Horizon>,
    /// For timers and takeovers.
    pub(super) locks: Locks,
    pub(super) parked: Parked,
}

/// A tenant's most urgent job that waits for a worker.
#[derive(tidegate_derive::FromRow)]
pub(super) struct Head {
    pub tenant: String,
    pub priority: i16,
    pub run_at: DateTime<Utc>,
}

/// Who waited at the last look.
#[derive(Clone)]
pub(super) struct Heads {
    pub heads: Arc<[Head]>,
    pub seen_at: Instant,
    pub job_hints: u64,
}

impl Queue {
    pub(crate) fn new(catalog: Catalog, definitions: Arc<[Definition]>, parked: Parked) -> Self {
        let workflows = definitions
            .iter()
            .map(Definition::graph)
            .map(|graph| format!("{}@{}", graph.name, graph.version))
            .collect();
        let (db, last_served, heads) = (catalog.db().clone(), Arc::default(), Arc::default());
        Self {
            db,
            catalog,
            definitions,
            workflows,
            queues: None,
            only_run: None,
            last_served,
            heads,
            horizon: Arc::default(),
            locks: Locks::Wait,
            parked,
        }
    }

    /// For a worker that keeps looking, and so can leave things for later: its timers and takeovers pass over locked families, and
    /// while looks at the whole queue are slow, most of its claims see only the recent part.
    #[must_use]
    pub fn sparing(self) -> Self {
        Self { horizon: Arc::new(Horizon::on()), locks: Locks::Skip, ..self }
    }

    /// Just the jobs of `run` and, if it is no child itself, of its descendants.
    #[must_use]
    pub fn only_run(self, run: RunId) -> Self {
        Self { only_run: Some(run), ..self }
    }

    /// Just the jobs in the named `queues`, each of which a node of the engine's workflows must be in.
    pub fn only_queues(self, queues: Vec<String>) -> Result<Self, Error> {
        let known: BTreeSet<&str> = self
            .definitions
            .iter()
            .flat_map(|definition| &definition.graph().nodes)
            .map(|node| node.queue.as_str())
            .collect();
        if queues.is_empty() || queues.iter().any(|queue| !known.contains(queue.as_str())) {
            let known = Vec::from_iter(known).join(", ");
            return Err(Error::invalid("queues", format!("no node is in one of {queues:?}; use some of: {known}")));
        }
        Ok(Self { queues: Some(queues.into()), ..self })
    }

    /// Tells of new jobs sooner than polling would.
    pub fn job_alerts(&self) -> Alerts {
        Alerts(self.db.hints().subscribe(Hint::Jobs))
    }

    /// Tells that a claim may have been taken from its worker, sooner than polling would.
    pub fn revocation_alerts(&self) -> Alerts {
        Alerts(self.db.hints().subscribe(Hint::Revoked))
    }

    /// How long the claimed step may run.
    pub fn timeout_of(&self, Claim { job, .. }: &Claim) -> Duration {
        self.node_of(job).map_or(Duration::ZERO, |(_, node)| seconds(node.timeout_seconds))
    }

    pub(super) fn node_of(&self, job: &JobRow) -> Option<(&Definition, &GraphNode)> {
        let is_its = |definition: &&Definition| {
            definition.graph().version == job.version && definition.graph().name == job.workflow
        };
        let definition = self.definitions.iter().find(is_its)?;
        Some((definition, definition.graph().node_for(&job.node, job.kind)?))
    }

    /// Whether a claim would take `job`, once it is due.
    pub(super) fn takes(&self, job: &JobRow) -> bool {
        self.node_of(job).is_some()
            && self.serves(job)
            && self.only_run.is_none_or(|run| run == job.root_id || run == job.run_id)
            && job.priority >= self.lowest_priority()
    }

    pub(super) fn serves(&self, job: &JobRow) -> bool {
        self.queues
            .as_ref()
            .is_none_or(|queues| self.node_of(job).is_some_and(|(_, node)| queues.contains(&node.queue)))
    }

    pub(super) fn last_served(&self) -> MutexGuard<'_, String> {
        self.last_served.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// Hints of one kind.
pub struct Alerts(pub(super) Subscription);

impl Alerts {
    /// Returns at the next hint, and after `poll` at the latest.
    pub async fn wait(&mut self, poll: Duration) {
        self.0.wait(poll).await;
    }

    /// Returns at the next hint.
    pub async fn next(&mut self) {
        self.0.next().await;
    }
}
