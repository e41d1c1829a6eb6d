//! `run` and `submit`.

use std::time::Duration;

use chrono::{DateTime, Utc};
use clap::{Args, Subcommand};
use serde_json::Value;
use tidegate_engine::{IfBusy, RunId, Submission, json::parse_time, runs::Page, spend::Budget};
use tidegate_models::Collection;
use tidegate_pipelines::{
    Exit, Failure,
    documents::{self, Found, Purpose, SOURCES, STYLE, Skipped},
};

use super::{
    collections::embed,
    follow::{Executor, FollowOptions, follow},
};
use crate::{
    app::App,
    arguments::duration,
    files::{check_writable, read_json, read_json_list},
    terminal,
};

#[derive(Subcommand)]
pub enum Command {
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
    /// Runs with the same key go one at a time, in order
    #[arg(long, value_name = "KEY")]
    pub thread: Option<String>,
    /// If the thread has an unfinished run: enqueue, reject, or replace that run [default: enqueue]
    #[arg(long, value_name = "RULE", requires = "thread")]
    pub if_busy: Option<IfBusy>,
    /// Settings for the run and its children, beside the input
    #[arg(long, value_name = "JSON", value_parser = |text: &str| serde_json::from_str::<Value>(text))]
    pub context: Option<Value>,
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

pub async fn execute(app: &App, command: Command) -> Result<Exit, Failure> {
    let input = |request: &Request| read_json(&app.config.limits, "--input", &request.input);
    match command {
        Command::Run { request, follow } => {
            return run(app, &request.workflow, input(&request)?, request.options, follow).await;
        }
        Command::Submit { request, batch: true, .. } => submit_batch(app, request).await?,
        Command::Submit { request, wait, .. } => {
            let run = submit(app, &request.workflow, input(&request)?, request.options, Executor::Workers).await?;
            if wait {
                return follow(app, run, Executor::Workers, &FollowOptions::default()).await;
            }
            terminal::result(app.json, &app.client().await?.run(run).await?, |run| run.id.to_string());
        }
    }
    Ok(Exit::Done)
}

pub async fn run(
    app: &App,
    workflow: &str,
    input: Value,
    options: SubmitOptions,
    following: FollowOptions,
) -> Result<Exit, Failure> {
    following.out.as_deref().map(check_writable).transpose()?;
    app.deploy(false);
    let run = submit(app, workflow, input, options, Executor::ThisProcess).await?;
    let stored = app.client().await?.run(run).await?;
    // A workflow that only the catalog has is left to the workers that hold it.
    let is_held = app.engine().await?.graph(&stored.workflow, Some(stored.version)).is_ok();
    follow(app, run, if is_held { Executor::ThisProcess } else { Executor::Workers }, &following).await
}

async fn submit_batch(app: &App, request: Request) -> Result<(), Failure> {
    let numbered = |(place, input)| {
        let mut one = submission(&request.workflow, input, &request.options);
        one.idempotency_key = one.idempotency_key.map(|key| format!("{key}#{place}"));
        one
    };
    let submissions =
        read_json_list(&app.config.limits, "--input", &request.input)?.into_iter().enumerate().map(numbered).collect();
    let client = app.client().await?;
    let ids: Vec<RunId> = client.submit_batch(submissions).await?.iter().map(|run| run.id).collect();
    let runs = if app.json { client.runs_by_id(&ids).await? } else { Vec::new() };
    terminal::result(app.json, &Page::whole(runs), |_| ids.iter().map(|id| format!("{id}\n")).collect());
    Ok(())
}

fn submission(workflow: &str, input: Value, options: &SubmitOptions) -> Submission {
    let mut submission = Submission::new(workflow, input);
    (submission.idempotency_key, submission.project) = (options.key.clone(), options.project.clone());
    (submission.priority, submission.start_at, submission.version) =
        (options.priority, options.start_at, options.workflow_version);
    (submission.thread, submission.if_busy, submission.context) =
        (options.thread.clone(), options.if_busy, options.context.clone());
    submission.budget =
        Some(Budget::new(options.budget_usd, options.budget_tokens)).filter(|budget| *budget != Budget::default());
    submission.deadline_seconds = options.deadline.map(|limit| limit.as_secs_f64());
    submission.execution_seconds = options.execution_deadline.map(|limit| limit.as_secs_f64());
    submission
}

/// Everything that can fail comes first; then the run and its own documents are stored together.
async fn submit(
    app: &App,
    workflow: &str,
    input: Value,
    options: SubmitOptions,
    executor: Executor,
) -> Result<RunId, Failure> {
    let mut folders: Vec<(&str, Found)> = Vec::new();
    for (name, places, purpose) in
        [(SOURCES, &options.sources, Purpose::Reference), (STYLE, &options.style, Purpose::Style { own: true })]
    {
        if !places.is_empty() {
            if app.needs(workflow)?.is_some_and(|needs| !needs.own_documents.contains(&name)) {
                return Err(Failure::bad_input(format!("`{workflow}` reads no `--{name}`; leave it out")));
            }
            folders.push((name, documents::read(places, purpose, &app.resources.fetcher).await?));
        }
    }
    let submission = submission(workflow, input, &options);
    let client = app.client().await?;
    client.check(&submission).await?;
    if executor == Executor::ThisProcess {
        app.prepare_models(workflow).await?;
    }
    if folders.is_empty() {
        return Ok(client.submit(submission).await?.id);
    }

    tidegate_models::require_collections(client.pool(), &format!("`--{}`", folders[0].0)).await?;
    let mut embedded = Vec::new();
    for (name, found) in folders {
        terminal::note(Skipped::in_words(&found.skipped).trim_end());
        embedded.push((name, embed(app, name, found.documents).await?));
    }
    let mut transaction = client.pool().begin().await?;
    let submitted = client.submit_in(&mut transaction, submission).await?;
    if submitted.created {
        for (name, documents) in embedded {
            Collection::new(client.tenant(), name).of_run(submitted.id).store(&mut transaction, &documents).await?;
        }
    }
    transaction.commit().await?;
    Ok(submitted.id)
}
