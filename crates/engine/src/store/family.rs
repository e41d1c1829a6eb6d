//! A transaction that holds the locks of whole families of runs.
//!
//! A family is locked by its root's row, so a parent and its children change together and there is
//! no order among them to get wrong.

use std::collections::BTreeMap;

use chrono::{DateTime, Utc};
use serde_json::Value;
use sqlx::{Postgres, Transaction, types::Json};

use crate::{
    machine::{
        batch::{Batch, Store},
        message::{History, Live},
        rows::{JobKey, JobRow, RunRow, Writes, job_columns, run_columns},
    },
    model::{error::Error, ids::RunId, route::Route},
    store::{
        connection::{Locks, begin_transitions},
        db::Db,
        write,
    },
};

pub(crate) struct Locked {
    pub tx: Transaction<'static, Postgres>,
    /// The version of the runs that it has written.
    pub version: i64,
    /// The families that were left out, because somebody else holds their locks.
    pub busy: Vec<RunId>,
}

pub(crate) type Families = Batch<Locked>;

impl Families {
    pub async fn lock(db: &Db, roots: &[RunId]) -> Result<Self, Error> {
        Self::lock_as(db, roots, Locks::Wait).await
    }

    /// Locks in id order, so that two batches cannot deadlock. `NO KEY` leaves foreign-key checks free.
    #[crate::model::compiled_once]
    pub async fn lock_as(db: &Db, roots: &[RunId], locks: Locks) -> Result<Self, Error> {
        #[derive(tidegate_derive::FromRow)]
        struct Root {
            #[sqlx(flatten)]
            run: RunRow,
            now: DateTime<Utc>,
        }
        macro_rules! lock {
            ($how:literal) => {
                concat!(
                    "SELECT ",
                    run_columns!(),
                    ", tidegate.now() AS now FROM tidegate.runs WHERE id = ANY($1) ORDER BY id FOR NO KEY UPDATE",
                    $how
                )
            };
        }
        let mut tx = begin_transitions(db.pool(), locks).await?;
        let lock = sqlx::query_as(if locks == Locks::Skip { lock!(" SKIP LOCKED") } else { lock!("") });
        let locked: Vec<Root> = lock.bind(roots).fetch_all(&mut *tx).await?;
        let is_missing = |root: &&RunId| locked.binary_search_by_key(*root, |locked| locked.run.id).is_err();
        let mut busy = Vec::from_iter(roots.iter().filter(is_missing).copied());
        if !busy.is_empty() {
            // The rest were pruned.
            let still_there = sqlx::query_scalar("SELECT id FROM tidegate.runs WHERE id = ANY($1)");
            busy = still_there.bind(busy).fetch_all(&mut *tx).await?;
        }
        let now = locked.first().map_or_else(Utc::now, |root| root.now);
        Ok(Self::new(
            Locked { tx, version: 0, busy },
            locked.into_iter().map(|root| root.run).collect(),
            *db.limits(),
            now,
        ))
    }

    #[crate::model::compiled_once]
    pub async fn commit(mut self, db: &Db) -> Result<(), Error> {
        self.flush().await?;
        let (locked, hints) = self.into_parts();
        locked.tx.commit().await?;
        db.hints().announce(hints);
        Ok(())
    }
}

// Each read is a later statement than the lock, so it sees what the lock's last holder wrote.
impl Store for Locked {
    async fn runs(&mut self, ids: &[RunId]) -> Result<Vec<RunRow>, Error> {
        let query = sqlx::query_as(concat!("SELECT ", run_columns!(), " FROM tidegate.runs WHERE id = ANY($1)"));
        Ok(query.bind(ids).fetch_all(&mut *self.tx).await?)
    }

    /// A held job changes only under its family's lock, so it needs none of its own.
    async fn held_jobs(&mut self, keys: &[JobKey]) -> Result<Vec<JobRow>, Error> {
        let (runs, steps): (Vec<RunId>, Vec<i32>) = keys.iter().copied().unzip();
        let query = sqlx::query_as(concat!("SELECT ", job_columns!(), " FROM tidegate.held_jobs($1, $2) j"));
        Ok(query.bind(runs).bind(steps).fetch_all(&mut *self.tx).await?)
    }

    /// The jobs are locked, since a claim takes no family's lock.
    async fn live(&mut self, ids: &[RunId]) -> Result<BTreeMap<RunId, Live>, Error> {
        let mut live: BTreeMap<RunId, Live> = BTreeMap::new();
        let jobs = sqlx::query_as::<_, JobRow>(concat!(
            "SELECT ",
            job_columns!(),
            " FROM tidegate.jobs j WHERE run_id = ANY($1) ORDER BY run_id, seat FOR UPDATE"
        ));
        for job in jobs.bind(ids).fetch_all(&mut *self.tx).await? {
            live.entry(job.run_id).or_default().jobs.push(job);
        }
        let children =
            sqlx::query_as("SELECT parent_id, id FROM tidegate.runs WHERE parent_id = ANY($1) AND finished_at IS NULL");
        for (parent, child) in children.bind(ids).fetch_all(&mut *self.tx).await? {
            live.entry(parent).or_default().children.push(child);
        }
        Ok(live)
    }

    async fn history(&mut self, id: RunId) -> Result<History, Error> {
        let last: Option<(i32, Option<Json<Route>>, Vec<Value>)> = sqlx::query_as(
            "SELECT step_id, route, ARRAY(SELECT DISTINCT ON (place) payload FROM tidegate.gates g
                                          WHERE (g.run_id, g.step_id) = (s.run_id, s.step_id) ORDER BY place)
             FROM tidegate.steps s WHERE run_id = $1 AND status = 'succeeded' AND kind NOT IN ('branch', 'child', 'hook')
             ORDER BY step_id DESC LIMIT 1",
        )
        .bind(id)
        .fetch_optional(&mut *self.tx)
        .await?;
        let (last_step, route, gate_payloads) = last.unwrap_or_default();
        let later = sqlx::query_as(
            // A step that a fork copied names a child of the original, which is not this run's to take up.
            "SELECT step_id, node, kind, source_step, status, attempt,
                    (SELECT id FROM tidegate.runs WHERE (parent_id, parent_step) = ($1, step_id)) AS child_run
             FROM tidegate.steps WHERE run_id = $1 AND step_id > $2 AND kind <> 'hook' ORDER BY step_id",
        );
        let later = later.bind(id).bind(last_step).fetch_all(&mut *self.tx).await?;
        Ok(History { last_step, route: route.map(|route| route.0), gate_payloads, later })
    }

    async fn next_signal(&mut self, id: RunId, name: &str) -> Result<Option<(i64, Value)>, Error> {
        let query = sqlx::query_as(
            "SELECT id, payload FROM tidegate.signals WHERE run_id = $1 AND name = $2 AND NOT delivered ORDER BY id LIMIT 1",
        );
        Ok(query.bind(id).bind(name).fetch_optional(&mut *self.tx).await?)
    }

    async fn write(&mut self, runs: &[&RunRow], writes: &Writes) -> Result<(), Error> {
        self.version = write::store(&mut self.tx, runs, writes).await?;
        Ok(())
    }
}
