//! Results that runs share: of identical ones, one computes and the others wait for it.

use std::time::Duration;

use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use sha2::{Digest, Sha256};
use sqlx::{PgConnection, PgTransaction};

use crate::{
    machine::hint::Hint,
    model::{
        artifact::Artifact,
        error::Error,
        failure::{OrFatal, Severity, StepError, StepResult},
        ids::RunId,
        json,
        time::LONGEST_DEADLINE,
    },
    step::context::StepContext,
    store::{
        connection::{begin, outlast_outage},
        db::Db,
    },
};

enum Lookup {
    Miss,
    Pending(RunId),
    Hit(Value, Vec<Artifact>),
}

impl StepContext {
    /// The output of a run of this tenant, workflow and version that asked for `key` and succeeded
    /// within `lifetime`. Its artifacts are attached to this run, and the hit is counted once.
    ///
    /// With `None`, this run is the one that computes it. While another does, this returns an error that
    /// frees the slot and uses up no attempt; the step starts again when that run has ended or withdrawn.
    pub async fn cached<T: DeserializeOwned>(&self, key: &str, lifetime: Duration) -> StepResult<Option<T>> {
        if self.is_sandboxed() {
            return Ok(None);
        }
        let key = self.cache_key(key);
        match outlast_outage(|| self.look_up(&key, lifetime)).await? {
            Lookup::Miss => Ok(None),
            Lookup::Pending(run) => Err(StepError::new(
                format!("waiting for the identical run {run}"),
                Severity::Blocked(format!("$run/{run}")),
            )),
            Lookup::Hit(output, artifacts) => {
                artifacts
                    .into_iter()
                    .try_for_each(|artifact| self.artifact(&artifact.name, &artifact.media_type, artifact.content))?;
                json::decode("the cached output", &output).map(Some).or_fatal()
            }
        }
    }

    /// Keeps this run's output out of the cache, though it goes on to succeed. One that waits takes its place.
    #[crate::model::compiled_once]
    pub async fn withdraw_from_cache(&self) -> StepResult<()> {
        let withdraw = || async {
            let mut tx = self.begin_under_lease().await?;
            sqlx::query("DELETE FROM tidegate.cache WHERE run_id = $1").bind(self.run_id()).execute(&mut *tx).await?;
            Ok(tx.commit().await?)
        };
        Ok(outlast_outage(withdraw).await?)
    }

    /// Makes this run's output the one that `key` gives, in place of any other's. Call it in the [`Commit`](crate::Commit)
    /// that ends the run, so that a run which fails replaces nothing.
    pub async fn replace_in_cache(&self, tx: &mut PgConnection, key: &str) -> StepResult<()> {
        let replace = sqlx::query(
            "INSERT INTO tidegate.cache (tenant, key, run_id) VALUES ($1, $2, $3) ON CONFLICT (tenant, key) DO UPDATE SET run_id = $3, hits = 0",
        );
        replace.bind(self.tenant()).bind(self.cache_key(key)).bind(self.run_id()).execute(tx).await?;
        Ok(())
    }

    fn cache_key(&self, key: &str) -> Vec<u8> {
        Sha256::digest(json!([self.job().workflow, self.job().version, key]).to_string()).to_vec()
    }

    async fn begin_under_lease(&self) -> Result<PgTransaction<'static>, Error> {
        let (job, mut tx) = (self.job(), begin(self.own_pool()).await?);
        let is_held = sqlx::query_scalar(
            "SELECT EXISTS (SELECT FROM tidegate.job($1, $2) WHERE epoch = $3 AND worker_id IS NOT NULL)",
        );
        match is_held.bind(job.run_id).bind(job.step_id).bind(job.epoch).fetch_one(&mut *tx).await? {
            true => Ok(tx),
            false => Err(Error::Conflict("the step was taken over or cancelled".to_owned())),
        }
    }

    #[crate::model::compiled_once]
    async fn look_up(&self, key: &[u8], lifetime: Duration) -> Result<Lookup, Error> {
        let (me, mut tx) = (self.run_id(), self.begin_under_lease().await?);
        // It locks the entry, so of those who find its run failed, one takes over and the rest see that.
        let hold = sqlx::query_scalar(
            "INSERT INTO tidegate.cache AS c (tenant, key, run_id) VALUES ($1, $2, $3) ON CONFLICT (tenant, key) DO UPDATE SET hits = c.hits RETURNING run_id",
        );
        let owner: RunId = hold.bind(self.tenant()).bind(key).bind(me).fetch_one(&mut *tx).await?;
        let standing = sqlx::query_as(
            "SELECT id IN (SELECT unnest(ancestors || id) FROM tidegate.runs WHERE id = $2), finished_at IS NULL,
                    CASE WHEN status = 'succeeded' AND finished_at + make_interval(secs => $3) > tidegate.now() THEN coalesce(output, 'null') END
             FROM tidegate.runs WHERE id = $1",
        );
        let standing = standing.bind(owner).bind(me).bind(lifetime.as_secs_f64().min(LONGEST_DEADLINE));
        let found = match standing.fetch_one(&mut *tx).await? {
            // To wait for an ancestor would be to wait for ever.
            (true, _, _) => Lookup::Miss,
            (false, true, _) => Lookup::Pending(owner),
            (false, false, None) => {
                let take_over =
                    sqlx::query("UPDATE tidegate.cache SET run_id = $3, hits = 0 WHERE (tenant, key) = ($1, $2)");
                take_over.bind(self.tenant()).bind(key).bind(me).execute(&mut *tx).await?;
                Lookup::Miss
            }
            (false, false, Some(output)) => {
                let count = sqlx::query_as(
                    "WITH first AS (UPDATE tidegate.runs SET cached_from = $4 WHERE id = $3 AND cached_from IS DISTINCT FROM $4 RETURNING id),
                     counted AS (UPDATE tidegate.cache SET hits = hits + 1 FROM first WHERE (tenant, key) = ($1, $2))
                     SELECT DISTINCT ON (name) name, media_type, content FROM tidegate.artifacts WHERE run_id = $4 ORDER BY name, step_id DESC",
                );
                Lookup::Hit(output, count.bind(self.tenant()).bind(key).bind(me).bind(owner).fetch_all(&mut *tx).await?)
            }
        };
        tx.commit().await?;
        Ok(found)
    }
}

/// Makes ready the steps that wait for a run which has ended, withdrawn or been deleted.
pub(crate) async fn wake_waiters(db: &Db) -> Result<(), Error> {
    let wake = sqlx::query(
        "WITH free AS MATERIALIZED (
             SELECT run_id, seat FROM tidegate.jobs j WHERE blocked_on LIKE '$run/%' AND woken_at IS NULL AND NOT paused AND NOT EXISTS (
                 SELECT FROM tidegate.cache c JOIN tidegate.runs r ON r.id = c.run_id
                 WHERE c.run_id = substring(j.blocked_on FROM '^\\$run/(.*)')::uuid AND r.finished_at IS NULL) FOR UPDATE SKIP LOCKED)
         UPDATE tidegate.jobs j SET woken_at = now() FROM free WHERE (j.run_id, j.seat) = (free.run_id, free.seat)",
    );
    if wake.execute(db.pool()).await?.rows_affected() > 0 {
        db.hints().announce([Hint::Jobs]);
    }
    Ok(())
}
