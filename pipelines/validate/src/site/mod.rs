//! `validate_site`: a run of `validate` for each page of a sitemap, and one table of their scores.

mod sitemap;
mod table;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use tidegate_engine::{
    BranchResult, Definition, END, Error, FanOut, Node, OrFatal, RetryPolicy, StepError, StepResult, Workflow,
};
use tidegate_pipelines::Fetcher;
use url::Url;

use crate::{
    config::ValidateConfig,
    contract::{self, NOTICE, web_address},
    names::{NAME, SITE_NAME},
    profile::{Profile, Profiles},
};
use table::{Row, Scored};

const LIST: Node = Node::new("list_pages");
const PAGES: FanOut<contract::Input, Scored> = FanOut::new("page", "tabulate");
const PAGES_AT_ONCE: u32 = 8;

type Ctx = tidegate_engine::Ctx<Services>;
type Next = tidegate_engine::Next<State, Output>;

struct Services {
    profiles: Profiles,
    fetcher: Fetcher,
    most_pages: usize,
}

/// A check of every page in a sitemap, which ends in a table of scores.
#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Input {
    /// The address of a sitemap or of an index of sitemaps, plain or gzipped.
    sitemap: String,
    /// By default that of each page's host, or else `general`.
    profile: Option<String>,
}

impl Input {
    fn resolve<'a>(&self, profiles: &'a Profiles) -> Result<(Url, &'a Profile), Error> {
        let url = web_address("input.sitemap", &self.sitemap)?;
        profiles.choose(self.profile.as_deref(), Some(&url)).map(|(_, profile)| (url, profile))
    }
}

#[derive(Serialize, Deserialize)]
struct State {
    input: Input,
    pages: Vec<String>,
    /// Sitemaps and pages that could not or may not be read, each with the reason.
    unread: Vec<(String, String)>,
}

#[derive(Serialize, JsonSchema)]
struct Output {
    pages: usize,
    passed: usize,
    failed: usize,
    /// Pages and sitemaps that could not be checked.
    errors: usize,
    /// The worst first.
    rows: Vec<Row>,
    notice: &'static str,
}

/// The workflow, to register with an engine beside [`workflow`](super::workflow).
#[rustfmt::skip]
pub fn site_workflow(config: ValidateConfig, fetcher: Fetcher) -> Result<Definition, Error> {
    let services = Services { profiles: Profiles::load(&config)?, fetcher, most_pages: config.most_pages };
    Workflow::with_services(SITE_NAME, 1, services, |input| State { input, pages: Vec::new(), unread: Vec::new() })
        .title("{input.sitemap}").title("{sitemap}")
        .check_input(async |at_hand, input: Input| input.resolve(&at_hand.services().profiles).map(drop))
        .node(LIST, list).retry(RetryPolicy::attempts(3)).to(PAGES)
        .fan_out_to(PAGES, NAME, tabulate).at_once(PAGES_AT_ONCE).to(END)
        .build()
}

async fn list(ctx: Ctx, mut state: State) -> StepResult<Next> {
    let (url, profile) = state.input.resolve(&ctx.services().profiles).or_fatal()?;
    (state.pages, state.unread) = sitemap::pages(&ctx, url, profile).await?;
    ctx.progress(format!("The sitemap lists {} pages", state.pages.len()));
    let input = |url: &String| contract::Input {
        url: Some(url.clone()),
        html: None,
        profile: state.input.profile.clone(),
        skip_review: true,
    };
    Ok(Next::fan_out(PAGES, Vec::from_iter(state.pages.iter().map(input)), state))
}

async fn tabulate(ctx: Ctx, state: State, results: Vec<BranchResult<Scored>>) -> StepResult<Next> {
    // A table of nothing but errors is no result, and a retry takes every page up again.
    if let [Err(error), ..] = &results[..]
        && results.iter().all(Result::is_err)
    {
        return Err(StepError::fatal(format!("none of the {} pages could be checked: {error}", results.len())));
    }
    let runs = ctx.client().all_steps(ctx.run_id()).await?.into_iter().filter_map(|step| step.child_run);
    let pages = state
        .pages
        .iter()
        .zip(results)
        .zip(runs)
        .map(|((url, result), run)| Row::new(url, Some(run), result.map_err(|error| error.message)));
    let mut rows =
        Vec::from_iter(pages.chain(state.unread.iter().map(|(url, fault)| Row::new(url, None, Err(fault.clone())))));
    rows.sort_by(|a, b| {
        a.passed.cmp(&b.passed).then(a.overall_score.unwrap_or(-1.0).total_cmp(&b.overall_score.unwrap_or(-1.0)))
    });
    ctx.artifact("scores.csv", "text/csv; charset=utf-8", table::to_csv(&rows).or_fatal()?)?;
    ctx.artifact("scores.md", "text/markdown; charset=utf-8", table::to_markdown(&state.input.sitemap, &rows))?;
    let (passed, errors) =
        (rows.iter().filter(|row| row.passed).count(), rows.iter().filter(|row| row.error.is_some()).count());
    Ok(Next::end(
        Output { pages: state.pages.len(), passed, failed: rows.len() - passed - errors, errors, rows, notice: NOTICE },
        state,
    ))
}
