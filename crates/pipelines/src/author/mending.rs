//! Mends a draft that failed a check, in the parts that failed and no others.

use std::collections::BTreeMap;

use tidegate_engine::StepResult;

use super::{
    CHECK, Ctx, Next,
    checks::{Inspection, Standard, prose_words},
    draft::Part,
    state::State,
    writer::{Instructions, Writer},
};

pub(super) const MOST_MENDS: u32 = 2;
/// A shortfall is spread over the shortest sections, about this much to each.
const WORDS_PER_EXTENSION: usize = 120;

/// What to ask of each part. It is empty when nothing that may change can mend anything: the
/// headings are the editor's, and after a review only what the editor flagged may change.
pub(super) fn plan<'a>(
    state: &'a State,
    inspection: &'a Inspection,
    min_words: usize,
) -> BTreeMap<Part, Instructions<'a>> {
    let may_change = |part: &Part| state.revision.as_ref().is_none_or(|revision| revision.parts.contains(part));
    let mut plan: BTreeMap<Part, Instructions> = BTreeMap::new();
    for (part, fault) in
        inspection.faults.iter().filter(|(part, _)| may_change(part) && state.draft.parts().any(|known| known == *part))
    {
        plan.entry(*part).or_default().faults.push(fault);
    }

    let missing = min_words.saturating_sub(inspection.word_count);
    let mut shortest: Vec<Part> = (0..state.draft.sections.len())
        .map(Part::Section)
        .filter(|part| may_change(part) && !plan.contains_key(part))
        .collect();
    shortest.sort_by_key(|part| (*part == Part::Section(0), prose_words(state.draft.text_of(*part))));
    shortest.truncate(missing.div_ceil(WORDS_PER_EXTENSION));
    for part in &shortest {
        let words = (missing / shortest.len() * 5 / 4).max(60).next_multiple_of(10);
        plan.entry(*part).or_default().extend_by = Some(words);
    }

    for instructions in plan.values_mut() {
        instructions.round = Some(format!("correction {} of draft {}", state.mends + 1, state.draft_rejections + 1));
        instructions.editor_note = state.revision.as_ref().and_then(|revision| revision.note.as_deref());
    }
    plan
}

pub(super) async fn mend(ctx: Ctx, mut state: State) -> StepResult<Next> {
    let standard = Standard::of(&ctx, &state).await?;
    let inspection = standard.inspect(&state.draft.to_markdown(), &state.draft.meta_description);
    let mut writer = Writer::new(&ctx, &state, state.draft.clone()).await?;
    for (part, instructions) in plan(&state, &inspection, standard.min_words) {
        let reason = if instructions.extend_by.is_some() {
            "the article is too short".to_owned()
        } else {
            instructions.faults.join("; ")
        };
        ctx.progress(format!("Mending {}: {reason}", part.id()));
        writer.write(part, &instructions).await?;
    }
    state.draft = writer.draft;
    state.mends += 1;
    Ok(Next::node(CHECK, state))
}
