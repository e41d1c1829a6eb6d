//! One search, a summary of each source, and a synthesis of them all.

use futures::{StreamExt, stream};
use serde_json::json;
use tidegate_engine::{Commit, StepError, StepResult};
use tidegate_models::{Collection, Document, Error};
use tidegate_pipelines::{
    documents::SOURCES,
    markdown,
    text::{opening, sentences},
};

use crate::{
    brief::Brief,
    collections::collection_for_run,
    config::SearchProvider,
    facts, given,
    names::RESEARCH_ROLE,
    nodes::OUTLINE,
    prompts,
    report::Source,
    search::{Page, local},
    services::Ctx,
    state::{Next, State},
};

const SUMMARIES_AT_ONCE: usize = 4;

pub(crate) async fn research(ctx: Ctx, mut state: State) -> StepResult<Commit<Next>> {
    let (services, brief) = (ctx.services(), &state.brief);
    // A missing key or model should show before a search is paid for.
    services.models.role(RESEARCH_ROLE).prepare().await.map_err(Error::in_step)?;
    if facts::judge(&ctx, brief).runs_inference() {
        for model in [services.models.reranker(), services.models.inference()] {
            model.prepare().await.map_err(Error::in_step)?;
        }
    }
    let own_sources = Collection::new(ctx.tenant(), SOURCES).of_run(ctx.run_id());
    let imported = Collection::new(ctx.tenant(), SOURCES).count(ctx.pool()).await?;
    let has_own = own_sources.exists(ctx.pool()).await?;
    let is_local =
        has_own || services.search.provider() == SearchProvider::Local || imported > 0 && !services.is_search_set_up;
    if imported > 0 && !has_own {
        ctx.progress(match is_local {
            true => format!("Researching in your {imported} imported sources. To search the web, set `search.provider`."),
            false => format!("Searching the web. To research in your {imported} imported sources, set `search.provider` to \"local\"."),
        });
    }
    let (given, remarks) = given::pages(&ctx, brief).await?;
    let mut found = if is_local {
        let sources = collection_for_run(&ctx, SOURCES).await?;
        let search =
            local::pages(&ctx, services.models.embedder(), &sources, brief, services.search.results_for(brief));
        ctx.once("search", async { search.await.map_err(Error::in_step) }).await?
    } else {
        services.search.pages(&ctx, brief).await?
    };
    found.retain(|page| !brief.avoids(&page.url) && given.iter().all(|own| own.url != page.url));
    if found.is_empty() && given.is_empty() {
        let remedy = if is_local {
            "add documents to the collection `sources` (on the command line, `tidegate import sources DIR`)"
        } else {
            "reword the topic or its keywords, or give sources of your own (on the command line, `--sources DIR`)"
        };
        let remarks = String::from_iter(remarks.iter().map(|remark| format!(". {remark}")));
        return Err(StepError::fatal(format!(
            "no sources were found for {:?}, so there is nothing to write from; {remedy}{remarks}",
            brief.query()
        )));
    }
    state.report.sources = summaries(&ctx, brief, given.iter().chain(&found)).await?;

    // The writer takes its notes from the pages, and the checks look in them for lifted text.
    let mut documents = Vec::from_iter(given.iter().chain(found.iter().filter(|_| !is_local)).map(as_document));
    // A collection of the run's own hides the tenant's.
    if is_local && !has_own && !given.is_empty() {
        let keys = Vec::from_iter(found.into_iter().map(|page| page.key));
        documents.extend(Collection::new(ctx.tenant(), SOURCES).get(ctx.pool(), &keys).await?);
    }
    state.source_remarks = remarks;
    conclude(&ctx, &mut state).await?;
    keeping(&ctx, documents, Next::node(OUTLINE, state)).await
}

pub(crate) fn as_document(page: &Page) -> Document {
    Document::new(&page.key, &page.title, &page.text).with("url", page.url.as_str())
}

/// Goes on to `next`, with `documents` among the run's own sources.
pub(crate) async fn keeping(ctx: &Ctx, documents: Vec<Document>, next: Next) -> StepResult<Commit<Next>> {
    if documents.is_empty() {
        return Ok(next.into());
    }
    let own_sources = Collection::new(ctx.tenant(), SOURCES).of_run(ctx.run_id());
    let embedded = ctx.services().models.embedder().embed_documents(documents).await.map_err(Error::in_step)?;
    Ok(Commit::with(move |tx| {
        Box::pin(async move {
            own_sources.store(tx, &embedded).await.map_err(Error::in_step)?;
            Ok(next)
        })
    }))
}

/// Writes the report on the sources that the state now has.
pub(crate) async fn conclude(ctx: &Ctx, state: &mut State) -> StepResult<()> {
    state.report.synthesis = synthesise(ctx, &state.brief, &state.report.sources).await?;
    attach_report(ctx, state)
}

pub(crate) fn attach_report(ctx: &Ctx, state: &State) -> StepResult<()> {
    ctx.artifact("research.md", "text/markdown; charset=utf-8", state.report.to_markdown(&state.brief))?;
    Ok(())
}

/// Every call is left to finish, even after one has failed, so that what was paid for is recorded.
pub(crate) async fn summaries(ctx: &Ctx, brief: &Brief, pages: impl Iterator<Item = &Page>) -> StepResult<Vec<Source>> {
    let summaries: Vec<_> = pages.map(|page| summarise(ctx, brief, page)).collect();
    let sources: Vec<StepResult<Source>> = stream::iter(summaries).buffered(SUMMARIES_AT_ONCE).collect().await;
    sources.into_iter().collect()
}

async fn summarise(ctx: &Ctx, brief: &Brief, page: &Page) -> StepResult<Source> {
    let model = ctx.services().models.role(RESEARCH_ROLE);
    let small = model.is_builtin();
    let text = opening(&page.text, if small { 600 } else { 8000 });
    let prompt = prompts::render(ctx, prompts::SUMMARY, json!({ "small": small, "topic": brief.topic, "language": brief.language_name(), "title": page.title, "url": page.url, "text": text })).await?;
    let answer = model.ask(prompt.may_shorten("text")).documents([&page.url]).wind_up_after(25).text(ctx).await?;
    ctx.progress(format!("Read: {}", page.title));
    let summary = sentences(&paragraphs(&answer).join(" ")).into_iter().take(3).collect::<Vec<_>>().join(" ");
    Ok(Source { key: page.key.clone(), title: page.title.clone(), url: page.url.clone(), summary })
}

async fn synthesise(ctx: &Ctx, brief: &Brief, sources: &[Source]) -> StepResult<Vec<String>> {
    let model = ctx.services().models.role(RESEARCH_ROLE);
    let small = model.is_builtin();
    let sources = &sources[..sources.len().min(if small { 3 } else { usize::MAX })];
    let prompt = prompts::render(
        ctx,
        prompts::SYNTHESIS,
        json!({ "small": small, "topic": brief.topic, "language": brief.language_name(), "sources": sources }),
    )
    .await?;
    let mut paragraphs = paragraphs(&model.ask(prompt.may_shorten("sources")).wind_up_after(90).text(ctx).await?);
    if paragraphs.len() > 3 {
        let rest = paragraphs.split_off(2).join(" ");
        paragraphs.push(rest);
    }
    if let [only] = &paragraphs[..] {
        let sentences = sentences(only);
        paragraphs = sentences.chunks(sentences.len().div_ceil(2).max(1)).map(|half| half.join(" ")).collect();
    }
    Ok(paragraphs)
}

/// A model's answer as plain paragraphs, whatever markup it chose.
fn paragraphs(answer: &str) -> Vec<String> {
    let blocks = markdown::blocks(&markdown::with_unix_line_ends(answer));
    let is_said = |block: &markdown::Block| block.is_prose() || block.kind == markdown::Kind::TableRow;
    let prose: Vec<String> = blocks.into_iter().filter(is_said).map(|block| block.text).collect();
    if prose.is_empty() { vec![tidegate_pipelines::text::one_line(answer)] } else { prose }
}
