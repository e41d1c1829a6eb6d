//! Finding the snippets that bear on a text: by vector search, and then by the reranker.

use std::collections::BTreeSet;

use tidegate_engine::{StepResult, sqlx::PgPool};
use tidegate_models::{Collection, Error, Search};
use tidegate_pipelines::{
    documents::{Pages, SOURCES},
    text::sha256,
};

use crate::{
    contract::Input,
    services::Ctx,
    source::{Snippet, Source},
};

pub(crate) const ADD_PAPERS: &str =
    "name `collections` of your own papers (on the command line, `--collection NAME` or `--sources DIR`)";
const RETRIEVED: &str = "snippets";
/// The reranker gives text on another subject about -11.
const LEAST_RELEVANCE: f32 = -8.0;

/// The abstracts and the full texts of the works that the run has retrieved.
pub(crate) fn retrieved(ctx: &Ctx) -> Collection {
    Collection::new(ctx.tenant(), RETRIEVED).of_run(ctx.run_id())
}

/// The name of the collection that holds the standing sources of the run's project, if it has any.
pub(crate) async fn of_the_project(ctx: &Ctx) -> StepResult<Option<String>> {
    let Some(project) = ctx.client().run(ctx.run_id()).await?.project else { return Ok(None) };
    let name = format!("{SOURCES}-{project}");
    Ok((Collection::new(ctx.tenant(), &name).count(ctx.pool()).await.map_err(Error::in_step)? > 0).then_some(name))
}

/// Refuses a collection that holds nothing: the report would be written without the papers that it was to draw on.
pub(crate) async fn check_collections(
    pool: &PgPool,
    tenant: &str,
    input: &Input,
) -> Result<(), tidegate_engine::Error> {
    for (place, name) in input.collections.iter().enumerate() {
        let fault = match Collection::new(tenant, name).count(pool).await {
            Ok(1..) => continue,
            Ok(0) => format!("the collection {name:?} holds nothing; check its name, or add papers to it"),
            Err(Error::Engine(error)) => return Err(error),
            Err(error) => error.to_string(),
        };
        return Err(tidegate_engine::Error::invalid(format!("input.collections[{place}]"), fault));
    }
    Ok(())
}

/// Those given with this run, and the collections that it names; or, offline and with neither, the tenant's.
pub(crate) async fn own_papers(ctx: &Ctx, input: &Input) -> StepResult<Vec<Collection>> {
    let (tenants, mut found) = (Collection::new(ctx.tenant(), SOURCES), Vec::new());
    let mut wanted = vec![tenants.of_run(ctx.run_id())];
    wanted.extend(input.collections.iter().map(|name| Collection::new(ctx.tenant(), name)));
    for papers in wanted {
        found.extend((papers.count(ctx.pool()).await.map_err(Error::in_step)? > 0).then_some(papers));
    }
    if found.is_empty() && input.offline && tenants.count(ctx.pool()).await.map_err(Error::in_step)? > 0 {
        found.push(tenants);
    }
    Ok(found)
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
    let (keys, mut found) = (Vec::from_iter(sources.iter().map(|source| source.key.clone())), Vec::<Snippet>::new());
    for collection in [vec![retrieved(ctx)], own_papers(ctx, input).await?].concat() {
        // Or one paper that was read whole would crowd out every abstract.
        let of_one_paper = wanted.div_ceil(2).max(wanted * 2 / sources.len().max(1));
        let search = Search::nearest(&query, wanted * 2).among(&keys).per_document(of_one_paper);
        let hits = collection.search(ctx.pool(), search).await.map_err(Error::in_step)?;
        let paged = Vec::from_iter(BTreeSet::from_iter(
            hits.iter().filter(|hit| Pages::are_known(hit)).map(|hit| hit.key.clone()),
        ));
        let paged = if paged.is_empty() {
            Vec::new()
        } else {
            collection.get(ctx.pool(), &paged).await.map_err(Error::in_step)?
        };
        for hit in hits {
            let Some(source) = sources.iter().find(|source| source.key == hit.key) else { continue };
            let id = sha256(&format!("{}\n{}", source.canonical_id, hit.text))[..10].to_owned();
            let pages = paged
                .iter()
                .find(|document| document.key == hit.key)
                .and_then(|document| Pages::of(&hit.text, document));
            // One file may be in two collections.
            if found.iter().all(|known| known.id != id) {
                found.push(Snippet { id, source_id: source.source_id.clone(), text: hit.text, pages });
            }
        }
    }
    let pairs = found.iter().map(|snippet| (text.to_owned(), snippet.text.clone()));
    let scores = models.reranker().relevance(pairs.collect()).await.map_err(Error::in_step)?;
    let mut ranked = Vec::from_iter(scores.into_iter().zip(found).filter(|(score, _)| *score >= LEAST_RELEVANCE));
    ranked.sort_by(|a, b| b.0.total_cmp(&a.0));
    Ok(ranked.into_iter().take(wanted).map(|(_, snippet)| snippet).collect())
}
