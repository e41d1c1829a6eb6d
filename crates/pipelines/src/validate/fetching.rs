//! Getting the page, at a pace that its host can bear.

use std::time::Duration;

use tidegate_engine::{OrFatal, StepContext, StepError, StepResult};
use tidegate_sources::{
    FetchError, decode,
    fetch::{Fetched, shown},
};
use url::Url;

use super::{Ctx, Next, TRIAGE, page, profile::Profile, state::State};
use crate::Fetcher;

/// If the host's rate is used up, the step waits up to `patience` where it stands, and then without its slot.
pub(super) async fn get(
    ctx: &StepContext,
    fetcher: &Fetcher,
    profile: &Profile,
    url: &Url,
    patience: Duration,
) -> StepResult<Fetched> {
    ctx.acquire_amount(&profile.rate_for(url), 0, patience).await?;
    fetcher.calling_itself(profile.user_agent.as_deref()).get(url).await.map_err(FetchError::in_step)
}

pub(super) async fn fetch(ctx: Ctx, mut state: State) -> StepResult<Next> {
    let (mut url, name, profile) = state.input.resolve(&ctx.services().profiles).or_fatal()?;
    let source = match (state.input.html.take(), &mut url) {
        (None, Some(url)) => {
            let fetched = get(&ctx, &ctx.services().fetcher, profile, url, Duration::ZERO).await?;
            let not_html = |what: &str| {
                StepError::fatal(format!(
                    "not_html: {} is {what}, not a web page; give the address of a page",
                    shown(url)
                ))
            };
            match fetched.media_type() {
                _ if fetched.body.starts_with(b"%PDF") => return Err(not_html("a PDF")),
                "" | "text/html" | "application/xhtml+xml" => {}
                other => return Err(not_html(other)),
            }
            let source = decode(&fetched.body, fetched.charset()).map_err(|_| not_html("binary data"))?;
            *url = fetched.url;
            source
        }
        (html, _) => html.unwrap_or_default(),
    };
    (state.profile, state.today) = (name.to_owned(), ctx.client().run(ctx.run_id()).await?.created_at.date_naive());
    tokio::task::spawn_blocking(move || {
        (state.page, state.particulars) =
            page::read(&source, url.as_ref(), state.profile(&ctx)?, state.today).map_err(StepError::fatal)?;
        Ok(Next::node(TRIAGE, state))
    })
    .await?
}
