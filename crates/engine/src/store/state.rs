//! A run's state, stored as the top-level fields that each step changed.

use serde_json::{Map, Value};
use sqlx::PgPool;

use crate::{Error, RunId};

pub(crate) type Fields = Map<String, Value>;

/// The fields that differ, each with its new value, or `None` if it is gone.
pub(crate) fn changes(before: &Fields, after: &Fields) -> Vec<(String, Option<Value>)> {
    let changed = after.iter().filter(|(name, value)| before.get(*name) != Some(value));
    let removed = before.keys().filter(|name| !after.contains_key(*name));
    changed
        .map(|(name, value)| (name.clone(), Some(value.clone())))
        .chain(removed.map(|name| (name.clone(), None)))
        .collect()
}

/// The state once step `as_of` had finished.
pub(crate) async fn read(pool: &PgPool, run: RunId, as_of: i32) -> Result<Fields, Error> {
    // Hops from field to field in the index, so the cost does not grow with the number of steps.
    let fields: Vec<(String, Value)> = sqlx::query_as(
        "WITH RECURSIVE names AS (
             SELECT min(field) AS field FROM tidegate.state_fields WHERE run_id = $1
             UNION ALL
             SELECT (SELECT min(field) FROM tidegate.state_fields WHERE run_id = $1 AND field > names.field)
             FROM names WHERE field IS NOT NULL
         )
         SELECT names.field, latest.value FROM names, LATERAL (
             SELECT value FROM tidegate.state_fields
             WHERE run_id = $1 AND field = names.field AND step_id <= $2 ORDER BY step_id DESC LIMIT 1
         ) latest WHERE latest.value IS NOT NULL",
    )
    .bind(run)
    .bind(as_of)
    .fetch_all(pool)
    .await?;
    Ok(fields.into_iter().collect())
}
