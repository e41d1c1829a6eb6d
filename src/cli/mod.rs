//! The command line.

mod collections;
mod gateway;
mod operations;
mod pipelines;
mod steering;

use std::{path::PathBuf, time::Duration};

use chrono::{DateTime, Utc};
use clap::{Args, Parser, Subcommand, builder::NonEmptyStringValueParser};
use tidegate_engine::{DEFAULT_TENANT, GateId, RunId, json::parse_time, runs::RunStatus};

pub use collections::{DateOrder, Import, Shelf, SourceType};
pub use gateway::{BudgetArgs, GatewayCommand, ModelCommand, PromptCommand};
pub use operations::{Keys, Operations};
pub use pipelines::Pipeline;
pub use steering::{Control, Move, ScheduleCommand, Targets};

fn duration(text: &str) -> Result<Duration, String> {
    text.parse()
        .map(Duration::from_secs)
        .or_else(|_| humantime::parse_duration(text))
        .map_err(|_| "give a number and a unit, such as 90s, 15m, 2h or 30d".to_owned())
}

/// Durable workflows for language-model pipelines that wait for people.
#[derive(Parser)]
#[command(version, after_help = "Exit codes: 0 done, 1 failed, 2 bad usage or input, 3 parked, 130 interrupted.")]
pub struct Cli {
    #[command(flatten)]
    pub global: Global,
    #[command(subcommand)]
    pub task: Task,
}

#[derive(Subcommand)]
pub enum Task {
    #[command(flatten)]
    Command(Box<Command>),
    #[command(flatten)]
    Setup(Setup),
}

#[derive(Subcommand)]
pub enum Setup {
    /// Write a config file that explains every setting
    #[command(after_help = "Example: tidegate init")]
    Init,
    /// Print a script that completes commands and options in your shell
    #[command(after_help = "Example: tidegate completions bash")]
    Completions { shell: clap_complete::Shell },
}

#[derive(Args)]
#[command(next_help_heading = "Options of every command")]
pub struct Global {
    /// The config file [default: tidegate.toml, if there is one]
    #[arg(long, global = true, env = "TIDEGATE_CONFIG", value_name = "FILE")]
    pub config: Option<PathBuf>,
    /// Whose runs, gates, keys and collections to work with
    #[arg(long, global = true, default_value = DEFAULT_TENANT, value_parser = NonEmptyStringValueParser::new())]
    pub tenant: String,
    /// Print one JSON document on standard output, the same as the API's
    #[arg(long, global = true)]
    pub json: bool,
}

#[derive(Subcommand)]
pub enum Command {
    #[command(flatten)]
    Pipeline(Pipeline),
    /// Start a run, work it in this process and follow it
    #[command(after_help = "Example: tidegate run author --input '{\"topic\": \"Queues\", \"keywords\": [\"queue\"]}'")]
    Run {
        #[command(flatten)]
        request: Request,
        #[command(flatten)]
        follow: FollowOptions,
    },
    /// Enqueue a run for the workers, and print its id
    #[command(after_help = "Example: tidegate submit author --input @brief.json --key week-52")]
    Submit {
        #[command(flatten)]
        request: Request,
        /// Follow the run until it is parked or finished
        #[arg(long)]
        wait: bool,
        /// The input is a JSON list, or JSON Lines: enqueue a run for each item, all or none
        #[arg(long, conflicts_with_all = ["wait", "sources", "style"])]
        batch: bool,
    },
    /// Go on with a run in this process, from where it stands. A paused one is resumed
    #[command(after_help = "Example: tidegate resume RUN --out out")]
    Resume {
        run: RunId,
        #[command(flatten)]
        follow: FollowOptions,
    },
    /// Follow a run that workers are executing
    #[command(after_help = "Example: tidegate watch RUN")]
    Watch {
        run: RunId,
        #[command(flatten)]
        follow: FollowOptions,
    },
    /// Serve the HTTP API
    #[command(after_help = "Example: tidegate serve --listen 0.0.0.0:8080 --workers 0")]
    Serve {
        /// The address to listen on [default: 127.0.0.1:8080]
        #[arg(long, value_name = "ADDR")]
        listen: Option<String>,
        /// How many steps to run at once in this process; 0 for none [default: 16]
        #[arg(long, value_name = "N")]
        workers: Option<usize>,
    },
    /// Execute steps until stopped
    #[command(after_help = "Example: tidegate worker --concurrency 32")]
    Worker {
        /// How many steps to run at once [default: 16]
        #[arg(long, value_name = "N")]
        concurrency: Option<usize>,
        /// Take steps only from these queues [default: all]
        #[arg(long, value_name = "QUEUE", value_delimiter = ',', num_args = 1..)]
        queues: Option<Vec<String>>,
    },
    /// List runs, newest first
    #[command(after_help = "Example: tidegate runs --workflow author --status failed")]
    Runs {
        /// Only runs of this workflow
        #[arg(long)]
        workflow: Option<String>,
        /// Only runs that are queued, running, waiting, paused, succeeded, failed or cancelled
        #[arg(long)]
        status: Option<RunStatus>,
        /// Only runs of this project
        #[arg(long)]
        project: Option<String>,
        /// Only children of this run
        #[arg(long, value_name = "RUN")]
        parent: Option<RunId>,
        /// Only runs that this schedule started
        #[arg(long)]
        schedule: Option<String>,
        #[command(flatten)]
        paging: Paging,
    },
    /// Show a run: its attempts on a timeline, its open gate, and why it stands still
    #[command(after_help = "Example: tidegate show RUN --out out")]
    Show {
        run: RunId,
        /// Write the run's artifacts to this folder
        #[arg(long, value_name = "DIR")]
        out: Option<PathBuf>,
    },
    /// List the open gates, oldest first
    #[command(after_help = "Example: tidegate gates --limit 10")]
    Gates {
        #[command(flatten)]
        paging: Paging,
    },
    /// Decide an open gate
    #[command(
        after_help = "Example: tidegate decide GATE reject --section introduction --note \"Open with the example\""
    )]
    Decide(Decision),
    #[command(flatten)]
    Control(Control),
    #[command(flatten)]
    Gateway(GatewayCommand),
    /// Manage runs that start by the calendar
    #[command(subcommand)]
    Schedule(ScheduleCommand),
    /// Print a workflow's graph as Mermaid
    #[command(after_help = "Example: tidegate graph author")]
    Graph {
        workflow: String,
        /// Which version [default: the highest]
        #[arg(long, value_name = "N")]
        workflow_version: Option<i32>,
    },
    /// Load files, folders or URLs into a collection
    #[command(after_help = "Examples:\n  tidegate import style posts/\n  tidegate import topics catalogue.csv")]
    Import(Import),
    #[command(flatten)]
    Shelf(Shelf),
    /// Find what is nearest to a text in a collection
    #[command(after_help = "Example: tidegate search topics \"job queues\"")]
    Search {
        /// style, topics, sources, or one of your own
        collection: String,
        text: String,
        /// How many results
        #[arg(long, default_value_t = 10, value_parser = clap::value_parser!(u16).range(1..=1000))]
        limit: u16,
    },
    #[command(flatten)]
    Operations(Operations),
    /// Check the database, the models, mail and the workers, and say what to do
    #[command(after_help = "Example: tidegate doctor")]
    Doctor,
    /// Measure the engine on a scratch database
    #[command(after_help = "Example: tidegate bench chain --count 2000 --concurrency 64 --json")]
    Bench(tidegate_bench::Options),
    /// A worker process of `bench`
    #[command(hide = true)]
    BenchWorker { slots: usize },
    /// Manage the database
    #[command(subcommand)]
    Db(Db),
}

impl Command {
    pub fn is_service(&self) -> bool {
        matches!(self, Self::Serve { .. } | Self::Worker { .. })
    }
}

#[derive(Args)]
pub struct Request {
    /// The workflow's name
    pub workflow: String,
    /// The input: JSON, @FILE, or - for standard input
    #[arg(long, value_name = "JSON|@FILE|-")]
    pub input: String,
    #[command(flatten)]
    pub options: SubmitOptions,
}

#[derive(Args)]
pub struct SubmitOptions {
    /// Documents for this run alone: `author` reads them instead of the web, `research` beside what it finds
    #[arg(long, value_name = "DIR")]
    pub sources: Vec<String>,
    /// Take the voice from this folder instead of the house corpus, for this run alone
    #[arg(long, value_name = "DIR")]
    pub style: Vec<String>,
    /// An idempotency key: the same key again gives the same run
    #[arg(long)]
    pub key: Option<String>,
    /// A label to filter runs by
    #[arg(long)]
    pub project: Option<String>,
    /// Among the tenant's steps, those with a higher priority go first [default: 0]
    #[arg(long, allow_negative_numbers = true)]
    pub priority: Option<i16>,
    /// Start no sooner than this, such as 2027-01-31T09:00:00+01:00
    #[arg(long, value_name = "TIME", value_parser = parse_time)]
    pub start_at: Option<DateTime<Utc>>,
    /// Fail the run if it has not ended after this long, such as 3d
    #[arg(long, value_name = "DURATION", value_parser = duration)]
    pub deadline: Option<Duration>,
    /// Fail the run once its steps have executed for this long, such as 20m
    #[arg(long, value_name = "DURATION", value_parser = duration)]
    pub execution_deadline: Option<Duration>,
    /// The most that the run may spend before it parks, in US dollars
    #[arg(long, value_name = "USD")]
    pub budget_usd: Option<f64>,
    /// The same, in tokens
    #[arg(long, value_name = "N")]
    pub budget_tokens: Option<u64>,
    /// Which version of the workflow [default: the highest]
    #[arg(long, value_name = "N")]
    pub workflow_version: Option<i32>,
}

#[derive(Args, Default)]
pub struct FollowOptions {
    /// Approve each gate that needs no person; at one that does, leave the run parked and exit 3
    #[arg(short, long)]
    pub yes: bool,
    /// Write the run's artifacts to this folder
    #[arg(long, value_name = "DIR")]
    pub out: Option<PathBuf>,
}

#[derive(Args)]
pub struct Paging {
    /// How many to list
    #[arg(long, default_value_t = 50)]
    pub limit: u32,
    /// Go on from the end of an earlier list
    #[arg(long)]
    pub cursor: Option<String>,
}

#[derive(Args)]
pub struct Decision {
    /// The gate's id, from `tidegate gates`
    pub gate: GateId,
    /// An action such as approve, reject or abandon; or the whole decision as JSON, @FILE or -. Without it, a terminal asks
    pub decision: Option<String>,
    /// Feedback, kept with the decision
    #[arg(long, requires = "decision")]
    pub note: Option<String>,
    /// A section to revise, by id or heading; repeat for more
    #[arg(long = "section", value_name = "SECTION", requires = "decision")]
    pub sections: Vec<String>,
    /// A file with your edited outline
    #[arg(long, value_name = "FILE", requires = "decision")]
    pub outline: Option<PathBuf>,
    /// A file with your corrected draft
    #[arg(long, value_name = "FILE", requires = "decision")]
    pub draft: Option<PathBuf>,
    /// A file that replaces one analysis of a study; repeat for more
    #[arg(long = "edit", value_name = "MODULE=FILE", requires = "decision")]
    pub edits: Vec<String>,
    #[command(flatten)]
    pub budget: BudgetArgs,
}

#[derive(Subcommand)]
pub enum Db {
    /// Say which database is used, and whether it is running
    #[command(after_help = "Example: tidegate db status")]
    Status,
    /// Print the database's URL, starting the embedded one if need be
    #[command(after_help = "Example: tidegate db url")]
    Url,
    /// Stop the embedded database. Its data stays
    #[command(after_help = "Example: tidegate db stop")]
    Stop,
    /// Create or upgrade the tables. Every other command does this too
    #[command(after_help = "Example: tidegate db migrate")]
    Migrate,
    /// Delete the tenant's runs that ended long ago, with all that they stored
    #[command(after_help = "Example: tidegate db prune --older-than 90d")]
    Prune {
        /// How long ago, such as 90d
        #[arg(long, value_name = "DURATION", value_parser = duration)]
        older_than: Duration,
    },
}

#[cfg(test)]
mod tests {
    use clap::CommandFactory;

    use super::*;

    #[test]
    fn every_command_has_an_example_that_parses() {
        let (cli, id) = (Cli::command(), "01900000-0000-7000-8000-000000000000");
        let mut commands = Vec::from_iter(cli.get_subcommands().filter(|command| !command.is_hide_set()));
        while let Some(command) = commands.pop() {
            commands.extend(command.get_subcommands());
            let help = command.get_after_help().map(ToString::to_string).unwrap_or_default();
            let examples = Vec::from_iter(help.lines().filter_map(|line| Some(&line[line.find("tidegate ")?..])));
            assert!(command.has_subcommands() || !examples.is_empty(), "{} has no example", command.get_name());
            for example in examples {
                let words =
                    shlex::split(&example.replace("RUN", id).replace("GATE", id).replace("KEY_ID", id)).unwrap();
                assert!(Cli::try_parse_from(words).is_ok(), "{example}");
            }
        }
    }
}
