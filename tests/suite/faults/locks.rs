//! Faults that other users of the database cause.

use tidegate_engine::{Engine, RunId};

use super::wire::Wire;
use crate::support::{count, execute, until};

/// Returns once every other run has ended beside the locked one.
pub async fn hold_a_run(database: &Engine) {
    let mut holder = database.pool().begin().await.unwrap();
    let lock = "SELECT id FROM tidegate.runs WHERE parent_id IS NULL AND workflow LIKE 'storm%'
                ORDER BY finished_at IS NULL DESC, id DESC LIMIT 1 FOR UPDATE";
    let locked: RunId = sqlx::query_scalar(lock).fetch_one(&mut *holder).await.unwrap();
    let others = format!("tidegate.runs WHERE finished_at IS NULL AND root_id <> '{locked}'");
    until("the other runs have ended", async || count(database, &others).await == 0).await;
    holder.rollback().await.unwrap();
}

/// With the timeouts that a managed host sets, the tables of results, records and spending are locked for a while.
pub async fn time_out_writes(database: &Engine, wire: &Wire) {
    let mut holder = database.pool().begin().await.unwrap();
    let timeouts =
        "ALTER DATABASE tidegate SET lock_timeout = '50ms'; ALTER DATABASE tidegate SET statement_timeout = '5s'";
    execute(database, timeouts).await;
    wire.cut();
    let lock = "LOCK tidegate.usage, tidegate.once_results, tidegate.events IN EXCLUSIVE MODE";
    // It may lose a deadlock against a transaction that began before the cut.
    while sqlx::raw_sql(lock).execute(&mut *holder).await.is_err() {
        sqlx::raw_sql("ROLLBACK AND CHAIN").execute(&mut *holder).await.unwrap();
    }
    tokio::select! {
        () = wire.timeouts(40) => {}
        () = until("no step is left to time out", async || count(database, "tidegate.jobs").await == 0) => {}
    }
    holder.rollback().await.unwrap();
    execute(database, "ALTER DATABASE tidegate RESET lock_timeout; ALTER DATABASE tidegate RESET statement_timeout")
        .await;
    wire.cut();
}
