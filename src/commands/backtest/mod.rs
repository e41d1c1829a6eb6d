//! `backtest`.

mod wording;

use std::{
    collections::BTreeMap,
    fs, io,
    path::{Path, PathBuf},
    time::Duration,
};

use chrono::{DateTime, Utc};
use clap::{Args, Subcommand};
use tidegate_backtest::{Case, Change, Conclusion, Plan, REHEARSED, Report, Request, case_file};
use tidegate_engine::{
    Client, RunId,
    json::{decode, parse_time},
    runs::Run,
    sandbox::{BACKTEST, PRIVATE},
    spend::Budget,
};
use tidegate_pipelines::{Exit, Failure};

use crate::{app::App, signals::StopSignals, terminal};

#[derive(Subcommand)]
pub enum Command {
    /// Play past runs again with other prompts, models or code, in a sandbox, and compare with what reviewers ended on
    #[command(
        after_help = "Example: tidegate backtest author --last 50 --prompts new/ --budget-usd 5\n         tidegate backtest --show RUN --case 3"
    )]
    Backtest(Box<Arguments>),
}

#[derive(Args)]
pub struct Arguments {
    /// The workflow's name
    #[arg(required_unless_present = "show")]
    workflow: Option<String>,
    /// How many of the latest runs that succeeded [default: 50]
    #[arg(long, value_name = "N")]
    last: Option<u32>,
    /// Only runs of this project
    #[arg(long)]
    project: Option<String>,
    /// Only runs submitted at or after this
    #[arg(long, value_name = "TIME", value_parser = parse_time)]
    from: Option<DateTime<Utc>>,
    /// Only runs submitted before this
    #[arg(long, value_name = "TIME", value_parser = parse_time)]
    to: Option<DateTime<Utc>>,
    /// These runs, in place of a filter
    #[arg(long, value_name = "RUN", value_delimiter = ',')]
    runs: Vec<RunId>,
    /// The runs of this set, in place of a filter
    #[arg(long, value_name = "NAME")]
    set: Option<String>,
    /// Keep the chosen runs as a set
    #[arg(long, value_name = "NAME")]
    save_set: Option<String>,
    /// Try the templates in this folder, such as author/writer.j2
    #[arg(long, value_name = "DIR")]
    prompts: Option<PathBuf>,
    /// Try this model for every role, or for one; may be repeated
    #[arg(long, value_name = "[ROLE=]MODEL")]
    model: Vec<String>,
    /// Try this version of the workflow [default: the one that a new run would take]
    #[arg(long, value_name = "N")]
    workflow_version: Option<i32>,
    /// The nodes that have no effect of their own, and are to run as their code now is; or `all`
    #[arg(long, value_name = "NODE", value_delimiter = ',')]
    safe: Vec<String>,
    /// A model that compares each old proposal with the new one
    #[arg(long, value_name = "MODEL")]
    judge: Option<String>,
    /// The most to spend, in US dollars [default: nothing]
    #[arg(long, value_name = "USD")]
    budget_usd: Option<f64>,
    /// The same, in tokens
    #[arg(long, value_name = "N")]
    budget_tokens: Option<u64>,
    /// Only check it, and estimate its cost
    #[arg(long)]
    dry_run: bool,
    /// Leave the cases to the workers, and so to the code that they hold [default: run them in this process]
    #[arg(long)]
    on_workers: bool,
    /// Give the report of an earlier backtest, which goes on if it was stopped
    #[arg(long, value_name = "RUN", conflicts_with = "workflow")]
    show: Option<RunId>,
    /// Give the texts of one of its cases
    #[arg(long, value_name = "N", requires = "show", conflicts_with = "workflow")]
    case: Option<usize>,
}

impl Arguments {
    fn request(self) -> Result<Request, Failure> {
        let by_role = |choice: &String| {
            let (role, model) = choice.split_once('=').unwrap_or(("*", choice));
            (role.to_owned(), model.to_owned())
        };
        let prompts = self.prompts.as_deref().map(read_prompts).transpose()?.unwrap_or_default();
        let change =
            Change { prompts, models: self.model.iter().map(by_role).collect(), version: self.workflow_version };
        let budget =
            Some(Budget::new(self.budget_usd, self.budget_tokens)).filter(|budget| *budget != Budget::default());
        let Self { workflow, last, project, from, to, runs, set, save_set, safe, judge, .. } = self;
        Ok(Request {
            workflow: workflow.unwrap_or_default(),
            last,
            project,
            from,
            to,
            runs,
            set,
            save_set,
            change,
            safe,
            judge,
            budget,
            idempotency_key: None,
        })
    }
}

/// Each `NAME.j2` in `folder` and the folders below it.
fn read_prompts(folder: &Path) -> Result<BTreeMap<String, String>, Failure> {
    let unreadable = |path: &Path, error: io::Error| {
        Failure::bad_input(format!(
            "cannot read {}: {error}; give `--prompts` a folder of UTF-8 templates",
            path.display()
        ))
    };
    let (mut folders, mut prompts) = (vec![(folder.to_owned(), String::new())], BTreeMap::new());
    while let Some((folder, prefix)) = folders.pop() {
        for entry in fs::read_dir(&folder)
            .and_then(Iterator::collect::<io::Result<Vec<_>>>)
            .map_err(|error| unreadable(&folder, error))?
        {
            let (path, name) = (entry.path(), entry.file_name().to_string_lossy().into_owned());
            match name.strip_suffix(".j2") {
                _ if name.starts_with('.') => {}
                Some(name) => drop(prompts.insert(
                    format!("{prefix}{name}"),
                    fs::read_to_string(&path).map_err(|error| unreadable(&path, error))?,
                )),
                None => folders.extend(path.is_dir().then(|| (path, format!("{prefix}{name}/")))),
            }
        }
    }
    if prompts.is_empty() {
        return Err(Failure::bad_input(format!(
            "{} holds no template; name each after its prompt, as author/writer.j2",
            folder.display()
        )));
    }
    Ok(prompts)
}

/// The manifests are not deployed: code on trial must not become what others' runs go by.
pub async fn execute(app: &App, Command::Backtest(arguments): Command) -> Result<Exit, Failure> {
    let (shown, case, is_dry, on_workers) = (arguments.show, arguments.case, arguments.dry_run, arguments.on_workers);
    let (request, client) = (arguments.request()?, app.client().await?);
    let id = match shown {
        Some(id) => id,
        None => {
            let plan = tidegate_backtest::plan(&client, &*app.backtesting, &request).await?;
            if is_dry {
                terminal::result(app.json, &plan, wording::plan);
                return Ok(Exit::Done);
            }
            let is_held = app.engine().await?.graph(&plan.workflow, Some(plan.version)).is_ok();
            let id = plan.start(&client, None, on_workers || !is_held).await?.id;
            terminal::note(&format!("Backtest {id}\n{}", wording::plan(&plan)));
            id
        }
    };
    let Some(run) = finished(app, &client, id).await? else {
        terminal::note(&format!("\nStopped. Go on with: {}", app.command(format_args!("backtest --show {id}"))));
        return Ok(Exit::Interrupted);
    };
    let report: Report = match (&run.output, &run.error) {
        (Some(output), _) => decode("report", output)?,
        (_, Some(error)) if error.node == REHEARSED => return Err(Failure::bad_input(&error.message)),
        (_, Some(error)) => {
            return Err(Failure::failed(format!("the backtest failed in `{}`: {}", error.node, error.message)));
        }
        _ => return Err(Failure::failed("the backtest was cancelled")),
    };
    if let Some(number) = case {
        if !(1..=report.cases.len()).contains(&number) {
            return Err(Failure::bad_input(format!(
                "the backtest has no case {number}; give one from 1 to {}",
                report.cases.len()
            )));
        }
        let case: Case =
            serde_json::from_slice(&client.artifact(id, &case_file(number)).await?.content).map_err(Failure::failed)?;
        terminal::result(app.json, &case, wording::case);
        return Ok(Exit::Done);
    }
    terminal::result(app.json, &run, |run| wording::report(&report, run));
    if !app.json && report.cases.iter().any(|case| case.differs) {
        terminal::note(&format!(
            "See a case's texts with: {}",
            app.command(format_args!("backtest --show {id} --case N"))
        ));
    }
    Ok(match report.conclusion {
        Conclusion::Worse => Exit::Worse,
        Conclusion::CannotTell => Exit::CannotTell,
        Conclusion::NoDifference | Conclusion::Better | Conclusion::NoClearDifference => Exit::Done,
    })
}

/// Waits for the backtest's end, and works it unless it is the workers'. `None` if it was interrupted.
async fn finished(app: &App, client: &Client, id: RunId) -> Result<Option<Run>, Failure> {
    let mut run = client.run(id).await?;
    if run.workflow != BACKTEST {
        return Err(Failure::bad_input(format!(
            "run {id} is no backtest; `{}` lists them",
            app.command(format_args!("runs --workflow {BACKTEST}"))
        )));
    }
    let (plan, mut signals, mut worker): (Plan, _, _) = (decode("plan", &run.input)?, StopSignals::catch()?, None);
    if !run.status.is_finished() && run.priority == PRIVATE {
        app.engine().await?.graph(&plan.workflow, Some(plan.version))?;
        worker = Some(app.worker().await?.only_run(id).start().await?);
    } else if !run.status.is_finished() && !client.has_worker(&run).await? {
        terminal::note(&format!("No worker is alive. Start one with `{}`.", app.command("worker")));
    }
    let mut is_interrupted = false;
    while !run.status.is_finished() && !is_interrupted {
        tokio::select! {
            rested = client.wait(id, Duration::from_secs(60)) => run = rested?,
            () = signals.next() => is_interrupted = true,
        }
        // A backtest is at rest before its end only while it is paused.
        if !run.status.is_moving() && !run.status.is_finished() {
            tokio::time::sleep(Duration::from_secs(1)).await;
        }
    }
    if let Some(worker) = worker {
        let _ = tokio::time::timeout(Duration::from_secs(5), worker.stop_now()).await;
    }
    Ok(Some(run).filter(|run| run.status.is_finished()))
}
