//! Showing a draft to the editor.

use tidegate_engine::StepResult;
use tidegate_pipelines::text::sentences;

use crate::{
    checks::{BLOCKING, Standard},
    contract::{DraftDecision, DraftReview, SectionChange, SectionSummary},
    correcting,
    draft::{Draft, Part},
    facts::{self, Facts},
    links, mending,
    nodes::{CORRECT, DRAFT_REVIEW},
    services::Ctx,
    state::{Next, State, soft_cap_warning},
};

pub(crate) async fn check_facts(ctx: Ctx, mut state: State) -> StepResult<Next> {
    let (standard, draft) = (Standard::of(&ctx, &state).await?, &state.draft);
    ctx.progress("Checking the facts against the sources");
    let facts = Facts::of(&ctx, &state, draft).await?;
    if !correcting::flaws(&ctx, &state, &standard, &facts).is_empty() {
        return Ok(Next::node(CORRECT, state));
    }
    let (inspection, of_facts) = (standard.inspect(&draft.to_markdown(), &draft.meta_description), facts.check());

    let mut warnings = state.outline.warnings(standard.keyword);
    warnings.extend(state.outline_remarks.iter().chain(&state.source_remarks).chain(&state.remark).cloned());
    let (words, wanted) = (inspection.word_count, state.brief.words);
    warnings.extend(
        wanted
            .filter(|wanted| words > wanted * 5 / 4)
            .map(|wanted| format!("It has {words} words, and the brief asks for about {wanted}.")),
    );
    warnings.extend((!of_facts.passed).then(|| format!("Mind that {}.", of_facts.detail)));
    let unwritten = draft.unwritten_since(&Draft::default()).into_iter();
    warnings.extend(unwritten.map(|part| format!("There is no text under \"{}\".", draft.heading_of(part))));
    for part in draft.parts() {
        let told = |admission| format!("Under \"{}\" the writer tells the reader: {admission}", draft.heading_of(part));
        warnings.extend(facts::admissions(draft, part).into_iter().map(told));
    }
    warnings.extend(
        state.editor.lost_in(draft).map(|sentence| format!("The revision did not keep what you wrote: {sentence}")),
    );
    if mending::yields_to_the_editor(&state, &inspection, standard.min_words) {
        warnings.push("A check fails and was not mended, since that could undo what you asked for.".to_owned());
    }
    warnings.extend(soft_cap_warning(state.draft_rejections, "draft"));

    let headings = draft.sections.iter().skip(1).filter_map(|section| section.heading.as_ref());
    let review = DraftReview {
        title: state.title(),
        headings: headings.map(|heading| heading.to_markdown() + "\n").collect(),
        related: links::related(&ctx, &state).await?,
        draft: draft.to_markdown(),
        meta_description: draft.meta_description.clone(),
        word_count: inspection.word_count,
        sections: summaries(draft),
        changes: state.reviewed_draft.as_ref().map(|before| changes(before, draft)).unwrap_or_default(),
        repairs: state.repairs.clone(),
        unverified: facts.unverified(),
        checks: inspection.checks.into_iter().chain([of_facts]).collect(),
        rejections: state.draft_rejections,
        warnings,
    };
    state.related = review.related.clone();
    Ok(Next::gate_with(
        DRAFT_REVIEW,
        review,
        ctx.services().config.gates.terms(DraftDecision::ABANDON).one_may("back_to_outline"),
        state,
    ))
}

/// Why only a person may approve the draft. A review that version 1 stored marks no check as blocking.
pub(crate) fn objection(shown: &DraftReview) -> Option<String> {
    let blocking =
        shown.checks.iter().filter(|check| check.blocking || !check.passed && BLOCKING.contains(&check.name.as_str()));
    let reasons = Vec::from_iter(blocking.map(|check| format!("`{}` failed ({})", check.name, check.detail)));
    (!reasons.is_empty()).then(|| format!("the blocking check {}", reasons.join(", and ")))
}

pub(crate) fn summaries(draft: &Draft) -> Vec<SectionSummary> {
    draft.parts().map(|part| SectionSummary { id: part.id(), heading: draft.heading_of(part).to_owned() }).collect()
}

fn changes(before: &Draft, after: &Draft) -> Vec<SectionChange> {
    let changed = after.parts().filter(|part| before.text_of(*part) != after.text_of(*part));
    let change = |part: Part| {
        // A paragraph is one line, so a diff of lines would only say that all of it changed.
        let by_sentence =
            |text: &str| text.lines().flat_map(sentences).map(|sentence| sentence + "\n").collect::<String>();
        let (old, new) = (by_sentence(before.text_of(part)), by_sentence(after.text_of(part)));
        SectionChange {
            id: part.id(),
            heading: after.heading_of(part).to_owned(),
            diff: diffy::create_patch(&old, &new).to_string(),
        }
    };
    changed.map(change).collect()
}
