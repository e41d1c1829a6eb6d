//! The digest itself, and its files.

mod formats;
mod gaps;

use std::collections::BTreeMap;

use tidegate_engine::{Commit, OrFatal, StepResult};

use crate::{
    archive,
    contract::{Item, Meta, Output, Stats},
    entries,
    nodes::{PUBLISH, RENDER},
    services::Ctx,
    state::{Next, State, Story},
};

/// Where items with no topic are listed.
const HEADLINES: &str = "Headlines";

/// Each file is a step, so that each may be as large as a step's output.
pub(super) async fn render(ctx: Ctx, mut state: State) -> StepResult<Next> {
    let digest = assemble(&ctx, &state).await?;
    state.rendered += 1;
    match state.rendered {
        1 => ctx.artifact("digest.json", "application/json", serde_json::to_vec(&digest).or_fatal()?)?,
        2 => ctx.artifact("digest.md", "text/markdown; charset=utf-8", formats::markdown(&digest))?,
        3 => ctx.artifact("digest.html", "text/html; charset=utf-8", formats::html(&digest))?,
        _ => {
            ctx.artifact(
                "digest.atom",
                "application/atom+xml",
                formats::atom(&digest, &format!("{}/{}", ctx.tenant(), state.audience)),
            )?;
            return Ok(Next::node(PUBLISH, state));
        }
    }
    Ok(Next::node(RENDER, state))
}

/// Items count as published only if the run succeeds.
pub(super) async fn publish(ctx: Ctx, state: State) -> StepResult<Commit<Next>> {
    let digest = assemble(&ctx, &state).await?;
    let entries = entries::read(&ctx, Vec::from_iter(state.stories.iter().flat_map(Story::entries)), 0).await?;
    let ids = Vec::from_iter(entries.into_values().flat_map(|entry| [entry.item_id, entry.identity]));
    Ok(Commit::with(move |tx| {
        Box::pin(async move {
            let mark = sqlx::query(
                "INSERT INTO tidegate.news_published (tenant, audience, item_id) SELECT $1, $2, unnest($3::text[]) ORDER BY 3 ON CONFLICT DO NOTHING",
            );
            mark.bind(ctx.tenant()).bind(&state.audience).bind(ids).execute(tx).await?;
            Ok(Next::end(digest, state))
        })
    }))
}

async fn assemble(ctx: &Ctx, state: &State) -> StepResult<Output> {
    let items = archive::items(ctx, &state.stories).await?;
    let tally = |field: fn(&Item) -> &[String]| {
        let mut counts = BTreeMap::new();
        items.iter().flat_map(field).for_each(|value| *counts.entry(value.clone()).or_default() += 1);
        counts
    };
    let stats = Stats {
        total_items: items.len(),
        persisted_count: state.persisted,
        collection_errors: state.failed_sources,
        topic_distribution: tally(|item| &item.topics),
        source_distribution: tally(|item| &item.source_types),
        article_type_distribution: tally(|item| std::slice::from_ref(&item.article_type)),
    };
    let mut by_topic: BTreeMap<String, Vec<Item>> = BTreeMap::new();
    for item in &items {
        by_topic
            .entry(item.topics.first().map_or(HEADLINES, String::as_str).to_owned())
            .or_default()
            .push(item.clone());
    }
    let meta =
        Meta { run_id: ctx.run_id(), run_date: state.run_date, generated_at: state.generated_at, version: "1.0" };
    Ok(Output { meta, stats, by_topic, items, errors: state.errors.clone() })
}
