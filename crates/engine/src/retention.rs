//! Deleting runs that ended long ago.

use std::time::Duration;

use crate::{Client, Engine, Error, client::LONGEST_DEADLINE};

/// Each batch is a transaction of its own, so that none holds locks or holds back vacuum for long.
const RUNS_PER_BATCH: i64 = 200;

impl Engine {
    /// Deletes every tenant's runs that ended more than `age` ago, with all that they stored, and
    /// returns how many. A child goes with its root, and not before; it is not counted.
    ///
    /// A run stays while its spending counts against its tenant's daily budget, or a notice of it may yet be sent.
    pub async fn prune(&self, age: Duration) -> Result<u64, Error> {
        self.prune_in(None, age).await
    }

    async fn prune_in(&self, tenant: Option<&str>, age: Duration) -> Result<u64, Error> {
        let outside_runs = sqlx::query(
            "DELETE FROM tidegate.tenant_usage WHERE ($2::text IS NULL OR tenant = $2)
             AND at < least(tidegate.now() - make_interval(secs => $1), date_trunc('day', tidegate.now(), 'UTC'))",
        );
        outside_runs.bind(age.as_secs_f64().min(LONGEST_DEADLINE)).bind(tenant).execute(self.pool()).await?;
        let mut pruned = 0;
        loop {
            // The lock makes Postgres check the row again, so a run that was just retried is spared.
            let batch = sqlx::query(
                "WITH old AS MATERIALIZED (
                     SELECT id FROM tidegate.runs
                     WHERE finished_at < tidegate.now() - make_interval(secs => $1) AND parent_id IS NULL
                     AND ($2::text IS NULL OR tenant = $2)
                     AND NOT EXISTS (SELECT FROM tidegate.budgets b JOIN tidegate.usage u ON u.root_id = runs.id
                                     WHERE b.tenant = runs.tenant AND u.at >= date_trunc('day', tidegate.now(), 'UTC'))
                     AND id NOT IN (SELECT about.root_id FROM tidegate.deliveries d JOIN tidegate.runs about ON about.id = d.run_id
                                    WHERE d.due_at IS NOT NULL AND d.occasion <> 'gate_overdue'
                                    AND d.created_at > tidegate.now() - interval '3 days')
                     ORDER BY finished_at LIMIT $3 FOR UPDATE SKIP LOCKED)
                 DELETE FROM tidegate.runs r USING old WHERE r.id = old.id",
            );
            let batch = batch.bind(age.as_secs_f64().min(LONGEST_DEADLINE)).bind(tenant).bind(RUNS_PER_BATCH);
            match batch.execute(self.pool()).await?.rows_affected() {
                0 => return Ok(pruned),
                deleted => pruned += deleted,
            }
        }
    }
}

impl Client {
    /// Like [`Engine::prune`], for this tenant alone.
    pub async fn prune(&self, age: Duration) -> Result<u64, Error> {
        // First, since it is many transactions and may be cut short.
        self.record(self.pool(), "runs.prune", serde_json::json!({ "older_than_seconds": age.as_secs_f64() })).await?;
        self.engine.prune_in(Some(&self.tenant), age).await
    }
}
