//! The full text of the sources that are open access, a job each. One that cannot be had leaves its abstract.

use tidegate_engine::{BranchResult, Commit, StepResult};
use tidegate_models::{Document, Error};
use tidegate_pipelines::documents::Pages;

use crate::{
    evidence,
    nodes::{OUTLINE, READ},
    scholarly::Paper,
    services::Ctx,
    source::{Reading, Source},
    state::{Next, State},
};

/// Sends those of the sources from the place `first` on that have an open copy to be read.
pub(crate) fn assign(ctx: &Ctx, mut state: State, first: usize) -> Next {
    let is_wanted = state.input.full_text.unwrap_or(ctx.services().config.full_text);
    let open = Vec::from_iter(
        state.sources[first..].iter().filter(|source| is_wanted && source.work.has_open_copy()).cloned(),
    );
    state.being_read = open.iter().map(|source| source.source_id.clone()).collect();
    if open.is_empty() { Next::node(OUTLINE, state) } else { Next::fan_out(READ, open, state) }
}

/// Apart from its abstract, which a fork from before the reading needs.
fn key_of(source: &Source) -> String {
    format!("{}/full", source.source_id)
}

pub(crate) async fn read(ctx: Ctx, source: Source) -> StepResult<Commit<Reading>> {
    let Paper { url, text, page_starts, losses } = match ctx.services().library.paper(&ctx, &source.work).await? {
        Ok(paper) => paper,
        Err(fault) => return Ok(Reading::Failed(fault).into()),
    };
    let document = Pages::mark(Document::new(&key_of(&source), source.title(), &text), &page_starts);
    let embedded = ctx.services().models.embedder().embed_documents(vec![document]).await.map_err(Error::in_step)?;
    ctx.progress(format!("{:?} is read", source.title()));
    Ok(Commit::with(move |tx| {
        Box::pin(async move {
            evidence::retrieved(&ctx).store(tx, &embedded).await.map_err(Error::in_step)?;
            Ok(Reading::Read { url, losses })
        })
    }))
}

pub(crate) async fn shelve(ctx: Ctx, mut state: State, readings: Vec<BranchResult<Reading>>) -> StepResult<Next> {
    for (id, reading) in std::mem::take(&mut state.being_read).into_iter().zip(readings) {
        let Some(source) = state.sources.iter_mut().find(|source| source.source_id == id) else { continue };
        let (key, title) = (key_of(source), source.title().to_owned());
        // A fork from the middle of the reading has the results of later branches, but not what they stored.
        let stored =
            evidence::retrieved(&ctx).get(ctx.pool(), std::slice::from_ref(&key)).await.map_err(Error::in_step)?;
        let only_the_abstract = |cause: &str| Some(format!("Only the abstract of {title:?} was read: {cause}"));
        let warning = match reading {
            Ok(Reading::Read { .. }) if stored.is_empty() => only_the_abstract("its text did not come with the fork"),
            Ok(Reading::Read { url, losses }) => {
                (source.key, source.full_text) = (key, Some(url));
                (!losses.is_empty()).then(|| format!("Not all of {title:?} was read: {}", losses.join("; ")))
            }
            Ok(Reading::Failed(cause)) => only_the_abstract(&cause),
            Err(error) => only_the_abstract(&error.message),
        };
        warning.into_iter().for_each(|warning| state.warn(&ctx, warning));
    }
    Ok(Next::node(OUTLINE, state))
}
