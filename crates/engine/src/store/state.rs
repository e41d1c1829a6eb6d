//! A run's state, stored as the top-level fields that each step changed, and the items that it appended.

use serde_json::Value;
use sqlx::{PgConnection, PgExecutor};

use crate::model::{
    error::Error,
    ids::RunId,
    state::{Change, Fields, changes, fold},
};

/// The step that a run's first state is stored under, if it was given one; and that before it, for what its thread left.
pub(crate) const BEFORE_ANY_STEP: i32 = 0;
pub(crate) const FROM_THE_THREAD: i32 = -1;

/// The state once step `as_of` had finished.
pub(crate) async fn read(db: impl PgExecutor<'_>, run: RunId, as_of: i32) -> Result<Fields, Error> {
    let query = sqlx::query_as("SELECT field, value, appended FROM tidegate.state($1, $2)");
    let rows: Vec<(String, Option<Value>, bool)> = query.bind(run).bind(as_of).fetch_all(db).await?;
    let change = |(field, value, appended)| match value {
        Some(Value::Array(items)) if appended => (field, Change::Appended(items)),
        Some(value) => (field, Change::Set(value)),
        None => (field, Change::Removed),
    };
    Ok(fold(rows.into_iter().map(change)))
}

/// Stores the change from `before` to `after` as if `step` had made it too. Each field is stored whole, in place of what the step stored.
pub(crate) async fn amend(
    conn: &mut PgConnection,
    run: RunId,
    step: i32,
    before: &Fields,
    after: &Fields,
) -> Result<(), Error> {
    let (fields, values): (Vec<String>, Vec<Option<String>>) = changes(before, after)
        .into_iter()
        .map(|(field, _)| (field.clone(), after.get(&field).map(Value::to_string)))
        .unzip();
    sqlx::query(
        "INSERT INTO tidegate.state_fields (run_id, step_id, field, value)
         SELECT $1, $2, field, value::json FROM unnest($3::text[], $4::text[]) AS c (field, value)
         ON CONFLICT (run_id, field, step_id) DO UPDATE SET value = excluded.value, appended = false",
    )
    .bind(run)
    .bind(step)
    .bind(fields)
    .bind(values)
    .execute(conn)
    .await?;
    Ok(())
}
