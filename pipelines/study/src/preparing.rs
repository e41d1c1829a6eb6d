//! The cache, and the passage's real words.

use std::{collections::BTreeMap, time::Duration};

use serde_json::json;
use tidegate_engine::{Error, StepError, StepResult};

use crate::{
    contract::{Output, Specialist},
    names::TIERS,
    nodes::ANALYSE,
    prompts::{self, PROMPTS},
    review,
    services::Ctx,
    state::{Assignment, Next, State},
};

/// Raise it when code would make another study of the same answers, so that the cache serves none made by other rules.
const RULES: u32 = 2;

pub(crate) async fn prepare(ctx: Ctx, mut state: State) -> StepResult<Next> {
    let (services, shelf, language) = (ctx.services(), state.shelf(&ctx), state.input.language);
    let refusal = |error: Error| if error.is_transient() { error.into() } else { StepError::fatal(error) };
    let (passage, specialists) = state.input.resolve(ctx.pool(), ctx.tenant()).await.map_err(refusal)?;
    let pinned = services.models.prompts().pin(&ctx, &PROMPTS).await?;
    let prompts = Vec::from_iter(pinned.values().map(|version| prompts::fingerprint(&services.models, version)));
    let models = TIERS.map(|tier| services.models.role(tier).fingerprint());
    let key = json!([language, RULES, passage, specialists, prompts, models, shelf.version().await?]).to_string();
    if state.input.fresh {
        state.replaces = Some(key);
    } else {
        let lifetime = Duration::from_secs(u64::from(services.config.cache_days) * 86_400);
        if let Some(earlier) = ctx.cached::<Output>(&key, lifetime).await? {
            let output = Output {
                from_cache: true,
                run_id: ctx.run_id(),
                tokens_consumed: BTreeMap::new(),
                reasoning_steps: Vec::new(),
                ..earlier
            };
            if state.input.review {
                return review::ask_about_the_cached(&ctx, state, (earlier.run_id, output), key).await;
            }
            return Ok(Next::end(output, state));
        }
    }
    (state.passage, state.specialists) = (shelf.quote(&passage).await?, specialists.into_iter().collect());
    if state.passage.text.is_empty() {
        ctx.progress(format!(
            "The study is not grounded: no Bible in `{}` holds the passage. Load one with `tidegate import bible FILE`",
            language.code()
        ));
    }
    let links = shelf.cross_references(&passage).await?;
    let assign = |specialist: &Specialist| Assignment {
        specialist: *specialist,
        passage: state.passage.clone(),
        cross_references: if *specialist == Specialist::Intertextual { links.clone() } else { Vec::new() },
        language,
    };
    Ok(Next::fan_out(ANALYSE, Vec::from_iter(state.specialists.iter().map(assign)), state))
}
