//! `validate`: checks on a medical web page, side by side, before a person decides on it.

mod checkers;
mod command;
mod comparing;
mod config;
mod contract;
mod fetching;
mod finding;
mod history;
mod judging;
mod knowledge;
mod locating;
mod names;
mod nodes;
mod page;
mod profile;
mod prompts;
mod report;
mod reviewing;
mod services;
mod site;
mod state;
mod upgrade;
mod work;

use tidegate_engine::{Definition, END, Error, RetryPolicy, Workflow};
use tidegate_models::Models;
use tidegate_pipelines::{
    Fetcher, Needs, Pipeline, Resources,
    command::Command,
    settings::{Section, section},
};

use contract::{Input, Review};
use nodes::*;
use profile::Profiles;
use prompts::PROMPTS;
use services::Services;
use state::State;

pub use config::ValidateConfig;
pub use history::TABLES;
pub use knowledge::read_knowledge_base;
pub use names::{CHECKER_ROLE, JUDGE_ROLE, MEDICAL, NAME, SITE_NAME};
pub use site::site_workflow;

/// All that `validate` gives the `tidegate` command.
pub const PIPELINE: Pipeline = Pipeline {
    settings: &[section::<ValidateConfig>()],
    example_settings: include_str!("../settings.toml"),
    prompts: Some(PROMPTS),
    roles: &[CHECKER_ROLE, JUDGE_ROLE],
    needs: Some(needs),
    importers: &[knowledge::IMPORTER],
    tables: &[TABLES],
    commands: &[Command::shorthand::<command::Arguments>()],
    ..Pipeline::new(NAME, workflows)
};

/// The workflow, to register with an engine. It needs [`TABLES`].
#[rustfmt::skip]
pub fn workflow(models: Models, config: ValidateConfig, fetcher: Fetcher) -> Result<Definition, Error> {
    config.check()?;
    let services = Services { models, profiles: Profiles::load(&config)?, gates: config.gates, fetcher };
    Workflow::with_services(NAME, 2, services, State::new)
        .upgrade(upgrade::from_version_1())
        .title("{page.title} ({page.url})").title("{page.title}").title("{input.url}").title("{url}").title("A draft page")
        .outcome("{status}")
        .check_input(async |at_hand, input: Input| input.resolve(&at_hand.services().profiles).map(drop))
        .check_state(async |at_hand, state: State| state.check(&at_hand.services().profiles))
        .execution_deadline(BEFORE_THE_GATE)
        .node(FETCH, fetching::fetch).retry(RetryPolicy::attempts(3)).to(TRIAGE)
        .node(TRIAGE, checkers::triage).to(CHECK)
        .fan_out(CHECK, checkers::check, checkers::aggregate).to(JUDGE)
        .node(JUDGE, judging::judge).to(REVIEW).to(END)
        .gate(REVIEW, reviewing::reviewed).to(REVIEW).to(END)
        .check_decision(REVIEW, async |_, shown, verdict| reviewing::issues_meant(&shown.findings, &verdict).map(drop))
        .needs_person(REVIEW, Review::objection)
        .build()
}

fn workflows(resources: &Resources) -> Result<Vec<Definition>, Error> {
    let Resources { models, fetcher, settings, .. } = resources.clone();
    Ok(vec![workflow(models, settings.get()?, fetcher.clone())?, site_workflow(settings.get()?, fetcher)?])
}

/// It never asks the trial model, so that is not downloaded for it.
fn needs(resources: &Resources, _: &str) -> Result<Needs, Error> {
    let roles = [CHECKER_ROLE, JUDGE_ROLE].into_iter().filter(|role| !resources.models.role(role).is_builtin());
    Ok(Needs { roles: roles.collect(), ..Needs::default() })
}
