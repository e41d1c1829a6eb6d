//! `gates`, `decide`, and asking a gate in place.

mod ask;

use std::path::PathBuf;

use clap::{Args, Subcommand};
use serde_json::{Value, json};
use tidegate_engine::{
    Client, Error, GateId, RunId,
    runs::{GateStatus, GateVisit, Page},
};
use tidegate_pipelines::{Exit, Failure};

use super::actions::{sample_decision, takes_an_action};
use crate::{
    app::{App, actor},
    arguments::{BudgetArgs, Paging},
    files::{read_json, read_text},
    terminal::{
        self,
        table::{brief, listing, time},
        value::readable,
    },
};
use ask::{Answer, ask};

#[derive(Subcommand)]
pub enum Command {
    /// List the open gates, oldest first
    #[command(after_help = "Example: tidegate gates --limit 10")]
    Gates {
        #[command(flatten)]
        paging: Paging,
    },
    /// Decide an open gate
    #[command(
        after_help = "Example: tidegate decide GATE reject --section introduction --note \"Open with the example\""
    )]
    Decide(Box<Decision>),
}

#[derive(Args)]
pub struct Decision {
    /// The gate's id, from `tidegate gates`
    pub gate: GateId,
    /// An action such as approve, reject or abandon; or the whole decision as JSON, @FILE or -. Without it, a terminal asks
    pub decision: Option<String>,
    /// Feedback, kept with the decision
    #[arg(long, requires = "decision")]
    pub note: Option<String>,
    /// A section to revise, by id or heading; repeat for more
    #[arg(long = "section", value_name = "SECTION", requires = "decision")]
    pub sections: Vec<String>,
    /// A file with your edited outline
    #[arg(long, value_name = "FILE", requires = "decision")]
    pub outline: Option<PathBuf>,
    /// Another title
    #[arg(long, requires = "decision")]
    pub title: Option<String>,
    /// Another meta description
    #[arg(long, value_name = "TEXT", requires = "decision")]
    pub meta_description: Option<String>,
    /// A source or a story to strike; repeat for more
    #[arg(long, value_name = "SOURCE", requires = "decision")]
    pub strike: Vec<String>,
    /// A related link to leave out; repeat for more
    #[arg(long, value_name = "URL", requires = "decision")]
    pub unlink: Vec<String>,
    /// A file with your corrected draft
    #[arg(long, value_name = "FILE", requires = "decision")]
    pub draft: Option<PathBuf>,
    /// A file that replaces one analysis of a study; repeat for more
    #[arg(long = "edit", value_name = "MODULE=FILE", requires = "decision")]
    pub edits: Vec<String>,
    /// An issue of a page to dismiss or restore, by id; repeat for more
    #[arg(long = "issue", value_name = "ID", requires = "decision")]
    pub issues: Vec<String>,
    /// A story that a digest left out, to put in; repeat for more
    #[arg(long, value_name = "STORY", requires = "decision")]
    pub restore: Vec<String>,
    #[command(flatten)]
    pub budget: BudgetArgs,
}

pub async fn execute(app: &App, command: Command) -> Result<Exit, Failure> {
    match command {
        Command::Gates { paging } => {
            let open = app.client().await?.open_gates(paging.cursor.as_deref(), paging.limit).await?;
            terminal::result(app.json, &open, list);
            Ok(Exit::Done)
        }
        Command::Decide(decision) => decide(app, *decision).await,
    }
}

async fn decide(app: &App, arguments: Decision) -> Result<Exit, Failure> {
    let decision = from_arguments(app, &arguments)?;
    let client = app.client().await?;
    let gate = client.gate(arguments.gate).await?;
    if arguments.decision.as_deref().is_some_and(is_a_word) && !takes_an_action(&gate) {
        return Err(Failure::bad_input(format!(
            "the gate `{}` takes no action word; give its decision as JSON, such as true or '\"some text\"'. `{}` prints what it asks",
            gate.name,
            app.command(format_args!("show {}", gate.run_id))
        )));
    }
    match decision {
        Some(decision) => drop(client.decide(gate.id, decision, &actor()).await?),
        None if terminal::can_ask() && gate.status == GateStatus::Open => match in_terminal(&client, &gate).await? {
            Exit::Done => {}
            left => return Ok(left),
        },
        None => {
            return Err(Failure::bad_input(format!(
                "no decision was given; try `{}`",
                app.command(format_args!("decide {} {}", gate.id, sample_decision(&gate)))
            )));
        }
    }
    let said = short_of_quorum(&client, &gate).await?.unwrap_or_else(|| app.taken_on("Decided", gate.run_id));
    terminal::result(app.json, &client.run(gate.run_id).await?, |_| said.clone());
    Ok(Exit::Done)
}

/// What to tell one whose approval has left the gate open.
async fn short_of_quorum(client: &Client, gate: &GateVisit) -> Result<Option<String>, Error> {
    let Some(rule) = &gate.four_eyes else { return Ok(None) };
    let now = client.gate(gate.id).await?;
    let given = now.approvals.iter().filter(|approval| approval.counts).count();
    let is_short = now.status == GateStatus::Open && given < rule.quorum as usize;
    Ok(is_short
        .then(|| format!("Approved by {given} of the {} people that it takes. The gate stays open.", rule.quorum)))
}

fn is_a_word(decision: &str) -> bool {
    decision.starts_with(char::is_alphabetic) && serde_json::from_str::<Value>(decision).is_err()
}

fn from_arguments(app: &App, arguments: &Decision) -> Result<Option<Value>, Failure> {
    let mut decision = match arguments.decision.as_deref() {
        None => return Ok(None),
        Some(word) if is_a_word(word) => {
            json!({ "action": word })
        }
        Some(json) => read_json(&app.config.limits, "the decision", json)?,
    };
    let edit = |edit: &String| match edit.split_once('=') {
        Some((module, file)) => Ok((module.to_owned(), Value::from(read_text(file.as_ref())?))),
        None => Err(Failure::bad_input(format!("{edit:?} names no file; give `--edit MODULE=FILE`"))),
    };
    let edits = arguments.edits.iter().map(edit).collect::<Result<serde_json::Map<_, _>, _>>()?;
    let extras = [
        ("edits", (!edits.is_empty()).then(|| edits.into())),
        ("note", arguments.note.clone().map(Value::from)),
        ("sections", (!arguments.sections.is_empty()).then(|| json!(arguments.sections))),
        ("title", arguments.title.clone().map(Value::from)),
        ("meta_description", arguments.meta_description.clone().map(Value::from)),
        ("strike", (!arguments.strike.is_empty()).then(|| json!(arguments.strike))),
        ("unlink", (!arguments.unlink.is_empty()).then(|| json!(arguments.unlink))),
        ("usd", arguments.budget.usd.map(Value::from)),
        ("tokens", arguments.budget.tokens.map(Value::from)),
        ("outline", arguments.outline.as_deref().map(read_text).transpose()?.map(Value::from)),
        ("draft", arguments.draft.as_deref().map(read_text).transpose()?.map(Value::from)),
        ("issues", (!arguments.issues.is_empty()).then(|| json!(arguments.issues))),
        ("restore", (!arguments.restore.is_empty()).then(|| json!(arguments.restore))),
    ];
    for (field, value) in extras.into_iter().filter_map(|(field, value)| Some((field, value?))) {
        let fields = decision.as_object_mut().ok_or_else(|| {
            Failure::bad_input(format!(
                "the decision is not a JSON object, so it cannot take `{field}`; leave that out"
            ))
        })?;
        fields.insert(field.to_owned(), value);
    }
    Ok(Some(decision))
}

/// Shows the gate and asks until it has a decision, or the person leaves it.
pub async fn in_terminal(client: &Client, gate: &GateVisit) -> Result<Exit, Failure> {
    terminal::note(&before_its_questions(gate));
    let mut refused = Value::Null;
    loop {
        let decision = match tokio::task::block_in_place(|| ask(gate, &refused))? {
            Answer::Decided(decision) => decision,
            Answer::Later => return Ok(Exit::Parked),
            Answer::Interrupted => return Ok(Exit::Interrupted),
        };
        match unless_decided(client, gate, client.decide(gate.id, decision.clone(), &actor()).await).await {
            Err(error @ (Error::Invalid { .. } | Error::Forbidden(_))) => terminal::error(&error.to_string()),
            Err(error) => return Err(error.into()),
            Ok(()) => {
                let Some(said) = short_of_quorum(client, gate).await? else { return Ok(Exit::Done) };
                terminal::note(&said);
                return Ok(Exit::Parked);
            }
        }
        refused = decision;
    }
}

/// What came of a decision, with only a remark if somebody else was first.
pub async fn unless_decided(client: &Client, gate: &GateVisit, decided: Result<RunId, Error>) -> Result<(), Error> {
    match decided {
        Err(Error::Conflict(message)) if client.gate(gate.id).await?.status != GateStatus::Open => {
            terminal::note(&message);
            Ok(())
        }
        other => other.map(drop),
    }
}

fn list(page: &Page<GateVisit>) -> String {
    let row = |gate: &GateVisit| {
        vec![
            gate.id.to_string(),
            gate.name.clone(),
            gate.workflow.clone(),
            time(gate.opened_at),
            gate.run_id.to_string(),
            brief(gate.title.as_deref().unwrap_or_default(), 50),
        ]
    };
    listing(page, "No gate is open.", &["GATE", "NAME", "WORKFLOW", "OPENED", "RUN", "TITLE"], row)
}

pub fn in_words(gate: &GateVisit) -> String {
    format!("\n{}", readable(&gate.payload))
}

/// What a gate shows, less the lists that its questions offer as choices.
fn before_its_questions(gate: &GateVisit) -> String {
    let mut payload = gate.payload.clone();
    let questions = gate.decision_schema.as_ref().and_then(|schema| schema["properties"].as_object());
    for offered in questions.into_iter().flatten().filter_map(|(_, question)| question["x-tidegate"]["choose"].as_str())
    {
        payload.as_object_mut().map(|fields| fields.shift_remove(offered));
    }
    format!("\n{}", readable(&payload))
}
