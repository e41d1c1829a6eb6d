//! The tables that only apps use.

use sqlx::PgPool;
use tidegate_engine::{Error, ops::Migration};

const MIGRATIONS: &[Migration] = &[Migration::new("store", include_str!("../migrations/0001_store.sql"))];

/// Creates or upgrades this crate's tables. The engine's must exist.
pub async fn migrate(pool: &PgPool) -> Result<(), Error> {
    tidegate_engine::ops::migrate(pool, "apps", MIGRATIONS).await
}

/// How many of this crate's migrations the database lacks. It writes nothing.
pub async fn pending_migrations(pool: &PgPool) -> Result<usize, Error> {
    tidegate_engine::ops::pending_migrations(pool, "apps", MIGRATIONS).await
}
