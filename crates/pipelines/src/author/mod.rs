//! `author`: a blog article in the house style, with an editor deciding at each turn.

mod catalogue;
mod checks;
mod config;
mod contract;
mod correcting;
mod draft;
mod duplicates;
mod editor;
mod facts;
mod html;
mod links;
mod mending;
mod outline;
mod planning;
mod prompts;
#[cfg(any(test, fuzzing))]
pub(crate) mod properties;
mod publishing;
mod research;
mod review;
mod search;
mod state;
mod style;
mod upgrade;
mod verdict;
mod writer;

use std::time::Duration;

use tidegate_engine::{Definition, END, Gate, Node, Workflow};
use tidegate_models::Models;

pub use catalogue::{DateOrder, read_catalogue};
pub use config::{AuthorConfig, SearchConfig, SearchProvider};
pub(crate) use prompts::PROMPTS;

use crate::Fetcher;
use contract::{
    Confirmation, CorpusWarning, DraftDecision, DraftReview, DuplicateWarning, OutlineDecision, OutlineReview, Output,
};
use search::WebSearch;
use state::State;

/// The workflow's name.
pub const NAME: &str = "author";
/// The collection of texts whose voice the writer takes on.
pub const STYLE: &str = "style";
/// The collection that logs every article, so that none is written twice.
pub const TOPICS: &str = "topics";
/// The collection of documents to research in, when the web is not searched.
pub const SOURCES: &str = crate::SOURCES;
/// The role of the model that researches and outlines.
pub const RESEARCH_ROLE: &str = "research";
/// The role of the model that writes.
pub const DRAFT_ROLE: &str = "draft";

const DUPLICATE_CHECK: Node = Node::new("duplicate_check");
const DUPLICATE_WARNING: Gate<DuplicateWarning, Confirmation> = Gate::new("duplicate_warning");
const RESEARCH: Node = Node::new("research");
const OUTLINE: Node = Node::new("outline");
const OUTLINE_REVIEW: Gate<OutlineReview, OutlineDecision> = Gate::new("outline_review");
const PICK_STYLE: Node = Node::new("style");
const CORPUS_WARNING: Gate<CorpusWarning, Confirmation> = Gate::new("corpus_warning");
const WRITE: Node = Node::new("write");
const CHECK: Node = Node::new("check");
const MEND: Node = Node::new("mend");
const FACT_CHECK: Node = Node::new("fact_check");
const CORRECT: Node = Node::new("correct");
const DRAFT_REVIEW: Gate<DraftReview, DraftDecision> = Gate::new("draft_review");
const REVISE: Node = Node::new("revise");
const SAVE_METADATA: Node = Node::new("save_metadata");

/// A step makes many calls, and with the built-in model they take turns with other runs'.
const SLOW: Duration = Duration::from_secs(3600);

type Ctx = tidegate_engine::Ctx<Services>;
type Next = tidegate_engine::Next<State, Output>;

struct Services {
    models: Models,
    config: AuthorConfig,
    search: WebSearch,
    is_search_set_up: bool,
}

/// The workflow, to register with an engine.
#[rustfmt::skip]
pub fn workflow(models: Models, config: AuthorConfig, search: SearchConfig, fetcher: Fetcher) -> Result<Definition, tidegate_engine::Error> {
    config.check()?;
    let services = Services { models, config, is_search_set_up: search.is_set_up(), search: WebSearch::new(search, fetcher)? };
    Workflow::with_services(NAME, 2, services, State::new)
        .upgrade(upgrade::from_version_1())
        .check_input(async |_, input: contract::Input| input.check())
        .node(DUPLICATE_CHECK, duplicates::check).timeout(SLOW).to(DUPLICATE_WARNING).to(RESEARCH)
        .gate(DUPLICATE_WARNING, duplicates::warning_decided).to(RESEARCH).to(END)
        .node(RESEARCH, research::research).timeout(SLOW).to(OUTLINE)
        .node(OUTLINE, planning::propose).timeout(SLOW).to(OUTLINE_REVIEW)
        .gate(OUTLINE_REVIEW, planning::reviewed).to(PICK_STYLE).to(OUTLINE).to(END)
        .check_decision(OUTLINE_REVIEW, async |_, _, decision| planning::check_decision(&decision))
        .node(PICK_STYLE, style::pick).to(WRITE).to(CORPUS_WARNING)
        .gate(CORPUS_WARNING, style::warning_decided).to(WRITE).to(END)
        .node(WRITE, writer::write).timeout(SLOW).to(CHECK)
        .node(CHECK, mending::check).to(MEND).to(FACT_CHECK)
        .node(MEND, mending::mend).timeout(SLOW).to(CHECK)
        .node(FACT_CHECK, review::check_facts).timeout(SLOW).to(CORRECT).to(DRAFT_REVIEW)
        .node(CORRECT, correcting::correct).timeout(SLOW).to(CHECK)
        .gate(DRAFT_REVIEW, verdict::reviewed).to(SAVE_METADATA).to(REVISE).to(END)
        .check_decision(DRAFT_REVIEW, async |_, shown, decision| verdict::check_decision(&shown, &decision))
        .needs_person(DRAFT_REVIEW, |shown| review::objection(&shown))
        .node(REVISE, verdict::revise).timeout(SLOW).to(CHECK)
        .node(SAVE_METADATA, publishing::publish).timeout(SLOW).to(END)
        .build()
}
