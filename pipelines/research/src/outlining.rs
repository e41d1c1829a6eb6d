//! The report's sections, and the evidence that each needs.

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;
use tidegate_engine::StepResult;
use tidegate_pipelines::text::{one_line, opening};

use crate::{
    names::PLAN_ROLE,
    prompts, reviewing,
    section::{LONGEST_LINE, MOST_SECTIONS, PARTS, Plan, Section},
    services::Ctx,
    state::{Next, State},
    writing,
};

#[derive(Deserialize, JsonSchema)]
struct Outline {
    sections: Vec<Plan>,
}

pub(crate) async fn outline(ctx: Ctx, mut state: State) -> StepResult<Next> {
    let (models, mut planned) = (&ctx.services().models, Vec::new());
    if state.approved_outline.is_empty() && !models.role(PLAN_ROLE).is_builtin() {
        let titles = Vec::from_iter(state.sources.iter().map(|source| source.title()));
        let data = json!({ "question": state.input.query, "goal": state.input.research_goal, "sources": titles });
        let chat = prompts::ask(&ctx, models, PLAN_ROLE, prompts::OUTLINE, &data).await?;
        match chat.try_checked(&ctx, |_: &Outline| Ok(())).await? {
            Ok(reply) => planned = reply.value.sections,
            Err(fault) => state.warn(&ctx, format!("The outline is the standard one: {fault}")),
        }
    }
    let plans = if state.approved_outline.is_empty() { completed(planned) } else { state.approved_outline.clone() };
    state.sections = plans.into_iter().map(Section::assigned).collect();
    state.claims.clear();
    state.removed.clear();
    state.corrected.clear();
    state.hedged.clear();
    // Sources that a later retrieval brought are vetted too.
    Ok(if state.input.review || ctx.services().config.review {
        reviewing::ask(&ctx, state)
    } else {
        writing::assign(state)
    })
}

/// A section for every part, and as many more of `planned` as fit.
fn completed(mut planned: Vec<Plan>) -> Vec<Plan> {
    for text in planned.iter_mut().flat_map(|plan| [&mut plan.title, &mut plan.evidence]) {
        *text = opening(&one_line(text), LONGEST_LINE).to_owned();
    }
    planned.iter_mut().for_each(|plan| plan.chapter = None);
    planned.retain(|plan| !plan.title.is_empty() && !plan.evidence.is_empty());
    let mut plans =
        Vec::from_iter(PARTS.map(
            |(part, _, title, evidence)| match planned.iter().position(|plan| plan.part == part) {
                Some(place) => planned.remove(place),
                None => Plan { part, title: title.to_owned(), evidence: evidence.to_owned(), chapter: None },
            },
        ));
    plans.extend(planned.into_iter().take(MOST_SECTIONS - PARTS.len()));
    plans.sort_by_key(|plan| plan.part);
    plans
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::section::Part;

    #[test]
    fn any_outline_ends_with_every_part_in_order_and_at_most_twenty_sections() {
        let plan = Plan { part: Part::Challenges, title: "Cost".into(), evidence: "prices".into(), chapter: None };
        for (given, expected) in [(0, 15), (2, 16), (40, 20)] {
            let mut parts = Vec::from_iter(completed(vec![plan.clone(); given]).iter().map(|plan| plan.part as usize));
            assert_eq!(parts.len(), expected);
            parts.dedup();
            assert_eq!(parts, Vec::from_iter(0..15));
        }
    }
}
