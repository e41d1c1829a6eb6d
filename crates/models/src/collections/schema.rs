//! The tables of collections, and the extension that they need.

use sqlx::{PgConnection, PgPool};
use tidegate_engine::ops::Migration;

use crate::Error;

const MIGRATIONS: &[Migration] = &[
    Migration::new("collections", include_str!("../../migrations/0001_collections.sql")),
    Migration::new("files", include_str!("../../migrations/0002_files.sql")),
    Migration::new("replays", include_str!("../../migrations/0003_replays.sql")),
];
/// The first version whose filtered index scans keep looking until they have enough rows.
const OLDEST_PGVECTOR: [u32; 2] = [0, 8];

/// Checks, without writing anything, that the database has pgvector or can get it.
#[tidegate_engine::compiled_once]
pub async fn require_pgvector(pool: &PgPool) -> Result<(), Error> {
    let found: Option<(String, bool)> = sqlx::query_as(
        "SELECT coalesce(installed_version, default_version), installed_version IS NOT NULL FROM pg_available_extensions WHERE name = 'vector'",
    )
    .fetch_optional(pool)
    .await?;
    let otherwise = "or unset DATABASE_URL to use the embedded Postgres";
    let Some((version, is_created)) = found else {
        return Err(Error::Collection(format!(
            "the database server does not have the pgvector extension (`vector`); install pgvector 0.8 or later there, {otherwise}"
        )));
    };
    if version.split('.').map(|part| part.parse().unwrap_or(0)).lt(OLDEST_PGVECTOR) {
        return Err(Error::Collection(format!(
            "the database has pgvector {version}; install 0.8 or later and run `ALTER EXTENSION vector UPDATE`, {otherwise}"
        )));
    }
    if !is_created {
        // Only a trial tells whether this role may create it. The lock is that of migrations, which create it for good.
        let mut trial = pool.begin().await?;
        sqlx::query("SELECT pg_advisory_xact_lock(hashtext('tidegate.migrate'))").execute(&mut *trial).await?;
        sqlx::query("CREATE EXTENSION IF NOT EXISTS vector WITH SCHEMA public").execute(&mut *trial).await.map_err(|error| {
            let cause = error.as_database_error().map_or(error.to_string(), |refusal| refusal.message().to_owned());
            Error::Collection(format!(
                "pgvector is not enabled in this database ({cause}); have an administrator run `CREATE EXTENSION vector` in it, {otherwise}"
            ))
        })?;
        trial.rollback().await?;
    }
    Ok(())
}

/// Lets the rest of `transaction` name pgvector's type and operators, in whatever schema they are.
pub(super) async fn see_pgvector(transaction: &mut PgConnection) -> sqlx::Result<()> {
    let widen = sqlx::query(
        "SELECT set_config('search_path', concat_ws(', ', nullif(current_setting('search_path'), ''), extnamespace::regnamespace), true)
         FROM pg_extension WHERE extname = 'vector' AND to_regtype('vector') IS NULL",
    );
    widen.execute(transaction).await.map(drop)
}

/// Creates or upgrades the tables of collections. The engine's tables must exist.
pub async fn migrate(pool: &PgPool) -> Result<(), Error> {
    require_pgvector(pool).await?;
    Ok(tidegate_engine::ops::migrate(pool, "models", MIGRATIONS).await?)
}

/// Like [`migrate`], but a database that has neither the tables nor pgvector is left without collections.
pub async fn migrate_if_possible(pool: &PgPool) -> Result<(), Error> {
    match migrate(pool).await {
        Err(Error::Collection(_)) if !has_tables(pool).await? => Ok(()),
        done => done,
    }
}

async fn has_tables(pool: &PgPool) -> sqlx::Result<bool> {
    sqlx::query_scalar("SELECT to_regclass('tidegate.collections') IS NOT NULL").fetch_one(pool).await
}

/// Refuses a database that cannot hold collections, saying that `what` needs them. In a workflow's check of its
/// input, this keeps a run from paying for work that it could not store.
pub async fn require_collections(pool: &PgPool, what: &str) -> Result<(), tidegate_engine::Error> {
    if has_tables(pool).await? {
        return Ok(());
    }
    let lack = match require_pgvector(pool).await {
        Ok(()) => "their tables do not exist yet; run `tidegate db migrate`".to_owned(),
        Err(Error::Engine(error)) => return Err(error),
        Err(lack) => lack.to_string(),
    };
    Err(tidegate_engine::Error::Conflict(format!("{what} needs vector collections, and {lack}")))
}

/// How many of this crate's migrations the database lacks. It writes nothing.
pub async fn pending_migrations(pool: &PgPool) -> Result<usize, Error> {
    Ok(tidegate_engine::ops::pending_migrations(pool, "models", MIGRATIONS).await?)
}
