//! `runs` and `show`.

mod timeline;

use std::path::{Path, PathBuf};

use clap::Subcommand;
use tidegate_engine::{
    RunId,
    ops::Stuck,
    outbox::{DeliveryStatus, ResultDelivery},
    runs::{Page, Run, RunFilter, RunStatus, Step, WaitKind, Waiting},
};
use tidegate_pipelines::Failure;

use super::actions::sample_decision;
use super::{gates, stuck};
use crate::{
    app::App,
    arguments::Paging,
    files::{check_writable, write_artifacts},
    terminal::{
        self,
        table::{brief, listing, time},
        value::{inline, readable},
    },
};
use timeline::timeline;

#[derive(Subcommand)]
pub enum Command {
    /// List or find runs, newest first
    #[command(after_help = "Example: tidegate runs \"job queue\" --workflow author --outcome published")]
    Runs {
        /// Words of a run's title, its thread, or the last 8 characters of its id
        search: Vec<String>,
        /// Only runs with this outcome, such as published or rejected
        #[arg(long)]
        outcome: Option<String>,
        /// Only runs of this workflow
        #[arg(long)]
        workflow: Option<String>,
        /// Only runs that are queued, running, waiting, paused, succeeded, failed or cancelled
        #[arg(long)]
        status: Option<RunStatus>,
        /// Only runs of this project
        #[arg(long)]
        project: Option<String>,
        /// Only runs of this thread
        #[arg(long, value_name = "KEY")]
        thread: Option<String>,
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
        /// Write the run's artifacts, and the text under review, to this folder
        #[arg(long, value_name = "DIR")]
        out: Option<PathBuf>,
    },
}

pub async fn execute(app: &App, command: Command) -> Result<(), Failure> {
    match command {
        Command::Runs { search, outcome, workflow, status, project, thread, parent, schedule, paging } => {
            let mut filter = RunFilter::default();
            (filter.search, filter.outcome) = (Some(search.join(" ")), outcome);
            (filter.workflow, filter.status, filter.project) = (workflow, status, project);
            (filter.thread, filter.parent_id, filter.schedule) = (thread, parent, schedule);
            (filter.limit, filter.cursor) = (Some(paging.limit), paging.cursor);
            terminal::result(app.json, &app.client().await?.runs(&filter).await?, list);
            Ok(())
        }
        Command::Show { run, out } => show(app, run, out.as_deref()).await,
    }
}

async fn show(app: &App, id: RunId, out: Option<&Path>) -> Result<(), Failure> {
    out.map(check_writable).transpose()?;
    let client = app.client().await?;
    let run = client.run(id).await?;
    let steps = if app.json { Vec::new() } else { client.all_steps(id).await? };
    let stuck = if app.json { None } else { client.why_stuck(id).await? };
    terminal::result(app.json, &run, |run| in_words(app, run, &steps, stuck.as_ref()));
    if let Some(folder) = out {
        write_artifacts(&client, &run, folder).await?;
    }
    Ok(())
}

fn list(page: &Page<Run>) -> String {
    let row = |run: &Run| {
        let cells = [
            run.id.to_string(),
            run.workflow.clone(),
            run.status.to_string(),
            run.outcome.clone().unwrap_or_default(),
            run.current_stages.join(", "),
            time(run.created_at),
            brief(&run.title.clone().unwrap_or_else(|| inline(&run.input)), 50),
        ];
        cells.to_vec()
    };
    listing(page, "No runs.", &["RUN", "WORKFLOW", "STATUS", "OUTCOME", "AT", "CREATED", "TITLE"], row)
}

fn in_words(app: &App, run: &Run, steps: &[Step], stuck: Option<&Stuck>) -> String {
    let mut text = format!(
        "Run {} of {} version {}: {}\ninput: {}\ncreated: {}\n",
        run.id,
        run.workflow,
        run.version,
        run.status,
        brief(&inline(&run.input), 200),
        time(run.created_at)
    );
    let captions = [("title", &run.title), ("outcome", &run.outcome)];
    text.extend(captions.into_iter().filter_map(|(name, caption)| Some(format!("{name}: {}\n", caption.as_ref()?))));
    let relations = [("child of", run.parent_id), ("fork of", run.forked_from)];
    text.extend(relations.into_iter().filter_map(|(relation, other)| Some(format!("{relation}: {}\n", other?))));
    text.extend(run.deadline_at.map(|deadline| format!("deadline: {}\n", time(deadline))));
    let cost = run.usage.cost_usd.map_or("cost unknown".to_owned(), |cost| format!("${cost:.4}"));
    text.push_str(&format!("usage: {} tokens in, {} out, {cost}\n", run.usage.input_tokens, run.usage.output_tokens));
    if !run.artifacts.is_empty() {
        text.push_str(&format!(
            "artifacts: {}\n",
            run.artifacts.iter().map(|artifact| artifact.name.as_str()).collect::<Vec<_>>().join(", ")
        ));
    }
    text.push_str(&deliveries(run));
    text.push_str(&format!("\n{}\n", timeline(steps)));
    if let Some(error) = &run.error {
        text.push_str(&format!("Failed in `{}`: {}\n", error.node, error.message));
    }
    text.push_str(&outcome(run));
    text.extend(run.gates.iter().take(10).map(|open| format!("Waiting at {}\n{}\n", open.name, gates::in_words(open))));
    text + &how_to_go_on(app, run) + &stuck.map(|stuck| format!("\n{}", stuck::in_words(stuck))).unwrap_or_default()
}

/// A line for each destination of the run's result.
pub fn deliveries(run: &Run) -> String {
    let line = |delivery: &ResultDelivery| match (&delivery.address, &delivery.error) {
        (Some(address), _) => format!("Delivered to {}: {address}\n", delivery.destination),
        (None, Some(error)) => format!("Not delivered to {}: {error}\n", delivery.destination),
        (None, None) => format!("On its way to {}\n", delivery.destination),
    };
    run.deliveries.iter().map(line).collect()
}

/// Fails if a destination has refused the run's result.
pub fn check_delivered(app: &App, run: &Run) -> Result<(), Failure> {
    if run.deliveries.iter().all(|delivery| delivery.status == DeliveryStatus::Delivered || delivery.error.is_none()) {
        return Ok(());
    }
    let retry = app.command(format_args!("retry {}", run.id));
    Err(Failure::failed(format!(
        "the run has succeeded, but its result was not delivered; once the cause is mended: {retry}"
    )))
}

pub fn outcome(run: &Run) -> String {
    run.output.as_ref().map(readable).unwrap_or_default()
}

/// What an unfinished run waits for, and the commands that move it. Each has a line of its own, to be copied.
pub fn how_to_go_on(app: &App, run: &Run) -> String {
    let command = |arguments: String| format!("  {}\n", app.command(arguments));
    let resume = command(format!("resume {}", run.id));
    match (&run.waiting_for, &run.gates[..]) {
        (_, []) if run.status == RunStatus::Paused => format!("The run is paused. To go on:\n{resume}"),
        (_, gates @ [first, ..]) => {
            let decide: String = gates
                .iter()
                .take(10)
                .map(|gate| command(format!("decide {} {}", gate.id, sample_decision(gate))))
                .collect();
            let refused =
                first.refusal.as_ref().map(|refusal| format!(", whose last decision was refused ({})", refusal.reason));
            format!(
                "The run waits at `{}`{}. To see what it shows, decide, and go on:\n{}{decide}{resume}",
                first.name,
                refused.unwrap_or_default(),
                command(format!("show {}", run.id))
            )
        }
        (Some(Waiting { kind: WaitKind::Signal, name, .. }), _) => {
            format!(
                "The run waits for the signal `{name}`. To send it, and go on:\n{}{resume}",
                command(format!("signal {} {name} PAYLOAD", run.id))
            )
        }
        (Some(Waiting { kind: WaitKind::Sleep, until: Some(until), .. }), _) => {
            format!("The run sleeps until {}.", time(*until))
        }
        (Some(Waiting { kind: WaitKind::Thread, name, .. }), _) => {
            format!("The run waits for its turn in the thread {name:?}.")
        }
        _ => String::new(),
    }
}
