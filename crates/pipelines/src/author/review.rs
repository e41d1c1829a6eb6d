//! Showing a draft to the editor, and acting on the verdict.

use std::collections::BTreeSet;

use similar::TextDiff;
use tidegate_engine::{Error, OrFatal, StepResult};

use super::{
    CHECK, Ctx, DRAFT_REVIEW, MEND, Next, REVISE, SAVE_METADATA,
    checks::{Standard, prose_words},
    contract::{DraftDecision, DraftReview, ReviewAction, SectionChange, SectionSummary},
    draft::{Draft, Part},
    mending::{self, MOST_MENDS},
    state::{Revision, State, soft_cap_warning},
    writer::{Instructions, Writer},
};
use crate::{
    markdown::{FrontMatter, with_unix_line_ends},
    text::{fold, sentences},
};

pub(super) async fn check(ctx: Ctx, state: State) -> StepResult<Next> {
    let (standard, draft) = (Standard::of(&ctx, &state).await?, &state.draft);
    let inspection = standard.inspect(&draft.to_markdown(), &draft.meta_description);
    if state.mends < MOST_MENDS && !mending::plan(&state, &inspection, standard.min_words).is_empty() {
        return Ok(Next::node(MEND, state));
    }
    let review = DraftReview {
        draft: draft.to_markdown(),
        meta_description: draft.meta_description.clone(),
        word_count: inspection.word_count,
        sections: summaries(draft),
        changes: state.reviewed_draft.as_ref().map(|before| changes(before, draft)).unwrap_or_default(),
        checks: inspection.checks,
        rejections: state.draft_rejections,
        warnings: state
            .outline
            .warnings(standard.keyword)
            .into_iter()
            .chain(state.outline_remarks.clone())
            .chain(soft_cap_warning(state.draft_rejections, "draft"))
            .collect(),
    };
    Ok(Next::gate_with(DRAFT_REVIEW, review, ctx.services().config.gates.terms(DraftDecision::ABANDON), state))
}

fn summaries(draft: &Draft) -> Vec<SectionSummary> {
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
            diff: TextDiff::from_lines(&old, &new).unified_diff().to_string(),
        }
    };
    changed.map(change).collect()
}

pub(super) fn check_decision(shown: &DraftReview, decision: &DraftDecision) -> Result<(), Error> {
    let named = resolve(&shown.sections, decision.sections.as_deref().unwrap_or_default())?;
    match (decision.action, &decision.draft) {
        (ReviewAction::Approve, _) if !named.is_empty() => {
            Err(Error::invalid("decision.sections", "only a rejection revises sections; reject, or leave them out"))
        }
        (ReviewAction::Approve, Some(text)) if prose_words(FrontMatter::split(&with_unix_line_ends(text)).1) == 0 => {
            Err(Error::invalid("decision.draft", "holds no prose; give the whole corrected article, or leave it out"))
        }
        (ReviewAction::Reject, Some(text)) if text.trim() != shown.draft.trim() => Err(Error::invalid(
            "decision.draft",
            "only an approval takes corrected text; approve, or say what to change in `note`",
        )),
        _ => Ok(()),
    }
}

/// The places in `sections` that `names` mean. An id wins over a heading.
fn resolve(sections: &[SectionSummary], names: &[String]) -> Result<BTreeSet<usize>, Error> {
    let places = names.iter().enumerate().map(|(index, name)| {
        let wanted = fold(name.trim().trim_start_matches('#'));
        let matching = |key: fn(&SectionSummary) -> &str| {
            (0..sections.len()).filter(|place| fold(key(&sections[*place])) == wanted).collect::<Vec<_>>()
        };
        let by_id = sections.iter().position(|section| section.id == *name).map(|place| vec![place]);
        let by_heading = Some(matching(|section| &section.heading)).filter(|places| !places.is_empty());
        let ids =
            |places: &[usize]| places.iter().map(|place| sections[*place].id.as_str()).collect::<Vec<_>>().join(", ");
        let fault = match by_id.or(by_heading).unwrap_or_else(|| matching(|section| &section.id))[..] {
            [place] => return Ok(place),
            [] => format!(
                "the draft has no section {name:?}; use one of: {}",
                ids(&(0..sections.len()).collect::<Vec<_>>())
            ),
            ref several => format!("several sections have the heading {name:?}; use an id: {}", ids(several)),
        };
        Err(Error::invalid(format!("decision.sections[{index}]"), fault))
    });
    places.collect()
}

pub(super) async fn reviewed(_: Ctx, mut state: State, decision: DraftDecision) -> StepResult<Next> {
    match decision.action {
        ReviewAction::Abandon => Ok(state.abandon()),
        ReviewAction::Approve => Ok(Next::node(SAVE_METADATA, State { corrected_text: decision.draft, ..state })),
        ReviewAction::Reject => {
            let named = resolve(&summaries(&state.draft), &decision.sections.unwrap_or_default()).or_fatal()?;
            let parts = state.draft.parts().enumerate().filter(|(place, _)| named.is_empty() || named.contains(place));
            let note = decision.note.filter(|note| !note.trim().is_empty());
            state.revision = Some(Revision { parts: parts.map(|(_, part)| part).collect(), note });
            state.reviewed_draft = Some(state.draft.clone());
            state.draft_rejections += 1;
            state.mends = 0;
            Ok(Next::node(REVISE, state))
        }
    }
}

pub(super) async fn revise(ctx: Ctx, mut state: State) -> StepResult<Next> {
    let mut writer = Writer::new(&ctx, &state, state.draft.clone()).await?;
    if let Some(revision) = &state.revision {
        let round = Some(format!("revision {}", state.draft_rejections));
        let instructions = Instructions { round, editor_note: revision.note.as_deref(), ..Instructions::default() };
        for part in &revision.parts {
            writer.write(*part, &instructions).await?;
        }
    }
    state.draft = writer.draft;
    Ok(Next::node(CHECK, state))
}
