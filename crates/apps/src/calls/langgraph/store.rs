//! LangGraph's store: JSON under a namespace and a key, for each tenant.

use serde::Deserialize;
use serde_json::Value;
use sqlx::AssertSqlSafe;
use tidegate_engine::{StepContext, StepError, StepResult};

use super::fenced;

#[derive(Deserialize)]
#[serde(tag = "op", rename_all = "snake_case")]
pub enum Op {
    Put(Put),
    Search(Search),
    Namespaces(Namespaces),
}

#[derive(Deserialize)]
pub struct Put {
    namespace: Vec<String>,
    key: String,
    /// None deletes the item.
    value: Option<Value>,
    vectors: Vec<Vec<f32>>,
    minutes: Option<f64>,
}

#[derive(Deserialize)]
pub struct Search {
    prefix: Vec<String>,
    /// With this, `prefix` is the whole namespace.
    key: Option<String>,
    /// Each has a `path` into the value, a `test` such as `$gt`, and an `operand`.
    conditions: Value,
    vector: Option<Vec<f32>>,
    limit: i64,
    offset: i64,
    /// Whether what is found begins its lifetime anew.
    refresh: bool,
}

#[derive(Deserialize)]
pub struct Namespaces {
    /// Each has a `label`, or `*`, and its `place`: from 1, or from -1 at the end.
    labels: Value,
    depth: Option<i32>,
    limit: i64,
    offset: i64,
}

pub async fn apply(ctx: &StepContext, op: Op) -> StepResult<Value> {
    match op {
        Op::Put(_) if ctx.is_sandboxed() => Ok(Value::Null),
        Op::Put(item) => put(ctx, item).await.map(|()| Value::Null),
        Op::Search(wanted) => search(ctx, wanted).await,
        Op::Namespaces(wanted) => namespaces(ctx, wanted).await,
    }
}

async fn put(ctx: &StepContext, Put { namespace, key, value, vectors, minutes }: Put) -> StepResult<()> {
    let mut tx = fenced(ctx).await?;
    let change = sqlx::query(match value {
        None => "DELETE FROM tidegate.store_items WHERE (tenant, namespace, key) = ($1, $2, $3)",
        Some(_) => {
            "INSERT INTO tidegate.store_items (tenant, namespace, key, value, vectors, dimensions, lifetime, expires_at)
             VALUES ($1, $2, $3, $4::json, $5, $6, $7 * interval '1 minute', tidegate.now() + $7 * interval '1 minute')
             ON CONFLICT (tenant, namespace, key) DO UPDATE SET (value, vectors, dimensions, lifetime, expires_at, updated_at)
             = (excluded.value, excluded.vectors, excluded.dimensions, excluded.lifetime, excluded.expires_at, excluded.updated_at)"
        }
    });
    let mut change = change.bind(ctx.tenant()).bind(namespace).bind(key);
    if let Some(value) = value {
        let dimensions = i32::try_from(vectors.first().map_or(0, Vec::len))?;
        change = change.bind(value.to_string()).bind(vectors.concat()).bind(dimensions).bind(minutes);
    }
    change.execute(&mut *tx).await?;
    // Each write clears away more than it can add, so no chore is needed.
    let sweep = sqlx::query(
        "DELETE FROM tidegate.store_items WHERE (tenant, namespace, key) IN (
             SELECT tenant, namespace, key FROM tidegate.store_items WHERE expires_at <= tidegate.now()
             ORDER BY expires_at LIMIT 20 FOR UPDATE SKIP LOCKED)",
    );
    sweep.execute(&mut *tx).await?;
    Ok(tx.commit().await?)
}

async fn search(ctx: &StepContext, wanted: Search) -> StepResult<Value> {
    let Search { prefix, key, conditions, vector, limit, offset, refresh } = wanted;
    let mut end = prefix.clone();
    match end.last_mut() {
        Some(label) => label.push('\u{1}'),
        None => end.push(char::MAX.into()),
    }
    let place = if key.is_some() { "(namespace, key) = ($2, $4)" } else { "namespace >= $2 AND namespace < $3" };
    let score = if vector.is_some() { &similarity(ctx).await? } else { "NULL::float8" };
    // `jsonb` cannot hold a NUL, which `json` keeps.
    let query = format!(
        r"WITH found AS MATERIALIZED (
              SELECT namespace, key, value, created_at, updated_at, {score} AS score FROM tidegate.store_items
              WHERE tenant = $1 AND {place} AND (expires_at > tidegate.now()) IS NOT false AND NOT EXISTS (
                  SELECT FROM jsonb_to_recordset($5) c (path text[], test text, operand jsonb),
                       coalesce(replace(value::text, '\u0000', '\ufffd')::jsonb #> path, 'null') own, coalesce(operand, 'null') other
                  WHERE NOT CASE test WHEN '$eq' THEN own = other WHEN '$ne' THEN own <> other
                            ELSE jsonb_typeof(own) = jsonb_typeof(other) AND CASE test
                                WHEN '$gt' THEN own > other WHEN '$gte' THEN own >= other WHEN '$lt' THEN own < other ELSE own <= other END END)
              ORDER BY score DESC NULLS LAST, updated_at DESC, namespace, key LIMIT $6 OFFSET $7
          ), refreshed AS (
              UPDATE tidegate.store_items SET expires_at = tidegate.now() + lifetime WHERE $8 AND (tenant, namespace, key) IN (
                  SELECT tenant, namespace, key FROM tidegate.store_items item JOIN found USING (namespace, key)
                  WHERE tenant = $1 AND lifetime IS NOT NULL FOR UPDATE OF item SKIP LOCKED)
          )
          SELECT coalesce(json_agg(found ORDER BY score DESC NULLS LAST, updated_at DESC, namespace, key), '[]') FROM found"
    );
    let query = sqlx::query_scalar(AssertSqlSafe(query)).bind(ctx.tenant()).bind(prefix).bind(end).bind(key);
    let query = query.bind(conditions).bind(limit).bind(offset).bind(refresh && !ctx.is_sandboxed()).bind(vector);
    Ok(query.fetch_one(ctx.own_pool()).await?)
}

/// SQL for the best of an item's embeddings. Those of another length, from another model, cannot be compared.
async fn similarity(ctx: &StepContext) -> StepResult<String> {
    let find = sqlx::query_scalar::<_, String>(
        "SELECT extnamespace::regnamespace::text FROM pg_extension WHERE extname = 'vector'",
    );
    let Some(schema) = find.fetch_optional(ctx.pool()).await? else {
        return Err(StepError::fatal(
            "the store's search by meaning needs pgvector; run `CREATE EXTENSION vector`, and retry",
        ));
    };
    Ok(format!(
        "(SELECT max(nullif(1 - {schema}.cosine_distance(vectors[n * dimensions + 1 : (n + 1) * dimensions]::{schema}.vector,
                                                         $9::{schema}.vector), 'NaN'))
          FROM generate_series(0, cardinality(vectors) / cardinality($9) - 1) n WHERE dimensions = cardinality($9))"
    ))
}

async fn namespaces(ctx: &StepContext, Namespaces { labels, depth, limit, offset }: Namespaces) -> StepResult<Value> {
    let query = sqlx::query_scalar(
        "SELECT coalesce(json_agg(name ORDER BY name), '[]') FROM (
             SELECT DISTINCT namespace[1 : coalesce($3, cardinality(namespace))] AS name FROM tidegate.store_items
             WHERE tenant = $1 AND (expires_at > tidegate.now()) IS NOT false AND NOT EXISTS (
                 SELECT FROM jsonb_to_recordset($2) wanted (place int, label text),
                      coalesce(namespace[CASE WHEN place > 0 THEN place ELSE cardinality(namespace) + place + 1 END], '') own
                 WHERE own = '' OR label NOT IN ('*', own))
             ORDER BY 1 LIMIT $4 OFFSET $5) found",
    );
    Ok(query.bind(ctx.tenant()).bind(labels).bind(depth).bind(limit).bind(offset).fetch_one(ctx.pool()).await?)
}
