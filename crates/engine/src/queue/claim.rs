//! Taking jobs.

use sqlx::{Postgres, postgres::PgArguments, query::QueryAs};

use super::{Claim, Queue};
use crate::{
    Error, WorkerId,
    store::{
        or_give_up,
        rows::{JobRow, job_columns},
    },
    transition::CRASHES_TO_SUSPECT,
};

/// The due jobs that the workflows `$1` can run, of the run `$2` if that is given, most urgent first.
macro_rules! waiting_jobs {
    ($condition:literal) => {
        concat!(
            " FROM tidegate.jobs WHERE worker_id IS NULL AND run_at <= tidegate.now()
              AND workflow || '@' || version = ANY($1) AND ($2::uuid IS NULL OR run_id = $2) ",
            $condition,
            " ORDER BY priority DESC, run_at "
        )
    };
}
pub(super) use waiting_jobs;

impl Queue {
    /// Claims up to `slots` due jobs, with at most one suspect among them, and none unless `take_suspect`.
    ///
    /// This never waits for a lock, and touches no run.
    pub async fn claim(&self, worker: WorkerId, slots: usize, take_suspect: bool) -> Result<Vec<Claim>, Error> {
        // Materialized, or the planner may run the selection again and update more rows than the limit.
        let query = sqlx::query_as(concat!(
            "WITH candidates AS MATERIALIZED (SELECT run_id, step_id, crashes >= $5 AS suspect",
            waiting_jobs!(
                "AND (crashes < $5 OR $6)
                 AND EXISTS (SELECT FROM tidegate.workers WHERE id = $3 AND renewed_at + lease > now())"
            ),
            "LIMIT $4 FOR UPDATE SKIP LOCKED
             ), picked AS (
                 SELECT run_id, step_id FROM candidates WHERE NOT suspect
                 UNION ALL (SELECT run_id, step_id FROM candidates WHERE suspect LIMIT 1)
             )
             UPDATE tidegate.jobs j SET worker_id = $3, epoch = epoch + 1, started_at = tidegate.now()
             FROM picked WHERE (j.run_id, j.step_id) = (picked.run_id, picked.step_id) RETURNING ",
            job_columns!()
        ))
        .bind(&*self.workflows)
        .bind(self.only_run)
        .bind(worker)
        .bind(i64::try_from(slots).unwrap_or(i64::MAX))
        .bind(CRASHES_TO_SUSPECT)
        .bind(take_suspect);
        let jobs = self.read_jobs(query).await?;
        Ok(jobs.into_iter().map(Claim::new).collect())
    }

    /// The jobs that the database says `worker` holds. They differ from what the worker believes
    /// after a takeover, or when the answer to a claim was lost on the way.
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
