//! `cancel`, `pause`, `retry`, `wake`, `fork`, `signal` and `move`.

use serde_json::{Value, json};
use tidegate_engine::{
    Client, RunId,
    ops::{BulkAction, Selection},
};

use super::files::read_json;
use crate::{
    app::{App, actor},
    cli::{Control, Move, Targets},
    failure::{Exit, Failure},
    terminal::{self, view},
};

pub async fn execute(app: &App, command: Control) -> Result<Exit, Failure> {
    let (client, by) = (app.client().await?, actor());
    let (run, done) = match command {
        Control::Cancel(Targets { run: Some(run), .. }) => {
            (run, client.cancel(run, &by).await.map(|()| "Cancelled.".to_owned())?)
        }
        Control::Pause { run } => {
            client.pause(run, &by).await?;
            (
                run,
                format!(
                    "Paused. Its running steps go on to their end. To go on: {}",
                    app.command(format_args!("resume {run}"))
                ),
            )
        }
        Control::Cancel(targets) => return in_bulk(app, &client, BulkAction::Cancel, targets).await,
        Control::Wake { run } => (run, client.wake(run, &by).await.map(|()| view::taken_on(app, "Woken", run))?),
        Control::Retry(Targets { run: Some(run), .. }) => {
            (run, client.retry(run, &by).await.map(|()| view::taken_on(app, "Enqueued again", run))?)
        }
        Control::Retry(targets) => return in_bulk(app, &client, BulkAction::Retry, targets).await,
        Control::Fork { run, step, patch } => {
            let fork = client.fork(run, step, read_patch(app, patch)?, &by).await?;
            terminal::note(&view::taken_on(app, "Forked", fork));
            (fork, fork.to_string())
        }
        Control::Signal { run, name, payload, key } => {
            client.signal(run, &name, read_json(app, "the payload", &payload)?, key.as_deref(), &by).await?;
            (run, view::taken_on(app, "Sent", run))
        }
        Control::Move(arguments) => return move_runs(app, &client, arguments).await,
    };
    report(app, &client, run, done).await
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
        lines.chain([format!("{verb} {}.", view::counted(outcome.runs.len(), "run"))]).collect::<Vec<_>>().join("\n")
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
        format!("{verb} {} to version {to}.\n", view::counted(result.moved.len(), "run"))
            + &left.map(|run| format!("Left: {}\n", run.reason)).collect::<String>()
    });
    Ok(if result.unmoved.is_empty() { Exit::Done } else { Exit::Failed })
}

async fn report(app: &App, client: &Client, run: RunId, in_words: String) -> Result<Exit, Failure> {
    terminal::result(app.json, &client.run(run).await?, |_| in_words);
    Ok(Exit::Done)
}

fn read_patch(app: &App, patch: Option<String>) -> Result<Option<Value>, Failure> {
    patch.map(|patch| read_json(app, "--patch", &patch)).transpose()
}
