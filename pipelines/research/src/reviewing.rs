//! A person vets the sources and the outline, before anything is written.

use tidegate_engine::{Error, OrFatal, StepResult};
use tidegate_pipelines::{
    choices::{Choice, chosen},
    gates::NOBODY_DECIDED,
    text::counted,
};

use crate::{
    contract::{Action, Outcome, Review, Shown, Verdict},
    nodes::REVIEW,
    outline_text,
    section::{Plan, Section},
    services::Ctx,
    source::Source,
    state::{Next, State},
    writing,
};

fn choices(sources: &[Source]) -> Vec<Choice> {
    sources.iter().map(|source| Choice { id: source.source_id.clone(), title: source.title().to_owned() }).collect()
}

pub(crate) fn ask(ctx: &Ctx, state: State) -> Next {
    let shown = |source: &Source| Shown {
        id: source.source_id.clone(),
        title: source.title().to_owned(),
        authors: source.authors(),
        year: source.work.year,
        venue: source.work.venue.clone(),
        from: source.work.url.clone().or(source.file_name.clone()),
        abstract_only: source.full_text.is_none() && source.file_name.is_none(),
    };
    let again = if state.approved_outline.is_empty() { "" } else { "The draft lacked evidence, and more was found. " };
    let (sources, sections) = (counted(state.sources.len(), "source"), counted(state.sections.len(), "section"));
    let review = Review {
        question: state.input.query.clone(),
        message: format!("{again}The report would draw on {sources}, in {sections}."),
        warnings: state.warnings.clone(),
        outline: outline_text::write(state.sections.iter().map(|section| &section.plan)),
        sources: state.sources.iter().map(shown).collect(),
        choices: choices(&state.sources),
    };
    let give_up =
        Verdict { action: Action::Reject, strike: None, outline: None, note: Some(NOBODY_DECIDED.to_owned()) };
    Next::gate_with(REVIEW, review, ctx.services().config.gates.terms(give_up), state)
}

/// The ids of the sources that `verdict` strikes, and the outline that it gives in place of `before`.
pub(crate) fn changes(
    offered: &[Choice],
    before: &[Plan],
    verdict: &Verdict,
) -> Result<(Vec<String>, Option<Vec<Plan>>), Error> {
    let struck = chosen("decision.strike", verdict.strike.as_deref().unwrap_or_default(), offered)?;
    if verdict.action == Action::Reject && (!struck.is_empty() || verdict.outline.is_some()) {
        return Err(Error::invalid("decision.action", "only an approval takes changes; approve, or leave them out"));
    }
    if !struck.is_empty() && struck.len() == offered.len() {
        return Err(Error::invalid("decision.strike", "leaves no source to write from; keep one, or reject"));
    }
    let outline = verdict.outline.as_ref().map(|text| outline_text::read(text, before)).transpose();
    Ok((struck, outline.map_err(|fault| Error::invalid("decision.outline", fault))?))
}

pub(crate) async fn reviewed(_: Ctx, mut state: State, verdict: Verdict) -> StepResult<Next> {
    state.notes.extend(verdict.note.clone().filter(|note| !note.trim().is_empty()));
    if verdict.action == Action::Reject {
        let output = state.output(Outcome::Rejected, "The sources and the outline were not approved.".to_owned());
        return Ok(Next::end(output, state));
    }
    let before = Vec::from_iter(state.sections.iter().map(|section| section.plan.clone()));
    let (struck, outline) = changes(&choices(&state.sources), &before, &verdict).or_fatal()?;
    state.struck.extend(state.sources.extract_if(.., |source| struck.contains(&source.source_id)));
    // An earlier draft's writers may have been given some, and they could then be cited.
    state.snippets.retain(|_, snippet| !struck.contains(&snippet.source_id));
    state.approved_outline = outline.unwrap_or(before);
    state.sections = state.approved_outline.iter().cloned().map(Section::assigned).collect();
    Ok(writing::assign(state))
}
