//! The workflows of a program, and their database.

use std::{sync::Arc, time::Duration};

use sqlx::PgPool;
use tokio::sync::{mpsc, watch};

use crate::{
    catalog::lookup::Catalog,
    client::{
        handle::{Client, DEFAULT_TENANT},
        ledger::{UsageFilter, UsageSum, sum_usage},
        page::Page,
        retention::{prune_audit, prune_in},
    },
    model::{error::Error, graph::Graph, limits::Limits},
    queue::{Lease, Lender, Parked, Queue, SlotRequest},
    store::{connection::probe_writing, db::Db},
    workflow::definition::Definition,
};

/// Workflows and the database that holds their runs. Clones share everything.
#[derive(Clone)]
pub struct Engine {
    pub(super) catalog: Catalog,
    pub(super) definitions: Arc<[Definition]>,
    /// A workflow that was given and is not held, since it conflicts with what a newer program has stored; and how.
    pub(super) outdated: Option<Arc<(String, String)>>,
    pub(super) lender: Lender,
    pub(super) parked: Parked,
}

impl Engine {
    /// A client for the tenant `default`.
    pub fn client(&self) -> Client {
        self.tenant(DEFAULT_TENANT)
    }

    /// A client that sees only `tenant`'s runs and gates.
    pub fn tenant(&self, tenant: &str) -> Client {
        Client { lender: self.lender.clone(), parked: self.parked.clone(), ..Client::new(self.catalog.clone(), tenant) }
    }

    /// The jobs of its workflows, for a worker. It is refused if a newer program has deployed one of them otherwise.
    #[doc(hidden)]
    pub fn queue(&self) -> Result<Queue, Error> {
        match self.outdated.as_deref().cloned() {
            Some((workflow, fault)) => Err(Error::Graph { workflow, fault }),
            None => Ok(Queue::new(self.catalog.clone(), self.definitions.clone(), self.parked.clone())),
        }
    }

    /// The requests of this engine's clients for a slot of the worker that has `lease`.
    #[doc(hidden)]
    pub fn slot_requests(&self, lease: watch::Receiver<Lease>) -> mpsc::UnboundedReceiver<SlotRequest> {
        self.lender.open(lease)
    }

    /// The database.
    pub fn pool(&self) -> &PgPool {
        self.db().pool()
    }

    /// The limits in force.
    pub fn limits(&self) -> &Limits {
        self.db().limits()
    }

    /// The workflows that it holds, by name and version.
    pub fn workflows(&self) -> impl Iterator<Item = &Graph> {
        self.definitions.iter().map(Definition::graph)
    }

    /// The graph of a held `workflow` at `version`, or at its highest. For a version whose runs are upgraded, it is the one that they go on in.
    pub fn graph(&self, workflow: &str, version: Option<i32>) -> Result<&Graph, Error> {
        let successor = version.and_then(|version| self.catalog.successor(workflow, version));
        Ok(&successor.map_or_else(|| self.catalog.code_of(workflow, version), Ok)?.graph)
    }

    /// Like [`graph`](Self::graph), for any workflow of the catalog.
    pub async fn manifest(&self, workflow: &str, version: Option<i32>) -> Result<Graph, Error> {
        match self.graph(workflow, version) {
            Ok(held) => Ok(held.clone()),
            Err(_) => Ok(self.catalog.find(workflow, version).await?.graph.clone()),
        }
    }

    /// The workflows that it holds, and of those that others have stored each highest version and each that a live worker holds.
    pub async fn manifests(&self) -> Result<Vec<Graph>, Error> {
        Ok(self.catalog.list().await?.iter().map(|known| known.graph.clone()).collect())
    }

    /// Like [`Client::usage`], over every tenant.
    pub async fn usage(&self, filter: &UsageFilter) -> Result<Page<UsageSum>, Error> {
        sum_usage(self.db(), None, filter).await
    }

    /// Deletes every tenant's runs that ended more than `age` ago, with all that they stored, and
    /// returns how many. A child goes with its root, and not before; it is not counted. A thread keeps its last state.
    ///
    /// A run stays while its spending counts against its tenant's daily budget, or a notice of it may yet be sent.
    #[crate::model::compiled_once]
    pub async fn prune(&self, age: Duration) -> Result<u64, Error> {
        prune_in(self.db(), None, age).await
    }

    /// Deletes every tenant's entries of the audit log that are older than `age`, and returns how many.
    #[crate::model::compiled_once]
    pub async fn prune_audit(&self, age: Duration) -> Result<u64, Error> {
        prune_audit(self.db(), age).await
    }

    /// Checks that the database answers, and has room on its disk.
    #[crate::model::compiled_once]
    pub async fn ping(&self) -> Result<(), Error> {
        probe_writing(self.pool()).await
    }

    /// Wakes other processes for what this one wrote last. Call it before a short-lived process
    /// exits; without it they notice at their next poll.
    #[crate::model::compiled_once]
    pub async fn flush(&self) {
        self.db().hints().flush().await;
    }

    pub(crate) fn db(&self) -> &Db {
        self.catalog.db()
    }
}
