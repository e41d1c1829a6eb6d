//! Connections and transactions, and what to do when the database is away.

use std::time::Duration;

use sqlx::{
    Connection, FromRow, PgConnection, PgPool, Postgres, Transaction,
    postgres::{PgArguments, PgConnectOptions, PgPoolOptions, PgRow},
    query::QueryAs,
};

use crate::model::error::Error;

const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);
/// A connection is tested as it goes back to the pool. One that is taken again this soon is spared a second test.
const TRUSTED_WHILE_IDLE: Duration = Duration::from_millis(100);
const ANSWER_TIMEOUT: Duration = Duration::from_secs(120);

/// Opens a pool of at most `pool_size` connections, for [`EngineBuilder::with_pool`](crate::EngineBuilder::with_pool).
///
/// One direct connection is tried first, because a pool reports any failure as a timeout.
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

/// Begins a transaction that may lock runs.
///
/// The server ends it if this process freezes, so that the locks cannot block a takeover. The
/// isolation level is stated because reads after a lock must see what its last holder wrote.
pub(crate) async fn begin(pool: &PgPool) -> Result<Transaction<'static, Postgres>, Error> {
    let begin = "BEGIN ISOLATION LEVEL READ COMMITTED; SET LOCAL idle_in_transaction_session_timeout = '10s'";
    Ok(pool.begin_with(begin).await?)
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
pub(crate) async fn outlast_outage<T, F>(mut operation: impl FnMut() -> F) -> Result<T, Error>
where
    F: Future<Output = Result<T, Error>>,
{
    let mut pause = Duration::from_millis(20);
    loop {
        match or_give_up(operation()).await {
            Err(error) if error.is_transient() => tracing::warn!(%error, "waiting for the database"),
            result => return result,
        }
        tokio::time::sleep(pause).await;
        pause = (pause * 2).min(Duration::from_secs(1));
    }
}
