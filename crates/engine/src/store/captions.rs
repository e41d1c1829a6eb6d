//! Storing titles and outcomes.

use serde_json::{Value, json};
use sqlx::PgExecutor;

use crate::model::{caption::Caption, error::Error, ids::RunId, words::words};

/// A caption without a title leaves the run the one that it has.
pub(crate) async fn store(db: impl PgExecutor<'_>, captions: &[(RunId, Caption)]) -> Result<(), Error> {
    let row = |(run_id, Caption { title, outcome }): &(RunId, Caption)| json!({ "run_id": run_id, "title": title, "outcome": outcome, "words": words(title.as_deref().unwrap_or_default()) });
    let store = sqlx::query(
        "INSERT INTO tidegate.captions AS c (run_id, tenant, title, outcome, words)
         SELECT n.run_id, r.tenant, n.title, n.outcome, array_to_tsvector(n.words)
         FROM json_to_recordset($1::json) AS n (run_id uuid, title text, outcome text, words text[]),
              LATERAL (SELECT tenant FROM tidegate.runs WHERE id = n.run_id OFFSET 0) r
         ON CONFLICT (run_id) DO UPDATE
         SET title = coalesce(excluded.title, c.title), outcome = excluded.outcome,
             words = CASE WHEN excluded.title IS NULL THEN c.words ELSE excluded.words END
         WHERE (coalesce(excluded.title, c.title), excluded.outcome) IS DISTINCT FROM (c.title, c.outcome)",
    );
    store.bind(Value::from_iter(captions.iter().map(row)).to_string()).execute(db).await?;
    Ok(())
}

/// Gives `run` a title if it has no caption yet. That needs no fence: it undoes nothing that a later attempt has stored.
pub(crate) async fn begin(db: impl PgExecutor<'_>, run: RunId, title: &str) -> Result<(), Error> {
    let store = sqlx::query(
        "INSERT INTO tidegate.captions (run_id, tenant, title, words)
         SELECT id, tenant, $2, array_to_tsvector($3) FROM tidegate.runs WHERE id = $1 ON CONFLICT DO NOTHING",
    );
    store.bind(run).bind(title).bind(words(title)).execute(db).await?;
    Ok(())
}
