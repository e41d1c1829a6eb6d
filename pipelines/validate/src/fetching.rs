//! Getting the page, at a pace that its host can bear.

use std::time::Duration;

use tidegate_engine::{OrFatal, StepContext, StepError, StepResult};
use tidegate_pipelines::Fetcher;
use tidegate_sources::{
    Binary, FetchError, Markup,
    fetch::{Fetched, failure, shown},
};
use url::Url;

use crate::{
    nodes::TRIAGE,
    page,
    profile::Profile,
    services::Ctx,
    state::{HTML_THAT_WAS_READ, Next, State},
};

/// A host that asks for a longer pause is gone for this run.
const LONGEST_PAUSE: Duration = Duration::from_secs(15 * 60);

/// If the host's rate is used up, the step waits up to `patience` where it stands, and then without its slot.
pub(crate) async fn get(
    ctx: &StepContext,
    fetcher: &Fetcher,
    profile: &Profile,
    url: &Url,
    patience: Duration,
) -> StepResult<Result<Fetched, FetchError>> {
    ctx.acquire_amount(&profile.rate_for(url), 0, patience).await?;
    let answer = fetcher.calling_itself(profile.user_agent.as_deref()).get(url).await;
    match answer.as_ref().err().and_then(FetchError::pause) {
        Some(pause) if pause > LONGEST_PAUSE => {
            return answer.map_err(|error| failure("http_error", error, false)).map(Ok);
        }
        // No page of the host is asked for until then, by any run.
        Some(pause) => ctx.hold_back(&profile.rate_for(url), pause).await?,
        None => {}
    }
    Ok(answer)
}

pub(crate) async fn fetch(ctx: Ctx, mut state: State) -> StepResult<Next> {
    let (mut url, name, profile) = state.input.resolve(&ctx.services().profiles).or_fatal()?;
    let html = state.input.html.as_mut().map(|html| std::mem::replace(html, HTML_THAT_WAS_READ.to_owned()));
    state.read_with = Some(state.input.clone());
    let source = match (html, &mut url) {
        (None, Some(url)) => {
            let fetched =
                get(&ctx, &ctx.services().fetcher, profile, url, Duration::ZERO).await?.map_err(FetchError::in_step)?;
            let not_html = |what: &str| {
                StepError::fatal(format!(
                    "not_html: {} is {what}, not a web page; give the address of a page",
                    shown(url)
                ))
            };
            let label = fetched.label();
            match Binary::of(&fetched.body) {
                Some(Binary::Pdf) => return Err(not_html("a PDF")),
                Some(_) => return Err(not_html("an office file or an archive")),
                None => {}
            }
            let (source, loss) = label
                .decode(&fetched.body)
                .map_err(|_| not_html(if label.is_vague() { "binary data" } else { label.media_type }))?;
            if label.markup(&source).map_or(!label.is_vague(), |markup| markup != Markup::Html) {
                return Err(not_html(if label.is_vague() { "text" } else { label.media_type }));
            }
            (*url, state.loss) = (fetched.url, loss);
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
