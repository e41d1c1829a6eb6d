//! `decide`, and asking a gate in place.

use serde_json::{Value, json};
use tidegate_engine::{
    Client, Error, RunId,
    runs::{GateStatus, GateVisit},
};

use super::files::{read_json, read_text};
use crate::{
    app::{App, actor},
    cli::Decision,
    failure::{Exit, Failure},
    terminal::{self, Answer, view},
};

pub async fn decide(app: &App, arguments: Decision) -> Result<Exit, Failure> {
    let decision = from_arguments(app, &arguments)?;
    let client = app.client().await?;
    let gate = client.gate(arguments.gate).await?;
    match decision {
        Some(decision) => drop(client.decide(gate.id, decision, &actor()).await?),
        None if terminal::can_ask() && gate.status == GateStatus::Open => match in_terminal(&client, &gate).await? {
            Exit::Done => {}
            left => return Ok(left),
        },
        None => {
            return Err(Failure::bad_input(format!(
                "no decision was given; try `{}`",
                app.command(format_args!("decide {} approve", gate.id))
            )));
        }
    }
    terminal::result(app.json, &client.run(gate.run_id).await?, |_| view::taken_on(app, "Decided", gate.run_id));
    Ok(Exit::Done)
}

fn from_arguments(app: &App, arguments: &Decision) -> Result<Option<Value>, Failure> {
    let mut decision = match arguments.decision.as_deref() {
        None => return Ok(None),
        Some(word) if word.starts_with(char::is_alphabetic) && serde_json::from_str::<Value>(word).is_err() => {
            json!({ "action": word })
        }
        Some(json) => read_json(app, "the decision", json)?,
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
        ("usd", arguments.budget.usd.map(Value::from)),
        ("tokens", arguments.budget.tokens.map(Value::from)),
        ("outline", arguments.outline.as_deref().map(read_text).transpose()?.map(Value::from)),
        ("draft", arguments.draft.as_deref().map(read_text).transpose()?.map(Value::from)),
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
    terminal::note(&view::gate(gate));
    let mut refused = Value::Null;
    loop {
        let decision = match tokio::task::block_in_place(|| terminal::ask(gate, &refused))? {
            Answer::Decided(decision) => decision,
            Answer::Later => return Ok(Exit::Parked),
            Answer::Interrupted => return Ok(Exit::Interrupted),
        };
        match unless_decided(client, gate, client.decide(gate.id, decision.clone(), &actor()).await).await {
            Err(error @ Error::Invalid { .. }) => terminal::error(&error.to_string()),
            other => return Ok(other.map(|()| Exit::Done)?),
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
