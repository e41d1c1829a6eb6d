//! Which of the summarised stories the digest holds, and in what order.

use std::cmp::Reverse;

use tidegate_engine::StepResult;

use crate::{
    archive,
    contract::{Basis, Interest, Item, Omission},
    nodes::RENDER,
    reviewing,
    services::Ctx,
    state::{Next, State},
};

/// A story that is squarely of interest outranks one that two more sources tell.
fn weight(item: &Item) -> usize {
    item.sources
        + match item.interest {
            None | Some(Interest::None) => 0,
            Some(Interest::Some) => 1,
            Some(Interest::High) => 3,
        }
}

pub(crate) async fn select(ctx: Ctx, mut state: State) -> StepResult<Next> {
    let (config, items) = (&ctx.services().config, archive::items(&ctx, &state.stories).await?);
    let mut ranked = Vec::from_iter(std::mem::take(&mut state.stories).into_iter().zip(items));
    // Stable, so that among equals the newest stays first.
    ranked.sort_by_key(|(_, item)| (Reverse(weight(item)), item.basis == Basis::Headline));
    let (most, keeps_all) = (state.input.max_items.or(config.max_items), state.input.keeps_off_topic(config));
    for (story, item) in ranked {
        if item.is_off_topic() && !keeps_all {
            state.left_out.push((story, Omission::OffTopic));
        } else if most.is_some_and(|most| state.stories.len() >= most) {
            state.left_out.push((story, Omission::OverTheCap));
        } else {
            state.stories.push(story);
        }
    }
    if !state.left_out.is_empty() {
        let off_topic = state.left_out.iter().filter(|(_, reason)| *reason == Omission::OffTopic).count();
        let (kept, over) = (state.stories.len(), state.left_out.len() - off_topic);
        // The default topics are about AI, which somebody with other feeds may not know.
        let topics = state.input.topics.as_ref().unwrap_or(&config.topics).join(", ");
        let why = format!(". The topics are {topics}; give your own `topics`, or `keep_off_topic`");
        let why = if off_topic > kept { &why } else { "" };
        ctx.progress(format!("Kept: {kept}. Over the cap: {over}. Off topic: {off_topic}{why}"));
    }
    // An input cannot waive the review that stands between any submitter and the config's readers.
    if state.input.review || config.review { reviewing::ask(&ctx, state).await } else { Ok(Next::node(RENDER, state)) }
}
