//! The four ways to speak to a chat model. Requests and events are plain JSON, since servers differ from any strict types.

mod chat;
mod gemini;
mod messages;
mod responses;

use std::collections::BTreeSet;

use serde::Deserialize;
use serde_json::Value;

use crate::{
    exchange::{
        failure::Feature,
        message::{Message, Speaker, ToolCall},
        received::Received,
        request::{Request, saturated},
    },
    facts::{Effort, ModelFacts},
};

pub(crate) use messages::ANTHROPIC_VERSION;

/// The protocol that a provider is spoken to in.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Protocol {
    /// Chat completions, which compatible servers have.
    Chat,
    /// OpenAI's Responses API.
    Responses,
    /// Anthropic's Messages API.
    Messages,
    /// Gemini's `generateContent`.
    Gemini,
}

pub(crate) trait Codec: Send + Sync {
    /// The body of a streamed request.
    fn body(&self, asked: &Asked<'_>) -> Value;

    /// Takes in one event of the stream. Errors never get here.
    fn read(&self, event: &Value, received: &mut Received);

    /// The tool calls in a finished answer's parts, and the form in which the answer is to be sent back.
    fn close(&self, parts: Vec<Value>) -> (Vec<ToolCall>, Value);
}

impl Protocol {
    pub(crate) fn codec(self) -> &'static dyn Codec {
        match self {
            Self::Chat => &chat::ChatCompletions,
            Self::Responses => &responses::Responses,
            Self::Messages => &messages::Messages,
            Self::Gemini => &gemini::Gemini,
        }
    }
}

/// A request that holds only what this model takes, with all that a protocol needs to know of the model.
pub(crate) struct Asked<'a> {
    pub request: Request,
    /// Whether the answer is held to JSON of any shape, where it cannot be held to the schema.
    pub is_json_mode: bool,
    pub model: &'a str,
    /// Whose native parts it can read.
    pub owner: &'a str,
    pub facts: &'a ModelFacts,
    pub dialect: Dialect,
    pub without: BTreeSet<Feature>,
}

/// Where a server departs from its protocol in a way that no refusal would teach.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Dialect {
    Plain,
    /// OpenAI itself, or on Azure.
    OpenAi,
    OpenRouter,
    Mistral,
    DeepSeek,
    Vertex,
}

impl Asked<'_> {
    fn takes(&self, feature: Feature) -> bool {
        !self.without.contains(&feature)
    }

    /// All system messages as one, for a protocol that keeps them apart from the conversation.
    fn system(&self) -> Option<String> {
        let all = self.request.messages.iter().filter(|message| message.role == Speaker::System);
        Some(Vec::from_iter(all.map(Message::text)).join("\n\n")).filter(|text| !text.trim().is_empty())
    }

    /// The other messages, with those of one side together: the results of parallel calls must come in one turn.
    fn turns(&self) -> Vec<(bool, Vec<&Message>)> {
        let said = Vec::from_iter(self.request.messages.iter().filter(|message| message.role != Speaker::System));
        let is_models = |message: &Message| message.role == Speaker::Assistant;
        said.chunk_by(|one, next| is_models(one) == is_models(next))
            .map(|turn| (is_models(turn[0]), turn.to_vec()))
            .collect()
    }

    /// The effort as tokens, for a model that takes it so. Half of the room stays for the answer.
    fn thinking_budget(&self) -> Option<u32> {
        let wanted = match self.request.effort.filter(|_| self.facts.takes_thinking_budget == Some(true))? {
            Effort::None => 0,
            Effort::Minimal => 1024,
            Effort::Low => 2048,
            Effort::Medium => 8192,
            Effort::High | Effort::XHigh | Effort::Max => 16_384,
        };
        Some(self.request.max_tokens.map_or(wanted, |room| wanted.min(room / 2)))
    }
}

fn count(value: &Value) -> u32 {
    saturated(value.as_u64().unwrap_or_default())
}

fn items(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

/// Sets `field` if there is a value for it. Gemini and Mistral refuse a field that they do not know, so none is sent idly.
fn put(body: &mut Value, field: &str, value: Option<impl serde::Serialize>) {
    if let Some(value) = value {
        body[field] = serde_json::json!(value);
    }
}

/// A tool's result, for a protocol that has no flag for an error.
fn result_text(message: &Message) -> String {
    if message.is_error { format!("Error: {}", message.content) } else { message.content.clone() }
}
