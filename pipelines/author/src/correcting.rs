//! Corrects the sentences that the sources contradict, and no other byte. The trial model can correct
//! nothing, so those of its sentences that would block publishing are taken out.

use std::ops::Range;

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;
use tidegate_engine::StepResult;
use tidegate_models::Text;
use tidegate_pipelines::{prose, text::one_line};

use crate::{
    checks::{FaultKind, Standard},
    contract::Finding,
    draft::{Part, as_body},
    facts::{Fact, Facts},
    names::DRAFT_ROLE,
    nodes::CHECK,
    prompts,
    services::Ctx,
    state::{Next, State},
};

const MOST_CORRECTIONS: u32 = 2;
/// Taking out costs no call, and each mend in between can write new sentences.
const MOST_CUTS: u32 = 6;

#[derive(Deserialize, JsonSchema)]
struct Correction {
    sentence: String,
}

/// A sentence that must not stand.
pub(crate) struct Flaw<'a> {
    part: Part,
    span: Range<usize>,
    contradicted: Option<&'a Fact>,
}

/// Those that may still be put right: in a part that may change, and not the editor's.
pub(crate) fn flaws<'a>(ctx: &Ctx, state: &State, standard: &Standard, facts: &'a Facts) -> Vec<Flaw<'a>> {
    let is_trial = ctx.services().models.role(DRAFT_ROLE).is_builtin();
    if state.corrections >= if is_trial { MOST_CUTS } else { MOST_CORRECTIONS } {
        return Vec::new();
    }
    let contradicted = facts.all().iter().filter(|fact| fact.finding() == Some(Finding::Contradicted));
    let mut flaws = Vec::from_iter(contradicted.map(|fact| Flaw {
        part: fact.part,
        span: fact.span.clone(),
        contradicted: Some(fact),
    }));
    if is_trial {
        let faults = standard.inspect(&state.draft.to_markdown(), &state.draft.meta_description).faults;
        for part in state.draft.parts() {
            let own = || faults.iter().filter(|fault| fault.part == part).map(|fault| &fault.kind);
            if !own().any(|kind| matches!(kind, FaultKind::Link(_) | FaultKind::Lifted(_))) {
                continue;
            }
            // Copied words can run over the end of a sentence, so each is read after those that stay.
            let mut kept = String::new();
            for piece in state.draft.pieces_of(part) {
                let written = &state.draft.text_of(part)[piece.span.clone()];
                let has_stray = own().any(|kind| matches!(kind, FaultKind::Link(link) if written.contains(link)));
                if has_stray || standard.blocks_publishing(&format!("{kept}{written}")) {
                    flaws.push(Flaw { part, span: piece.span, contradicted: None });
                } else {
                    kept += &format!("{written} ");
                }
            }
        }
    }
    flaws.retain(|flaw| {
        state.may_change(flaw.part) && !state.editor.stands_behind(&state.draft.text_of(flaw.part)[flaw.span.clone()])
    });
    flaws
}

pub(crate) async fn correct(ctx: Ctx, mut state: State) -> StepResult<Next> {
    let facts = Facts::of(&ctx, &state, &state.draft).await?;
    let flaws = flaws(&ctx, &state, &Standard::of(&ctx, &state).await?, &facts);
    for part in state.draft.parts() {
        let (text, mut edits, mut last_is_gone) = (state.draft.text_of(part).to_owned(), Vec::new(), false);
        for piece in state.draft.pieces_of(part) {
            let written = &text[piece.span.clone()];
            let flaw = flaws.iter().find(|flaw| flaw.part == part && flaw.span == piece.span);
            let is_stranded =
                std::mem::take(&mut last_is_gone) && prose::leans_back(written) && !state.editor.stands_behind(written);
            let (new, why) = match flaw.map(|flaw| flaw.contradicted) {
                Some(Some(fact)) => {
                    let why = format!("the sources say \"{}\"", fact.judged.judgement.evidence);
                    (corrected(&ctx, &state, fact, written).await?, why)
                }
                Some(None) => (None, "it has a link to no source, or is copied without quotation marks".to_owned()),
                None if is_stranded => (None, "it spoke of a sentence that was taken out".to_owned()),
                None => continue,
            };
            if new.as_deref() != Some(written) {
                let done = new.as_ref().map_or("taken out".to_owned(), |new| format!("corrected to \"{new}\""));
                ctx.progress(format!("Correcting {}: a sentence is {done}", part.id()));
                state.record_repair(part, format!("\"{written}\" was {done}, since {why}."));
                last_is_gone = new.is_none();
                edits.push((piece.span, new));
            }
        }
        if !edits.is_empty() {
            let edited = prose::edited(&text, edits);
            let new = match part {
                Part::Section(_) => as_body(&edited),
                Part::MetaDescription if edited.trim().is_empty() => state.brief.topic.clone(),
                Part::MetaDescription => one_line(&edited),
            };
            state.draft.set(part, new);
        }
    }
    state.corrections += 1;
    Ok(Next::node(CHECK, state))
}

/// What takes the place of `written`, if anything does. Unless the sources bear a correction out, `written` stays and goes on blocking.
async fn corrected(ctx: &Ctx, state: &State, fact: &Fact, written: &str) -> StepResult<Option<String>> {
    let model = ctx.services().models.role(DRAFT_ROLE);
    if model.is_builtin() {
        return Ok(None);
    }
    let instructions =
        prompts::render(ctx, prompts::CORRECT, json!({ "language": state.brief.language_name() })).await?;
    let notes = state.editor.notes_on(fact.part, &state.draft, false);
    let data = json!({ "sentence": written, "evidence": fact.judged.judgement.evidence, "editor_notes": notes });
    let fits = |correction: &Correction| match one_line(&correction.sentence) {
        nothing if nothing.is_empty() => Ok(()),
        sentence => prose::check_replacement(written, &sentence),
    };
    let chat = model.ask(Text::json(&data)).system(instructions).temperature(0.0);
    let new = match chat.try_checked(ctx, fits).await?.map(|reply| one_line(&reply.value.sentence)) {
        Ok(nothing) if nothing.is_empty() => return Ok(None),
        Ok(new) if new != one_line(written) => new,
        Ok(_) => return Ok(Some(written.to_owned())),
        Err(fault) => {
            ctx.progress(format!("Correcting {}: a sentence stays, since {fault}", fact.part.id()));
            return Ok(Some(written.to_owned()));
        }
    };
    let (mut trial, start) = (state.draft.clone(), fact.span.start);
    trial.set(fact.part, prose::edited(state.draft.text_of(fact.part), vec![(fact.span.clone(), Some(new.clone()))]));
    if Facts::are_borne_out(ctx, state, &trial, fact.part, start..start + new.len()).await? {
        return Ok(Some(new));
    }
    ctx.progress(format!(
        "Correcting {}: a sentence stays, since the sources do not bear out \"{new}\"",
        fact.part.id()
    ));
    Ok(Some(written.to_owned()))
}
