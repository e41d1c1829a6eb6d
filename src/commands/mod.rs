//! The command line. Each feature has a file or a folder, with its arguments, its action and its printing.

mod actions;
mod backtest;
mod bench;
mod cache;
mod collections;
mod control;
mod database;
mod doctor;
mod follow;
mod gates;
mod graph;
mod keys;
mod models;
mod operations;
mod pipelines;
mod prompts;
mod reviews;
mod runs;
mod schedules;
mod services;
mod setup;
mod spending;
mod start;
mod stuck;
mod test_kit;
mod threads;

use clap::{ArgMatches, Args, FromArgMatches, Subcommand};
use tidegate_pipelines::{Exit, Failure, command::Action};

use crate::{
    app::{App, MakeWorkflows},
    apps,
    arguments::Global,
    config::Config,
    pipelines::Pipelines,
    terminal,
};

#[derive(Subcommand)]
enum Command {
    #[command(flatten)]
    Start(start::Command),
    #[command(flatten)]
    Follow(follow::Command),
    #[command(flatten)]
    Services(services::Command),
    #[command(flatten)]
    Runs(runs::Command),
    #[command(flatten)]
    Gates(gates::Command),
    #[command(flatten)]
    Control(control::Command),
    #[command(flatten)]
    Cache(cache::Command),
    #[command(flatten)]
    Spending(spending::Command),
    #[command(flatten)]
    Reviews(reviews::Command),
    #[command(flatten)]
    Backtest(backtest::Command),
    /// See what is known of the configured models, and renew it
    #[command(subcommand)]
    Models(models::Command),
    /// See and replace the pipelines' prompts
    #[command(subcommand)]
    Prompts(prompts::Command),
    /// Manage runs that start by the calendar
    #[command(subcommand)]
    Schedule(schedules::Command),
    #[command(flatten)]
    Graph(graph::Command),
    #[command(flatten)]
    Collections(collections::Command),
    #[command(flatten)]
    Threads(threads::Command),
    #[command(flatten)]
    Stuck(stuck::Command),
    #[command(flatten)]
    Operations(operations::Command),
    /// Manage API keys
    #[command(subcommand)]
    Keys(keys::Command),
    #[command(flatten)]
    Doctor(doctor::Command),
    #[command(flatten)]
    Bench(bench::Command),
    /// Manage the database
    #[command(subcommand)]
    Db(database::Command),
    #[command(flatten)]
    TestKit(test_kit::Command),
}

async fn execute(app: &App, name: &str, command: Command) -> Result<Exit, Failure> {
    if !matches!(command, Command::Services(_)) && (apps::LOADED_FOR.contains(&name) || !app.apps.is_empty()) {
        apps::start(app, None).await?;
    }
    match command {
        Command::Start(command) => return start::execute(app, command).await,
        Command::Follow(command) => return follow::execute(app, command).await,
        Command::Services(command) => services::execute(app, command).await?,
        Command::Runs(command) => runs::execute(app, command).await?,
        Command::Gates(command) => return gates::execute(app, command).await,
        Command::Control(command) => return control::execute(app, command).await,
        Command::Cache(command) => cache::execute(app, command).await?,
        Command::Spending(command) => spending::execute(app, command).await?,
        Command::Reviews(command) => reviews::execute(app, command).await?,
        Command::Backtest(command) => return backtest::execute(app, command).await,
        Command::Models(command) => models::execute(app, command).await?,
        Command::Prompts(command) => prompts::execute(app, command).await?,
        Command::Schedule(command) => schedules::execute(app, command).await?,
        Command::Graph(command) => graph::execute(app, command).await?,
        Command::Collections(command) => collections::execute(app, command).await?,
        Command::Threads(command) => return threads::execute(app, command).await,
        Command::Stuck(command) => stuck::execute(app, command).await?,
        Command::Operations(command) => operations::execute(app, command).await?,
        Command::Keys(command) => keys::execute(app, command).await?,
        Command::Doctor(_) => return doctor::execute(app).await,
        Command::Bench(command) => bench::execute(app, command).await?,
        Command::Db(command) => database::execute(app, command).await?,
        Command::TestKit(command) => test_kit::execute(app, command).await?,
    }
    Ok(Exit::Done)
}

/// Every command: the pipelines', then Tidegate's own.
fn command_line(pipelines: &Pipelines) -> Result<clap::Command, Failure> {
    let all = clap::Command::new("tidegate").subcommands(pipelines.commands().map(pipelines::arguments));
    let all = Global::augment_args(setup::Command::augment_subcommands(Command::augment_subcommands(all)));
    crate::pipelines::refuse_twins("command", all.get_subcommands().map(clap::Command::get_name))?;
    Ok(all
        .version(env!("CARGO_PKG_VERSION"))
        .about("Durable workflows for language-model pipelines that wait for people")
        .after_help("Exit codes: 0 done, 1 failed, 2 bad usage or input, 3 parked, 4 a backtest is worse, 5 it cannot tell, 130 interrupted.")
        .subcommand_required(true)
        .arg_required_else_help(true))
}

enum Chosen<'a> {
    Own(Box<Command>),
    OfPipeline(Action, &'a ArgMatches),
}

fn parsed<T: FromArgMatches>(given: &ArgMatches) -> Result<T, Failure> {
    T::from_arg_matches(given).map_err(Failure::bad_input)
}

/// Runs the command that the process was started with.
pub fn run(pipelines: Pipelines, workflows: MakeWorkflows<'_>) -> Result<Exit, Failure> {
    let given = command_line(&pipelines)?.get_matches();
    let (global, (name, arguments)) = (parsed::<Global>(&given)?, given.subcommand().expect("one is required"));
    if setup::Command::has_subcommand(name) {
        return setup::execute(parsed(&given)?, &global, &pipelines, command_line(&pipelines)?);
    }
    let chosen = match pipelines.commands().find(|command| (command.arguments)().get_name() == name) {
        Some(command) => Chosen::OfPipeline(command.action, arguments),
        None => Chosen::Own(parsed(&given)?),
    };
    let config = Config::load(global.config.as_deref(), &pipelines)?;
    terminal::start_logging(services::Command::has_subcommand(name), config.log.format);
    let app = App::new(config, global, pipelines, workflows)?;
    let runtime =
        tokio::runtime::Runtime::new().map_err(|error| Failure::failed(format!("cannot start threads: {error}")))?;
    let exit = runtime.block_on(async {
        let exit = match chosen {
            Chosen::Own(command) => execute(&app, name, *command).await,
            Chosen::OfPipeline(action, arguments) => pipelines::execute(&app, action, arguments).await,
        };
        app.finish().await;
        drop(app);
        exit
    });
    // A model may still be computing on a thread of its own; nothing waits for it.
    runtime.shutdown_background();
    exit
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_command_has_an_example_that_parses() {
        let (cli, id) = (
            command_line(&Pipelines::new(crate::BUILT_IN.to_vec()).unwrap()).unwrap(),
            "01900000-0000-7000-8000-000000000000",
        );
        let mut commands = Vec::from_iter(cli.get_subcommands().filter(|command| !command.is_hide_set()));
        while let Some(command) = commands.pop() {
            commands.extend(command.get_subcommands());
            let help = command.get_after_help().map(ToString::to_string).unwrap_or_default();
            let examples = Vec::from_iter(help.lines().filter_map(|line| Some(&line[line.find("tidegate ")?..])));
            assert!(command.has_subcommands() || !examples.is_empty(), "{} has no example", command.get_name());
            for example in examples {
                let words =
                    shlex::split(&example.replace("RUN", id).replace("GATE", id).replace("KEY_ID", id)).unwrap();
                assert!(cli.clone().try_get_matches_from(words).is_ok(), "{example}");
            }
        }
    }
}
