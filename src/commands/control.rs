//! `cancel`, `pause`, `retry`, `wake`, `fork`, `signal` and `move`.

use chrono::{DateTime, Utc};
use clap::{Args, Subcommand};
use serde_json::{Value, json};
use tidegate_engine::{
    Client, RunId,
    json::parse_time,
    ops::{BulkAction, Selection},
    runs::RunStatus,
};
use tidegate_pipelines::{Exit, Failure};

use super::runs;
use crate::{
    app::{App, actor},
    files::read_json,
    terminal::{self, table::counted},
};

#[derive(Subcommand)]
pub enum Command {
    /// End a run and its children, and close their gates
    #[command(after_help = "Example: tidegate cancel --project spring --status waiting --dry-run")]
    Cancel(Targets),
    /// Start no more steps of a run, until `resume`
    #[command(after_help = "Example: tidegate pause RUN")]
    Pause { run: RunId },
    /// Take up a failed run at the step that failed, or deliver a result again that was refused
    #[command(after_help = "Example: tidegate retry --workflow author --error \"HTTP 401\" --dry-run")]
    Retry(Targets),
    /// Try a run's waiting steps now, without waiting out their backoff
    #[command(after_help = "Example: tidegate wake RUN")]
    Wake { run: RunId },
    /// Start a new run from a step of another, and print its id
    #[command(after_help = "Example: tidegate fork RUN --step 3 --patch '{\"brief\": {\"language\": \"pl\"}}'")]
    Fork {
        run: RunId,
        /// The step to do anew, from `tidegate show`. All before it is reused
        #[arg(long)]
        step: i32,
        /// A JSON merge patch to the state
        #[arg(long, value_name = "JSON|@FILE|-")]
        patch: Option<String>,
    },
    /// Send a signal to a run
    #[command(after_help = "Example: tidegate signal RUN paid '{\"amount\": 120}' --key invoice-7")]
    Signal {
        run: RunId,
        /// The signal's name
        name: String,
        /// What it carries
        #[arg(default_value = "null", value_name = "JSON|@FILE|-")]
        payload: String,
        /// An idempotency key: the same key again sends nothing
        #[arg(long)]
        key: Option<String>,
    },
    /// Move parked runs to a newer version of their workflow
    #[command(after_help = "Example: tidegate move --workflow onboarding --to 2 --dry-run")]
    Move(Move),
}

/// One run, or all that some filters match.
#[derive(Args)]
pub struct Targets {
    /// One run. Without it, every run that the filters match
    #[arg(conflicts_with_all = ["workflow", "status", "project", "schedule", "error", "after", "before", "all", "dry_run"])]
    pub run: Option<RunId>,
    /// Only runs of this workflow
    #[arg(long)]
    pub workflow: Option<String>,
    /// Only runs with this status
    #[arg(long)]
    pub status: Option<RunStatus>,
    /// Only runs of this project
    #[arg(long)]
    pub project: Option<String>,
    /// Only runs that this schedule started
    #[arg(long)]
    pub schedule: Option<String>,
    /// Only runs whose error holds this text
    #[arg(long, value_name = "TEXT")]
    pub error: Option<String>,
    /// Only runs submitted at or after this
    #[arg(long, value_name = "TIME", value_parser = parse_time)]
    pub after: Option<DateTime<Utc>>,
    /// Only runs submitted before this
    #[arg(long, value_name = "TIME", value_parser = parse_time)]
    pub before: Option<DateTime<Utc>>,
    /// Every run that it applies to
    #[arg(long)]
    pub all: bool,
    /// Only say which runs match
    #[arg(long)]
    pub dry_run: bool,
}

#[derive(Args)]
pub struct Move {
    /// One run
    #[arg(required_unless_present = "workflow", conflicts_with_all = ["workflow", "dry_run"])]
    pub run: Option<RunId>,
    /// Every unfinished run of this workflow
    #[arg(long)]
    pub workflow: Option<String>,
    /// The version to move to
    #[arg(long, value_name = "VERSION")]
    pub to: i32,
    /// A JSON merge patch that makes the state fit the new version
    #[arg(long, value_name = "JSON|@FILE|-")]
    pub patch: Option<String>,
    /// Only say which runs would move
    #[arg(long)]
    pub dry_run: bool,
}

pub async fn execute(app: &App, command: Command) -> Result<Exit, Failure> {
    let (client, by) = (app.client().await?, actor());
    let (run, done) = match command {
        Command::Cancel(Targets { run: Some(run), .. }) => {
            (run, client.cancel(run, &by).await.map(|()| "Cancelled.".to_owned())?)
        }
        Command::Pause { run } => {
            client.pause(run, &by).await?;
            (
                run,
                format!(
                    "Paused. Its running steps go on to their end. To go on: {}",
                    app.command(format_args!("resume {run}"))
                ),
            )
        }
        Command::Cancel(targets) => return in_bulk(app, &client, BulkAction::Cancel, targets).await,
        Command::Wake { run } => (run, client.wake(run, &by).await.map(|()| app.taken_on("Woken", run))?),
        Command::Retry(Targets { run: Some(run), .. }) => {
            client.retry(run, &by).await?;
            if client.run(run).await?.status == RunStatus::Succeeded {
                return deliver(app, &client, run).await;
            }
            (run, app.taken_on("Enqueued again", run))
        }
        Command::Retry(targets) => return in_bulk(app, &client, BulkAction::Retry, targets).await,
        Command::Fork { run, step, patch } => {
            let fork = client.fork(run, step, read_patch(app, patch)?, &by).await?;
            terminal::note(&app.taken_on("Forked", fork));
            (fork, fork.to_string())
        }
        Command::Signal { run, name, payload, key } => {
            client
                .signal(run, &name, read_json(&app.config.limits, "the payload", &payload)?, key.as_deref(), &by)
                .await?;
            (run, app.taken_on("Sent", run))
        }
        Command::Move(arguments) => return move_runs(app, &client, arguments).await,
    };
    report(app, &client, run, done).await
}

/// Sends the result from here, so that it needs no worker.
async fn deliver(app: &App, client: &Client, run: RunId) -> Result<Exit, Failure> {
    app.start_courier().await?.finish().await;
    let run = client.run(run).await?;
    terminal::result(app.json, &run, runs::deliveries);
    runs::check_delivered(app, &run).map(|()| Exit::Done)
}

async fn in_bulk(app: &App, client: &Client, action: BulkAction, targets: Targets) -> Result<Exit, Failure> {
    let mut selection = Selection::default();
    (selection.workflow, selection.status, selection.project) = (targets.workflow, targets.status, targets.project);
    (selection.schedule, selection.error, selection.all) = (targets.schedule, targets.error, targets.all);
    (selection.created_after, selection.created_before) = (targets.after, targets.before);
    if selection == Selection::default() {
        return Err(Failure::bad_input("no run was named; give its id, a filter such as `--workflow`, or `--all`"));
    }
    selection.dry_run = targets.dry_run;
    terminal::result(app.json, &client.in_bulk(action, &selection, &actor()).await?, |outcome| {
        let verb = match (action, outcome.dry_run) {
            (BulkAction::Retry, true) => "Would retry",
            (BulkAction::Retry, false) => "Retried",
            (_, true) => "Would cancel",
            (_, false) => "Cancelled",
        };
        let lines = outcome
            .runs
            .iter()
            .map(RunId::to_string)
            .chain(outcome.skipped.iter().map(|run| format!("Left: {}", run.reason)));
        lines.chain([format!("{verb} {}.", counted(outcome.runs.len(), "run"))]).collect::<Vec<_>>().join("\n")
    });
    Ok(Exit::Done)
}

async fn move_runs(app: &App, client: &Client, arguments: Move) -> Result<Exit, Failure> {
    let Move { run, workflow, to, patch, dry_run } = arguments;
    if let Some(run) = run {
        client.move_run(run, to, read_patch(app, patch)?, &actor()).await?;
        return report(app, client, run, format!("Moved to version {to}.")).await;
    }
    let result =
        client.move_runs(&workflow.unwrap_or_default(), to, read_patch(app, patch)?, dry_run, &actor()).await?;
    terminal::result(app.json, &json!(result), |_| {
        let (verb, left) = (if dry_run { "Would move" } else { "Moved" }, result.unmoved.iter());
        format!("{verb} {} to version {to}.\n", counted(result.moved.len(), "run"))
            + &left.map(|run| format!("Left: {}\n", run.reason)).collect::<String>()
    });
    Ok(if result.unmoved.is_empty() { Exit::Done } else { Exit::Failed })
}

async fn report(app: &App, client: &Client, run: RunId, in_words: String) -> Result<Exit, Failure> {
    terminal::result(app.json, &client.run(run).await?, |_| in_words);
    Ok(Exit::Done)
}

fn read_patch(app: &App, patch: Option<String>) -> Result<Option<Value>, Failure> {
    patch.map(|patch| read_json(&app.config.limits, "--patch", &patch)).transpose()
}
