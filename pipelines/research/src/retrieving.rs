//! Sending each query to each service, for as long as that brings something new.

use serde::{Deserialize, Serialize};
use serde_json::json;
use tidegate_engine::{StepError, StepResult};

use crate::{
    contract::Years,
    evidence::{self, ADD_PAPERS},
    nodes::VET,
    scholarly::{self, Refusal, Service, Work},
    services::Ctx,
    state::{Next, State},
};

const MOST_BARREN_QUERIES: usize = 3;
/// After this many failed attempts at the step, a service that fails again is done without.
const PATIENCE: u32 = 2;

#[derive(Serialize, Deserialize)]
enum Answer {
    Works(Vec<Work>),
    BadQuery(String),
    Down(String),
}

async fn search(ctx: &Ctx, service: Service, query: &str, years: Years) -> StepResult<Answer> {
    match ctx.services().library.search(ctx, service, query, years).await? {
        Ok(works) => {
            let data = json!({ "service": service, "query": query, "works": works.len() });
            ctx.progress_with(format!("{service} has {} works for {query:?}", works.len()), data)?;
            Ok(Answer::Works(works))
        }
        Err(Refusal::ThisQuery(cause)) => Ok(Answer::BadQuery(cause)),
        Err(Refusal::ForNow(cause)) if ctx.failures() < PATIENCE => {
            Err(StepError::retryable(format!("{service}: {cause}")))
        }
        Err(Refusal::ForNow(cause) | Refusal::ForGood(cause)) => Ok(Answer::Down(cause)),
    }
}

/// The step starts again after each wait for a rate limit, and then reads its earlier searches from their records.
pub(crate) async fn retrieve(ctx: Ctx, mut state: State) -> StepResult<Next> {
    let mut services = if state.input.offline { Vec::new() } else { vec![Service::OpenAlex, Service::Arxiv] };
    let (mut gaps, mut keys, mut barren) = (Vec::new(), Vec::new(), 0);
    while !state.queries.is_empty() && !services.is_empty() && barren < MOST_BARREN_QUERIES {
        let (query, mut has_news) = (state.queries.remove(0), false);
        for service in services.clone() {
            let key = ctx.numbered(&service.to_string());
            match ctx.once(&key, search(&ctx, service, &query, state.input.years())).await? {
                Answer::Works(found) => {
                    found.into_iter().for_each(|work| has_news |= scholarly::merge(&mut state.works, work))
                }
                Answer::BadQuery(cause) => gaps.push(format!("{service} refused the query {query:?}: {cause}")),
                Answer::Down(cause) => {
                    gaps.push(format!("{service} was left out: {cause}"));
                    services.retain(|other| *other != service);
                }
            }
            keys.push(key);
        }
        // While nothing at all is found, a broader query is worth trying.
        barren = if has_news || state.works.is_empty() { 0 } else { barren + 1 };
    }
    if state.works.is_empty() && state.sources.is_empty() && evidence::own_papers(&ctx, &state.input).await?.is_empty()
    {
        ctx.spoil(&keys).await?;
        let cause = match (state.input.offline, gaps.is_empty()) {
            (true, _) => "an offline run reads only your own papers; add some to the collection `sources` (on the command line, `--sources DIR` gives them to one run)".to_owned(),
            (false, true) => {
                format!("no query found a work{}; reword the question, or {ADD_PAPERS}", state.input.years().in_words())
            }
            (false, false) => Vec::from_iter(gaps.iter().take(4).map(String::as_str)).join(" | "),
        };
        return Err(StepError::fatal(format!("no_sources: there is nothing to write from: {cause}")));
    }
    gaps.into_iter().for_each(|gap| state.warn(&ctx, gap));
    Ok(Next::node(VET, state))
}
