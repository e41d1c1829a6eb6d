//! A run's state, stored as the top-level fields that each step changed.

use serde_json::{Map, Value};
use sqlx::{PgConnection, PgExecutor};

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
pub(crate) async fn read(db: impl PgExecutor<'_>, run: RunId, as_of: i32) -> Result<Fields, Error> {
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
    .fetch_all(db)
    .await?;
    Ok(fields.into_iter().collect())
}

/// Stores `changes` as if `step` had made them too.
pub(crate) async fn amend(
    conn: &mut PgConnection,
    run: RunId,
    step: i32,
    changes: Vec<(String, Option<Value>)>,
) -> Result<(), Error> {
    let (fields, values): (Vec<String>, Vec<Option<String>>) =
        changes.into_iter().map(|(field, value)| (field, value.map(|value| value.to_string()))).unzip();
    sqlx::query(
        "INSERT INTO tidegate.state_fields (run_id, step_id, field, value)
         SELECT $1, $2, field, value::json FROM unnest($3::text[], $4::text[]) AS c (field, value)
         ON CONFLICT (run_id, field, step_id) DO UPDATE SET value = excluded.value",
    )
    .bind(run)
    .bind(step)
    .bind(fields)
    .bind(values)
    .execute(conn)
    .await?;
    Ok(())
}
