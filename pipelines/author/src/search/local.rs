//! Documents that were loaded into the database, searched by embedding.

use tidegate_engine::StepContext;
use tidegate_models::{Collection, Embedder, Error, Search};

use super::{Brief, Page};

/// A long document is summarised from this many of its chunks.
const CHUNKS_PER_PAGE: usize = 10;

/// The `wanted` documents nearest to the topic, each as its nearest chunks, best first.
pub(crate) async fn pages(
    ctx: &StepContext,
    embedder: &Embedder,
    sources: &Collection,
    brief: &Brief,
    wanted: usize,
) -> Result<Vec<Page>, Error> {
    let query = embedder.embed_one(&brief.query()).await?;
    let mut pages = Vec::new();
    for best in sources.search(ctx.pool(), Search::nearest(&query, wanted).per_document(1)).await? {
        let chunks = sources
            .search(ctx.pool(), Search::nearest(&query, CHUNKS_PER_PAGE).among(std::slice::from_ref(&best.key)))
            .await?;
        let text = chunks.into_iter().map(|chunk| chunk.text).collect::<Vec<_>>().join("\n\n");
        pages.push(Page {
            url: best.field("url").unwrap_or(&best.key).to_owned(),
            key: best.key,
            title: best.title,
            text,
        });
    }
    Ok(pages)
}
