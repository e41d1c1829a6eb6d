//! Following a run: its events as they come, its gates, and how it ends.

use std::{collections::HashSet, time::Duration};

use futures::StreamExt;
use serde_json::json;
use tidegate_engine::{
    Client, Error, GateId, RunId,
    ops::{Stuck, StuckReason},
    runs::{EventKind, Run, RunStatus, WaitKind},
    spend::BUDGET_GATE,
};

use super::{decide, files};
use crate::{
    app::{App, actor},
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

pub async fn resume(app: &App, id: RunId, options: &FollowOptions) -> Result<Exit, Failure> {
    options.out.as_deref().map(files::check_writable).transpose()?;
    let client = app.client().await?;
    let run = client.run(id).await?;
    if !run.status.is_finished() {
        client.resume(id, &actor()).await?;
    }
    // The workers of a program that holds the workflow take it on from here.
    if run.status == RunStatus::Paused && app.engine().await?.graph(&run.workflow, Some(run.version)).is_err() {
        terminal::result(app.json, &client.run(id).await?, |_| "Resumed.".to_owned());
        return Ok(Exit::Done);
    }
    follow(app, id, Executor::ThisProcess, options).await
}

pub async fn follow(app: &App, id: RunId, executor: Executor, options: &FollowOptions) -> Result<Exit, Failure> {
    options.out.as_deref().map(files::check_writable).transpose()?;
    let client = app.client().await?;
    let run = client.run(id).await?;
    let is_worked_here = executor == Executor::ThisProcess && !run.status.is_finished();
    if is_worked_here {
        if app.engine().await?.graph(&run.workflow, Some(run.version)).is_err() {
            let (workflow, version) = (&run.workflow, run.version);
            return Err(Failure::bad_input(format!(
                "this program does not hold `{workflow}` version {version}; start a worker that does"
            )));
        }
        app.prepare_models(&run.workflow).await?;
    }

    let mut signals = StopSignals::catch()?;
    terminal::note(&format!("Run {id}"));
    if !is_worked_here && run.status.is_moving() && !client.has_worker(&run).await? {
        let (worker, resume) = (app.command("worker"), app.command(format_args!("resume {id}")));
        terminal::note(&format!(
            "No worker that can run it is alive. Start one with `{worker}`, or work it here: {resume}"
        ));
    }
    let worker = match is_worked_here {
        true => Some((app.start_courier().await?, app.worker().await?.only_run(id).start().await?)),
        false => None,
    };
    // `watch` tells the whole story; `resume` goes on from where the last command stopped.
    let after = if executor == Executor::Workers { 0 } else { run.last_event_id };
    let exit = tokio::select! {
        exit = until_it_rests(app, &client, id, after, options.yes) => exit,
        () = signals.next() => Ok(Exit::Interrupted),
    };
    if let Some((courier, worker)) = worker {
        let _ = tokio::time::timeout(GIVE_BACK_WITHIN, worker.stop_now()).await;
        if !matches!(exit, Ok(Exit::Interrupted)) {
            courier.stop().await;
        }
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
    let (mut events, mut refused) = (client.follow(id, seen).await?, HashSet::new());
    let (mut printer, mut waits_for_a_twin) =
        (EventPrinter::default(), client.all_steps(id).await?.iter().any(|step| step.blocked_on.is_some()));
    loop {
        let run = client.run(id).await?;
        if seen >= run.last_event_id {
            let is_approving = approve_all && !run.status.is_finished();
            let is_approved = is_approving && approve_one(client, &run, &mut refused).await?;
            match (run.status, run.gates.first()) {
                (RunStatus::Succeeded, _) => return Ok(Exit::Done),
                (status, _) if status.is_finished() => return Ok(Exit::Failed),
                _ if is_approved => {}
                // Other children may still come to gates that can be approved.
                (status, Some(gate)) if refused.contains(&gate.id) && status.is_moving() => {}
                (_, Some(gate)) if refused.contains(&gate.id) => return Ok(Exit::Parked),
                (_, Some(gate)) if terminal::can_ask() && !app.json => match decide::in_terminal(client, gate).await? {
                    Exit::Done => {}
                    left => return Ok(left),
                },
                (RunStatus::Paused, _) | (_, Some(_)) => return Ok(Exit::Parked),
                _ if waits_for_a_signal(&run) => return Ok(Exit::Parked),
                _ if waits_for_a_twin && held_up_by_a_twin(client, id).await?.is_some() => return Ok(Exit::Parked),
                _ => {}
            }
        }
        // The run is read again only at an event that can change where it stands.
        // A child's gate makes no event here, so a run with children is also read again each second.
        let has_children = run.waiting_for.is_some_and(|waiting| waiting.kind == WaitKind::Children);
        let patience = if has_children || waits_for_a_twin { Duration::from_secs(1) } else { Duration::MAX };
        while let Ok(Some(event)) = tokio::time::timeout(patience, events.next()).await {
            let event = event?;
            printer.print(&event);
            (seen, waits_for_a_twin) = (event.id, event.text("limit").starts_with("$run/"));
            if !matches!(event.kind, EventKind::Token | EventKind::Progress | EventKind::StageStart) {
                break;
            }
        }
    }
}

/// Approves the first gate that needs no person, if there is one. Those that do are named once, and added to `refused`.
async fn approve_one(client: &Client, run: &Run, refused: &mut HashSet<GateId>) -> Result<bool, Failure> {
    for gate in run.gates.iter().filter(|gate| gate.name != BUDGET_GATE) {
        if refused.contains(&gate.id) {
            continue;
        }
        terminal::note(&view::whose_gate(run, gate));
        let by = format!("--yes, {}", actor());
        match client.decide_automatically(gate.id, json!({ "action": "approve" }), &by).await {
            Err(Error::Forbidden(why)) => {
                terminal::note(&format!("  Not approved by --yes. {why}."));
                refused.insert(gate.id);
            }
            decided => {
                terminal::note(&view::gate_remarks(gate));
                decide::unless_decided(client, gate, decided).await?;
                return Ok(true);
            }
        }
    }
    Ok(false)
}

/// Why the run stands still, if it waits for the result of an identical one that needs somebody to act.
async fn held_up_by_a_twin(client: &Client, id: RunId) -> Result<Option<Stuck>, Failure> {
    let goes_on_by_itself =
        |reason| matches!(reason, StuckReason::Retrying | StuckReason::RateLimited | StuckReason::Backlog);
    let stuck = client.why_stuck(id).await?.filter(|stuck| stuck.reason == StuckReason::WaitingForRun);
    Ok(stuck.filter(|stuck| stuck.child_reason.is_some_and(|reason| !goes_on_by_itself(reason))))
}

fn waits_for_a_signal(run: &Run) -> bool {
    run.waiting_for.as_ref().is_some_and(|waiting| waiting.kind == WaitKind::Signal)
}

async fn conclude(app: &App, client: &Client, run: &Run, options: &FollowOptions) -> Result<(), Failure> {
    if let Some(folder) = &options.out {
        files::write_artifacts(client, run, folder).await?;
    }
    if app.json || run.output.is_some() {
        terminal::result(app.json, run, view::outcome);
    }
    if let Some(error) = run.error.as_ref().filter(|_| run.status == RunStatus::Failed) {
        terminal::note(&format!(
            "Once the cause is mended, go on with: {}",
            app.command(format_args!("retry {}", run.id))
        ));
        return Err(Failure::failed(format!("the run failed in `{}`: {}", error.node, error.message)));
    }
    if run.status == RunStatus::Cancelled {
        return Err(Failure::failed("the run was cancelled"));
    }
    if !run.status.is_finished() {
        run.gates.iter().take(1).for_each(|gate| terminal::note(&view::gate_remarks(gate)));
        terminal::note(&view::how_to_go_on(app, run));
        held_up_by_a_twin(client, run.id)
            .await?
            .iter()
            .for_each(|stuck| terminal::note(&terminal::operations::stuck(stuck)));
    } else if options.out.is_none() && !run.artifacts.is_empty() {
        terminal::note(&format!("Write its files with: {}", app.command(format_args!("show {} --out DIR", run.id))));
    }
    Ok(())
}
