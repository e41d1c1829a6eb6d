//! `import-threads`.

use clap::Subcommand;
use serde_json::{Map, Value};
use tidegate_apps::{ImportedThreads, ThreadSource};
use tidegate_pipelines::{Exit, Failure};

use crate::{app::App, apps, terminal};

#[derive(Subcommand)]
pub enum Command {
    /// Copy the threads of a LangGraph PostgresSaver, so that conversations and open interrupts go on here
    #[command(after_help = "Example: tidegate import-threads --app langgraph.json --from postgresql://user@host/old")]
    ImportThreads {
        /// The database that holds its tables. It is only read
        #[arg(long, value_name = "URL")]
        from: String,
        /// The graph of the threads that wait for a person, where several fit
        #[arg(long)]
        workflow: Option<String>,
        /// The context of the runs that those threads get, as a JSON object
        #[arg(long, value_name = "JSON", default_value = "{}", value_parser = object)]
        context: Map<String, Value>,
    },
}

fn object(text: &str) -> serde_json::Result<Map<String, Value>> {
    serde_json::from_str(text)
}

pub async fn execute(app: &App, command: Command) -> Result<Exit, Failure> {
    let Command::ImportThreads { from, workflow, context } = command;
    if apps::names(app).is_empty() {
        return Err(Failure::bad_input("the threads are read with their app; give `--app langgraph.json`"));
    }
    let (client, source) = (app.client().await?, ThreadSource { url: from, workflow, context });
    let outcome = tidegate_apps::import_threads(&client, apps::names(app), source).await.map_err(Failure::failed)?;
    terminal::result(app.json, &outcome, in_words);
    Ok(if outcome.refused.is_empty() { Exit::Done } else { Exit::Failed })
}

fn in_words(ImportedThreads { imported, waiting, unfinished, present, refused }: &ImportedThreads) -> String {
    let counts = format!(
        "Imported: {imported}. Of those, waiting for a person once a worker runs: {waiting}. Here already: {present}."
    );
    let unfinished = unfinished
        .iter()
        .map(|thread| format!("`{thread}` had broken off between two nodes, and is imported as it stood."));
    let refused = refused.iter().map(|(thread, cause)| format!("`{thread}` is not imported: {cause}"));
    Vec::from_iter([counts].into_iter().chain(unfinished).chain(refused)).join("\n")
}
