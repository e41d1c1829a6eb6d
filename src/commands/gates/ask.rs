//! Asks for a gate's decision, from its JSON Schema and the hints under `x-tidegate`.

use std::{io::Write, process::Command};

use inquire::{Confirm, InquireError, MultiSelect, Select, Text};
use serde_json::{Map, Value, json};
use tidegate_engine::runs::GateVisit;
use tidegate_pipelines::Failure;

use crate::{
    files::read_text,
    terminal::{self, harmless, value::inline},
};

const LATER: &str = "decide later";

pub enum Answer {
    Decided(Value),
    Later,
    Interrupted,
}

/// `refused` is the last answer, if the gate did not take it; what was typed for it is offered again.
pub fn ask(gate: &GateVisit, refused: &Value) -> Result<Answer, Failure> {
    // A key that was pressed while the step ran must not answer a question that nobody has seen.
    let _ = rustix::termios::tcflush(std::io::stdin(), rustix::termios::QueueSelector::IFlush);
    match questions(gate, refused) {
        Ok(decision) => Ok(Answer::Decided(decision)),
        Err(InquireError::OperationCanceled) => Ok(Answer::Later),
        Err(InquireError::OperationInterrupted) => Ok(Answer::Interrupted),
        Err(InquireError::IO(error)) if error.kind() == std::io::ErrorKind::Interrupted => Ok(Answer::Interrupted),
        Err(error) => Err(Failure::failed(format!(
            "cannot ask in this terminal ({error}); use `tidegate decide {} ACTION`",
            gate.id
        ))),
    }
}

fn questions(gate: &GateVisit, refused: &Value) -> Result<Value, InquireError> {
    let whole = gate.decision_schema.as_ref().unwrap_or(&Value::Null);
    if whole["type"] == "boolean" {
        return Ok(Confirm::new(&format!("{}? (y/n)", harmless(&gate.name))).prompt()?.into());
    }
    let Some(fields) = whole["properties"].as_object() else {
        return Ok(typed(&Text::new("Decision, as JSON:").prompt()?));
    };
    let mut decision = Map::new();
    for (name, schema) in fields {
        let hints = &schema["x-tidegate"];
        if hints["actions"]
            .as_array()
            .is_some_and(|actions| !decision.get("action").is_some_and(|action| actions.contains(action)))
        {
            continue;
        }
        // What the gate does not show cannot be chosen from or edited.
        if ["choose", "edit"].iter().any(|hint| {
            hints[hint].as_str().is_some_and(|field| gate.payload[field].is_null() || gate.payload[field] == json!([]))
        }) {
            continue;
        }
        let help = schema["description"].as_str().unwrap_or("Enter to go on");
        let defined = schema["$ref"].as_str().and_then(|place| whole.pointer(place.strip_prefix('#')?));
        let answer = if schema["type"] == "boolean" {
            let question = format!("{name}? (y/n)");
            let confirm = Confirm::new(&question)
                .with_help_message(schema["description"].as_str().unwrap_or("Esc decides later"));
            Some(schema["default"].as_bool().into_iter().fold(confirm, Confirm::with_default).prompt()?.into())
        } else if let Some(options) = defined.unwrap_or(schema)["enum"].as_array() {
            let labels = options.iter().map(inline).chain([LATER.to_owned()]).collect();
            let chosen = Select::new(&format!("{}:", gate.name), labels).with_help_message(help).raw_prompt()?;
            Some(options.get(chosen.index).ok_or(InquireError::OperationCanceled)?.clone())
        } else if let Some(options) = hints["choose"].as_str().and_then(|field| gate.payload[field].as_array()) {
            let labels = options.iter().map(|option| harmless(&inline(option))).collect();
            let help = &format!("Space picks, Enter goes on. {}", schema["description"].as_str().unwrap_or_default());
            let chosen = MultiSelect::new(&format!("Which {name}?"), labels)
                .with_help_message(help)
                .with_page_size(15)
                .raw_prompt()?;
            Some(chosen.iter().map(|choice| options[choice.index]["id"].clone()).collect())
        } else if let Some(shown) = hints["edit"].as_str().and_then(|field| gate.payload[field].as_str()) {
            offer_to_edit(name, shown, &refused[name], help)?
        } else if let Some(parts) = hints["edit"].as_str().and_then(|field| gate.payload[field].as_object()) {
            let mut edits = Map::new();
            for (part, shown) in parts {
                let edited = offer_to_edit(&harmless(part), &inline(shown), &refused[name][part], help)?;
                edits.extend(edited.map(|edited| (part.clone(), edited)));
            }
            (!edits.is_empty()).then(|| edits.into())
        } else {
            let text = Text::new(&format!("{name}:"))
                .with_help_message(help)
                .with_initial_value(&inline(&refused[name]))
                .prompt()?;
            let takes_text =
                [&schema["type"], &schema["anyOf"][0]["type"]].iter().any(|kind| inline(kind).contains("string"));
            (!text.trim().is_empty()).then(|| if takes_text { text.as_str().into() } else { typed(&text) })
        };
        decision.extend(answer.map(|answer| (name.clone(), answer)));
    }
    Ok(decision.into())
}

/// The edited text, if it differs from what was `shown`.
fn offer_to_edit(name: &str, shown: &str, refused: &Value, help: &str) -> Result<Option<Value>, InquireError> {
    let question = format!("Edit the {name} first?");
    while Confirm::new(&question).with_default(refused.is_string()).with_help_message(help).prompt()? {
        match edit(refused.as_str().unwrap_or(shown)) {
            Ok(edited) => return Ok((edited.trim() != shown.trim()).then(|| edited.into())),
            Err(fault) => terminal::error(&fault.to_string()),
        }
    }
    Ok(None)
}

fn typed(text: &str) -> Value {
    serde_json::from_str(text).unwrap_or_else(|_| text.into())
}

/// Opens `text` in the user's editor. The setting may hold arguments, so a shell reads it, as git does.
fn edit(text: &str) -> Result<String, Box<dyn std::error::Error>> {
    let editor = ["VISUAL", "EDITOR"]
        .iter()
        .find_map(|name| std::env::var(name).ok().filter(|editor| !editor.trim().is_empty()));
    let editor = editor.unwrap_or_else(|| "vi".to_owned());
    let mut file = tempfile::Builder::new().prefix("tidegate-").suffix(".md").tempfile()?;
    file.write_all(text.as_bytes())?;
    let status =
        Command::new("/bin/sh").args(["-c", &format!("{editor} \"$1\""), "editor"]).arg(file.path()).status()?;
    if !status.success() {
        return Err(format!("`{editor}` ended with {status}; set EDITOR to an editor that works").into());
    }
    read_text(file.path()).map_err(|failure| failure.message.into())
}
