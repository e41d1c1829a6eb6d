//! Following a run: its events as they come, its gates, and how it ends.

use std::time::Duration;

use futures::StreamExt;
use serde_json::json;
use tidegate_engine::{Client, EventKind, Run, RunId, RunStatus};

use super::{decide, files};
use crate::{
    app::App,
    cli::FollowOptions,
    failure::{Exit, Failure},
    signals::StopSignals,
    terminal::{self, EventPrinter, view},
};

/// If the database is away, the step is given back when its lease runs out instead.
const GIVE_BACK_WITHIN: Duration = Duration::from_secs(5);

/// Who executes the run's steps.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Executor {
    ThisProcess,
    Workers,
}

pub async fn follow(app: &App, id: RunId, executor: Executor, options: &FollowOptions) -> Result<Exit, Failure> {
    options.out.as_deref().map(files::check_writable).transpose()?;
    let client = app.client().await?;
    let run = client.run(id).await?;
    let is_worked_here = executor == Executor::ThisProcess && !run.status.is_finished();
    if is_worked_here {
        if !app.engine().await?.workflows().any(|graph| graph.name == run.workflow && graph.version == run.version) {
            let (workflow, version) = (&run.workflow, run.version);
            return Err(Failure::bad_input(format!(
                "this program does not hold `{workflow}` version {version}; start a worker that does"
            )));
        }
        app.prepare_models(&run.workflow).await?;
    }

    let mut signals = StopSignals::catch()?;
    terminal::note(&format!("Run {id}"));
    let worker = if is_worked_here { Some(app.worker().await?.only_run(id).start().await?) } else { None };
    // `watch` tells the whole story; `resume` goes on from where the last command stopped.
    let after = if executor == Executor::Workers { 0 } else { run.last_event_id };
    let exit = tokio::select! {
        exit = until_it_rests(app, &client, id, after, options.yes) => exit,
        () = signals.next() => Ok(Exit::Interrupted),
    };
    if let Some(worker) = worker {
        let _ = tokio::time::timeout(GIVE_BACK_WITHIN, worker.stop_now()).await;
    }
    let exit = exit?;
    if exit == Exit::Interrupted {
        let verb = if executor == Executor::Workers { "watch" } else { "resume" };
        terminal::note(&format!(
            "\nStopped. The run is kept; go on with: {}",
            app.command(format_args!("{verb} {id}"))
        ));
        return Ok(exit);
    }
    conclude(app, &client, &client.run(id).await?, options).await?;
    Ok(exit)
}

/// Prints events and answers gates until the run ends, or waits at a gate that nobody here decides.
async fn until_it_rests(
    app: &App,
    client: &Client,
    id: RunId,
    mut seen: i64,
    approve_all: bool,
) -> Result<Exit, Failure> {
    let mut events = client.follow(id, seen).await?;
    let mut printer = EventPrinter::default();
    loop {
        let run = client.run(id).await?;
        if seen >= run.last_event_id {
            match (run.status, run.gates.first()) {
                (RunStatus::Succeeded, _) => return Ok(Exit::Done),
                (status, _) if status.is_finished() => return Ok(Exit::Failed),
                (_, Some(gate)) if approve_all => {
                    terminal::note(&view::gate_remarks(gate));
                    decide::unless_decided(client, gate, json!({ "action": "approve" })).await?;
                }
                (_, Some(gate)) if terminal::can_ask() && !app.json => match decide::in_terminal(client, gate).await? {
                    Exit::Done => {}
                    left => return Ok(left),
                },
                (RunStatus::Waiting | RunStatus::Paused, _) => return Ok(Exit::Parked),
                _ => {}
            }
        }
        // The run is read again only at an event that can change where it stands.
        while let Some(event) = events.next().await {
            let event = event?;
            printer.print(&event);
            seen = event.id;
            if matches!(event.kind, EventKind::GateOpened | EventKind::RunFinished) {
                break;
            }
        }
    }
}

async fn conclude(app: &App, client: &Client, run: &Run, options: &FollowOptions) -> Result<(), Failure> {
    if let Some(folder) = &options.out {
        files::write_artifacts(client, run, folder).await?;
    }
    if app.json || run.output.is_some() {
        terminal::result(app.json, run, view::outcome);
    }
    if let Some(error) = &run.error {
        return Err(Failure::failed(format!("the run failed in `{}`: {}", error.node, error.message)));
    }
    if let Some(gate) = run.gates.first() {
        terminal::note(&view::gate_remarks(gate));
        terminal::note(&view::how_to_go_on(app, gate));
    } else if options.out.is_none() && !run.artifacts.is_empty() {
        terminal::note(&format!("Write its files with: {}", app.command(format_args!("show {} --out DIR", run.id))));
    }
    Ok(())
}
