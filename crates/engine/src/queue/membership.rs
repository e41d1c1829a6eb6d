//! Workers' leases, and the takeover of what a dead worker held.

use std::time::{Duration, Instant};

use sqlx::{Connection, PgConnection};

use crate::{
    machine::{
        report::{ClaimId, Outcome},
        rows::job_columns,
    },
    model::{error::Error, ids::WorkerId},
    queue::{jobs::Queue, report::Report},
};

const ORPHANS_PER_COMMIT: i64 = 500;

/// How a worker presents itself.
#[derive(Debug, Clone)]
pub struct Member {
    name: String,
    slots: usize,
    lease: Duration,
}

impl Member {
    /// A worker with `slots` slots, which counts as dead once it has not renewed for `lease`.
    pub fn new(name: String, slots: usize, lease: Duration) -> Self {
        Self { name, slots, lease }
    }
}

/// What a worker knows of its own lease.
#[derive(Debug, Clone, Copy)]
pub struct Lease {
    /// The id that it holds the lease under.
    pub worker: WorkerId,
    /// It lasts at least this long.
    pub until: Instant,
}

/// The answer to a renewal.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[must_use]
pub enum Renewal {
    /// The worker keeps its jobs.
    Kept,
    /// The worker was declared dead. Its jobs are gone, and it must register again.
    Lost,
}

/// Keeps a worker's lease on a connection of its own, which no busy pool can hold up.
pub struct LeaseKeeper {
    queue: Queue,
    member: Member,
    connection: Option<PgConnection>,
}

impl LeaseKeeper {
    /// Takes out a lease under a new id.
    #[crate::model::compiled_once]
    pub async fn register(&mut self) -> Result<WorkerId, Error> {
        let id = WorkerId::generate();
        let mut connection = self.take_connection().await?;
        sqlx::query(
            "INSERT INTO tidegate.workers (id, name, workflows, slots, lease, queues, only_run)
             VALUES ($1, $2, $3, $4, make_interval(secs => $5), $6, $7)",
        )
        .bind(id)
        .bind(&self.member.name)
        .bind(&*self.queue.workflows)
        .bind(i32::try_from(self.member.slots).unwrap_or(i32::MAX))
        .bind(self.member.lease.as_secs_f64())
        .bind(self.queue.queues.as_deref())
        .bind(self.queue.only_run)
        .execute(&mut connection)
        .await?;
        self.connection = Some(connection);
        Ok(id)
    }

    /// Renews `worker`'s lease, and ends the leases that have run out.
    ///
    /// A worker ends another's lease only after it has itself renewed without a gap for that long.
    /// So after an outage of the database, every owner has one lease period to come back.
    #[crate::model::compiled_once]
    pub async fn renew(&mut self, worker: WorkerId) -> Result<Renewal, Error> {
        let mut connection = self.take_connection().await?;
        let kept: bool = sqlx::query_scalar(
            "WITH me AS (
                 UPDATE tidegate.workers
                 SET connected_since = CASE WHEN now() - renewed_at > lease / 2 THEN now() ELSE connected_since END,
                     renewed_at = now()
                 WHERE id = $1 RETURNING connected_since
             ), dead AS (
                 DELETE FROM tidegate.workers WHERE id IN (
                     SELECT other.id FROM tidegate.workers other, me
                     WHERE other.id <> $1 AND greatest(other.renewed_at, me.connected_since) + other.lease < now()
                     FOR UPDATE OF other SKIP LOCKED)
             )
             SELECT EXISTS (SELECT FROM me)",
        )
        .bind(worker)
        .fetch_one(&mut connection)
        .await?;
        self.connection = Some(connection);
        Ok(if kept { Renewal::Kept } else { Renewal::Lost })
    }

    /// Ends `worker`'s lease.
    #[crate::model::compiled_once]
    pub async fn leave(mut self, worker: WorkerId) -> Result<(), Error> {
        let mut connection = self.take_connection().await?;
        sqlx::query("DELETE FROM tidegate.workers WHERE id = $1").bind(worker).execute(&mut connection).await?;
        Ok(connection.close().await?)
    }

    /// The connection is put back only after a success, so one that failed or hung is not used again.
    async fn take_connection(&mut self) -> Result<PgConnection, Error> {
        match self.connection.take() {
            Some(connection) => Ok(connection),
            None => Ok(PgConnection::connect_with(&self.queue.db.pool().connect_options()).await?),
        }
    }
}

impl Queue {
    /// A keeper for the lease of `member`. It connects on first use, on the runtime that uses it.
    pub fn lease_keeper(&self, member: Member) -> LeaseKeeper {
        LeaseKeeper { queue: self.clone(), member, connection: None }
    }

    /// Counts a crash against each job whose worker has no lease, and frees it. Returns how many.
    ///
    /// Any worker may do this at any time: it goes through the same fence as the owner's own commit,
    /// so only one of the two takes effect.
    #[crate::model::compiled_once]
    pub async fn recover_orphans(&self) -> Result<usize, Error> {
        let (mut recovered, mut busy) = (0, Vec::new());
        loop {
            let query = sqlx::query_as(concat!(
                "SELECT ",
                job_columns!(),
                " FROM tidegate.jobs j WHERE worker_id IS NOT NULL
                  AND NOT EXISTS (SELECT FROM tidegate.workers WHERE id = j.worker_id) AND root_id <> ALL($2) LIMIT $1"
            ));
            let orphans = self.read_jobs(query.bind(ORPHANS_PER_COMMIT).bind(busy.clone())).await?;
            if orphans.is_empty() {
                return Ok(recovered);
            }
            let reports: Vec<Report> =
                orphans.iter().map(|job| Report::ending(ClaimId::of(job), Outcome::Crashed(None))).collect();
            let committed = self.commit_as(&reports, None, self.locks).await?;
            recovered +=
                orphans.iter().filter(|job| !committed.busy.contains(&job.root_id)).count() - committed.lost.len();
            busy.extend(committed.busy);
        }
    }
}
