//! `author`, `run` and `submit`.

use serde_json::Value;
use tidegate_engine::{RunId, Submission};
use tidegate_models::Collection;
use tidegate_pipelines::{
    author::{SOURCES, STYLE},
    documents::{self, Purpose},
};

use super::{
    collections::{embed, report_skipped},
    files,
    follow::{Executor, follow},
};
use crate::{
    app::App,
    cli::{FollowOptions, SubmitOptions},
    failure::{Exit, Failure},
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
            folders.push((name, documents::read(places, purpose, &app.fetcher).await?));
        }
    }
    let mut submission = Submission::new(workflow, input);
    (submission.idempotency_key, submission.project) = (options.key, options.project);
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
