//! What each command does.

mod bench;
mod claims;
mod collections;
mod control;
mod database;
mod decide;
mod doctor;
mod files;
mod follow;
mod gateway;
mod inspect;
mod operations;
mod pipelines;
mod schedules;
mod services;
pub mod setup;
mod start;

use tidegate_engine::{Graph, runs::RunFilter};

pub use files::read_text;
pub use gateway::{built_in_prompts, no_such_prompt};

use crate::{
    app::App,
    cli::{Command, FollowOptions},
    failure::{Exit, Failure},
    terminal,
};
use follow::Executor;

pub async fn execute(app: &App, command: Command) -> Result<Exit, Failure> {
    match command {
        Command::Pipeline(command) => return pipelines::run(app, command).await,
        Command::Run { request, follow } => {
            return start::run(
                app,
                &request.workflow,
                files::read_json(app, "--input", &request.input)?,
                request.options,
                follow,
            )
            .await;
        }
        Command::Submit { request, batch: true, .. } => start::submit_batch(app, request).await?,
        Command::Submit { request, wait, .. } => {
            let run = start::submit(
                app,
                &request.workflow,
                files::read_json(app, "--input", &request.input)?,
                request.options,
                Executor::Workers,
            )
            .await?;
            if wait {
                return follow::follow(app, run, Executor::Workers, &FollowOptions::default()).await;
            }
            terminal::result(app.json, &app.client().await?.run(run).await?, |run| run.id.to_string());
        }
        Command::Resume { run, follow } => return follow::resume(app, run, &follow).await,
        Command::Watch { run, follow } => return follow::follow(app, run, Executor::Workers, &follow).await,
        Command::Serve { listen, workers } => services::serve(app, listen, workers).await?,
        Command::Worker { concurrency, queues } => services::work(app, concurrency, queues).await?,
        Command::Runs { workflow, status, project, parent, schedule, paging } => {
            let mut filter = RunFilter::default();
            (filter.workflow, filter.status, filter.project) = (workflow, status, project);
            (filter.parent_id, filter.schedule) = (parent, schedule);
            (filter.limit, filter.cursor) = (Some(paging.limit), paging.cursor);
            inspect::runs(app, &filter).await?;
        }
        Command::Show { run, out } => inspect::show(app, run, out.as_deref()).await?,
        Command::Gates { paging } => inspect::gates(app, &paging).await?,
        Command::Decide(decision) => return decide::decide(app, decision).await,
        Command::Control(command) => return control::execute(app, command).await,
        Command::Gateway(command) => gateway::execute(app, command).await?,
        Command::Schedule(command) => schedules::execute(app, command).await?,
        Command::Graph { workflow, workflow_version } => {
            terminal::result(app.json, &app.graph(&workflow, workflow_version)?, Graph::to_mermaid);
        }
        Command::Shelf(command) => collections::manage(app, command).await?,
        Command::Import(import) => collections::import(app, import).await?,
        Command::Search { collection, text, limit } => {
            collections::search(app, &collection, &text, limit.into()).await?
        }
        Command::Operations(command) => operations::execute(app, command).await?,
        Command::Doctor => return doctor::execute(app).await,
        Command::Bench(options) => bench::measure(app, &options).await?,
        Command::BenchWorker { slots } => bench::work(app, slots).await?,
        Command::Db(command) => database::execute(app, command).await?,
    }
    Ok(Exit::Done)
}
