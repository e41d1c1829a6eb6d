//! The summaries that were made, each under the hash of what it was made from.

use std::collections::HashMap;

use chrono::{DateTime, Utc};
use sqlx::types::Json;
use tidegate_engine::StepResult;

use crate::{services::Ctx, summary::Kept};

/// With the time when it was made.
type Dated = (Kept, DateTime<Utc>);

pub(crate) async fn is_kept(ctx: &Ctx, key: &str) -> StepResult<bool> {
    let query = "SELECT EXISTS (SELECT FROM tidegate.news_summaries WHERE (tenant, key) = ($1, $2))";
    Ok(sqlx::query_scalar(query).bind(ctx.tenant()).bind(key).fetch_one(ctx.pool()).await?)
}

pub(crate) async fn keep(ctx: &Ctx, key: &str, summary: Kept) -> StepResult<()> {
    if ctx.is_sandboxed() {
        return with_the_run(ctx, key, Some((summary, Utc::now()))).await.map(drop);
    }
    let keep = sqlx::query(
        "INSERT INTO tidegate.news_summaries (tenant, key, summary) VALUES ($1, $2, $3) ON CONFLICT DO NOTHING",
    );
    keep.bind(ctx.tenant()).bind(key).bind(Json(summary)).execute(ctx.pool()).await?;
    Ok(())
}

/// Those of `keys` that are still kept.
pub(crate) async fn read(ctx: &Ctx, keys: &[&str]) -> StepResult<HashMap<String, Dated>> {
    let rows = sqlx::query_as::<_, (String, Json<Kept>, DateTime<Utc>)>(
        "SELECT key, summary, processed_at FROM tidegate.news_summaries WHERE tenant = $1 AND key = ANY($2)",
    );
    let rows = rows.bind(ctx.tenant()).bind(keys).fetch_all(ctx.pool()).await?;
    let mut found = HashMap::from_iter(rows.into_iter().map(|(key, Json(summary), at)| (key, (summary, at))));
    for key in keys {
        if ctx.is_sandboxed() && !found.contains_key(*key) {
            found.extend(with_the_run(ctx, key, None).await?.map(|dated| ((*key).to_owned(), dated)));
        }
    }
    Ok(found)
}

/// A backtest's summaries stay with its run, so that no real digest is given one. Returns what was first put under `key`.
async fn with_the_run(ctx: &Ctx, key: &str, summary: Option<Dated>) -> StepResult<Option<Dated>> {
    ctx.once_per_run(&format!("summary/{key}"), async { Ok(summary) }).await
}
