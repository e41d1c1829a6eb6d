//! The engine's own schema. Tables change by migration; functions are code, and are applied when their text changes.

use sha2::{Digest, Sha256};
use sqlx::{AssertSqlSafe, PgExecutor, PgPool};

use crate::{
    machine::rows::run_columns,
    model::error::Error,
    store::migrate::{Migration, begin_migrating, cannot_set_up, despite_deadlocks, pending_migrations},
};

const ENGINE: &[Migration] = &[
    Migration::new("runs", include_str!("../../migrations/0001_runs.sql")),
    Migration::new("submit", include_str!("../../migrations/0002_submit.sql")),
    Migration::new("operations", include_str!("../../migrations/0003_operations.sql")),
    Migration::new("cache", include_str!("../../migrations/0004_cache.sql")),
    Migration::new("sign_ins", include_str!("../../migrations/0005_sign_ins.sql")),
    Migration::new("hot_path", include_str!("../../migrations/0006_hot_path.sql")),
    Migration::new("spending", include_str!("../../migrations/0007_spending.sql")),
    Migration::new("catalog", include_str!("../../migrations/0008_catalog.sql")),
    Migration::new("totals", include_str!("../../migrations/0009_totals.sql")),
    Migration::new("captions", include_str!("../../migrations/0010_captions.sql")),
    Migration::new("teams", include_str!("../../migrations/0011_teams.sql")),
    Migration::new("backtests", include_str!("../../migrations/0012_backtests.sql")),
    Migration::new("lighter_rows", include_str!("../../migrations/0013_lighter_rows.sql")),
    Migration::new("open_gates", include_str!("../../migrations/0014_open_gates.sql")),
];

/// Each comes after those that it calls. A change of a function's signature needs a migration that drops the old one.
const FUNCTIONS: &[&str] = &[
    include_str!("../../migrations/functions/new_id.sql"),
    include_str!("../../migrations/functions/queue_of.sql"),
    include_str!("../../migrations/functions/request_hash.sql"),
    include_str!("../../migrations/functions/start_runs.sql"),
    include_str!("../../migrations/functions/submit.sql"),
    include_str!("../../migrations/functions/submitters.sql"),
    include_str!("../../migrations/functions/decision_schema.sql"),
    include_str!("../../migrations/functions/heads.sql"),
    include_str!("../../migrations/functions/small_state.sql"),
    include_str!("../../migrations/functions/sight.sql"),
    include_str!("../../migrations/functions/by_key.sql"),
    include_str!("../../migrations/functions/threads.sql"),
    include_str!("../../migrations/functions/claim_jobs.sql"),
    include_str!("../../migrations/functions/held_jobs.sql"),
    include_str!("../../migrations/functions/standing.sql"),
    include_str!("../../migrations/functions/lock_unchanged.sql"),
    include_str!("../../migrations/functions/store.sql"),
    include_str!("../../migrations/functions/advance.sql"),
    include_str!("../../migrations/functions/advance_one.sql"),
    include_str!("../../migrations/functions/thread_changes.sql"),
    include_str!("../../migrations/functions/state.sql"),
    include_str!("../../migrations/functions/delete_steps_of_run.sql"),
    include_str!("../../migrations/functions/spent.sql"),
    include_str!("../../migrations/functions/tree.sql"),
];

/// The functions as one script, with the columns of a run's row filled in, and its checksum.
fn functions() -> (String, Vec<u8>) {
    let columns = Vec::from_iter(run_columns!().split_whitespace()).join(" ");
    let script = FUNCTIONS.concat().replace('\r', "").replace("{run_columns}", &columns);
    let checksum = Sha256::digest(&script).to_vec();
    (script, checksum)
}

/// A text that was ever applied is not applied again, so an older process leaves a newer one's functions alone.
async fn was_applied(db: impl PgExecutor<'_>, checksum: &[u8]) -> Result<bool, Error> {
    let query = sqlx::query_scalar("SELECT EXISTS (SELECT FROM tidegate.functions WHERE checksum = $1)");
    Ok(query.bind(checksum).fetch_one(db).await?)
}

/// Like [`pending_migrations`], for the engine's own tables. Changed functions count as one.
pub async fn pending_engine_migrations(pool: &PgPool) -> Result<usize, Error> {
    match pending_migrations(pool, "engine", ENGINE).await? {
        0 => Ok(usize::from(!was_applied(pool, &functions().1).await?)),
        pending => Ok(pending),
    }
}

/// Brings the tables and the functions up to date, in one transaction.
pub(crate) async fn set_up(pool: &PgPool) -> Result<(), Error> {
    if pending_engine_migrations(pool).await? == 0 {
        return Ok(());
    }
    despite_deadlocks(|| apply(pool)).await
}

async fn apply(pool: &PgPool) -> Result<(), Error> {
    let ((script, checksum), mut tx) = (functions(), begin_migrating(pool, "engine", ENGINE).await?);
    if !was_applied(&mut *tx, &checksum).await? {
        let applied = sqlx::Executor::execute(&mut *tx, sqlx::raw_sql(AssertSqlSafe(script))).await;
        applied.map_err(|error| cannot_set_up("engine", error))?;
        sqlx::query("INSERT INTO tidegate.functions VALUES ($1)").bind(checksum).execute(&mut *tx).await?;
    }
    Ok(tx.commit().await?)
}
