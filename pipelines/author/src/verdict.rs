//! Acting on the editor's verdict on a draft.

use std::collections::BTreeSet;

use tidegate_engine::{Error, OrFatal, StepResult};
use tidegate_pipelines::{
    markdown::{FrontMatter, with_unix_line_ends},
    text::fold,
};

use crate::{
    checks::prose_words,
    contract::{DraftDecision, DraftReview, ReviewAction, SectionSummary},
    draft::{Draft, Part},
    editor::About,
    nodes::{CHECK, REVISE, SAVE_METADATA},
    outline::Outline,
    planning::MOST_HEADINGS,
    review::summaries,
    services::Ctx,
    state::{Next, State},
    writer::{Instructions, Writer},
};

/// The editor's `text` as a draft, with its front matter. Without a description there, it has the one that was `shown`.
pub(crate) fn as_edited(text: &str, shown: &str) -> (Draft, FrontMatter) {
    let text = with_unix_line_ends(text);
    let (matter, article) = FrontMatter::split(&text);
    (Draft::parse(article, matter.text("description").unwrap_or_else(|| shown.to_owned())), matter)
}

pub(crate) fn check_decision(shown: &DraftReview, decision: &DraftDecision) -> Result<(), Error> {
    let before = Draft::parse(&shown.draft, shown.meta_description.clone());
    let edited = decision.draft.as_ref().map(|text| as_edited(text, &shown.meta_description).0);
    let names = decision.sections.as_deref().unwrap_or_default();
    let named = flagged(&before, edited.as_ref().unwrap_or(&before), names)?;
    match (decision.action, edited) {
        (ReviewAction::Approve, _) if !named.is_empty() => {
            Err(Error::invalid("decision.sections", "only a rejection revises sections; reject, or leave them out"))
        }
        (ReviewAction::Approve | ReviewAction::Reject, Some(edited)) if prose_words(&edited.to_markdown()) == 0 => {
            Err(Error::invalid("decision.draft", "holds no prose; give the whole corrected article, or leave it out"))
        }
        (ReviewAction::Reject, Some(edited)) if edited.sections.len() > MOST_HEADINGS + 1 => Err(Error::invalid(
            "decision.draft",
            format!("has too many headings to be revised; give at most {MOST_HEADINGS}"),
        )),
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

pub(crate) async fn reviewed(_: Ctx, mut state: State, decision: DraftDecision) -> StepResult<Next> {
    let shown = state.draft.clone();
    let edited = decision.draft.as_ref().map(|text| as_edited(text, &shown.meta_description));
    state.editor.edit(&shown, edited.as_ref().map_or(&shown, |(edited, _)| edited));
    match decision.action {
        ReviewAction::Abandon => Ok(state.abandon()),
        ReviewAction::Approve => Ok(Next::node(SAVE_METADATA, State { corrected_text: decision.draft, ..state })),
        ReviewAction::Reject => {
            if let Some((edited, mut matter)) = edited {
                matter.0.shift_remove("description");
                state.editor.front_matter.extend(matter.0);
                (state.outline, state.draft) = (Outline::parse(&edited.to_markdown()), edited);
            }
            let named = flagged(&shown, &state.draft, &decision.sections.unwrap_or_default()).or_fatal()?;
            state.editor.note(decision.note, if named.is_empty() { About::Draft } else { About::Parts(named.clone()) });
            // A description that was typed just now is revised only if it is named.
            let is_meant =
                |part: &Part| *part != Part::MetaDescription || state.draft.meta_description == shown.meta_description;
            state.flagged = Some(if named.is_empty() { state.draft.parts().filter(is_meant).collect() } else { named });
            state.reviewed_draft = Some(state.draft.clone());
            state.draft_rejections += 1;
            (state.mends, state.corrections, state.repairs) = (0, 0, Vec::new());
            Ok(Next::node(REVISE, state))
        }
    }
}

pub(crate) async fn revise(ctx: Ctx, mut state: State) -> StepResult<Next> {
    let mut writer = Writer::new(&ctx, &state, state.draft.clone()).await?;
    let instructions =
        Instructions { round: Some(format!("revision {}", state.draft_rejections)), ..Instructions::default() };
    for part in state.flagged.iter().flatten() {
        writer.write(*part, &instructions).await?;
    }
    state.draft = writer.draft;
    Ok(Next::node(CHECK, state))
}
