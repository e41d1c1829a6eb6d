//! Mends a draft that failed a check, in the parts that failed and no others.

use std::collections::BTreeMap;

use tidegate_engine::StepResult;
use tidegate_pipelines::markdown;

use crate::{
    checks::{Fault, FaultKind, Inspection, Standard, prose_words},
    draft::Part,
    editor::Editor,
    facts,
    links::AllowedLinks,
    nodes::{CHECK, FACT_CHECK, MEND},
    services::Ctx,
    state::{Next, State},
    writer::{Instructions, Writer},
};

const MOST_MENDS: u32 = 2;
/// A shortfall is spread over the shortest sections, about this much to each.
const WORDS_PER_EXTENSION: usize = 120;

pub(crate) async fn check(ctx: Ctx, state: State) -> StepResult<Next> {
    let standard = Standard::of(&ctx, &state).await?;
    let inspection = standard.inspect(&state.draft.to_markdown(), &state.draft.meta_description);
    let is_mended =
        state.mends < MOST_MENDS && !plan(&state, &state.editor, &inspection, standard.min_words).is_empty();
    Ok(Next::node(if is_mended { MEND } else { FACT_CHECK }, state))
}

/// Whether something that fails is left as it is only because the editor wants it so.
pub(crate) fn yields_to_the_editor(state: &State, inspection: &Inspection, min_words: usize) -> bool {
    let plan = |editor: &Editor| plan(state, editor, inspection, min_words);
    plan(&state.editor).is_empty() && !plan(&Editor::default()).is_empty()
}

/// What to ask of each part. It is empty when nothing that may change can mend anything: the headings are
/// the editor's, after a review only what was flagged may change, and no mend undoes what `editor` asked for.
fn plan<'a>(
    state: &State,
    editor: &Editor,
    inspection: &'a Inspection,
    min_words: usize,
) -> BTreeMap<Part, Instructions<'a>> {
    let is_wanted = |fault: &Fault| match &fault.kind {
        FaultKind::Keyword => editor.has_placed(state.brief.primary_keyword()),
        FaultKind::DescriptionLength => editor.has_set_the_descriptions_length(),
        FaultKind::Link(_) => false,
        FaultKind::Lifted(words) => editor.stands_behind(words),
    };
    let mut plan: BTreeMap<Part, Instructions> = BTreeMap::new();
    for fault in &inspection.faults {
        if state.may_change(fault.part) && state.draft.parts().any(|known| known == fault.part) && !is_wanted(fault) {
            plan.entry(fault.part).or_default().faults.push(&fault.message);
        }
    }

    let missing = min_words.saturating_sub(inspection.word_count);
    // More words on what the sources do not cover could only be invented.
    let has_more_to_say =
        |part: &Part| editor.allows_extending(*part) && facts::admissions(&state.draft, *part).is_empty();
    let mut shortest: Vec<Part> = (0..state.draft.sections.len())
        .map(Part::Section)
        .filter(|part| missing > 0 && state.may_change(*part) && !plan.contains_key(part) && has_more_to_say(part))
        .collect();
    shortest.sort_by_key(|part| (*part == Part::Section(0), prose_words(state.draft.text_of(*part))));
    shortest.truncate(missing.div_ceil(WORDS_PER_EXTENSION));
    for part in &shortest {
        let words = (missing / shortest.len() * 5 / 4).max(60).next_multiple_of(10);
        plan.entry(*part).or_default().extend_by = Some(words);
    }

    for instructions in plan.values_mut() {
        instructions.round = Some(format!("correction {} of draft {}", state.mends + 1, state.draft_rejections + 1));
    }
    plan
}

pub(crate) async fn mend(ctx: Ctx, mut state: State) -> StepResult<Next> {
    let standard = Standard::of(&ctx, &state).await?;
    let inspection = standard.inspect(&state.draft.to_markdown(), &state.draft.meta_description);
    let (mut writer, mut repairs) = (Writer::new(&ctx, &state, state.draft.clone()).await?, Vec::new());
    for (part, instructions) in plan(&state, &state.editor, &inspection, standard.min_words) {
        let (done, reason) = match instructions.extend_by {
            Some(_) => ("Extended", "the article is too short".to_owned()),
            None => ("Reworked", instructions.faults.join("; ")),
        };
        ctx.progress(format!("Mending {}: {reason}", part.id()));
        writer.write(part, &instructions).await?;
        let before = state.draft.text_of(part);
        if undoes_the_editor(&state, &standard.links, part, writer.draft.text_of(part)) {
            writer.draft.set(part, before.to_owned());
        } else if writer.draft.text_of(part) != before {
            repairs.push((part, format!("{done}, since {reason}.")));
        }
    }
    state.draft = writer.draft;
    repairs.into_iter().for_each(|(part, reason)| state.record_repair(part, reason));
    state.mends += 1;
    Ok(Next::node(CHECK, state))
}

/// Whether `mended`, in the place of `part`, loses a sentence of the editor's, or a good link that a note may have asked for.
fn undoes_the_editor(state: &State, allowed: &AllowedLinks, part: Part, mended: &str) -> bool {
    let links = |text: &str| Vec::from_iter(markdown::blocks(text).into_iter().flat_map(|block| block.links));
    let (before, kept) = (state.draft.text_of(part), links(mended));
    let is_asked_for = |link: &String| {
        state.editor.texts().any(|text| text.contains(link.as_str()))
            || state.editor.has_shaped(part)
                && allowed.allows(link)
                && state.report.sources.iter().all(|source| source.url != *link)
    };
    state.editor.sentences_in(before).any(|sentence| !mended.contains(sentence))
        || links(before).iter().any(|link| is_asked_for(link) && !kept.contains(link))
}
