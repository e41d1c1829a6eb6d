//! `author`: a blog article in the house style, with an editor deciding at each turn.

mod brief;
mod catalogue;
mod checks;
mod collections;
mod command;
mod config;
mod contract;
mod correcting;
mod draft;
mod duplicates;
mod echoes;
mod editor;
mod facts;
mod given;
mod html;
mod importers;
mod input;
mod links;
mod log;
mod mending;
mod names;
mod nodes;
mod outline;
mod planning;
mod prompts;
#[doc(hidden)]
pub mod properties;
mod publishing;
mod reopening;
mod report;
mod research;
mod retitling;
mod review;
mod search;
mod services;
mod state;
mod style;
mod upgrade;
mod verdict;
mod writer;

use tidegate_engine::{Definition, END, Error, Upgrade, Workflow};
use tidegate_models::{Models, require_collections};
use tidegate_pipelines::{
    Fetcher, Needs, Pipeline, Resources,
    command::Command,
    settings::{Section, section},
};

use names::ROLES;
use nodes::*;
use prompts::PROMPTS;
use search::WebSearch;
use services::Services;
use state::State;

pub use config::{AuthorConfig, SearchConfig, SearchProvider};
pub use names::{DRAFT_ROLE, NAME, RESEARCH_ROLE, TOPICS};
pub use tidegate_pipelines::documents::{SOURCES, STYLE};

/// All that `author` gives the `tidegate` command.
pub const PIPELINE: Pipeline = Pipeline {
    settings: &[section::<SearchConfig>(), section::<AuthorConfig>()],
    example_settings: include_str!("../settings.toml"),
    prompts: Some(PROMPTS),
    roles: ROLES,
    needs: Some(|_, _| {
        Ok(Needs { roles: ROLES.to_vec(), embedder: true, own_documents: &[SOURCES, STYLE], ..Needs::default() })
    }),
    importers: importers::IMPORTERS,
    commands: &[Command::shorthand::<command::Arguments>()],
    ..Pipeline::new(NAME, workflows)
};

/// The workflow, to register with an engine.
#[rustfmt::skip]
pub fn workflow(models: Models, config: AuthorConfig, search: SearchConfig, fetcher: Fetcher) -> Result<Definition, Error> {
    config.check()?;
    let services = Services { models, config, is_search_set_up: search.is_set_up(), search: WebSearch::new(search, fetcher)? };
    Workflow::with_services(NAME, 3, services, State::new)
        .upgrade(upgrade::from_version_1())
        .upgrade(Upgrade::from_version(2))
        .title("{title}").title("{outline.0.text}").title("{brief.topic}").title("{topic}")
        .title("Revision of {brief.revises}").title("Revision of {revises}")
        .outcome("{outcome}")
        .check_input(async |at_hand, input: input::Input| {
            input.check()?;
            require_collections(at_hand.pool(), "`author`").await?;
            match &input.revises {
                Some(name) => log::find(at_hand.pool(), at_hand.tenant(), name).await.map(drop),
                None => Ok(()),
            }
        })
        .check_state(async |_, state: State| state.brief.check("state.brief"))
        .node(DUPLICATE_CHECK, duplicates::check).timeout(SLOW).to(DUPLICATE_WARNING).to(RESEARCH).to(REOPEN)
        .node(REOPEN, reopening::reopen).timeout(SLOW).to(REVISE).to(FACT_CHECK)
        .gate(DUPLICATE_WARNING, duplicates::warning_decided).to(RESEARCH).to(END)
        .node(RESEARCH, research::research).timeout(SLOW).to(OUTLINE)
        .node(OUTLINE, planning::propose).timeout(SLOW).to(OUTLINE_REVIEW)
        .gate(OUTLINE_REVIEW, planning::reviewed).timeout(SLOW).to(PICK_STYLE).to(OUTLINE).to(END)
        .check_decision(OUTLINE_REVIEW, async |_, shown, decision| planning::check_decision(&shown, &decision))
        .node(PICK_STYLE, style::pick).to(WRITE).to(CORPUS_WARNING)
        .gate(CORPUS_WARNING, style::warning_decided).to(WRITE).to(END)
        .node(WRITE, writer::write).timeout(SLOW).to(CHECK)
        .node(CHECK, mending::check).to(MEND).to(FACT_CHECK)
        .node(MEND, mending::mend).timeout(SLOW).to(CHECK)
        .node(FACT_CHECK, review::check_facts).timeout(SLOW).to(CORRECT).to(DRAFT_REVIEW)
        .node(CORRECT, correcting::correct).timeout(SLOW).to(CHECK)
        .gate(DRAFT_REVIEW, verdict::reviewed).to(SAVE_METADATA).to(REVISE).to(OUTLINE).to(OUTLINE_REVIEW).to(END)
        .check_decision(DRAFT_REVIEW, async |_, shown, decision| verdict::check_decision(&shown, &decision))
        .needs_person(DRAFT_REVIEW, |shown| review::objection(&shown))
        .node(REVISE, verdict::revise).timeout(SLOW).to(CHECK)
        .node(SAVE_METADATA, publishing::publish).timeout(SLOW).to(END)
        .build()
}

fn workflows(resources: &Resources) -> Result<Vec<Definition>, Error> {
    let Resources { models, fetcher, settings, .. } = resources.clone();
    Ok(vec![workflow(models, settings.get()?, settings.get()?, fetcher)?])
}
