//! Taking jobs. Tenants take turns; within a tenant, the most urgent job goes first.

use chrono::{DateTime, Utc};
use sqlx::{PgConnection, Postgres, postgres::PgArguments, query::QueryAs};

use super::{Claim, Queue};
use crate::{
    Error, WorkerId,
    store::{
        or_give_up,
        rows::{JobRow, job_columns},
    },
    transition::CRASHES_TO_SUSPECT,
};

/// The condition of the index `jobs_ready`.
macro_rules! ready {
    () => {
        " FROM tidegate.jobs WHERE worker_id IS NULL AND NOT paused AND (blocked_on IS NULL OR woken_at IS NOT NULL) "
    };
}

/// The due jobs of the lane `l`, most urgent first: of the run or family `$3` if that is given, and
/// with fewer than `$4` crashes.
macro_rules! due_in_lane {
    () => {
        concat!(
            ready!(),
            "AND (tenant, workflow, version, queue) = (l.tenant, l.workflow, l.version, l.queue)
             AND run_at <= tidegate.now() AND ($3::uuid IS NULL OR $3 IN (run_id, root_id)) AND crashes < $4
             ORDER BY priority DESC, run_at "
        )
    };
}

/// Defines `heads`: the first due job of each lane of the workflows `$1` and the queues `$2`.
/// It hops from lane to lane in the index, so one tenant's backlog costs no more than one job.
macro_rules! with_heads {
    () => {
        concat!(
            "WITH RECURSIVE lanes AS (
                 (SELECT tenant, workflow, version, queue",
            ready!(),
            "ORDER BY 1, 2, 3, 4 LIMIT 1)
                 UNION ALL
                 SELECT next.* FROM lanes l, LATERAL (SELECT tenant, workflow, version, queue",
            ready!(),
            "AND (tenant, workflow, version, queue) > (l.tenant, l.workflow, l.version, l.queue)
                     ORDER BY 1, 2, 3, 4 LIMIT 1) next
             ), heads AS MATERIALIZED (
                 SELECT l.*, head.* FROM lanes l, LATERAL (SELECT priority, run_at",
            due_in_lane!(),
            "LIMIT 1) head
                 WHERE l.workflow || '@' || l.version = ANY($1) AND ($2::text[] IS NULL OR l.queue = ANY($2))
             )"
        )
    };
}

/// A tenant's most urgent job that waits for a worker.
#[derive(sqlx::FromRow)]
pub(super) struct Head {
    pub tenant: String,
    pub priority: i16,
    pub run_at: DateTime<Utc>,
}

impl Queue {
    /// Claims up to `slots` due jobs, with at most one suspect among them, and none unless `take_suspect`.
    /// The slots are shared among the tenants whose turn it is, so some may be left while jobs are still due.
    ///
    /// This never waits for a lock, and touches no run.
    pub async fn claim(&self, worker: WorkerId, slots: usize, take_suspect: bool) -> Result<Vec<Claim>, Error> {
        let last_served = self.last_served().clone();
        // Materialized, or the planner may run the selection again and update more rows than the limit.
        let query = sqlx::query_as(concat!(
            with_heads!(),
            ", turns AS MATERIALIZED (
                 SELECT tenant, row_number() OVER (ORDER BY tenant <= $7, tenant) AS turn FROM heads
                 WHERE EXISTS (SELECT FROM tidegate.workers WHERE id = $5 AND renewed_at + lease > now())
                 GROUP BY tenant ORDER BY turn LIMIT $6
             ), candidates AS MATERIALIZED (
                 SELECT job.*, turn, row_number() OVER (PARTITION BY tenant ORDER BY job.priority DESC, job.run_at) AS place,
                        row_number() OVER (PARTITION BY job.suspect ORDER BY turn, job.run_at) AS among_its_kind
                 FROM turns JOIN heads l USING (tenant), LATERAL (SELECT run_id, step_id, priority, run_at, crashes >= $8 AS suspect",
            due_in_lane!(),
            "LIMIT (SELECT ceil($6::float8 / greatest(count(*), 1))::bigint FROM turns) FOR UPDATE SKIP LOCKED) job
             ), picked AS MATERIALIZED (
                 SELECT run_id, step_id FROM candidates WHERE NOT suspect OR among_its_kind = 1 ORDER BY place, turn LIMIT $6
             )
             UPDATE tidegate.jobs j SET worker_id = $5, epoch = epoch + 1, started_at = tidegate.now()
             FROM picked WHERE (j.run_id, j.step_id) = (picked.run_id, picked.step_id) RETURNING ",
            job_columns!()
        ))
        .bind(&*self.workflows)
        .bind(self.queues.as_deref())
        .bind(self.only_run)
        .bind(if take_suspect { i32::MAX } else { CRASHES_TO_SUSPECT })
        .bind(worker)
        .bind(i64::try_from(slots).unwrap_or(i64::MAX))
        .bind(&last_served)
        .bind(CRASHES_TO_SUSPECT);
        let jobs = self.read_jobs(query).await?;
        if let Some(furthest) =
            jobs.iter().map(|job| &job.tenant).max_by_key(|tenant| (**tenant <= last_served, *tenant))
        {
            self.last_served().clone_from(furthest);
        }
        Ok(jobs.into_iter().map(Claim::new).collect())
    }

    /// The heads of up to two tenants, which is enough to tell whether any other than a given one waits.
    pub(super) async fn waiting_tenants(&self, conn: &mut PgConnection) -> Result<Vec<Head>, Error> {
        let query = sqlx::query_as(concat!(
            with_heads!(),
            "SELECT DISTINCT ON (tenant) tenant, priority, run_at FROM heads ORDER BY tenant, priority DESC, run_at LIMIT 2"
        ));
        let query = query.bind(&*self.workflows).bind(self.queues.as_deref()).bind(self.only_run).bind(i32::MAX);
        Ok(query.fetch_all(conn).await?)
    }

    /// The jobs that the database says `worker` holds. They differ from what the worker believes
    /// after a takeover or a cancel, or when the answer to a claim was lost on the way.
    pub async fn held_by(&self, worker: WorkerId) -> Result<Vec<Claim>, Error> {
        let query = sqlx::query_as(concat!("SELECT ", job_columns!(), " FROM tidegate.jobs j WHERE worker_id = $1"));
        let jobs = self.read_jobs(query.bind(worker)).await?;
        Ok(jobs.into_iter().map(|job| Claim { resumed: true, ..Claim::new(job) }).collect())
    }

    pub(super) async fn read_jobs(
        &self,
        query: QueryAs<'_, Postgres, JobRow, PgArguments>,
    ) -> Result<Vec<JobRow>, Error> {
        or_give_up(async { Ok(query.fetch_all(self.engine.pool()).await?) }).await
    }
}
