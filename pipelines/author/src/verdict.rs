//! Acting on the editor's verdict on a draft.

use std::collections::BTreeSet;

use tidegate_engine::{Error, OrFatal, StepResult};
use tidegate_pipelines::{
    markdown::FrontMatter,
    text::{fold, one_line},
};

use crate::{
    checks::prose_words,
    contract::{DraftAction, DraftDecision, DraftReview, SectionSummary},
    draft::{Draft, Part, as_edited},
    editor::About,
    nodes::{CHECK, OUTLINE, REVISE, SAVE_METADATA},
    outline::Outline,
    planning::{self, MOST_HEADINGS},
    reopening::is_overtaken,
    retitling::{Rest, retitle},
    review::summaries,
    services::Ctx,
    state::{Next, Request, State},
    writer::{Instructions, Writer},
};

/// `shown` with all that `decision` has typed, if it has typed anything.
fn as_decided(shown: &Draft, decision: &DraftDecision) -> Option<(Draft, FrontMatter)> {
    let DraftDecision { draft, title, outline, meta_description, .. } = decision;
    [draft, title, outline, meta_description].into_iter().find(|typed| typed.is_some())?;
    let (mut edited, mut matter) = match draft {
        Some(text) => as_edited(text, &shown.meta_description),
        None => (shown.clone(), FrontMatter(Default::default())),
    };
    matter.0.shift_remove("description");
    if let Some(headings) = outline {
        edited = edited.under(&Outline::as_typed(headings).0);
    }
    if let Some(title) = title {
        edited.set_heading(0, &one_line(title));
        matter.0.shift_remove("title");
    }
    edited.meta_description = meta_description.as_deref().map_or(edited.meta_description, one_line);
    Some((edited, matter))
}

pub(crate) fn check_decision(shown: &DraftReview, decision: &DraftDecision) -> Result<(), Error> {
    let refuse = |field: &str, fault: &str| Err(Error::invalid(format!("decision.{field}"), fault));
    let before = Draft::parse(&shown.draft, shown.meta_description.clone());
    let edited = as_decided(&before, decision).map(|(edited, _)| edited);
    let names = decision.sections.as_deref().unwrap_or_default();
    let named = flagged(&before, edited.as_ref().unwrap_or(&before), names)?;
    if decision.action == DraftAction::Abandon {
        return Ok(());
    }
    for (field, text) in [("title", &decision.title), ("meta_description", &decision.meta_description)] {
        if text.as_ref().is_some_and(|text| !text.contains(char::is_alphanumeric)) {
            return refuse(field, "is blank; give its new text, or leave it out");
        }
    }
    if decision.outline.as_ref().is_some_and(|headings| !Outline::as_typed(headings).1.is_empty()) {
        return refuse("outline", "has a line that is no heading; begin each with `##`, and put the rest in the note");
    }
    if let Some(index) = decision.unlink.iter().flatten().position(|id| shown.related.iter().all(|link| link.id != *id))
    {
        return refuse(&format!("unlink[{index}]"), "is none of the `related` links; give the `id` of one");
    }
    match (decision.action, edited) {
        (DraftAction::Approve | DraftAction::BackToOutline, _) if !named.is_empty() => {
            refuse("sections", "only a rejection revises sections; reject, or leave them out")
        }
        (_, Some(edited)) if decision.draft.is_some() && prose_words(&edited.to_markdown()) == 0 => {
            refuse("draft", "holds no prose; give the whole corrected article, or leave it out")
        }
        (DraftAction::Approve, Some(edited))
            if decision.outline.is_some() && !edited.unwritten_since(&before).is_empty() =>
        {
            refuse("outline", "has a new heading with no text under it; reject, and that section is written")
        }
        (DraftAction::Reject | DraftAction::BackToOutline, Some(edited))
            if edited.sections.len() > MOST_HEADINGS + 1 =>
        {
            refuse(
                if decision.outline.is_some() { "outline" } else { "draft" },
                &format!("has too many headings to be revised; give at most {MOST_HEADINGS}"),
            )
        }
        _ => Ok(()),
    }
}

/// The parts of `edited` that `names` mean. They are those of the draft that was `shown`, or headings that the editor added.
fn flagged(shown: &Draft, edited: &Draft, names: &[String]) -> Result<BTreeSet<Part>, Error> {
    let parts = names.iter().enumerate().map(|(index, name)| {
        let found = match resolve(shown, name) {
            Ok(part) => edited
                .counterpart(shown, part)
                .ok_or(format!("your `draft` no longer has the section {name:?}; leave it out")),
            Err(fault) => resolve(edited, name).map_err(|_| fault),
        };
        found.map_err(|fault| Error::invalid(format!("decision.sections[{index}]"), fault))
    });
    parts.collect()
}

/// The part of `draft` that `name` means. An id wins over a heading.
fn resolve(draft: &Draft, name: &str) -> Result<Part, String> {
    let wanted = fold(name.trim().trim_start_matches('#'));
    let matching = |key: fn(&SectionSummary) -> &str| {
        let all = draft.parts().zip(summaries(draft));
        Vec::from_iter(all.filter(|(_, section)| fold(key(section)) == wanted).map(|(part, _)| part))
    };
    let by_id = draft.parts().find(|part| part.id() == name).map(|part| vec![part]);
    let by_heading = Some(matching(|section| &section.heading)).filter(|parts| !parts.is_empty());
    let ids = |parts: &[Part]| Vec::from_iter(parts.iter().map(|part| part.id())).join(", ");
    match by_id.or(by_heading).unwrap_or_else(|| matching(|section| &section.id))[..] {
        [part] => Ok(part),
        [] => Err(format!("the draft has no section {name:?}; use one of: {}", ids(&Vec::from_iter(draft.parts())))),
        ref several => Err(format!("several sections have the heading {name:?}; use an id: {}", ids(several))),
    }
}

pub(crate) async fn reviewed(ctx: Ctx, mut state: State, decision: DraftDecision) -> StepResult<Next> {
    let shown = state.draft.clone();
    let edited = as_decided(&shown, &decision);
    state.editor.edit(&shown, edited.as_ref().map_or(&shown, |(edited, _)| edited));
    state.unlinked.extend(decision.unlink.iter().flatten().cloned());
    state.related.retain(|link| !state.unlinked.contains(&link.id));
    let has_fields = decision.title.is_some() || decision.outline.is_some() || decision.meta_description.is_some();
    state.remark = None;
    let is_overtaken = decision.action == DraftAction::Approve && is_overtaken(&ctx, &mut state).await?;
    match decision.action {
        DraftAction::Abandon => return Ok(state.abandon()),
        DraftAction::Approve if !has_fields && !is_overtaken => {
            return Ok(Next::node(SAVE_METADATA, State { corrected_text: decision.draft, ..state }));
        }
        _ => {}
    }
    if let Some((edited, matter)) = edited {
        state.adopt(edited);
        state.editor.front_matter.extend(matter.0);
    }
    if decision.action == DraftAction::Approve {
        return Ok(Next::node(if is_overtaken { REVISE } else { SAVE_METADATA }, state));
    }
    state.reviewed_draft = Some(state.draft.clone());
    state.draft_rejections += 1;
    (state.mends, state.corrections, state.repairs) = (0, 0, Vec::new());
    let note = decision.note.filter(|note| !note.trim().is_empty());
    if decision.action == DraftAction::BackToOutline {
        (state.edited_outline, state.outline_remarks) = (None, Vec::new());
        if note.is_none() {
            return planning::show(&ctx, state).await;
        }
        state.editor.note(note, About::Outline);
        state.outline_rejections += 1;
        return Ok(Next::node(OUTLINE, state));
    }

    let parts = flagged(&shown, &state.draft, &decision.sections.unwrap_or_default()).or_fatal()?;
    state.flagged = Some(parts.iter().copied().chain(state.draft.unwritten_since(&shown)).collect());
    // An editor who has only typed a title, headings or a description wants to see those, and no new text.
    let has_typed = has_fields || decision.unlink.is_some_and(|links| !links.is_empty());
    state.request = (note.is_some() || !has_typed).then(|| Request {
        note: note.unwrap_or_default(),
        parts,
        has_title: decision.title.is_some(),
        has_headings: decision.outline.is_some(),
        has_description: state.draft.meta_description != shown.meta_description,
    });
    Ok(Next::node(REVISE, state))
}

pub(crate) async fn revise(ctx: Ctx, mut state: State) -> StepResult<Next> {
    if let Some(request) = state.request.take() {
        let rest = retitle(&ctx, &mut state, &request).await?.unwrap_or(Rest { text: true, description: true });
        // A description that was typed just now is revised only if it is named.
        let is_meant = |part: &Part| match part {
            Part::MetaDescription => rest.description && !request.has_description,
            Part::Section(_) => rest.text,
        };
        let about = match request.parts.is_empty() {
            false => About::Parts(request.parts),
            true => {
                let meant = BTreeSet::from_iter(state.draft.parts().filter(is_meant));
                state.flagged.get_or_insert_default().extend(&meant);
                if rest.text { About::Draft } else { About::Parts(meant) }
            }
        };
        state.editor.note(Some(request.note), about);
    }
    let mut writer = Writer::new(&ctx, &state, state.draft.clone()).await?;
    let round = format!("revision {}", state.draft_rejections.max(1));
    for part in state.flagged.iter().flatten() {
        let round = Some(round.clone()).filter(|_| !state.draft.text_of(*part).is_empty());
        writer.write(*part, &Instructions { round, ..Instructions::default() }).await?;
    }
    state.draft = writer.draft;
    Ok(Next::node(CHECK, state))
}
