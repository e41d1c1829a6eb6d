//! The database's clock.

use std::time::Duration;

use sqlx::AssertSqlSafe;

use crate::{engine::handle::Engine, machine::hint::Hint, model::error::Error};

/// Moves the database's clock forward in one jump, for tests that use real workers. Their leases
/// keep to the real clock.
pub async fn advance_clock(engine: &Engine, by: Duration) -> Result<(), Error> {
    let ahead: f64 = sqlx::query_scalar("SELECT extract(epoch FROM tidegate.now() - statement_timestamp())::float8")
        .fetch_one(engine.pool())
        .await?;
    let seconds = ahead + by.as_secs_f64();
    let replace = format!(
        "CREATE OR REPLACE FUNCTION tidegate.now() RETURNS timestamptz LANGUAGE sql STABLE
         AS 'SELECT statement_timestamp() + make_interval(secs => {seconds})'"
    );
    sqlx::query(AssertSqlSafe(replace)).execute(engine.pool()).await?;
    engine.db().hints().announce([Hint::Jobs, Hint::Chores]);
    Ok(())
}
