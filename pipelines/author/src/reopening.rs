//! Taking up a published article again, from its approved text.

use std::collections::BTreeSet;

use tidegate_engine::{Commit, Error, OrFatal, RunId, StepError, StepResult, json};
use tidegate_models::Collection;
use tidegate_pipelines::documents::SOURCES;

use crate::{
    draft::as_edited,
    given, log,
    nodes::{FACT_CHECK, REVISE},
    outline::Outline,
    research,
    services::Ctx,
    state::{Next, State},
};

pub(crate) async fn reopen(ctx: Ctx, new: State) -> StepResult<Commit<Next>> {
    let run = log::find(ctx.pool(), ctx.tenant(), new.brief.revises.as_deref().unwrap_or_default()).await?.run_id;
    let mut earlier = as_approved(&ctx, run).await?;
    earlier.unlinked.retain(|link| !new.brief.links.contains(link));
    let mut state = State {
        brief: new.brief.over(earlier.brief),
        request: new.request,
        report: earlier.report,
        editor: earlier.editor,
        fragments: earlier.fragments,
        small_corpus_confirmed: earlier.small_corpus_confirmed,
        outline: Outline::parse(&earlier.draft.to_markdown()),
        reviewed_draft: Some(earlier.draft.clone()),
        draft: earlier.draft,
        unlinked: earlier.unlinked,
        // The text was approved, so nothing in it is mended unasked.
        flagged: Some(BTreeSet::new()),
        replaces: Some(run),
        ..State::default()
    };

    let (given, remarks) = given::pages(&ctx, &state.brief).await?;
    let (brief, known) = (&state.brief, state.report.sources.len());
    state.report.sources.retain(|source| !brief.avoids(&source.url) && given.iter().all(|page| page.url != source.url));
    let (house, keys) = (Collection::new(ctx.tenant(), SOURCES), state.report.keys());
    let mut documents = house.of_run(run).get(ctx.pool(), &keys).await?;
    if documents.is_empty() && !given.is_empty() {
        documents = house.get(ctx.pool(), &keys).await?;
    }
    documents.extend(given.iter().map(research::as_document));
    if given.is_empty() && keys.len() == known {
        research::attach_report(&ctx, &state)?;
    } else {
        state.report.sources.extend(research::summaries(&ctx, brief, given.iter()).await?);
        research::conclude(&ctx, &mut state).await?;
    }
    state.source_remarks = remarks;
    research::keeping(&ctx, documents, Next::node(if state.request.is_some() { REVISE } else { FACT_CHECK }, state))
        .await
}

/// The last state of `run`, with the text that it published as its draft.
async fn as_approved(ctx: &Ctx, run: RunId) -> StepResult<State> {
    let stored = match ctx.client().state(run, None).await {
        Err(Error::NotFound(_)) => {
            return Err(StepError::fatal(format!(
                "run {run}, which had the approved text, was pruned; write the article anew, and give its text at the draft review"
            )));
        }
        stored => stored?,
    };
    let mut state: State = json::decode("state", &stored.into()).or_fatal()?;
    if let Some(text) = state.corrected_text.take() {
        let (draft, mut matter) = as_edited(&text, &state.draft.meta_description);
        matter.0.shift_remove("description");
        state.editor.front_matter.extend(matter.0);
        state.draft = draft;
    }
    Ok(state)
}

/// Whether another revision was published since this one began. If so, the next review shows what this one would undo.
pub(crate) async fn is_overtaken(ctx: &Ctx, state: &mut State) -> StepResult<bool> {
    let Some((name, known)) = state.brief.revises.as_ref().zip(state.replaces) else { return Ok(false) };
    let latest = log::find(ctx.pool(), ctx.tenant(), name).await?.run_id;
    if latest == known {
        return Ok(false);
    }
    let theirs = as_approved(ctx, latest).await?;
    state.remark = Some(format!(
        "Not published yet: run {latest} has revised this article meanwhile, as \"{}\". The changes are from that text. Approve again to replace it.",
        theirs.title()
    ));
    (state.replaces, state.reviewed_draft, state.flagged) = (Some(latest), Some(theirs.draft), Some(BTreeSet::new()));
    Ok(true)
}
