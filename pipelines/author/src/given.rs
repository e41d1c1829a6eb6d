//! The sources that the brief itself names or holds.

use futures::future::join_all;
use tidegate_engine::{OrFatal, StepError, StepResult, json};
use tidegate_pipelines::text::{one_line, opening};
use tidegate_sources::as_url;

use crate::{brief::Brief, input::Input, search::Page, services::Ctx};

/// Far more than of a page that a search finds, and still soon embedded.
const MOST_BYTES: usize = 100_000;

/// Their pages, and a remark on each that is not used whole.
pub(crate) async fn pages(ctx: &Ctx, brief: &Brief) -> StepResult<(Vec<Page>, Vec<String>)> {
    let mut read = Vec::new();
    for fetched in join_all(brief.sources.iter().map(|address| fetch(ctx, address))).await {
        read.push(fetched?);
    }
    // They stay in the input, since the state holds no text of a page.
    let input: Input = json::decode("input", &ctx.client().run(ctx.run_id()).await?.input).or_fatal()?;
    for (document, number) in input.documents.into_iter().zip(1..) {
        let title = one_line(&document.title);
        let key = format!("document {number} of {}", ctx.run_id());
        read.push(within_bounds(Page { key, url: title.clone(), title, text: document.text }));
    }
    let (pages, remarks): (Vec<_>, Vec<_>) = read.into_iter().unzip();
    Ok((pages.into_iter().flatten().collect(), remarks.into_iter().flatten().collect()))
}

async fn fetch(ctx: &Ctx, address: &str) -> StepResult<(Option<Page>, Option<String>)> {
    let read = async {
        let url = as_url(address).ok_or_else(|| StepError::fatal(format!("{address} is no web address")))?;
        let fault = match ctx.services().search.fetcher().article(&url).await {
            Ok(page) if !page.text().trim().is_empty() => {
                let title = page.title.clone().unwrap_or_else(|| address.to_owned());
                return Ok(within_bounds(Page {
                    key: address.to_owned(),
                    url: address.to_owned(),
                    title,
                    text: page.text(),
                }));
            }
            Ok(_) => "it holds no text".to_owned(),
            Err(error) => error.to_string(),
        };
        Ok((None, Some(format!("The source {address} was not used: {fault}"))))
    };
    ctx.once(&format!("source {address}"), read).await
}

fn within_bounds(mut page: Page) -> (Option<Page>, Option<String>) {
    let remark = (page.text.len() > MOST_BYTES)
        .then(|| format!("Only the first {} kB of {} are used.", MOST_BYTES / 1000, page.url));
    page.text = opening(&page.text, MOST_BYTES).to_owned();
    (Some(page), remark)
}
