//! A thread's blobs, by ranges of their keys. What they hold is the app's business.

use serde::Deserialize;
use serde_json::Value;
use tidegate_engine::{StepContext, StepResult};

use super::{Answer, fenced};

/// Keys are ASCII, and sort before `~`.
#[derive(Deserialize)]
pub struct Ranges {
    prefixes: Vec<String>,
    before: String,
    limit: Option<i64>,
}

/// All that an invocation needs in order to begin on an empty thread. `patch` lists the fields that a fork changed.
pub async fn run(ctx: &StepContext) -> StepResult<Value> {
    let query = sqlx::query_scalar(
        "SELECT json_build_object(
             'thread', thread, 'is_first_of_thread', thread_place = 1,
             'context', (SELECT context FROM tidegate.runs root WHERE root.id = r.root_id),
             'is_empty', NOT EXISTS (SELECT FROM tidegate.blobs WHERE (tenant, owner) = (r.tenant, coalesce(r.thread, r.id::text))),
             'patch', (SELECT json_agg(field) FROM tidegate.events e, json_object_keys(e.data -> 'patch') field
                       WHERE r.forked_from IS NOT NULL AND (e.run_id, e.kind) = (r.id, 'run_forked')
                       AND json_typeof(e.data -> 'patch') = 'object'))
         FROM tidegate.runs r WHERE id = $1",
    );
    let mut run: Value = query.bind(ctx.run_id()).fetch_one(ctx.pool()).await?;
    if ctx.is_sandboxed() {
        run["context"] = ctx.thread_and_context().await?.1.into();
    }
    Ok(run)
}

/// The last `limit` blobs of each range.
pub async fn read(ctx: &StepContext, Ranges { prefixes, before, limit }: Ranges) -> StepResult<Answer> {
    let query = sqlx::query_as::<_, (String, Vec<u8>)>(
        r#"SELECT key, content FROM tidegate.runs r, unnest($2::text[]) prefix, LATERAL (
               SELECT key, content FROM tidegate.blobs WHERE (tenant, owner) = (r.tenant, coalesce(r.thread, r.id::text))
               AND key >= prefix AND key < least(prefix || '~', $3 COLLATE "C") ORDER BY key DESC LIMIT $4) found
           WHERE r.id = $1"#,
    );
    let found = query.bind(ctx.run_id()).bind(prefixes).bind(before).bind(limit).fetch_all(ctx.pool()).await?;
    let (keys, blobs): (Vec<_>, _) = found.into_iter().unzip();
    Ok(Answer { value: keys.into(), blobs })
}

/// Stores blobs ahead of the step's commit.
pub async fn write(ctx: &StepContext, keys: Vec<String>, contents: Vec<Vec<u8>>) -> StepResult<()> {
    let mut tx = fenced(ctx).await?;
    let insert = sqlx::query(
        "INSERT INTO tidegate.blobs (tenant, owner, key, place, step_id, content)
         SELECT tenant, coalesce(thread, id::text), b.key, coalesce(thread_place, 0), $2, b.content
         FROM tidegate.runs, unnest($3::text[], $4::bytea[]) b (key, content) WHERE id = $1 ON CONFLICT DO NOTHING",
    );
    insert.bind(ctx.run_id()).bind(ctx.step_id()).bind(keys).bind(contents).execute(&mut *tx).await?;
    Ok(tx.commit().await?)
}

pub async fn delete(ctx: &StepContext, prefixes: Vec<String>) -> StepResult<()> {
    let mut tx = fenced(ctx).await?;
    let delete = sqlx::query(
        "DELETE FROM tidegate.blobs b USING tidegate.runs r, unnest($2::text[]) prefix
         WHERE r.id = $1 AND (b.tenant, owner) = (r.tenant, coalesce(r.thread, r.id::text)) AND key >= prefix AND key < prefix || '~'",
    );
    delete.bind(ctx.run_id()).bind(prefixes).execute(&mut *tx).await?;
    Ok(tx.commit().await?)
}
