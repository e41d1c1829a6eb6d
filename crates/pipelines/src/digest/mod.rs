//! `digest`: a news digest from feeds and newsletters, with every gap in it named.

mod archive;
mod collecting;
mod config;
mod contract;
mod entries;
mod material;
mod merging;
mod opml;
mod publishing;
mod sources;
mod state;
mod summarizing;
mod summary;

use std::time::Duration;

use tidegate_engine::{Definition, END, FanOut, Node, RetryPolicy, Workflow};
use tidegate_models::Models;

pub use config::{DigestConfig, MailboxConfig};
pub use opml::feeds_in_opml;
pub(crate) use summarizing::PROMPTS;

use crate::Fetcher;
use collecting::Collection;
use contract::{Input, Output};
use state::State;
use summarizing::Assignment;

/// The workflow's name.
pub const NAME: &str = "digest";
/// The collection that holds every item that was ever summarised.
pub const NEWS: &str = "news";
/// The role of the model that summarises.
pub const SUMMARY_ROLE: &str = "summary";

const PLAN: Node = Node::new("plan");
/// Each source gives the ids of its items.
const COLLECT: FanOut<Collection, Vec<String>> = FanOut::new("collect", "deduplicate");
/// Each item gives the key of its summary.
const SUMMARIZE: FanOut<Assignment, String> = FanOut::new("summarize", "persist");
const RENDER: Node = Node::new("render");
const PUBLISH: Node = Node::new("publish");

/// Embedding thousands of items takes minutes, and so can a call that waits its turn at the built-in model.
const SLOW: Duration = Duration::from_secs(3600);

type Ctx = tidegate_engine::Ctx<Services>;
type Next = tidegate_engine::Next<State, Output>;

struct Services {
    models: Models,
    config: DigestConfig,
    /// For the feeds in a run's input.
    guarded: Fetcher,
    /// For those in the config, which may be on private hosts.
    trusting: Fetcher,
}

/// The workflow, to register with an engine. It needs the tables of [`migrate`](crate::migrate).
#[rustfmt::skip]
pub fn workflow(models: Models, config: DigestConfig, fetcher: Fetcher) -> Result<Definition, tidegate_engine::Error> {
    config.check()?;
    let (at_once, trusting) = (config.summaries_at_once, fetcher.trusting_all(config.feed_urls()?.iter()));
    Workflow::with_services(NAME, 1, Services { models, config, guarded: fetcher, trusting }, State::new)
        .check_input(async |at_hand, input: Input| input.sources(&at_hand.services().config, at_hand.tenant()).map(drop))
        .node(PLAN, collecting::plan).to(COLLECT)
        .fan_out(COLLECT, collecting::collect, merging::deduplicate).retry(RetryPolicy::attempts(3)).timeout(SLOW).to(SUMMARIZE)
        .fan_out(SUMMARIZE, summarizing::summarize, archive::persist).at_once(at_once).timeout(SLOW).to(RENDER)
        .node(RENDER, publishing::render).to(RENDER).to(PUBLISH)
        .node(PUBLISH, publishing::publish).to(END)
        .build()
}
