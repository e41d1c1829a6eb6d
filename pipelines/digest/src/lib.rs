//! `digest`: a news digest from feeds and newsletters, with every gap in it named.

mod addressing;
mod archive;
mod atom;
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
mod reviewing;
mod rules;
mod selecting;
mod services;
mod sources;
mod state;
mod summaries;
mod summarizing;
mod summary;
mod words;

use tidegate_engine::{Definition, END, Error, RetryPolicy, Upgrade, Workflow};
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
use words::Words;

pub use atom::TABLES;
pub use config::{DigestConfig, MailboxConfig};
pub use names::{FEED_NAME, NAME, NEWS, SUMMARY_ROLE};
pub use opml::feeds_in_opml;

/// All that `digest` gives the `tidegate` command.
pub const PIPELINE: Pipeline = Pipeline {
    settings: &[section::<DigestConfig>()],
    example_settings: include_str!("../settings.toml"),
    prompts: Some(PROMPTS),
    roles: &[SUMMARY_ROLE],
    needs: Some(needs),
    importers: &[Importer::new(NEWS)],
    tables: &[Tables::SHARED, TABLES],
    commands: &[Command::shorthand::<command::Arguments>(), Command::shorthand::<addressing::Arguments>()],
    recipients: |settings| Ok(settings.get::<DigestConfig>()?.recipients),
    public_files: Some(|pool, secret, name| Box::pin(atom::public_file(pool, secret, name))),
    ..Pipeline::new(NAME, workflows)
};

/// The workflow, to register with an engine. It needs [`Tables::SHARED`] and [`TABLES`].
#[rustfmt::skip]
pub fn workflow(models: Models, config: DigestConfig, fetcher: Fetcher) -> Result<Definition, Error> {
    config.check()?;
    let (at_once, trusting) = (config.summaries_at_once, fetcher.trusting_all(config.feed_urls()?.iter()));
    Workflow::with_services(NAME, 2, Services { models, config, guarded: fetcher, trusting }, State::new)
        .upgrade(Upgrade::from_version(1))
        .title("{title}").title(Words::of(None).digest).outcome("{outcome}")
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
        .fan_out(SUMMARIZE, summarizing::summarize, archive::persist).at_once(at_once).timeout(SLOW).to(SELECT)
        .node(SELECT, selecting::select).to(REVIEW).to(RENDER)
        .gate(REVIEW, reviewing::reviewed).to(RENDER).to(END)
        .check_decision(REVIEW, async |_, shown, verdict| reviewing::changed((&shown.stories, &shown.left_out), &verdict).map(drop))
        .node(RENDER, publishing::render).to(RENDER).to(PUBLISH)
        .node(PUBLISH, publishing::publish).to(END)
        .build()
}

fn workflows(resources: &Resources) -> Result<Vec<Definition>, Error> {
    let Resources { models, fetcher, settings, public_url, .. } = resources.clone();
    let config = DigestConfig { public_url: public_url.clone(), ..settings.get()? };
    Ok(vec![workflow(models, config, fetcher)?, addressing::workflow(public_url)?])
}

fn needs(resources: &Resources, _: &str) -> Result<Needs, Error> {
    let embedder = resources.settings.get::<DigestConfig>()?.embeddings;
    Ok(Needs { roles: vec![SUMMARY_ROLE], embedder, ..Needs::default() })
}
