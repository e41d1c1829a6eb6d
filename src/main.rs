//! The `tidegate` command.

mod app;
mod cli;
mod commands;
mod config;
mod failure;
mod signals;
mod terminal;

use clap::Parser;

use cli::Cli;
use config::Config;
use failure::{Exit, Failure};

fn main() {
    let exit = run().unwrap_or_else(|failure| {
        terminal::error(&failure.message);
        failure.exit
    });
    std::process::exit(exit as i32);
}

fn run() -> Result<Exit, Failure> {
    // Before any thread starts, since it changes the environment.
    config::load_dotenv()?;
    let cli = Cli::parse();
    terminal::start_logging(cli.command.is_service());
    let config = Config::load(cli.global.config.as_deref())?;
    let runtime =
        tokio::runtime::Runtime::new().map_err(|error| Failure::failed(format!("cannot start threads: {error}")))?;
    let exit = runtime.block_on(commands::dispatch(cli, config));
    // A model may still be computing on a thread of its own; nothing waits for it.
    runtime.shutdown_background();
    exit
}
