//! Taking a result out of the [cache](crate::StepContext::cached).

use serde_json::json;
use sqlx::PgConnection;

use crate::{
    client::handle::Client,
    model::{error::Error, ids::RunId},
};

/// The entries that give the result of run `$2`, which is its own or the one that it was served.
/// Those of a run that is still under way are its claim to compute one, and stay.
macro_rules! entries {
    () => {
        "FROM tidegate.cache c WHERE c.tenant = $1 AND c.run_id IN (
             SELECT giver.id FROM tidegate.runs r JOIN tidegate.runs giver ON giver.id IN (r.id, r.cached_from)
             WHERE r.id = $2 AND giver.status = 'succeeded')"
    };
}

impl Client {
    /// Whether the cache holds the result that `run` made, or was served.
    pub async fn is_cached(&self, run: RunId) -> Result<bool, Error> {
        self.position(run).await?;
        let query = sqlx::query_scalar(concat!("SELECT EXISTS (SELECT ", entries!(), ")"));
        Ok(query.bind(&self.tenant).bind(run).fetch_one(self.pool()).await?)
    }

    /// Takes that result out of the cache, so that the next request computes its own, and says whether it was there. No run changes.
    pub async fn uncache(&self, run: RunId) -> Result<bool, Error> {
        self.position(run).await?;
        let mut tx = self.pool().begin().await?;
        let was_cached = self.uncache_in(&mut tx, run).await?;
        tx.commit().await?;
        Ok(was_cached)
    }

    /// Like [`uncache`](Self::uncache), in the caller's transaction, such as that of a [`Commit`](crate::Commit).
    pub async fn uncache_in(&self, tx: &mut PgConnection, run: RunId) -> Result<bool, Error> {
        let remove = sqlx::query(concat!("DELETE ", entries!()));
        let was_cached = remove.bind(&self.tenant).bind(run).execute(&mut *tx).await?.rows_affected() > 0;
        if was_cached {
            self.record_by(tx, &self.actor.name, "run.uncache", Some(run), json!({})).await?;
        }
        Ok(was_cached)
    }
}
