//! Connections and transactions, and what to do when the database is away.

use std::time::Duration;

use sqlx::{
    Connection, FromRow, PgConnection, PgPool, Postgres, Transaction,
    postgres::{PgArguments, PgConnectOptions, PgPoolOptions, PgRow},
    query::QueryAs,
};

use crate::model::error::{Error, TooSlow};

const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);
/// A connection is tested as it goes back to the pool. One that is taken again this soon is spared a second test.
pub(super) const TRUSTED_WHILE_IDLE: Duration = Duration::from_millis(100);
const ANSWER_TIMEOUT: Duration = Duration::from_secs(120);

/// Opens a pool of at most `pool_size` connections, for [`EngineBuilder::with_pool`](crate::EngineBuilder::with_pool).
///
/// One direct connection is tried first, because a pool reports any failure as a timeout.
#[crate::model::compiled_once]
pub async fn connect_pool(url: &str, pool_size: u32) -> Result<PgPool, Error> {
    let example = "give one like postgres://user:password@host:5432/database";
    if !url.starts_with("postgres://") && !url.starts_with("postgresql://") {
        return Err(Error::invalid("database URL", format!("does not start with postgres://; {example}")));
    }
    let options: PgConnectOptions =
        url.parse().map_err(|error| Error::invalid("database URL", format!("cannot be read ({error}); {example}")))?;
    // sqlx sets this at start-up, which a pooler refuses. It only concerns floats sent as text.
    let options = options.extra_float_digits(None);
    let cause = match tokio::time::timeout(CONNECT_TIMEOUT, PgConnection::connect_with(&options)).await {
        Ok(Ok(probe)) => {
            probe.close().await?;
            let pool = PgPoolOptions::new().max_connections(pool_size.max(2)).acquire_timeout(CONNECT_TIMEOUT);
            let pool = pool.test_before_acquire(false).before_acquire(|conn, state| {
                Box::pin(async move { Ok(state.idle_for < TRUSTED_WHILE_IDLE || conn.ping().await.is_ok()) })
            });
            return Ok(pool.connect_lazy_with(options));
        }
        Ok(Err(sqlx::Error::Database(refusal))) => refusal.message().to_owned(),
        Ok(Err(sqlx::Error::Io(error))) => error.to_string(),
        Ok(Err(error)) => error.to_string(),
        Err(_) => format!("no answer in {} s", CONNECT_TIMEOUT.as_secs()),
    };
    Err(Error::Connect(format!(
        "cannot connect to the database `{}` at {}:{} as `{}`: {cause}. Check that Postgres is running there \
         and that DATABASE_URL is right",
        options.get_database().unwrap_or(options.get_username()),
        options.get_host(),
        options.get_port(),
        options.get_username(),
    )))
}

/// The server ends such a transaction if this process freezes, so that its locks cannot block a takeover. The
/// isolation level is stated because reads after a lock must see what its last holder wrote.
macro_rules! begin {
    () => {
        "BEGIN ISOLATION LEVEL READ COMMITTED; SET LOCAL idle_in_transaction_session_timeout = '10s'"
    };
}

/// Rows are reached by their keys, whatever the statistics said of a table that was empty a moment ago.
macro_rules! by_keys {
    () => {
        "; SET LOCAL enable_seqscan = off; SET LOCAL jit = off"
    };
}

/// Begins a transaction that may lock rows.
#[crate::model::compiled_once]
pub(crate) async fn begin(pool: &PgPool) -> Result<Transaction<'static, Postgres>, Error> {
    Ok(pool.begin_with(begin!()).await?)
}

/// Like [`begin`], for statements that look rows up by their keys, and so need no plan for each call.
#[crate::model::compiled_once]
pub(crate) async fn begin_by_keys(pool: &PgPool) -> Result<Transaction<'static, Postgres>, Error> {
    Ok(pool.begin_with(concat!(begin!(), by_keys!(), "; SET LOCAL plan_cache_mode = force_generic_plan")).await?)
}

/// What to do about a family that somebody else has locked.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Locks {
    /// Wait for it, as long as the database allows.
    Wait,
    /// Wait for about one commit of another worker, and then fail.
    WaitBriefly,
    /// Leave it out.
    Skip,
}

/// Begins a transaction of transitions. A step's result is worth more than a host's limit on statements, so it has one of its
/// own, a little under the time after which we give up on the answer.
#[crate::model::compiled_once]
pub(crate) async fn begin_transitions(pool: &PgPool, locks: Locks) -> Result<Transaction<'static, Postgres>, Error> {
    macro_rules! with {
        ($more:literal) => {
            concat!(begin!(), by_keys!(), "; SET LOCAL statement_timeout = '110s'", $more)
        };
    }
    let begin = match locks {
        Locks::Wait => with!(""),
        Locks::WaitBriefly | Locks::Skip => with!("; SET LOCAL lock_timeout = '50ms'"),
    };
    Ok(pool.begin_with(begin).await?)
}

/// Checks that the database answers and has room. A list that spills needs its disk, and leaves nothing behind.
pub async fn probe_writing(pool: &PgPool) -> Result<(), Error> {
    let mut tx = pool.begin_with("BEGIN; SET LOCAL work_mem = '64kB'; SET LOCAL jit = off").await?;
    sqlx::query("SELECT count(*) FROM generate_series(1, 20000)").execute(&mut *tx).await?;
    Ok(tx.commit().await?)
}

/// For a query whose best index depends on how rare its values are, and which is therefore not kept prepared.
///
/// Such a statement is parsed and run in two round trips. Only a transaction makes a pooler send both to one server.
pub(crate) async fn read_with_own_plan<T>(
    pool: &PgPool,
    query: QueryAs<'_, Postgres, T, PgArguments>,
) -> Result<Vec<T>, Error>
where
    T: for<'r> FromRow<'r, PgRow> + Send + Unpin,
{
    let mut tx = pool.begin().await?;
    let rows = query.persistent(false).fetch_all(&mut *tx).await?;
    tx.commit().await?;
    Ok(rows)
}

/// Bounds `operation`, since a connection that the network dropped in silence never answers.
pub(crate) async fn or_give_up<T>(operation: impl Future<Output = Result<T, Error>>) -> Result<T, Error> {
    let silence = |_| Error::Connect(format!("the database gave no answer in {} s", ANSWER_TIMEOUT.as_secs()));
    tokio::time::timeout(ANSWER_TIMEOUT, operation).await.map_err(silence)?
}

/// Repeats `operation` until the database is back. It must be safe to apply twice.
pub(crate) async fn outlast_outage<T, F>(operation: impl FnMut() -> F) -> Result<T, Error>
where
    F: Future<Output = Result<T, Error>>,
{
    repeat(None, operation).await
}

/// Like [`outlast_outage`], but it returns a timeout, which a smaller or a later request may avoid.
pub(crate) async fn outlast_outage_only<T, F>(pool: &PgPool, operation: impl FnMut() -> F) -> Result<T, Error>
where
    F: Future<Output = Result<T, Error>>,
{
    repeat(Some(pool), operation).await
}

async fn repeat<T, F>(tell_timeouts: Option<&PgPool>, mut operation: impl FnMut() -> F) -> Result<T, Error>
where
    F: Future<Output = Result<T, Error>>,
{
    let mut pause = Duration::from_millis(20);
    loop {
        match (or_give_up(operation()).await, tell_timeouts) {
            (Err(error), Some(_)) if error.is_timeout() => return Err(error),
            (Err(Error::Connect(_)), Some(pool)) if answers(pool).await => {
                return Err(sqlx::Error::Io(std::io::Error::other(TooSlow(ANSWER_TIMEOUT.as_secs()))).into());
            }
            (Err(error), _) if error.is_transient() => {
                tracing::warn!(%error, "{}", error.refusal_to_write().unwrap_or("waiting for the database"));
            }
            (result, _) => return result,
        }
        tokio::time::sleep(pause).await;
        pause = (pause * 2).min(Duration::from_secs(1));
    }
}

#[crate::model::compiled_once]
async fn answers(pool: &PgPool) -> bool {
    tokio::time::timeout(CONNECT_TIMEOUT, sqlx::query("SELECT 1").execute(pool))
        .await
        .is_ok_and(|answer| answer.is_ok())
}
