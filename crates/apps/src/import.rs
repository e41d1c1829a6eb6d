//! Moving the threads of a LangGraph `PostgresSaver` in. The package reads them, and they are stored here.

use std::{collections::BTreeMap, process::Stdio};

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};
use tidegate_engine::{Client, Submission};
use tokio::{
    io::{AsyncBufReadExt, AsyncWriteExt, BufReader},
    process::Command,
};

use crate::{Error, process::interpreter};

/// Which threads to import.
#[derive(Debug, Clone)]
pub struct ThreadSource {
    /// The database that holds the `PostgresSaver`'s tables. It is only read.
    pub url: String,
    /// The graph of the threads that wait for a person, where the app has several that fit.
    pub workflow: Option<String>,
    /// For the runs of those threads, beside what their checkpoints hold of their config.
    pub context: Map<String, Value>,
}

/// What became of the threads.
#[derive(Debug, Default, Serialize)]
pub struct ImportedThreads {
    /// How many were imported.
    pub imported: u64,
    /// How many of those have a run that opens their gates.
    pub waiting: u64,
    /// Those that had broken off between two nodes. Their next run begins from there, with its own input.
    pub unfinished: Vec<String>,
    /// How many were here already, and were left alone.
    pub present: u64,
    /// Why each of the others was not imported.
    pub refused: BTreeMap<String, String>,
}

#[derive(Deserialize)]
struct Thread {
    thread: String,
    fault: Option<String>,
    /// In hexadecimal, by key.
    #[serde(default)]
    rows: BTreeMap<String, String>,
    #[serde(default)]
    is_unfinished: bool,
    run: Option<Waiting>,
}

#[derive(Deserialize)]
struct Waiting {
    workflow: String,
    input: Value,
    context: Map<String, Value>,
}

/// Imports each thread whole or not at all, so it can be run again. `apps` hold their graphs, as does the client's engine.
pub async fn import_threads(client: &Client, apps: &[String], source: ThreadSource) -> Result<ImportedThreads, Error> {
    let broke_off = |cause: &dyn std::fmt::Display| Error(format!("the import broke off: {cause}; run it again"));
    let mut reader = Command::new(interpreter());
    reader.args(["-m", "tidegate.langgraph._importing"]);
    let reader = reader.stdin(Stdio::piped()).stdout(Stdio::piped()).kill_on_drop(true);
    let mut reader = reader.spawn().map_err(|error| broke_off(&error))?;
    let (Some(mut input), Some(output)) = (reader.stdin.take(), reader.stdout.take()) else {
        return Err(broke_off(&"its reader has no pipes"));
    };
    // Not as an argument, where others could read the password.
    let asked = json!({ "apps": apps, "source": source.url, "workflow": source.workflow });
    input.write_all(asked.to_string().as_bytes()).await.map_err(|error| broke_off(&error))?;
    drop(input);

    let (mut lines, mut outcome) = (BufReader::new(output).lines(), ImportedThreads::default());
    while let Some(line) = lines.next_line().await.map_err(|error| broke_off(&error))? {
        let mut thread: Thread = serde_json::from_str(&line).map_err(|error| broke_off(&error))?;
        thread.run.iter_mut().for_each(|run| run.context.extend(source.context.clone()));
        let stored = match thread.fault.take() {
            Some(fault) => Err(fault),
            None => store(client, &thread).await.map_err(|error| error.to_string()),
        };
        match stored {
            Ok(true) => {
                (outcome.imported, outcome.waiting) =
                    (outcome.imported + 1, outcome.waiting + u64::from(thread.run.is_some()));
                outcome.unfinished.extend(thread.is_unfinished.then_some(thread.thread));
            }
            Ok(false) => outcome.present += 1,
            Err(fault) => drop(outcome.refused.insert(thread.thread, fault)),
        }
    }
    match reader.wait().await {
        Ok(status) if status.success() => Ok(outcome),
        _ => Err(Error(format!("the import stopped after {} threads, for the cause above", outcome.imported))),
    }
}

/// Returns false if the thread is here already.
async fn store(client: &Client, Thread { thread, rows, run, .. }: &Thread) -> Result<bool, tidegate_engine::Error> {
    let mut tx = client.pool().begin().await?;
    let insert = sqlx::query(
        "INSERT INTO tidegate.blobs (tenant, owner, key, place, step_id, content)
         SELECT $1, $2, key, 0, 0, decode(content, 'hex') FROM unnest($3::text[], $4::text[]) b (key, content)
         WHERE NOT EXISTS (SELECT FROM tidegate.blobs WHERE (tenant, owner) = ($1, $2))
         AND NOT EXISTS (SELECT FROM tidegate.threads WHERE (tenant, key) = ($1, $2))",
    );
    let (keys, contents): (Vec<&str>, Vec<&str>) = rows.iter().map(|(key, hex)| (key.as_str(), hex.as_str())).unzip();
    let insert = insert.bind(client.tenant()).bind(thread).bind(keys).bind(contents);
    if insert.execute(&mut *tx).await?.rows_affected() == 0 {
        return Ok(false);
    }
    if let Some(Waiting { workflow, input, context }) = run {
        let mut submission = Submission::new(workflow, input.clone());
        (submission.thread, submission.context) = (Some(thread.clone()), Some(context.clone().into()));
        client.submit_in(&mut tx, submission).await?;
    }
    tx.commit().await?;
    Ok(true)
}
