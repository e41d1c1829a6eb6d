//! `digest`: a news digest from feeds and newsletters, with every gap in it named.

mod archive;
mod collecting;
mod command;
mod config;
mod contract;
mod entries;
mod material;
mod merging;
mod names;
mod nodes;
mod opml;
mod origin;
mod publishing;
mod rules;
mod services;
mod sources;
mod state;
mod summarizing;
mod summary;

use tidegate_engine::{Definition, END, Error, RetryPolicy, Workflow};
use tidegate_models::{Models, require_collections};
use tidegate_pipelines::{
    Fetcher, Needs, Pipeline, Resources, Tables,
    command::Command,
    import::Importer,
    settings::{Section, section},
};

use contract::Input;
use nodes::*;
use services::Services;
use state::State;
use summarizing::PROMPTS;

pub use config::{DigestConfig, MailboxConfig};
pub use names::{NAME, NEWS, SUMMARY_ROLE};
pub use opml::feeds_in_opml;

/// All that `digest` gives the `tidegate` command.
pub const PIPELINE: Pipeline = Pipeline {
    settings: &[section::<DigestConfig>()],
    example_settings: include_str!("../settings.toml"),
    prompts: Some(PROMPTS),
    roles: &[SUMMARY_ROLE],
    needs: Some(needs),
    importers: &[Importer::new(NEWS)],
    tables: &[Tables::SHARED],
    commands: &[Command::shorthand::<command::Arguments>()],
    recipients: |settings| Ok(settings.get::<DigestConfig>()?.recipients),
    ..Pipeline::new(NAME, workflows)
};

/// The workflow, to register with an engine. It needs [`Tables::SHARED`].
#[rustfmt::skip]
pub fn workflow(models: Models, config: DigestConfig, fetcher: Fetcher) -> Result<Definition, Error> {
    config.check()?;
    let (at_once, trusting) = (config.summaries_at_once, fetcher.trusting_all(config.feed_urls()?.iter()));
    Workflow::with_services(NAME, 1, Services { models, config, guarded: fetcher, trusting }, State::new)
        .check_input(async |at_hand, input: Input| {
            let config = &at_hand.services().config;
            input.sources(config, at_hand.tenant())?;
            if config.embeddings {
                require_collections(at_hand.pool(), "unless `digest.embeddings` is false, `digest`").await?;
            }
            Ok(())
        })
        .node(PLAN, collecting::plan).to(COLLECT)
        .fan_out(COLLECT, collecting::collect, merging::deduplicate).retry(RetryPolicy::attempts(3)).timeout(SLOW).to(SUMMARIZE)
        .fan_out(SUMMARIZE, summarizing::summarize, archive::persist).at_once(at_once).timeout(SLOW).to(RENDER)
        .node(RENDER, publishing::render).to(RENDER).to(PUBLISH)
        .node(PUBLISH, publishing::publish).to(END)
        .build()
}

fn workflows(resources: &Resources) -> Result<Vec<Definition>, Error> {
    let Resources { models, fetcher, settings, .. } = resources.clone();
    Ok(vec![workflow(models, settings.get()?, fetcher)?])
}

fn needs(resources: &Resources, _: &str) -> Result<Needs, Error> {
    let embedder = resources.settings.get::<DigestConfig>()?.embeddings;
    Ok(Needs { roles: vec![SUMMARY_ROLE], embedder, ..Needs::default() })
}
