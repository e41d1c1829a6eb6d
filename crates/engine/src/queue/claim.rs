//! Taking jobs. Tenants take turns; within a tenant, the most urgent job goes first.

use std::{
    sync::{Arc, PoisonError},
    time::{Duration, Instant},
};

use serde::de::DeserializeOwned;
use sqlx::{Postgres, postgres::PgArguments, query::QueryAs};

use crate::{
    machine::{
        report::CRASHES_TO_SUSPECT,
        rows::{JobRow, job_columns},
    },
    model::{
        error::Error,
        ids::WorkerId,
        sandbox::{PRIVATE, SHARED},
    },
    queue::{
        basis::{Basis, Clock, LatestBasis},
        jobs::{Head, Heads, Queue},
        report::Claim,
    },
    store::connection::or_give_up,
};

/// For how long one look at who waits serves the commits that follow it, unless a hint tells of new jobs.
const HEADS_LIFETIME: Duration = Duration::from_millis(10);

/// A row of `tidegate.claim_jobs`. Its JSON comes as text, so that a value which cannot be read fails
/// its own step, when that reads it again, and not the claim of all.
#[derive(tidegate_derive::FromRow)]
struct Claimed {
    #[sqlx(flatten)]
    job: JobRow,
    run: Option<String>,
    run_version: Option<i64>,
    run_input: Option<String>,
    input_checked: Option<bool>,
    step_input: Option<String>,
    state: Option<String>,
    has_unchecked: bool,
}

impl Claimed {
    fn into_claim(self) -> Claim {
        fn read<T: DeserializeOwned>(json: Option<String>) -> Option<T> {
            serde_json::from_str(&json?).ok()
        }
        let basis = || Basis::new(read(self.run)?, self.run_version?, &self.job, Clock::at(self.job.started_at?));
        let latest = LatestBasis::default();
        latest.set(basis());
        Claim {
            basis: latest,
            run_input: read(self.run_input).zip(self.input_checked),
            input: read(self.step_input),
            state: read(self.state),
            has_unchecked: self.has_unchecked,
            ..Claim::new(self.job)
        }
    }
}

impl Queue {
    /// Claims up to `slots` due jobs, with at most one suspect among them, and none unless `take_suspect`.
    /// The slots are shared among the tenants whose turn it is, so some may be left while jobs are still due.
    ///
    /// This never waits for a lock, and changes no run.
    #[crate::model::compiled_once]
    pub async fn claim(&self, worker: WorkerId, slots: usize, take_suspect: bool) -> Result<Vec<Claim>, Error> {
        let (last_served, since) = (self.last_served().clone(), self.horizon.for_a_look());
        let query = sqlx::query_as::<_, Claimed>(concat!(
            "SELECT ",
            job_columns!(),
            ", run::text, run_version, run_input::text, input_checked, step_input::text, state::text, has_unchecked
             FROM tidegate.claim_jobs($1, $2, $3, $4, $5, $6, $7, $8, coalesce($9, '-infinity'::timestamptz), $10) c, LATERAL (SELECT (c.job).*) j"
        ))
        .bind(&*self.workflows)
        .bind(self.queues.as_deref())
        .bind(self.only_run)
        .bind(if take_suspect { i32::MAX } else { CRASHES_TO_SUSPECT })
        .bind(worker)
        .bind(i64::try_from(slots).unwrap_or(i64::MAX))
        .bind(&last_served)
        .bind(CRASHES_TO_SUSPECT)
        .bind(since)
        .bind(self.lowest_priority());
        let mut line = self.db.lines().take().await?;
        let (began, job_hints) = (Instant::now(), self.db.hints().job_hints());
        let claimed = or_give_up(async { Ok(query.fetch_all(&mut *line).await?) }).await?;
        if since.is_none() {
            self.horizon.saw_all(began, claimed.iter().map(|claimed| claimed.job.run_at).min());
        }
        self.db.lines().keep(line);
        let tenants = claimed.iter().map(|claimed| &claimed.job.tenant);
        if let Some(furthest) = tenants.max_by_key(|tenant| (**tenant <= last_served, *tenant)) {
            self.last_served().clone_from(furthest);
        }
        if let Some(first) = claimed.first() {
            let is_alone =
                |other: &Claimed| other.job.tenant == first.job.tenant && other.job.crashes < CRASHES_TO_SUSPECT;
            let mut last_look = self.heads.lock().unwrap_or_else(PoisonError::into_inner);
            last_look.take_if(|seen| !seen.heads.is_empty());
            // It took all that it saw, which was as good as a look.
            if take_suspect && claimed.len() < slots && claimed.iter().all(is_alone) {
                *last_look = Some(Heads { heads: Arc::default(), seen_at: began, job_hints });
            }
        }
        Ok(claimed.into_iter().map(Claimed::into_claim).collect())
    }

    pub(super) fn lowest_priority(&self) -> i16 {
        if self.only_run.is_some() { PRIVATE } else { SHARED }
    }

    /// The heads of up to two tenants, which is enough to tell whether any other than a given one waits.
    #[crate::model::compiled_once]
    pub(super) async fn waiting_tenants(&self) -> Result<Arc<[Head]>, Error> {
        let (last_look, job_hints) =
            (|| self.heads.lock().unwrap_or_else(PoisonError::into_inner), self.db.hints().job_hints());
        let is_fresh = |seen: &Heads| seen.job_hints == job_hints && seen.seen_at.elapsed() < HEADS_LIFETIME;
        if let Some(seen) = last_look().clone().filter(is_fresh) {
            return Ok(seen.heads);
        }
        let query = sqlx::query_as(
            "SELECT DISTINCT ON (tenant) tenant, priority, run_at FROM tidegate.heads($1, $2, $3, $4, coalesce($5, '-infinity'::timestamptz), $6)
             ORDER BY tenant, priority DESC, run_at LIMIT 2",
        );
        let query = query
            .bind(&*self.workflows)
            .bind(self.queues.as_deref())
            .bind(self.only_run)
            .bind(i32::MAX)
            .bind(self.horizon.for_a_look())
            .bind(self.lowest_priority());
        let mut line = self.db.lines().take().await?;
        let heads: Arc<[Head]> = query.fetch_all(&mut *line).await?.into();
        self.db.lines().keep(line);
        *last_look() = Some(Heads { heads: heads.clone(), seen_at: Instant::now(), job_hints });
        Ok(heads)
    }

    /// The jobs that the database says `worker` holds. They differ from what the worker believes
    /// after a takeover or a cancel, or when the answer to a claim was lost on the way.
    #[crate::model::compiled_once]
    pub async fn held_by(&self, worker: WorkerId) -> Result<Vec<Claim>, Error> {
        let query = sqlx::query_as(concat!("SELECT ", job_columns!(), " FROM tidegate.jobs j WHERE worker_id = $1"));
        let jobs = self.read_jobs(query.bind(worker)).await?;
        Ok(jobs.into_iter().map(|job| Claim { resumed: true, has_unchecked: true, ..Claim::new(job) }).collect())
    }

    pub(super) async fn read_jobs(
        &self,
        query: QueryAs<'_, Postgres, JobRow, PgArguments>,
    ) -> Result<Vec<JobRow>, Error> {
        or_give_up(async { Ok(query.fetch_all(self.db.pool()).await?) }).await
    }
}
