//! `research`: a cited literature report whose every claim is checked against its source.

mod checking;
mod claims;
mod command;
mod config;
mod contract;
mod evaluating;
mod evidence;
mod export;
mod judging;
mod names;
mod nodes;
mod outline_text;
mod outlining;
mod prompts;
#[doc(hidden)]
pub mod properties;
mod questioning;
mod reading;
mod repairing;
mod retrieving;
mod reviewing;
mod scholarly;
mod scoring;
mod section;
mod services;
mod source;
mod state;
mod upgrade;
mod vetting;
mod writing;

use tidegate_engine::{Definition, END, Error, RetryPolicy, Upgrade, Workflow};
use tidegate_models::{Models, require_collections};
use tidegate_pipelines::{
    Fetcher, Needs, Pipeline, Resources, Tables,
    command::Command,
    documents::SOURCES,
    import::Importer,
    judge::FACT_CHECK_ROLE,
    settings::{Section, section},
};

use contract::Input;
use nodes::*;
use prompts::PROMPTS;
use scholarly::Library;
use services::Services;
use state::State;

pub use config::ResearchConfig;
pub use judging::claims_workflow;
pub use names::{CLAIMS_NAME, NAME, PLAN_ROLE, REPORT_ROLE};

/// All that `research` gives the `tidegate` command.
pub const PIPELINE: Pipeline = Pipeline {
    settings: &[section::<ResearchConfig>()],
    example_settings: include_str!("../settings.toml"),
    prompts: Some(PROMPTS),
    roles: &[PLAN_ROLE, REPORT_ROLE, FACT_CHECK_ROLE],
    needs: Some(needs),
    importers: &[Importer::SOURCES],
    tables: &[Tables::SHARED],
    commands: &[Command::shorthand::<command::Arguments>(), Command::task::<scoring::Arguments>()],
    ..Pipeline::new(NAME, workflows)
};

/// The workflow, to register with an engine.
#[rustfmt::skip]
pub fn workflow(models: Models, config: ResearchConfig, fetcher: Fetcher) -> Result<Definition, Error> {
    config.check()?;
    let services = Services { models, library: Library::new(&config, &fetcher), config };
    Workflow::with_services(NAME, 3, services, State::new)
        .upgrade(upgrade::from_version_1())
        .upgrade(Upgrade::from_version(2))
        .title("{input.query}").title("{query}").outcome("{verdict}")
        .check_input(async |at_hand, input: Input| {
            input.check()?;
            require_collections(at_hand.pool(), "`research`").await?;
            evidence::check_collections(at_hand.pool(), at_hand.tenant(), &input).await
        })
        .node(QUESTIONS, questioning::questions).to(RETRIEVE)
        .node(RETRIEVE, retrieving::retrieve).retry(RetryPolicy::attempts(5)).timeout(SLOW).to(VET)
        .node(VET, vetting::vet).timeout(SLOW).to(READ).to(OUTLINE).to(EVALUATE)
        .fan_out(READ, reading::read, reading::shelve).at_once(PAPERS_AT_ONCE).timeout(SLOW).to(OUTLINE)
        .node(OUTLINE, outlining::outline).to(REVIEW).to(WRITE)
        .gate(REVIEW, reviewing::reviewed).to(WRITE).to(END)
        .check_decision(REVIEW, async |_, shown, verdict| reviewing::changes(&shown.choices, &[], &verdict).map(drop))
        .fan_out(WRITE, writing::write, writing::assemble).at_once(SECTIONS_AT_ONCE).fail_fast().to(EXTRACT_CLAIMS)
        .node(EXTRACT_CLAIMS, checking::extract_claims).to(VALIDATE_CITATIONS)
        .node(VALIDATE_CITATIONS, checking::validate_citations).to(FACT_CHECK)
        .node(FACT_CHECK, checking::fact_check).timeout(SLOW).to(EVALUATE)
        .node(EVALUATE, evaluating::evaluate).to(EXPORT).to(RETRIEVE).to(WRITE).to(REPAIR)
        .node(REPAIR, repairing::repair).timeout(SLOW).to(EXTRACT_CLAIMS)
        .node(EXPORT, export::export).to(END)
        .build()
}

fn workflows(resources: &Resources) -> Result<Vec<Definition>, Error> {
    let Resources { models, fetcher, settings, .. } = resources.clone();
    Ok(vec![workflow(models.clone(), settings.get()?, fetcher)?, claims_workflow(models, settings.get()?)?])
}

fn needs(resources: &Resources, workflow: &str) -> Result<Needs, Error> {
    let judge = resources.settings.get::<ResearchConfig>()?.judge;
    let roles = Vec::from_iter(judge.chat_role(&resources.models, REPORT_ROLE));
    let judging = Needs { roles, reranker: judge.infers(), inference: judge.infers(), ..Needs::default() };
    if workflow == CLAIMS_NAME {
        return Ok(judging);
    }
    let roles = [&[PLAN_ROLE, REPORT_ROLE], &judging.roles[..]].concat();
    Ok(Needs { roles, embedder: true, reranker: true, own_documents: &[SOURCES], ..judging })
}
