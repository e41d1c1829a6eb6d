//! `resume` and `watch`: a run's events as they come, its gates, and how it ends.

mod events;

use std::{collections::HashSet, path::PathBuf, time::Duration};

use clap::{Args, Subcommand};
use futures::StreamExt;
use serde_json::{Value, json};
use tidegate_engine::{
    Client, Error, GateId, RunId,
    ops::{Stuck, StuckReason},
    runs::{EventKind, GateVisit, Run, RunStatus, WaitKind},
    spend::BUDGET_GATE,
};
use tidegate_pipelines::{Exit, Failure};

use super::actions::takes_an_action;
use super::{gates, runs, stuck};
use crate::{
    app::{App, actor},
    files::{check_writable, write_artifacts},
    signals::StopSignals,
    terminal,
};
use events::EventPrinter;

#[derive(Subcommand)]
pub enum Command {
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

/// The fields of a payload that are worth a line even when nobody is asked.
const REMARKS: [&str; 2] = ["message", "warnings"];

/// If the database is away, the step is given back when its lease runs out instead.
const GIVE_BACK_WITHIN: Duration = Duration::from_secs(5);

/// Who executes the run's steps.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Executor {
    ThisProcess,
    Workers,
}

pub async fn execute(app: &App, command: Command) -> Result<Exit, Failure> {
    match command {
        Command::Resume { run, follow } => resume(app, run, &follow).await,
        Command::Watch { run, follow: options } => follow(app, run, Executor::Workers, &options).await,
    }
}

async fn resume(app: &App, id: RunId, options: &FollowOptions) -> Result<Exit, Failure> {
    options.out.as_deref().map(check_writable).transpose()?;
    app.deploy(false);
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
    options.out.as_deref().map(check_writable).transpose()?;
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
            courier.finish().await;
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
                (_, Some(gate)) if terminal::can_ask() && !app.json => match gates::in_terminal(client, gate).await? {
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
        terminal::note(&whose_gate(run, gate));
        let by = format!("--yes, {}", actor());
        let decided = match takes_an_action(gate) {
            true => client.decide_automatically(gate.id, json!({ "action": "approve" }), &by).await,
            false => Err(Error::Forbidden(format!("`{}` asks for more than an approval", gate.name))),
        };
        match decided {
            Err(Error::Forbidden(why)) => {
                terminal::note(&format!("  Not approved by --yes. {why}."));
                refused.insert(gate.id);
            }
            decided => {
                terminal::note(&gate_remarks(gate));
                gates::unless_decided(client, gate, decided).await?;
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
        write_artifacts(client, run, folder).await?;
    }
    if app.json || run.output.is_some() {
        terminal::result(app.json, run, runs::outcome);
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
        run.gates.iter().take(1).for_each(|gate| terminal::note(&gate_remarks(gate)));
        terminal::note(&runs::how_to_go_on(app, run));
        held_up_by_a_twin(client, run.id).await?.iter().for_each(|stuck| terminal::note(&stuck::in_words(stuck)));
    } else if options.out.is_none() && !run.artifacts.is_empty() {
        terminal::note(&format!("Write its files with: {}", app.command(format_args!("show {} --out DIR", run.id))));
    }
    terminal::note(runs::deliveries(run).trim_end());
    runs::check_delivered(app, run)
}

fn gate_remarks(gate: &GateVisit) -> String {
    let remarks = REMARKS.iter().flat_map(|field| {
        gate.payload[field].as_array().map_or(std::slice::from_ref(&gate.payload[field]), Vec::as_slice)
    });
    let refusal = gate
        .refusal
        .as_ref()
        .map(|refusal| format!("The decision of {} was refused: {}", refusal.decided_by, refusal.reason));
    refusal
        .as_deref()
        .into_iter()
        .chain(remarks.filter_map(Value::as_str))
        .map(|remark| format!("  {remark}"))
        .collect::<Vec<_>>()
        .join("\n")
}

/// Names the child that a gate belongs to, if it is not the run's own.
fn whose_gate(run: &Run, gate: &GateVisit) -> String {
    if gate.run_id == run.id { String::new() } else { format!("⏸ {} of the child run {}", gate.name, gate.run_id) }
}
