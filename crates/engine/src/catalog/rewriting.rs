//! Applying a workflow's upgrades to what one run has stored.

use serde_json::Value;
use sqlx::PgConnection;

use crate::{
    catalog::{
        known::Known,
        upgrade::{Rewrite, upgraded},
    },
    machine::batch::Store,
    model::{error::Error, ids::RunId, route::Route},
    store::{family::Locked, state},
};

/// Rewrites all that `run` goes on from, by each upgrade of `definition` from `version` on. Its past stays.
pub(crate) async fn rewrite(store: &mut Locked, definition: &Known, run: RunId, version: i32) -> Result<(), Error> {
    let upgrades = &definition.upgrades[definition.upgrades.partition_point(|upgrade| upgrade.from < version)..];
    if upgrades.is_empty() {
        return Ok(());
    }
    let history = store.history(run).await?;
    let conn = &mut *store.tx;

    let stored = state::read(&mut *conn, run, i32::MAX).await?;
    if !stored.is_empty() {
        state::amend(conn, run, history.last_step, &stored, &upgraded(stored.clone(), upgrades).await?).await?;
    }
    for (gone, _) in upgrades.iter().flat_map(|upgrade| &upgrade.nodes) {
        sqlx::query(
            "WITH due AS (UPDATE tidegate.jobs SET node = $3 WHERE run_id = $1 AND node = $2 AND kind = 'node')
             UPDATE tidegate.steps SET node = $3 WHERE run_id = $1 AND node = $2 AND kind = 'node' AND step_id > $4",
        )
        .bind(run)
        .bind(gone)
        .bind(definition.present_name(gone))
        .bind(history.last_step)
        .execute(&mut *conn)
        .await?;
    }
    if let Some(Route::FanOut(plan)) = &history.route {
        let branches = upgrades.iter().flat_map(|upgrade| &upgrade.branches);
        for (_, item, result) in branches.filter(|(branch, ..)| *branch == plan.branch) {
            for (column, rewrite) in [(ITEMS, item), (RESULTS, result)] {
                rewrite_branches(conn, column, run, (plan.after, plan.count), rewrite).await?;
            }
        }
    }
    Ok(())
}

/// The statements that read and write a column of a fan-out's branches.
type Column = (&'static str, &'static str);

const ITEMS: Column = (
    "SELECT step_id, input FROM tidegate.step_inputs WHERE run_id = $1 AND step_id - $2 BETWEEN 1 AND $3",
    "UPDATE tidegate.step_inputs SET input = $3::json WHERE (run_id, step_id) = ($1, $2)",
);
const RESULTS: Column = (
    "SELECT step_id, result FROM tidegate.steps WHERE run_id = $1 AND step_id - $2 BETWEEN 1 AND $3 AND result IS NOT NULL",
    "UPDATE tidegate.steps SET result = $3::json WHERE (run_id, step_id) = ($1, $2)",
);

async fn rewrite_branches(
    conn: &mut PgConnection,
    (read, write): Column,
    run: RunId,
    (after, count): (i32, i32),
    rewrite: &Rewrite,
) -> Result<(), Error> {
    let stored: Vec<(i32, Value)> =
        sqlx::query_as(read).bind(run).bind(after).bind(count).fetch_all(&mut *conn).await?;
    for (step, value) in stored {
        let value = rewrite.apply(value).await?;
        sqlx::query(write).bind(run).bind(step).bind(value.to_string()).execute(&mut *conn).await?;
    }
    Ok(())
}
