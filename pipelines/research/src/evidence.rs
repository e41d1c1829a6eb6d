//! Finding the snippets that bear on a text: by vector search, and then by the reranker.

use tidegate_engine::StepResult;
use tidegate_models::{Collection, Error, Search};
use tidegate_pipelines::{documents::SOURCES, text::sha256};

use crate::{
    contract::Input,
    services::Ctx,
    source::{Snippet, Source},
};

const ABSTRACTS: &str = "snippets";
/// The reranker gives text on another subject about -11.
const LEAST_RELEVANCE: f32 = -8.0;

pub(crate) fn abstracts(ctx: &Ctx) -> Collection {
    Collection::new(ctx.tenant(), ABSTRACTS).of_run(ctx.run_id())
}

/// Those given with this run; or, offline, the tenant's.
pub(crate) async fn own_papers(ctx: &Ctx, input: &Input) -> StepResult<Option<Collection>> {
    let tenants = Collection::new(ctx.tenant(), SOURCES);
    for papers in [Some(tenants.of_run(ctx.run_id())), input.offline.then_some(tenants)].into_iter().flatten() {
        if papers.count(ctx.pool()).await.map_err(Error::in_step)? > 0 {
            return Ok(Some(papers));
        }
    }
    Ok(None)
}

/// At most `wanted`, the best first.
pub(crate) async fn find(
    ctx: &Ctx,
    input: &Input,
    sources: &[Source],
    text: &str,
    wanted: usize,
) -> StepResult<Vec<Snippet>> {
    let models = &ctx.services().models;
    let query = models.embedder().embed_one(text).await.map_err(Error::in_step)?;
    let (keys, mut found) = (Vec::from_iter(sources.iter().map(|source| source.key.clone())), Vec::new());
    for collection in [Some(abstracts(ctx)), own_papers(ctx, input).await?].into_iter().flatten() {
        for hit in collection
            .search(ctx.pool(), Search::nearest(&query, wanted * 2).among(&keys))
            .await
            .map_err(Error::in_step)?
        {
            found.extend(sources.iter().find(|source| source.key == hit.key).map(|source| Snippet {
                id: sha256(&format!("{}\n{}", source.canonical_id, hit.text))[..10].to_owned(),
                source_id: source.source_id.clone(),
                text: hit.text,
            }));
        }
    }
    let pairs = found.iter().map(|snippet| (text.to_owned(), snippet.text.clone()));
    let scores = models.reranker().relevance(pairs.collect()).await.map_err(Error::in_step)?;
    let mut ranked = Vec::from_iter(scores.into_iter().zip(found).filter(|(score, _)| *score >= LEAST_RELEVANCE));
    ranked.sort_by(|a, b| b.0.total_cmp(&a.0));
    Ok(ranked.into_iter().take(wanted).map(|(_, snippet)| snippet).collect())
}
