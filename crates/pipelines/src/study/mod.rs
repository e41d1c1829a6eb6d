//! `study`: a passage study by specialists side by side, with a person reviewing only when the risk is high.

mod alerts;
mod analysing;
pub(crate) mod bible;
mod config;
mod contract;
mod preparing;
mod prompts;
mod review;
mod state;
mod synthesis;
mod validating;

use std::time::Duration;

use tidegate_engine::{Definition, END, Error, FanOut, Gate, Node, Workflow};
use tidegate_models::Models;

pub use bible::{BibleFile, Imported, Language, Reference, import_bible};
pub use config::StudyConfig;
pub(crate) use prompts::PROMPTS;

use analysing::Assignment;
use contract::{Input, Output, Review, Verdict};
use state::State;

/// The workflow's name.
pub const NAME: &str = "study";
/// The collection that holds translations and cross-references.
pub const BIBLE: &str = "bible";
/// The roles, or tiers, that it asks for, the cheapest first.
pub const TIERS: [&str; 3] = [LITE, FLASH, TOP];

const LITE: &str = "lite";
const FLASH: &str = "flash";
const TOP: &str = "top";

const PREPARE: Node = Node::new("prepare");
const ANALYSE: FanOut<Assignment, String> = FanOut::new("analyse", "gather");
const VALIDATE: Node = Node::new("validate");
const EXPERT_REVIEW: Gate<Review, Verdict> = Gate::new("expert_review");
const SYNTHESIZE: Node = Node::new("synthesize");

/// With the built-in model, calls take turns.
const SLOW: Duration = Duration::from_secs(3600);

type Ctx = tidegate_engine::Ctx<Services>;
type Next = tidegate_engine::Next<State, Output>;

struct Services {
    models: Models,
    config: StudyConfig,
}

/// The workflow, to register with an engine. It needs the tables of [`migrate`](crate::migrate).
#[rustfmt::skip]
pub fn workflow(models: Models, config: StudyConfig) -> Result<Definition, Error> {
    config.check()?;
    Workflow::with_services(NAME, 1, Services { models, config }, State::new)
        .check_input(async |at_hand, input: Input| input.resolve(at_hand.pool(), at_hand.tenant()).await.map(drop))
        .node(PREPARE, preparing::prepare).to(ANALYSE).to(END)
        .fan_out(ANALYSE, analysing::analyse, analysing::gather).timeout(SLOW).to(VALIDATE)
        .node(VALIDATE, validating::validate).timeout(SLOW).to(SYNTHESIZE).to(EXPERT_REVIEW)
        .gate(EXPERT_REVIEW, review::reviewed).to(SYNTHESIZE).to(END)
        .check_decision(EXPERT_REVIEW, async |_, shown, verdict| review::edits(&shown.analyses, &verdict).map(drop))
        .needs_person(EXPERT_REVIEW, |_| Some("the study was rated a high risk".to_owned()))
        .node(SYNTHESIZE, synthesis::synthesize).timeout(SLOW).to(END)
        .build()
}
