//! `research`: a cited literature report whose every claim is checked against its source.

mod checking;
mod claims;
mod config;
mod contract;
mod evaluating;
mod evidence;
mod export;
mod judging;
mod outlining;
mod prompts;
#[cfg(any(test, fuzzing))]
pub(crate) mod properties;
mod questioning;
mod repairing;
mod retrieving;
mod scholarly;
mod state;
mod upgrade;
mod vetting;
mod writing;

use std::time::Duration;

use tidegate_engine::{Definition, END, Error, FanOut, Node, RetryPolicy, Workflow};
use tidegate_models::Models;

pub use config::ResearchConfig;
pub use judging::claims_workflow;
pub(crate) use prompts::PROMPTS;

use crate::Fetcher;
pub use crate::judge::{Case, FACT_CHECK_ROLE, JudgeKind, Judgement, Verdict, judge_by_inference};
use contract::{Input, Output};
use scholarly::Library;
use state::State;
use writing::{Assignment, Written};

/// The workflow's name.
pub const NAME: &str = "research";
/// The name of the workflow that only judges claims.
pub const CLAIMS_NAME: &str = "check_claims";
/// The role of the model that plans the searches, the outline and the experiments.
pub const PLAN_ROLE: &str = "plan";
/// The role of the model that writes and corrects the report.
pub const REPORT_ROLE: &str = "report";

const QUESTIONS: Node = Node::new("questions");
const RETRIEVE: Node = Node::new("retrieve");
const VET: Node = Node::new("vet");
const OUTLINE: Node = Node::new("outline");
const WRITE: FanOut<Assignment, Written> = FanOut::new("write", "assemble");
const EXTRACT_CLAIMS: Node = Node::new("extract_claims");
const VALIDATE_CITATIONS: Node = Node::new("validate_citations");
const FACT_CHECK: Node = Node::new("fact_check");
const EVALUATE: Node = Node::new("evaluate");
const REPAIR: Node = Node::new("repair");
const EXPORT: Node = Node::new("export");

const SECTIONS_AT_ONCE: u32 = 4;
/// For the steps that run a model in this process over a whole report.
const SLOW: Duration = Duration::from_secs(3600);

type Ctx = tidegate_engine::Ctx<Services>;
type Next = tidegate_engine::Next<State, Output>;

struct Services {
    models: Models,
    config: ResearchConfig,
    library: Library,
}

/// The workflow, to register with an engine.
#[rustfmt::skip]
pub fn workflow(models: Models, config: ResearchConfig, fetcher: Fetcher) -> Result<Definition, Error> {
    config.check()?;
    let services = Services { models, library: Library::new(&config, &fetcher), config };
    Workflow::with_services(NAME, 2, services, State::new)
        .upgrade(upgrade::from_version_1())
        .check_input(async |_, input: Input| input.check())
        .node(QUESTIONS, questioning::questions).to(RETRIEVE)
        .node(RETRIEVE, retrieving::retrieve).retry(RetryPolicy::attempts(5)).timeout(SLOW).to(VET)
        .node(VET, vetting::vet).timeout(SLOW).to(OUTLINE).to(EVALUATE)
        .node(OUTLINE, outlining::outline).to(WRITE)
        .fan_out(WRITE, writing::write, writing::assemble).at_once(SECTIONS_AT_ONCE).fail_fast().to(EXTRACT_CLAIMS)
        .node(EXTRACT_CLAIMS, checking::extract_claims).to(VALIDATE_CITATIONS)
        .node(VALIDATE_CITATIONS, checking::validate_citations).to(FACT_CHECK)
        .node(FACT_CHECK, checking::fact_check).timeout(SLOW).to(EVALUATE)
        .node(EVALUATE, evaluating::evaluate).to(EXPORT).to(RETRIEVE).to(WRITE).to(REPAIR)
        .node(REPAIR, repairing::repair).timeout(SLOW).to(EXTRACT_CLAIMS)
        .node(EXPORT, export::export).to(END)
        .build()
}
