//! Workflows in another language: `--app`, and `apps` in the config.

use std::{os::unix::process::CommandExt, process::Command};

use tidegate_apps::{Apps, Launch};
use tidegate_engine::Definition;
use tidegate_pipelines::Failure;

use crate::app::App;

/// Beside `serve` and `worker`, the commands that load the config's apps. Any other loads only those of `--app`.
pub const LOADED_FOR: [&str; 6] = ["backtest", "run", "submit", "resume", "graph", "import-threads"];

pub fn names(app: &App) -> &[String] {
    if app.apps.is_empty() { &app.config.apps } else { &app.apps }
}

/// Starts the apps, if there are any, and gives their workflows to the engine. Only a service has `processes`.
pub async fn start(app: &App, processes: Option<usize>) -> Result<Option<Apps>, Failure> {
    let names = names(app);
    if names.is_empty() {
        return Ok(None);
    }
    let launch = Launch {
        names: names.to_vec(),
        processes: processes.unwrap_or(1),
        prints_to_stderr: processes.is_none(),
        langgraph: app.config.langgraph.clone(),
    };
    let apps = Apps::start(launch, app.resources.models.clone()).await.map_err(Failure::bad_input)?;
    add(app, apps.definitions())?;
    Ok(Some(apps))
}

pub fn add(app: &App, workflows: Result<Vec<Definition>, tidegate_apps::Error>) -> Result<(), Failure> {
    let workflows = workflows.map_err(Failure::bad_input)?;
    for name in workflows.iter().map(|workflow| &workflow.graph().name) {
        if app.needs(name)?.is_some() {
            return Err(Failure::bad_input(format!("`{name}` is a built-in workflow; give the app's another name")));
        }
    }
    app.add_workflows(workflows);
    Ok(())
}

/// An engine's workflows are fixed, so a changed app gets a new process, with this one's id and arguments.
pub fn start_anew() -> Failure {
    let error = match std::env::current_exe() {
        Ok(program) => Command::new(program).args(std::env::args_os().skip(1)).exec(),
        Err(error) => error,
    };
    Failure::failed(format!("cannot start anew: {error}; run the command again"))
}
