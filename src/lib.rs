//! Tidegate's command line, for a program that adds workflows of its own.
//!
//! ```no_run
//! # fn onboarding() -> Result<tidegate_engine::Definition, tidegate_engine::Error> { unreachable!() }
//! tidegate::main_with(|_resources| Ok(vec![onboarding()?]))
//! ```

mod app;
mod cli;
mod collections;
mod commands;
mod config;
mod failure;
mod importing;
mod signals;
mod terminal;

use clap::Parser;
use tidegate_engine::{Definition, Error};

use app::App;
pub use app::Resources;
use cli::{Cli, Task};
use config::Config;
use failure::{Exit, Failure};

/// Runs the command that the process was started with, on the built-in pipelines and on those that
/// `workflows` makes, and exits. Call it first in `main`, before any thread starts: it reads `.env`
/// into the environment.
pub fn main_with(workflows: impl FnOnce(&Resources) -> Result<Vec<Definition>, Error>) -> ! {
    let exit = run(workflows).unwrap_or_else(|failure| {
        terminal::error(&failure.message);
        failure.exit
    });
    std::process::exit(exit as i32)
}

fn run(workflows: impl FnOnce(&Resources) -> Result<Vec<Definition>, Error>) -> Result<Exit, Failure> {
    config::load_dotenv()?;
    let Cli { global, task } = Cli::parse();
    let command = match task {
        Task::Command(command) => *command,
        Task::Setup(setup) => return commands::setup::execute(setup, &global),
    };
    let config = Config::load(global.config.as_deref())?;
    terminal::start_logging(command.is_service(), config.log.format);
    let app = App::new(config, global, workflows)?;
    let runtime =
        tokio::runtime::Runtime::new().map_err(|error| Failure::failed(format!("cannot start threads: {error}")))?;
    let exit = runtime.block_on(async {
        let exit = commands::execute(&app, command).await;
        app.finish().await;
        drop(app);
        exit
    });
    // A model may still be computing on a thread of its own; nothing waits for it.
    runtime.shutdown_background();
    exit
}

/// The guide's code is compiled and run as tests.
#[cfg(doctest)]
#[doc = include_str!("../docs/workflows.md")]
struct Guide;

#[cfg(doctest)]
#[doc = include_str!("../docs/console.md")]
struct ConsoleHints;
