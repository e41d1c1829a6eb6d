//! The digest itself, and its files.

mod formats;
mod gaps;

use std::collections::BTreeMap;

use tidegate_engine::{Commit, OrFatal, StepResult};

use crate::{
    archive, atom,
    contract::{Item, LeftOut, Meta, Omission, Outcome, Output, Stats},
    entries,
    nodes::{PUBLISH, RENDER},
    services::Ctx,
    state::{Next, State, Story},
    words::Words,
};

pub(crate) use formats::{markdown, overview};

/// Where items with no topic are listed: those that no model has read, and those that fit none.
const HEADLINES: &str = "Headlines";
const OTHER: &str = "Other";

/// Each file is a step, so that each may be as large as a step's output.
pub(super) async fn render(ctx: Ctx, mut state: State) -> StepResult<Next> {
    let digest = Output { note: None, ..assemble(&ctx, &state).await? };
    state.rendered += 1;
    match state.rendered {
        1 => ctx.artifact("digest.json", "application/json", serde_json::to_vec(&digest).or_fatal()?)?,
        2 => ctx.artifact("digest.md", "text/markdown; charset=utf-8", formats::markdown(&digest))?,
        3 => ctx.artifact("digest.html", "text/html; charset=utf-8", formats::html(&digest))?,
        _ => {
            ctx.artifact(
                atom::FILE,
                atom::MEDIA_TYPE,
                formats::atom(&digest, ctx.tenant(), &state.audience).to_string(),
            )?;
            return Ok(Next::node(PUBLISH, state));
        }
    }
    Ok(Next::node(RENDER, state))
}

/// Items count as published only if the run succeeds. So do those that were turned down, but not those that only lacked room.
pub(super) async fn publish(ctx: Ctx, state: State) -> StepResult<Commit<Next>> {
    let digest = assemble(&ctx, &state).await?;
    let turned_down =
        state.left_out.iter().filter(|(_, reason)| *reason != Omission::OverTheCap).map(|(story, _)| story);
    let keys = Vec::from_iter(state.stories.iter().chain(turned_down).flat_map(Story::entries));
    let entries = entries::read(&ctx, keys, 0).await?;
    // A reader names a subscription by its feed's title, so that has no date.
    let mut feed = formats::atom(&digest, ctx.tenant(), &state.audience);
    feed.title = digest.words().digest.into();
    let ids = Vec::from_iter(entries.into_values().flat_map(|entry| [entry.item_id, entry.identity]));
    Ok(Commit::with(move |tx| {
        Box::pin(async move {
            let mark = sqlx::query(
                "INSERT INTO tidegate.news_published (tenant, audience, item_id) SELECT $1, $2, unnest($3::text[]) ORDER BY 3 ON CONFLICT DO NOTHING",
            );
            mark.bind(ctx.tenant()).bind(&state.audience).bind(ids).execute(&mut *tx).await?;
            let secret = atom::add(tx, ctx.tenant(), &state.audience, feed).await?;
            let feed_url = Some(atom::address(&ctx.services().config.public_url, &secret));
            Ok(Next::end(Output { feed_url, ..digest }, state))
        })
    }))
}

pub(crate) async fn assemble(ctx: &Ctx, state: &State) -> StepResult<Output> {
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
        let none = if item.is_off_topic() { OTHER } else { HEADLINES };
        by_topic.entry(item.topics.first().map_or(none, String::as_str).to_owned()).or_default().push(item.clone());
    }
    let (omitted, reasons): (Vec<Story>, Vec<Omission>) = state.left_out.iter().cloned().unzip();
    let left_out = archive::items(ctx, &omitted).await?.into_iter().zip(reasons).map(|(item, reason)| LeftOut {
        url: item.original_urls.into_iter().next(),
        item_id: item.item_id,
        title: item.title,
        reason,
    });
    let meta = Meta {
        run_id: ctx.run_id(),
        run_date: state.run_date,
        generated_at: state.generated_at,
        version: "1.0",
        language: state.input.language(&ctx.services().config).map(str::to_owned),
    };
    Ok(Output {
        title: Words::of(meta.language.as_deref()).title(state.run_date),
        outcome: Outcome::Published,
        feed_url: None,
        note: state.note.clone(),
        meta,
        stats,
        by_topic,
        items,
        left_out: left_out.collect(),
        errors: state.errors.clone(),
    })
}

impl Output {
    fn words(&self) -> &'static Words {
        Words::of(self.meta.language.as_deref())
    }
}
