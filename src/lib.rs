//! Tidegate's command line, for a program that adds workflows of its own.
//!
//! ```no_run
//! # fn onboarding() -> Result<tidegate_engine::Definition, tidegate_engine::Error> { unreachable!() }
//! tidegate::main_with(|_resources| Ok(vec![onboarding()?]))
//! ```

mod app;
mod apps;
mod arguments;
mod backtesting;
mod commands;
mod config;
mod files;
mod host;
mod library;
mod pipelines;
mod signals;
mod terminal;

use tidegate_engine::{Definition, Error};
pub use tidegate_pipelines::{Pipeline, Resources};

use pipelines::Pipelines;

#[rustfmt::skip]
const BUILT_IN: &[Pipeline] = &[
    tidegate_author::PIPELINE,
    tidegate_digest::PIPELINE,
    tidegate_research::PIPELINE,
    tidegate_validate::PIPELINE,
    tidegate_study::PIPELINE,
];

/// Runs the command that the process was started with, on the built-in pipelines and on those that
/// `workflows` makes, and exits. Call it first in `main`, before any thread starts: it reads `.env`
/// into the environment.
pub fn main_with(workflows: impl FnOnce(&Resources) -> Result<Vec<Definition>, Error>) -> ! {
    run(&[], Box::new(workflows))
}

/// Like [`main_with`], for whole `pipelines`, with their settings, prompts, importers, tables and commands.
pub fn main_with_pipelines(pipelines: &[Pipeline]) -> ! {
    run(pipelines, Box::new(|_| Ok(Vec::new())))
}

fn run(own: &[Pipeline], workflows: app::MakeWorkflows<'_>) -> ! {
    // Each slot may hold a connection, also in an app's process, and macOS begins with a limit of 256 open files.
    let _ = rlimit::increase_nofile_limit(u64::MAX);
    let pipelines = config::load_dotenv().and_then(|()| Pipelines::new([BUILT_IN, own].concat()));
    let exit = pipelines.and_then(|pipelines| commands::run(pipelines, workflows)).unwrap_or_else(|failure| {
        terminal::error(&failure.message);
        failure.exit
    });
    std::process::exit(exit as i32)
}

/// The guide's code is compiled and run as tests.
#[cfg(doctest)]
#[doc = include_str!("../docs/workflows.md")]
struct Guide;

#[cfg(doctest)]
#[doc = include_str!("../docs/console.md")]
struct ConsoleHints;

#[cfg(doctest)]
#[doc = include_str!("../docs/pipelines.md")]
struct OwnPipeline;
