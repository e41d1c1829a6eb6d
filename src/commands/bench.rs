//! `bench`.

use clap::Subcommand;
use tidegate_bench::{Launcher, Options};
use tidegate_pipelines::Failure;

use crate::{app::App, signals::StopSignals, terminal};

#[derive(Subcommand)]
pub enum Command {
    /// Measure the engine on a scratch database
    #[command(after_help = "Example: tidegate bench chain --count 2000 --concurrency 64 --json")]
    Bench(Options),
    /// A worker process of `bench`
    #[command(hide = true)]
    BenchWorker { slots: usize },
}

pub async fn execute(app: &App, command: Command) -> Result<(), Failure> {
    match command {
        Command::Bench(options) => measure(app, &options).await,
        Command::BenchWorker { slots } => work(app, slots).await,
    }
}

async fn measure(app: &App, options: &Options) -> Result<(), Failure> {
    if cfg!(debug_assertions) {
        terminal::note("This build is not optimised, so its figures say little. Build with --release.");
    }
    let (url, mut signals) = (app.database_url().await?, StopSignals::catch()?);
    let launcher = Launcher::this_program(&["bench-worker"]).map_err(Failure::failed)?;
    let figures = tidegate_bench::run(options, &url, launcher, signals.next()).await.map_err(Failure::failed)?;
    terminal::result(app.json, &figures, |figures| {
        let lines = figures.iter().map(|(name, figure)| format!("{name:24}{}", figure.to_string().trim_matches('"')));
        Vec::from_iter(lines).join("\n")
    });
    Ok(())
}

/// It starts as `tidegate worker` does, with every pipeline, so that its start-up and its memory are a real worker's.
async fn work(app: &App, slots: usize) -> Result<(), Failure> {
    let connect = async |workflows| {
        app.add_workflows(workflows);
        Ok(app.engine().await.map_err(|failure| failure.message)?.clone())
    };
    tidegate_bench::work_as_child(slots, connect).await.map_err(Failure::failed)
}
