//! `validate`: checks on a medical web page, side by side, before a person decides on it.

mod checkers;
mod config;
mod contract;
mod fetching;
mod finding;
mod judging;
mod knowledge;
mod page;
mod profile;
mod prompts;
mod report;
mod site;
mod state;

use std::time::Duration;

use tidegate_engine::{Definition, END, Error, FanOut, Gate, Node, RetryPolicy, Workflow};
use tidegate_models::Models;

pub use config::ValidateConfig;
pub use knowledge::read_knowledge_base;
pub(crate) use prompts::PROMPTS;
pub use site::site_workflow;

use crate::{Fetcher, GateConfig};
use contract::{Input, Output, Review, Verdict};
use finding::{Checker, Finding};
use profile::Profiles;
use state::State;

/// The workflow's name.
pub const NAME: &str = "validate";
/// The name of the workflow that starts a run for each page of a sitemap.
pub const SITE_NAME: &str = "validate_site";
/// The collection that pages' claims are checked against.
pub const MEDICAL: &str = "medical";
/// The role of the model that the checkers ask.
pub const CHECKER_ROLE: &str = "checker";
/// The role of the model that recommends.
pub const JUDGE_ROLE: &str = "judge";

const FETCH: Node = Node::new("fetch");
const TRIAGE: Node = Node::new("triage");
const CHECK: FanOut<Checker, Finding> = FanOut::new("check", "aggregate");
const JUDGE: Node = Node::new("judge");
const REVIEW: Gate<Review, Verdict> = Gate::new("review");

const BEFORE_THE_GATE: Duration = Duration::from_secs(300);
const AFTER_THE_GATE: Duration = Duration::from_secs(60);

type Ctx = tidegate_engine::Ctx<Services>;
type Next = tidegate_engine::Next<State, Output>;

struct Services {
    models: Models,
    profiles: Profiles,
    gates: GateConfig,
    fetcher: Fetcher,
}

/// The workflow, to register with an engine.
#[rustfmt::skip]
pub fn workflow(models: Models, config: ValidateConfig, fetcher: Fetcher) -> Result<Definition, Error> {
    config.check()?;
    let services = Services { models, profiles: Profiles::load(&config)?, gates: config.gates, fetcher };
    Workflow::with_services(NAME, 1, services, State::new)
        .check_input(async |at_hand, input: Input| input.resolve(&at_hand.services().profiles).map(drop))
        .execution_deadline(BEFORE_THE_GATE)
        .node(FETCH, fetching::fetch).retry(RetryPolicy::attempts(3)).to(TRIAGE)
        .node(TRIAGE, checkers::triage).to(CHECK)
        .fan_out(CHECK, checkers::check, checkers::aggregate).to(JUDGE)
        .node(JUDGE, judging::judge).to(REVIEW).to(END)
        .gate(REVIEW, judging::reviewed).to(END)
        .needs_person(REVIEW, Review::objection)
        .build()
}
