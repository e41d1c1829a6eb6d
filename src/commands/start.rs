//! `run` and `submit`.

use serde_json::Value;
use tidegate_engine::{RunId, Submission, runs::Page, spend::Budget};
use tidegate_models::Collection;
use tidegate_pipelines::{
    author::{SOURCES, STYLE},
    digest,
    documents::{self, Purpose},
    research, study, validate,
};

use super::{
    collections::{embed, report_skipped},
    files,
    follow::{Executor, follow},
};
use crate::{
    app::App,
    cli::{FollowOptions, Request, SubmitOptions},
    failure::{Exit, Failure},
    terminal,
};

pub async fn run(
    app: &App,
    workflow: &str,
    input: Value,
    options: SubmitOptions,
    following: FollowOptions,
) -> Result<Exit, Failure> {
    following.out.as_deref().map(files::check_writable).transpose()?;
    let run = submit(app, workflow, input, options, Executor::ThisProcess).await?;
    follow(app, run, Executor::ThisProcess, &following).await
}

pub async fn submit_batch(app: &App, request: Request) -> Result<(), Failure> {
    let numbered = |(place, input)| {
        let mut one = submission(&request.workflow, input, &request.options);
        one.idempotency_key = one.idempotency_key.map(|key| format!("{key}#{place}"));
        one
    };
    let submissions =
        files::read_json_list(app, "--input", &request.input)?.into_iter().enumerate().map(numbered).collect();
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
    submission.budget =
        Some(Budget::new(options.budget_usd, options.budget_tokens)).filter(|budget| *budget != Budget::default());
    submission.deadline_seconds = options.deadline.map(|limit| limit.as_secs_f64());
    submission.execution_seconds = options.execution_deadline.map(|limit| limit.as_secs_f64());
    submission
}

/// Whether `workflow` is known to leave the run's own `collection` unread. A user's workflow may read either.
fn ignores(workflow: &str, collection: &str) -> bool {
    match workflow {
        research::NAME => collection == STYLE,
        digest::NAME | study::NAME | validate::NAME | validate::SITE_NAME | research::CLAIMS_NAME => true,
        _ => false,
    }
}

/// Everything that can fail comes first; then the run and its own documents are stored together.
pub async fn submit(
    app: &App,
    workflow: &str,
    input: Value,
    options: SubmitOptions,
    executor: Executor,
) -> Result<RunId, Failure> {
    let mut folders: Vec<(&str, documents::Found)> = Vec::new();
    for (name, places, purpose) in
        [(SOURCES, &options.sources, Purpose::Reference), (STYLE, &options.style, Purpose::Style { own: true })]
    {
        if !places.is_empty() {
            if ignores(workflow, name) {
                return Err(Failure::bad_input(format!("`{workflow}` reads no `--{name}`; leave it out")));
            }
            folders.push((name, documents::read(places, purpose, &app.fetcher).await?));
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

    let mut embedded = Vec::new();
    for (name, found) in folders {
        report_skipped(&found.skipped);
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
