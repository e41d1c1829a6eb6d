//! Deleting runs that ended long ago.

use std::{collections::BTreeSet, time::Duration};

use crate::{
    client::{deliveries::is_owed, handle::Client},
    model::{error::Error, time::LONGEST_DEADLINE},
    store::{db::Db, threads},
};

/// Each batch is a transaction of its own, so that none holds locks or holds back vacuum for long.
const RUNS_PER_BATCH: i64 = 200;

impl Client {
    /// Like [`Engine::prune`](crate::Engine::prune), for this tenant alone.
    pub async fn prune(&self, age: Duration) -> Result<u64, Error> {
        // First, since it is many transactions and may be cut short.
        self.record(self.pool(), "runs.prune", serde_json::json!({ "older_than_seconds": age.as_secs_f64() })).await?;
        prune_in(&self.db, Some(&self.tenant), age).await
    }
}

pub(crate) async fn prune_in(db: &Db, tenant: Option<&str>, age: Duration) -> Result<u64, Error> {
    let outside_runs = sqlx::query(
        "DELETE FROM tidegate.tenant_usage WHERE ($2::text IS NULL OR tenant = $2)
             AND at < least(tidegate.now() - make_interval(secs => $1), date_trunc('day', tidegate.now(), 'UTC'))",
    );
    outside_runs.bind(age.as_secs_f64().min(LONGEST_DEADLINE)).bind(tenant).execute(db.pool()).await?;
    let mut pruned = 0;
    loop {
        // The lock makes Postgres check the row again, so a run that was just retried is spared.
        let batch = sqlx::query_as(concat!(
                "WITH old AS MATERIALIZED (
                     SELECT id FROM tidegate.runs
                     WHERE finished_at < tidegate.now() - make_interval(secs => $1) AND parent_id IS NULL
                     AND ($2::text IS NULL OR tenant = $2)
                     AND NOT EXISTS (SELECT FROM tidegate.budgets b JOIN tidegate.usage u ON u.root_id = runs.id
                                     WHERE b.tenant = runs.tenant AND u.at >= date_trunc('day', tidegate.now(), 'UTC'))
                     AND id NOT IN (SELECT about.root_id FROM tidegate.deliveries d JOIN tidegate.runs about ON about.id = d.run_id
                                    WHERE d.due_at IS NOT NULL AND d.occasion <> 'gate_overdue'
                                    AND d.created_at > tidegate.now() - interval '3 days')
                     AND id NOT IN (SELECT run_id FROM tidegate.deliveries d WHERE ",
                is_owed!(),
                ")
                     ORDER BY finished_at LIMIT $3 FOR UPDATE SKIP LOCKED)
                 DELETE FROM tidegate.runs r USING old WHERE r.id = old.id RETURNING tenant, CASE WHEN remembers THEN thread END, workflow",
            ));
        let batch = batch.bind(age.as_secs_f64().min(LONGEST_DEADLINE)).bind(tenant).bind(RUNS_PER_BATCH);
        let deleted: Vec<(String, Option<String>, String)> = batch.fetch_all(db.pool()).await?;
        if deleted.is_empty() {
            return Ok(pruned);
        }
        pruned += deleted.len() as u64;
        let of_threads = deleted.into_iter().filter_map(|(tenant, thread, workflow)| Some((tenant, thread?, workflow)));
        threads::compact(db, &Vec::from_iter(BTreeSet::from_iter(of_threads))).await?;
    }
}

pub(crate) async fn prune_audit(db: &Db, age: Duration) -> Result<u64, Error> {
    let mut pruned = 0;
    loop {
        let batch = sqlx::query(
            "DELETE FROM tidegate.audit WHERE ctid = ANY(ARRAY(
                 SELECT ctid FROM tidegate.audit WHERE at < tidegate.now() - make_interval(secs => $1) ORDER BY at LIMIT 5000))",
        );
        match batch.bind(age.as_secs_f64().min(LONGEST_DEADLINE)).execute(db.pool()).await?.rows_affected() {
            0 => return Ok(pruned),
            deleted => pruned += deleted,
        }
    }
}
