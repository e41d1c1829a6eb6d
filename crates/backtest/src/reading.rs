//! What a gate proposed, and what its reviewer made of it. No workflow is known by name: it goes by the hints of the decision's
//! schema, and by the words that decisions commonly use.

use chrono::DateTime;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use tidegate_engine::RunId;

const YES: &[&str] =
    &["approve", "approved", "accept", "accepted", "yes", "y", "ok", "continue", "publish", "send", "edit"];
const NO: &[&str] = &[
    "reject",
    "rejected",
    "abandon",
    "refuse",
    "deny",
    "decline",
    "no",
    "n",
    "cancel",
    "ignore",
    "revise",
    "needs_revision",
    "respond",
    "response",
];
const ACTIONS: &[&str] = &["action", "type", "decision", "verdict"];
const NOTES: &[&str] = &["note", "comment", "feedback", "reason", "message"];
/// Where the payload is one text, or has none of the decision's names.
const EDITS: &[&str] = &["text", "edited", "edited_text", "corrected", "final"];

/// What a reviewer made of a proposal.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Verdict {
    /// As it was.
    Accepted,
    /// Accepted with changes.
    Edited,
    /// Sent back, or given up.
    Refused,
    /// The decision says none of these, as an answer to a question does not.
    Other,
}

pub(crate) struct Review {
    pub verdict: Verdict,
    pub proposal: String,
    /// The reviewer's own text, if it differs.
    pub edited: Option<String>,
    pub note: Option<String>,
    /// Whether they struck or added items of the proposal, so that its text is not what they let through.
    is_outdated: bool,
}

impl Review {
    pub fn of(payload: &Value, schema: &Value, decision: &Value) -> Self {
        let (proposed, answers) = (proposed(payload, schema), answers(decision));
        let mut ended_on = proposed.clone();
        match (&mut ended_on, decision) {
            (Value::Array(calls), _) if tool_calls(payload).is_some() => {
                for (call, answer) in calls.iter_mut().zip(answers).filter(|(_, answer)| answer["type"] == "edit") {
                    *call = tool_call(answer.get("edited_action").unwrap_or(&answer["args"]));
                }
            }
            (shown, Value::Object(given)) => given.iter().for_each(|(field, value)| edit(shown, schema, field, value)),
            _ => {}
        }
        let proposal = text_of(&proposed);
        let edited = Some(text_of(&ended_on)).filter(|text| text.split_whitespace().ne(proposal.split_whitespace()));
        let says = Vec::from_iter(answers.iter().map(says_yes));
        let is_update = schema["x-tidegate"]["ask"] == "update";
        let picked_from = fields(schema)
            .filter(|(name, _)| decision[name].as_array().is_some_and(|items| !items.is_empty()))
            .filter_map(|(_, field)| field["x-tidegate"]["choose"].as_str());
        let picked_from = Vec::from_iter(picked_from);
        let is_approved = is_update || !says.is_empty() && !says.contains(&None);
        let verdict = match () {
            () if says.contains(&Some(false)) && !is_update => Verdict::Refused,
            () if edited.is_some() || is_approved && !picked_from.is_empty() => Verdict::Edited,
            () if is_approved => Verdict::Accepted,
            () => Verdict::Other,
        };
        let notes = answers.iter().flat_map(|answer| {
            let spoken = (answer["type"] == "response").then(|| &answer["args"]);
            NOTES
                .iter()
                .map(move |field| &answer[field])
                .chain(spoken)
                .chain(says_yes(answer).is_none().then_some(answer))
        });
        let note =
            Vec::from_iter(notes.filter_map(Value::as_str).map(str::trim).filter(|note| !note.is_empty())).join("\n");
        let is_outdated = edited.is_none() && picked_from.iter().any(|list| proposed.get(list).is_some());
        Self { verdict, proposal, edited, note: Some(note).filter(|note| !note.is_empty()), is_outdated }
    }

    /// The text that the reviewer let through, if they did and it is known.
    pub fn accepted(&self) -> Option<&str> {
        (matches!(self.verdict, Verdict::Accepted | Verdict::Edited) && !self.is_outdated)
            .then(|| self.edited.as_deref().unwrap_or(&self.proposal))
    }
}

/// One for each tool call that waited, or else the decision itself.
fn answers(decision: &Value) -> &[Value] {
    decision.get("decisions").unwrap_or(decision).as_array().map_or(std::slice::from_ref(decision), Vec::as_slice)
}

fn says_yes(answer: &Value) -> Option<bool> {
    match answer {
        Value::Bool(yes) => Some(*yes),
        Value::String(word) => {
            let word = word.trim().trim_end_matches(['.', '!']).to_lowercase();
            let is_yes = YES.contains(&word.as_str());
            (is_yes || NO.contains(&word.as_str()) || word.starts_with("back_to_")).then_some(is_yes)
        }
        Value::Object(fields) => ACTIONS.iter().find_map(|name| fields.get(*name)).map_or_else(
            || {
                let mut switches = fields.iter().filter_map(|(name, value)| Some((name, value.as_bool()?)));
                let (name, is_set) = switches.next().filter(|_| switches.next().is_none())?;
                Some(is_set != NO.contains(&name.as_str()))
            },
            says_yes,
        ),
        _ => None,
    }
}

fn tool_call(call: &Value) -> Value {
    Value::from_iter([("tool", call.get("name").unwrap_or(&call["action"]).clone()), ("args", call["args"].clone())])
}

/// Those of LangChain's two requests for approval.
fn tool_calls(payload: &Value) -> Option<Value> {
    match payload["action_requests"].as_array() {
        Some(calls) => Some(calls.iter().map(tool_call).collect()),
        None => payload
            .as_array()
            .filter(|items| !items.is_empty())?
            .iter()
            .map(|item| item.get("action_request").map(tool_call))
            .collect(),
    }
}

fn fields(schema: &Value) -> impl Iterator<Item = (&String, &Value)> {
    schema["properties"].as_object().into_iter().flatten()
}

/// The fields of `value` that `wanted` names, or all of it if it has none of them.
fn only<'a>(value: &Value, wanted: impl Iterator<Item = &'a str>) -> Value {
    let found = Map::from_iter(wanted.filter_map(|field| Some((field.to_owned(), value.get(field)?.clone()))));
    if found.values().all(Value::is_null) { value.clone() } else { found.into() }
}

/// The part of a payload that is up for review.
fn proposed(payload: &Value, schema: &Value) -> Value {
    tool_calls(payload)
        .unwrap_or_else(|| only(payload, fields(schema).filter_map(|(_, field)| field["x-tidegate"]["edit"].as_str())))
}

pub(crate) fn proposal(payload: &Value, decision_schema: &Value) -> String {
    text_of(&proposed(payload, decision_schema))
}

/// A run's output as text: its documents, if its schema marks any.
pub(crate) fn result(output: &Value, schema: &Value) -> String {
    let documents = fields(schema).filter(|(_, field)| field["contentMediaType"] == "text/markdown");
    text_of(&only(output, documents.map(|(name, _)| name.as_str())))
}

/// Applies one field of a decision to what was shown, if it is an edit.
fn edit(shown: &mut Value, schema: &Value, field: &str, given: &Value) {
    let hinted = schema["properties"][field]["x-tidegate"]["edit"].as_str();
    if given.is_null() || given.is_boolean() || hinted.is_none() && (ACTIONS.contains(&field) || NOTES.contains(&field))
    {
        return;
    }
    let name = hinted.unwrap_or(field);
    let place = match shown {
        Value::Object(fields) if fields.contains_key(name) => fields.get_mut(name),
        _ if !EDITS.contains(&field) => None,
        Value::Object(fields) => fields.values_mut().max_by_key(|value| value.as_str().map(str::len)),
        whole => Some(whole),
    };
    match (place, given) {
        (Some(Value::Object(texts)), Value::Object(changed)) => texts.extend(changed.clone()),
        (Some(place), _) => *place = given.clone(),
        (None, _) => {}
    }
}

/// Whether a field differs between any two runs, whatever they made: an id, a time, who decided, the slug of a title,
/// or a message's bookkeeping.
fn is_incidental(object: &Map<String, Value>, name: &str, value: &Value) -> bool {
    let text = value.as_str().unwrap_or_default();
    let is_message = object.contains_key("type") && (object.contains_key("content") || object.contains_key("args"));
    matches!(name, "decided_by" | "approved_by" | "decided_automatically" | "__checkpoint__")
        || name == "slug" && object.contains_key("title")
        || is_message && matches!(name, "id" | "tool_call_id" | "response_metadata" | "usage_metadata")
        || matches!(name, "id" | "run_id") && text.parse::<RunId>().is_ok()
        || name == "by" && object.contains_key("at")
        || (name == "at" || name.ends_with("_at")) && DateTime::parse_from_rfc3339(text).is_ok()
}

fn text_of(value: &Value) -> String {
    let joined =
        |parts: Vec<String>| parts.join(if parts.iter().any(|part| part.contains('\n')) { "\n\n" } else { "\n" });
    match value {
        Value::Null => String::new(),
        Value::String(text) => text.trim().to_owned(),
        Value::Array(items) => joined(items.iter().map(text_of).collect()),
        Value::Object(object) => {
            let told = object.iter().filter(|(name, value)| !is_incidental(object, name, value));
            let told = told.map(|(name, value)| (name, text_of(value))).filter(|(_, text)| !text.is_empty());
            joined(told.map(|(name, text)| if object.len() == 1 { text } else { format!("{name}: {text}") }).collect())
        }
        other => other.to_string(),
    }
}

/// The names of the workflow's own checks that a payload or an output shows as failed; `None` if it shows no checks.
pub(crate) fn failed_checks(shown: &Value) -> Option<Vec<String>> {
    let items = shown.as_object()?.values().filter_map(Value::as_array).flatten();
    let checks = Vec::from_iter(items.filter(|item| item.get("passed").is_some()));
    let name = |check: &&Value| {
        ["name", "title", "label", "agent"]
            .iter()
            .find_map(|field| check[field].as_str())
            .unwrap_or("unnamed")
            .to_owned()
    };
    (!checks.is_empty()).then(|| checks.iter().filter(|check| check["passed"] != true).map(name).collect())
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::{Verdict::*, *};

    #[test]
    fn decisions_of_every_common_form_are_read() {
        let hinted = json!({ "properties": { "mine": { "x-tidegate": { "edit": "body" } } } });
        let (none, update) = (Value::Null, json!({ "x-tidegate": { "ask": "update" } }));
        let (page, texts) = (json!({ "body": "Old text", "score": 1 }), json!({ "body": { "a": "One", "b": "Two" } }));
        let calls = json!({ "action_requests": [{ "name": "mail", "args": { "to": "a" } }] });
        let older = json!([{ "action_request": { "action": "mail", "args": { "to": "a" } } }]);
        let edit =
            json!({ "decisions": [{ "type": "edit", "edited_action": { "name": "mail", "args": { "to": "b" } } }] });
        #[rustfmt::skip]
        let cases = [
            (&page, &hinted, json!({ "action": "approve", "mine": " Old\r\ntext\n", "note": " " }), Accepted, None, None),
            (&page, &hinted, json!({ "action": "approve", "mine": "New text" }), Edited, Some("New text"), None),
            (&page, &hinted, json!({ "action": "reject", "mine": "Mine", "note": "Dull" }), Refused, Some("Mine"), Some("Dull")),
            (&texts, &hinted, json!({ "action": "approve", "mine": { "b": "2" } }), Edited, Some("a: One\nb: 2"), None),
            (&page, &none, json!({ "pay": false, "reason": "Too much" }), Refused, None, Some("Too much")),
            (&page, &none, json!({ "rejected": true }), Refused, None, None),
            (&page, &none, json!({ "approved": true, "text": "New" }), Edited, Some("body: New\nscore: 1"), None),
            (&page, &none, json!({ "a": true, "b": false }), Other, None, None),
            (&page, &none, json!("Yes!"), Accepted, None, None),
            (&page, &none, json!("Paris"), Other, None, Some("Paris")),
            (&page, &update, json!(null), Accepted, None, None),
            (&page, &update, json!({ "score": 2 }), Edited, Some("body: Old text\nscore: 2"), None),
            (&calls, &none, edit, Edited, Some("tool: mail\nargs: b"), None),
            (&older, &none, json!([{ "type": "accept" }]), Accepted, None, None),
            (&older, &none, json!([{ "type": "response", "args": "Not them" }]), Refused, None, Some("Not them")),
        ];
        for (payload, schema, decision, verdict, edited, note) in cases {
            let review = Review::of(payload, schema, &decision);
            assert_eq!(
                (review.verdict, review.edited.as_deref(), review.note.as_deref()),
                (verdict, edited, note),
                "{decision}"
            );
        }
    }
}
