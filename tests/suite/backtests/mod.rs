mod pipelines;
mod sandbox;

use std::collections::BTreeMap;

use sqlx::{AssertSqlSafe, PgPool};

/// A hash of each table, less the rows of sandboxed runs and what workers keep of themselves. A new table is covered unasked.
async fn all_else(pool: &PgPool) -> BTreeMap<String, Option<String>> {
    let tables: Vec<(String, bool)> = sqlx::query_as(
        "SELECT table_schema || '.' || table_name, bool_or(column_name = 'run_id') FROM information_schema.columns
         JOIN information_schema.tables USING (table_schema, table_name)
         WHERE table_schema IN ('tidegate', 'public') AND table_type = 'BASE TABLE'
           AND table_name NOT IN ('workers', 'workflows', 'limits', 'limit_uses', 'permits', 'totals', 'destinations', 'usage') GROUP BY 1",
    )
    .fetch_all(pool)
    .await
    .unwrap();
    let (sandboxed, mut hashes) = ("(SELECT id FROM tidegate.runs WHERE priority < -32766)", BTreeMap::new());
    for (table, is_of_a_run) in tables {
        let is_sandboxed = match table.trim_start_matches("tidegate.") {
            "deliveries" | "cache" | "turns" | "places" | "page_checks" => "false".to_owned(),
            "audit" => "action = 'backtest.start'".to_owned(),
            "gates" => format!("run_id IN {sandboxed} AND closed_at = opened_at"),
            "runs" => format!("id IN {sandboxed}"),
            "blobs" => format!("owner IN (SELECT id::text FROM {sandboxed} s)"),
            "documents" | "chunks" => {
                format!("collection_id IN (SELECT id FROM tidegate.collections WHERE run_id IN {sandboxed})")
            }
            _ if is_of_a_run => format!("run_id IN {sandboxed}"),
            _ => "false".to_owned(),
        };
        let hash = format!(
            "SELECT md5(string_agg(t::text, '' ORDER BY t::text)) FROM {table} t WHERE ({is_sandboxed}) IS NOT true"
        );
        hashes.insert(table, sqlx::query_scalar(AssertSqlSafe(hash)).fetch_one(pool).await.unwrap());
    }
    hashes
}
