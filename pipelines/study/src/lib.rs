//! `study`: a passage study by specialists side by side, with a person reviewing when the risk is high.

mod alerts;
mod analysing;
mod bible;
mod command;
mod config;
mod contract;
mod importer;
mod names;
mod nodes;
mod preparing;
mod prompts;
mod review;
mod services;
mod state;
mod synthesis;
mod validating;

use tidegate_engine::{Definition, END, Error, Upgrade, Workflow};
use tidegate_models::Models;
use tidegate_pipelines::{
    Pipeline, Resources, Tables,
    command::Command,
    settings::{Section, section},
};

use contract::Input;
use nodes::*;
use prompts::PROMPTS;
use services::Services;
use state::State;

#[doc(hidden)]
pub use bible::properties;
pub use bible::{BibleFile, Imported, Language, Reference, import_bible};
pub use config::StudyConfig;
pub use names::{BIBLE, NAME, TIERS};

/// All that `study` gives the `tidegate` command.
pub const PIPELINE: Pipeline = Pipeline {
    settings: &[section::<StudyConfig>()],
    example_settings: include_str!("../settings.toml"),
    prompts: Some(PROMPTS),
    roles: &TIERS,
    importers: &[importer::IMPORTER],
    tables: &[Tables::SHARED],
    commands: &[Command::shorthand::<command::Arguments>()],
    ..Pipeline::new(NAME, workflows)
};

/// The workflow, to register with an engine. It needs [`Tables::SHARED`].
#[rustfmt::skip]
pub fn workflow(models: Models, config: StudyConfig) -> Result<Definition, Error> {
    config.check()?;
    Workflow::with_services(NAME, 2, Services { models, config }, State::new)
        .upgrade(Upgrade::from_version(1))
        .title("{passage}").title("{passage.reference}").title("{input.book} {input.chapter}").title("{book} {chapter}")
        .outcome("{outcome}")
        .check_input(async |at_hand, input: Input| input.resolve(at_hand.pool(), at_hand.tenant()).await.map(drop))
        .check_state(async |at_hand, state: State| state.check(at_hand.pool(), at_hand.tenant()).await)
        .node(PREPARE, preparing::prepare).to(ANALYSE).to(EXPERT_REVIEW).to(END)
        .fan_out(ANALYSE, analysing::analyse, analysing::gather).timeout(SLOW).to(VALIDATE)
        .node(VALIDATE, validating::validate).timeout(SLOW).to(SYNTHESIZE).to(EXPERT_REVIEW)
        .gate(EXPERT_REVIEW, review::reviewed).to(SYNTHESIZE).to(END)
        .check_decision(EXPERT_REVIEW, async |_, shown, verdict| review::edits(&shown.analyses, &verdict).map(drop))
        .needs_person(EXPERT_REVIEW, review::why_a_person)
        .node(SYNTHESIZE, synthesis::synthesize).timeout(SLOW).to(END)
        .build()
}

fn workflows(resources: &Resources) -> Result<Vec<Definition>, Error> {
    Ok(vec![workflow(resources.models.clone(), resources.settings.get()?)?])
}
