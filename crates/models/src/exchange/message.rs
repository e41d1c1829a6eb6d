//! The messages of a conversation, and its tools.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize, de::DeserializeOwned};
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use super::schema;

/// Who speaks in a [`Message`].
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Speaker {
    /// The instructions.
    System,
    /// The person, or the program that asks.
    User,
    /// The model.
    Assistant,
    /// A tool that the model called.
    Tool,
}

/// One message of a conversation. Its JSON is a stored format, so a run's state can hold a list of them.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Message {
    pub(crate) role: Speaker,
    pub(crate) content: String,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(crate) tool_calls: Vec<ToolCall>,
    /// The call that a tool's message answers.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) tool_call_id: Option<String>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub(crate) is_error: bool,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) native: Option<Native>,
}

/// A model's message as its provider gave it, with the signed or encrypted reasoning that it wants back unchanged.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub(crate) struct Native {
    /// Who can read it. Nobody else is sent it.
    pub owner: String,
    /// JSON as text, which storage leaves as it is.
    pub parts: String,
}

/// A function that a model may call.
#[derive(Debug, Clone, Serialize)]
pub struct Tool {
    pub(crate) name: String,
    pub(crate) description: String,
    pub(crate) parameters: Value,
}

/// A model's wish that a [`Tool`] be called.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct ToolCall {
    /// Tells it from the other calls of its conversation.
    pub id: String,
    /// The tool's name. A model may make one up.
    pub name: String,
    /// What the model gave: an object, or else its text if that was no JSON.
    pub arguments: Value,
}

impl Message {
    pub(crate) fn new(role: Speaker, content: impl Into<String>) -> Self {
        Self {
            role,
            content: content.into(),
            tool_calls: Vec::new(),
            tool_call_id: None,
            is_error: false,
            native: None,
        }
    }

    /// Instructions to the model.
    pub fn system(text: impl Into<String>) -> Self {
        Self::new(Speaker::System, text)
    }

    /// What the person says.
    pub fn user(text: impl Into<String>) -> Self {
        Self::new(Speaker::User, text)
    }

    /// Words put in the model's mouth, as in an example.
    pub fn assistant(text: impl Into<String>) -> Self {
        Self::new(Speaker::Assistant, text)
    }

    /// Who speaks.
    pub fn speaker(&self) -> Speaker {
        self.role
    }

    /// What is said, without any reasoning. It may be empty beside tool calls.
    pub fn text(&self) -> &str {
        &self.content
    }

    /// The tools that the model wants called. Each needs [its result](ToolCall::result) before the next turn.
    pub fn tool_calls(&self) -> &[ToolCall] {
        &self.tool_calls
    }

    /// Its provider's own form, if `owner` is that provider.
    pub(crate) fn native_to(&self, owner: &str) -> Option<Value> {
        serde_json::from_str(&self.native.as_ref().filter(|native| native.owner == owner)?.parts).ok()
    }
}

impl Tool {
    /// The tool `name`, whose arguments are the struct `A`. The doc comments of `A` and of its fields tell the model how to use it.
    pub fn of<A: JsonSchema>(name: impl Into<String>) -> Self {
        Self::described(name, schema::of::<A>())
    }

    /// Like [`of`](Self::of), for arguments that are known only by their JSON Schema.
    pub fn with_schema(name: impl Into<String>, arguments: Value) -> Self {
        Self::described(name, schema::tightened(arguments))
    }

    fn described(name: impl Into<String>, mut parameters: Value) -> Self {
        let description = parameters.as_object_mut().and_then(|schema| schema.shift_remove("description"));
        let description = description.as_ref().and_then(Value::as_str).unwrap_or_default().to_owned();
        // A struct with no fields says no more than that it is an object.
        let is_bare =
            parameters.as_object().is_some_and(|schema| schema.keys().all(|key| key == "type" || key == "title"));
        if is_bare && parameters["type"] == "object" {
            parameters = json!({ "type": "object", "properties": {}, "required": [], "additionalProperties": false });
        }
        Self { name: name.into(), description, parameters }
    }

    pub(crate) fn fault(&self) -> Option<String> {
        let is_plain = |letter: char| letter.is_ascii_alphanumeric() || "_-".contains(letter);
        if !(1..=64).contains(&self.name.len()) || !self.name.chars().all(is_plain) {
            return Some(format!(
                "{:?} cannot name a tool; use up to 64 ASCII letters, digits, `_` and `-`",
                self.name
            ));
        }
        (self.parameters["type"] != "object")
            .then(|| format!("the arguments of the tool `{}` must be a struct with named fields", self.name))
    }
}

impl ToolCall {
    /// `arguments` is JSON as text. Nothing at all means no arguments.
    pub(crate) fn parse(id: &Value, name: &Value, arguments: &str) -> Self {
        let text = |value: &Value| value.as_str().unwrap_or_default().to_owned();
        let arguments = match arguments.trim() {
            "" => json!({}),
            given => serde_json::from_str(given).unwrap_or_else(|_| given.into()),
        };
        Self { id: text(id), name: text(name), arguments }
    }

    /// Its arguments as an `A`. The error names the field at fault, for the model to be [told](Self::error).
    pub fn arguments<A: DeserializeOwned>(&self) -> Result<A, String> {
        tidegate_engine::json::decode("arguments", &self.arguments).map_err(|error| error.to_string())
    }

    /// The message that gives the model what the tool returned: text, or a JSON value.
    pub fn result(&self, output: impl ToString) -> Message {
        Message { tool_call_id: Some(self.id.clone()), ..Message::new(Speaker::Tool, output.to_string()) }
    }

    /// The message that tells the model why the tool was not called, or failed.
    pub fn error(&self, reason: impl ToString) -> Message {
        Message { is_error: true, ..self.result(reason) }
    }

    /// Its arguments for a protocol that takes nothing but an object.
    pub(crate) fn object(&self) -> Value {
        if self.arguments.is_object() { self.arguments.clone() } else { json!({}) }
    }
}

/// An id that every provider takes, Mistral's nine letters or digits being the narrowest rule.
pub(crate) fn portable_id(seed: &str) -> String {
    hex::encode(Sha256::digest(seed))[..9].to_owned()
}

/// What every provider would refuse a conversation for.
pub(crate) fn fault_of(messages: &[Message]) -> Option<String> {
    let mut open: Vec<&ToolCall> = Vec::new();
    for message in messages {
        match open.iter().position(|call| Some(&call.id) == message.tool_call_id.as_ref()) {
            Some(place) => drop(open.remove(place)),
            None if message.role == Speaker::Tool => {
                return Some(
                    "a tool's result answers no open call; put each result once, right after its call".to_owned(),
                );
            }
            None if open.is_empty() => open.extend(&message.tool_calls),
            None => break,
        }
    }
    match open.first() {
        Some(call) => Some(format!("the call of `{}` has no result; add its `result` or its `error` first", call.name)),
        None if messages.iter().all(|message| message.role == Speaker::System) => {
            Some("the conversation is empty; begin it with `Message::user`".to_owned())
        }
        None => None,
    }
}
