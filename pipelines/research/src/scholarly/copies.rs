//! A work's open-access copy: fetched, known for that work, and read up to its references.

use std::{sync::LazyLock, time::Duration};

use regex::Regex;
use serde::{Deserialize, Serialize};
use tidegate_engine::{OrFatal, StepContext, StepResult};
use tidegate_pipelines::{
    prose::pattern,
    text::{fold, opening},
};
use tidegate_sources::{FetchError, Text, as_url, fetch::shown};
use unicode_segmentation::UnicodeSegmentation;
use url::Url;

use super::{LONGEST_PAUSE, Library, Service, Work, arxiv};

/// About forty pages. A book or a thesis would take minutes to embed.
const MOST_BYTES: usize = 150_000;
/// A repository may put a cover sheet first.
const PAGES_WITH_THE_TITLE: usize = 3;

/// The titles of other papers would pass for this one's findings.
static REFERENCES: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?im)^(?:[0-9IVX]+\.? )?(?:references(?: and notes)?|bibliography|literature cited|works cited):?(?:$| \[?1[.\]] )",
    )
});

#[derive(Serialize, Deserialize)]
pub(crate) struct Paper {
    pub url: String,
    pub text: String,
    pub page_starts: Vec<usize>,
    /// What of it was not read.
    pub losses: Vec<String>,
}

impl Work {
    pub fn has_open_copy(&self) -> bool {
        self.arxiv_id.is_some() || !self.open_copies.is_empty()
    }
}

impl Library {
    /// The first copy of `work` that can be read, or why none can.
    pub async fn paper(&self, ctx: &StepContext, work: &Work) -> StepResult<Result<Paper, String>> {
        let elsewhere = work.open_copies.iter().filter_map(|url| as_url(url)).map(|url| (url, false));
        let at_arxiv = work.arxiv_id.as_ref().map(|id| arxiv::pdf(&self.config, id)).transpose().or_fatal()?;
        let mut faults = Vec::new();
        for (url, is_arxiv) in Vec::from_iter(elsewhere.chain(at_arxiv.map(|url| (url, true)))) {
            let read = async {
                let text = if is_arxiv {
                    self.at_arxiv(ctx, &url).await?
                } else {
                    self.fetcher.article(&url).await.map_err(said)
                };
                Ok(text.and_then(|text| paper(work, &url, text).map_err(|fault| format!("{}: {fault}", shown(&url)))))
            };
            match ctx.once(&ctx.numbered("copy"), read).await? {
                Ok(paper) => return Ok(Ok(paper)),
                Err(fault) => faults.push(fault),
            }
        }
        Ok(Err(faults.join("; ")))
    }

    /// Papers count against the same limit as searches.
    async fn at_arxiv(&self, ctx: &StepContext, url: &Url) -> StepResult<Result<Text, String>> {
        let limit = self.limit(Service::Arxiv);
        if ctx.held_back(&limit).await?.is_some_and(|pause| pause > LONGEST_PAUSE) {
            return Ok(Err("arXiv has asked for a pause".to_owned()));
        }
        let (permit, began) = (ctx.acquire_amount(&limit, 0, Duration::ZERO).await?, std::time::Instant::now());
        let text = self.fetcher.trusting(url).article(url).await;
        permit.release(0, began.elapsed()).await?;
        if let Some(pause) = text.as_ref().err().and_then(FetchError::pause) {
            ctx.hold_back(&limit, pause).await?;
        }
        Ok(text.map_err(said))
    }
}

fn said(error: FetchError) -> String {
    error.to_string()
}

fn paper(work: &Work, url: &Url, read: Text) -> Result<Paper, String> {
    let (mut text, Text { page_starts, mut losses, .. }) = (read.text(), read);
    if page_starts.is_empty() {
        return Err("it is no PDF, and may be a login or a notice".to_owned());
    }
    let front = text.floor_char_boundary(page_starts.get(PAGES_WITH_THE_TITLE).copied().unwrap_or(usize::MAX));
    if !bears_the_title(&text[..front], work.title.as_deref().unwrap_or_default()) {
        return Err("it is another document, since its first pages lack the work's title".to_owned());
    }
    // One that comes early is in a table of contents.
    let references = REFERENCES.find_iter(&text).map(|heading| heading.start()).find(|at| *at > text.len() / 5);
    text.truncate(references.unwrap_or(text.len()));
    if text.len() > MOST_BYTES {
        text.truncate(opening(&text, MOST_BYTES).len());
        let page = page_starts.partition_point(|start| *start < text.len());
        losses.push(format!("it is long, and was read only up to page {page}"));
    }
    Ok(Paper { url: url.to_string(), text, page_starts, losses })
}

/// Most of its words, since a preprint's title may differ a little and a formula in one is set in other signs.
fn bears_the_title(front: &str, title: &str) -> bool {
    let (front, title) = (fold(front), fold(title));
    let words = Vec::from_iter(title.unicode_words().filter(|word| word.len() > 3));
    words.iter().filter(|word| front.contains(**word)).count() * 4 >= words.len() * 3
}
