//! `runs`, `show` and `gates`.

use std::path::Path;

use tidegate_engine::{RunId, runs::RunFilter};

use super::files;
use crate::{
    app::App,
    cli::Paging,
    failure::Failure,
    terminal::{self, view},
};

pub async fn runs(app: &App, filter: &RunFilter) -> Result<(), Failure> {
    terminal::result(app.json, &app.client().await?.runs(filter).await?, view::runs);
    Ok(())
}

pub async fn gates(app: &App, paging: &Paging) -> Result<(), Failure> {
    terminal::result(
        app.json,
        &app.client().await?.open_gates(paging.cursor.as_deref(), paging.limit).await?,
        view::gates,
    );
    Ok(())
}

pub async fn show(app: &App, id: RunId, out: Option<&Path>) -> Result<(), Failure> {
    out.map(files::check_writable).transpose()?;
    let client = app.client().await?;
    let run = client.run(id).await?;
    let steps = if app.json { Vec::new() } else { client.all_steps(id).await? };
    let stuck = if app.json { None } else { client.why_stuck(id).await? };
    terminal::result(app.json, &run, |run| view::run(app, run, &steps, stuck.as_ref()));
    if let Some(folder) = out {
        files::write_artifacts(&client, &run, folder).await?;
    }
    Ok(())
}
