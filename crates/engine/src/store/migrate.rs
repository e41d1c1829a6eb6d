//! Schema migrations, built into the binary.
//!
//! Each component keeps its own numbered list, so that the engine needs no pgvector. The lock is a
//! transaction's, which a transaction pooler honours, and a schema that is up to date is only read.

use sha2::{Digest, Sha256};
use sqlx::{PgConnection, PgPool};

use crate::model::error::Error;

/// One change of the schema. Its number is its place in its component's list, from 1.
#[derive(Debug, Clone, Copy)]
pub struct Migration {
    name: &'static str,
    sql: &'static str,
}

impl Migration {
    /// A migration that runs `sql` in a transaction. Once released, `sql` may never change.
    pub const fn new(name: &'static str, sql: &'static str) -> Self {
        Self { name, sql }
    }

    /// A checkout with Windows line ends gives the same checksum.
    fn checksum(&self) -> Vec<u8> {
        Sha256::digest(self.sql.replace('\r', "")).to_vec()
    }
}

const LEDGER: &str = "
    CREATE TABLE IF NOT EXISTS tidegate.migrations (
        component  text NOT NULL,
        version    int  NOT NULL,
        name       text NOT NULL,
        checksum   bytea NOT NULL,
        applied_at timestamptz NOT NULL DEFAULT now(),
        PRIMARY KEY (component, version)
    )";

/// How many of `component`'s migrations the database lacks. It writes nothing.
pub async fn pending_migrations(pool: &PgPool, component: &str, migrations: &[Migration]) -> Result<usize, Error> {
    Ok(migrations.len() - applied(&mut *pool.acquire().await?, component, migrations).await?)
}

/// Applies those of `component`'s migrations that the database lacks, all or none.
///
/// Processes that call this at once take turns, and only the first changes anything.
pub async fn migrate(pool: &PgPool, component: &str, migrations: &[Migration]) -> Result<(), Error> {
    if pending_migrations(pool, component, migrations).await? == 0 {
        return Ok(());
    }
    despite_deadlocks(|| async { Ok(begin_migrating(pool, component, migrations).await?.commit().await?) }).await
}

/// A migration locks whole tables while workers lock theirs in other orders, and Postgres may end either.
pub(super) async fn despite_deadlocks<F: Future<Output = Result<(), Error>>>(
    migrate: impl Fn() -> F,
) -> Result<(), Error> {
    const TRIES: u32 = 10;
    for _ in 1..TRIES {
        match migrate().await {
            Err(error) if error.is_deadlock() => {
                tracing::warn!(%error, "the migration met other work, and begins again")
            }
            result => return result,
        }
    }
    migrate().await
}

pub(super) fn cannot_set_up(component: &str, error: sqlx::Error) -> Error {
    let (cause, error) = (error.to_string(), Error::from(error));
    if error.is_deadlock() {
        return error;
    }
    Error::Schema(format!(
        "cannot set up the `{component}` tables in the schema `tidegate`: {cause}. Nothing was changed; \
         run `tidegate db migrate` as a role that may create them"
    ))
}

/// A transaction that holds the lock on the schema, and has applied what was missing.
pub(super) async fn begin_migrating(
    pool: &PgPool,
    component: &str,
    migrations: &[Migration],
) -> Result<sqlx::PgTransaction<'static>, Error> {
    let refused = |error| cannot_set_up(component, error);
    let mut tx = pool.begin_with("BEGIN ISOLATION LEVEL READ COMMITTED").await?;
    sqlx::query("SELECT pg_advisory_xact_lock(hashtext('tidegate.migrate'))").execute(&mut *tx).await?;
    // `IF NOT EXISTS` would demand the right to create a schema even where an administrator made it.
    let has_schema: bool = sqlx::query_scalar("SELECT EXISTS (SELECT FROM pg_namespace WHERE nspname = 'tidegate')")
        .fetch_one(&mut *tx)
        .await?;
    if !has_schema {
        sqlx::query("CREATE SCHEMA tidegate").execute(&mut *tx).await.map_err(refused)?;
    }
    sqlx::query(LEDGER).execute(&mut *tx).await.map_err(refused)?;
    // A migration may name an extension's types, and some hosts keep extensions in a schema of their own.
    let see_extensions = "SELECT set_config('search_path', concat_ws(', ', nullif(current_setting('search_path'), ''),
        string_agg(DISTINCT extnamespace::regnamespace::text, ', ')), true)
        FROM pg_extension WHERE extnamespace <> 'pg_catalog'::regnamespace";
    sqlx::query(see_extensions).execute(&mut *tx).await?;
    let done = applied(&mut tx, component, migrations).await?;
    for (migration, version) in migrations.iter().zip(1_i32..).skip(done) {
        sqlx::Executor::execute(&mut *tx, sqlx::raw_sql(migration.sql)).await.map_err(refused)?;
        sqlx::query("INSERT INTO tidegate.migrations (component, version, name, checksum) VALUES ($1, $2, $3, $4)")
            .bind(component)
            .bind(version)
            .bind(migration.name)
            .bind(migration.checksum())
            .execute(&mut *tx)
            .await?;
    }
    Ok(tx)
}

/// How many of `migrations` the database has, after checking that they are the same ones.
async fn applied(conn: &mut PgConnection, component: &str, migrations: &[Migration]) -> Result<usize, Error> {
    let has_ledger = "SELECT EXISTS (SELECT FROM pg_tables WHERE schemaname = 'tidegate' AND tablename = 'migrations')";
    if !sqlx::query_scalar::<_, bool>(has_ledger).fetch_one(&mut *conn).await? {
        return Ok(0);
    }
    let checksums: Vec<Vec<u8>> =
        sqlx::query_scalar("SELECT checksum FROM tidegate.migrations WHERE component = $1 ORDER BY version")
            .bind(component)
            .fetch_all(conn)
            .await?;
    if checksums.len() > migrations.len() {
        return Err(Error::Schema(format!(
            "the database's `{component}` schema is at version {}, and this build knows only {}; upgrade Tidegate",
            checksums.len(),
            migrations.len()
        )));
    }
    match migrations.iter().zip(&checksums).find(|(migration, stored)| migration.checksum() != **stored) {
        Some((migration, _)) => Err(Error::Schema(format!(
            "the `{component}` migration `{}` differs from the one that this database ran; \
             restore it, and put the change in a new migration",
            migration.name
        ))),
        None => Ok(checksums.len()),
    }
}
