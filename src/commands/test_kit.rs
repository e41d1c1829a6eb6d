//! What the Python package's pytest fixture starts.

use clap::Subcommand;
use tidegate_apps::Kit;
use tidegate_embedded::testing::fresh_database;
use tidegate_pipelines::Failure;

use crate::{app::App, apps};

#[derive(Subcommand)]
pub enum Command {
    /// Print the URL of a new database for each line of input, on a server that goes when the input ends
    #[command(hide = true)]
    TestDatabases,
    /// Be the engine of the test whose socket is the input
    #[command(hide = true)]
    TestKit,
}

pub async fn execute(app: &App, command: Command) -> Result<(), Failure> {
    if let Command::TestDatabases = command {
        for _ in std::io::stdin().lines().map_while(Result::ok) {
            println!("{}", fresh_database().await.map_err(Failure::failed)?);
        }
        return Ok(());
    }
    let kit = Kit::attach().await.map_err(Failure::failed)?;
    let engine = async {
        apps::add(app, kit.definitions(&app.resources.models))?;
        app.deploy(false);
        app.engine().await
    };
    match engine.await {
        Ok(engine) => kit.serve(engine.clone()).await.map_err(Failure::failed),
        Err(failure) => kit.refuse(&failure.message).await.map_err(Failure::failed),
    }
}
