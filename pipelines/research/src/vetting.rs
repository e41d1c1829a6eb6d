//! Which works become sources, and their abstracts as snippets.

use chrono::Datelike;
use tidegate_engine::{Commit, StepError, StepResult};
use tidegate_models::{Document, Embedding, Error, Search};

use crate::{
    evidence::{self, ADD_PAPERS},
    nodes::EVALUATE,
    reading,
    scholarly::Work,
    services::Ctx,
    source::Source,
    state::{Next, State},
};

/// In hundredths, so that a score of exactly the floor is not let in by rounding.
const QUALITY_FLOOR: u32 = 30;
/// Of a larger collection, those nearest to the question.
const MOST_OWN_PAPERS: usize = 200;
const NAMED_IN_A_WARNING: usize = 3;

/// In hundredths.
fn quality(work: &Work, this_year: i32) -> u32 {
    let recency =
        work.year.map_or(0, |year| (20 - this_year.saturating_sub(year).clamp(2, 20)).unsigned_abs() * 40).div_ceil(18);
    let indexed = if work.openalex_id.is_some() { 20 } else { 10 };
    recency
        + indexed
        + 20 * u32::from(work.has_pdf)
        + 10 * u32::from(!work.authors.is_empty())
        + 10 * u32::from(work.url.is_some())
}

pub(crate) async fn vet(ctx: Ctx, mut state: State) -> StepResult<Commit<Next>> {
    let (embedder, known) = (ctx.services().models.embedder(), state.sources.len());
    let question = embedder.embed_one(&state.input.query).await.map_err(Error::in_step)?;
    let found = state.works.len();
    let documents = choose(&ctx, &mut state, &question).await?;
    for papers in if known == 0 { evidence::own_papers(&ctx, &state.input).await? } else { Vec::new() } {
        for hit in papers
            .search(ctx.pool(), Search::nearest(&question, MOST_OWN_PAPERS).per_document(1))
            .await
            .map_err(Error::in_step)?
        {
            let file_name = hit.key.rsplit(['/', '\\']).find(|name| !name.is_empty()).map(str::to_owned);
            let id = format!("file:{}", hit.field("url").unwrap_or(&hit.key));
            let source = Source {
                key: hit.key.clone(),
                file_name,
                ..Source::new(id, Work { title: Some(hit.title.clone()), ..Work::default() })
            };
            if state.source(&source.source_id).is_none() {
                state.sources.push(source);
            }
        }
    }
    if state.sources.is_empty() {
        return Err(StepError::fatal(format!(
            "no_sources: none of the {found} works that were found is sound and relevant{}; reword the question in English, or {ADD_PAPERS}",
            if state.input.years().are_any() { "" } else { ", and of those years" }
        )));
    }
    ctx.progress(format!("{} sources are kept, with {found} works found", state.sources.len()));
    state.is_exhausted |= state.sources.len() == known;
    let next =
        if state.sources.len() == known { Next::node(EVALUATE, state) } else { reading::assign(&ctx, state, known) };
    let (embedded, abstracts) =
        (embedder.embed_documents(documents).await.map_err(Error::in_step)?, evidence::retrieved(&ctx));
    Ok(Commit::with(move |tx| {
        Box::pin(async move { abstracts.store(tx, &embedded).await.map(|()| next).map_err(Error::in_step) })
    }))
}

/// Moves the best of the works to the sources, and returns their abstracts.
async fn choose(ctx: &Ctx, state: &mut State, question: &Embedding) -> StepResult<Vec<Document>> {
    let mut works = std::mem::take(&mut state.works);
    let taken = Vec::from_iter(state.sources.iter().chain(&state.struck).flat_map(|source| source.work.identities()));
    works.retain(|work| !work.identities().iter().any(|id| taken.contains(id)));
    // The services were asked for these years, but one may date a work by its preprint and the other by its journal.
    works.retain(|work| state.input.years().hold(work.year));
    type Test = fn(&Work) -> bool;
    let faults: [(&str, Test); 3] = [
        ("retracted", |work| work.is_retracted),
        ("with no title", |work| work.title.is_none()),
        ("with no abstract", |work| work.summary.is_none()),
    ];
    for (fault, has_it) in faults {
        let ids = Vec::from_iter(works.extract_if(.., |work| has_it(work)).map(|work| work.canonical_id()));
        if !ids.is_empty() {
            let more = if ids.len() > NAMED_IN_A_WARNING { ", …" } else { "" };
            state.warn(
                ctx,
                format!(
                    "Left out, {fault}: {} ({}{more})",
                    ids.len(),
                    ids[..ids.len().min(NAMED_IN_A_WARNING)].join(", ")
                ),
            );
        }
    }
    // Recency counts back from the end of the range.
    let this_year =
        ctx.client().run(ctx.run_id()).await?.created_at.year().min(state.input.to_year.unwrap_or(i32::MAX));
    works.retain(|work| quality(work, this_year) > QUALITY_FLOOR);

    let text = |work: &Work| {
        format!("{}. {}", work.title.as_deref().unwrap_or_default(), work.summary.as_deref().unwrap_or_default())
    };
    let vectors =
        ctx.services().models.embedder().embed(works.iter().map(text).collect()).await.map_err(Error::in_step)?;
    let scored = works
        .into_iter()
        .zip(vectors)
        .map(|(work, vector)| (quality(&work, this_year), question.similarity(&vector), work));
    let mut relevant =
        Vec::from_iter(scored.filter(|(_, relevance, _)| *relevance >= ctx.services().config.relevance_floor));
    relevant.sort_by(|a, b| b.0.cmp(&a.0).then(b.1.total_cmp(&a.1)));
    relevant.truncate(
        state
            .input
            .max_sources
            .saturating_sub(state.sources.iter().filter(|source| source.file_name.is_none()).count()),
    );
    let mut documents = Vec::new();
    for (quality, _, mut work) in relevant {
        let summary = work.summary.take().unwrap_or_default();
        let source =
            Source { quality_score: Some(f64::from(quality) / 100.0), ..Source::new(work.canonical_id(), work) };
        documents.push(Document::new(&source.key, source.title(), &summary));
        state.sources.push(source);
    }
    Ok(documents)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn quality_is_the_sum_of_its_parts() {
        let of_year = |year| quality(&Work { year, ..Work::default() }, 2026) - 10;
        assert_eq!(
            [Some(2027), Some(2024), Some(2015), Some(2006), Some(1900), None].map(of_year),
            [40, 40, 20, 0, 0, 0]
        );
        let whole = Work {
            year: Some(2026),
            has_pdf: true,
            authors: vec!["A".into()],
            url: Some("u".into()),
            openalex_id: Some("W1".into()),
            ..Work::default()
        };
        assert_eq!(quality(&whole, 2026), 100);
    }
}
