//! What a node asks, and its size in tokens without the provider's tokenizer.

use serde::Serialize;
use serde_json::{Value, json};

use super::message::{Message, Tool};
use crate::facts::Effort;

/// What a chat template adds around each message, and around the whole.
const TOKENS_PER_MESSAGE: usize = 16;
const TOKENS_PER_REQUEST: usize = 64;
/// The most that a provider's own instructions on tools or a schema add, which it bills as input.
pub(crate) const TOKENS_OF_INSTRUCTIONS: u32 = 800;

/// Its JSON is what a recorded answer is found by, so a new field must be left out while it is unset.
#[derive(Debug, Clone, Default, Serialize)]
pub(crate) struct Request {
    pub messages: Vec<Message>,
    pub temperature: Option<f64>,
    /// The JSON Schema of a typed answer.
    pub schema: Option<Value>,
    pub max_tokens: Option<u32>,
    pub wind_up_after_words: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub variant: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub effort: Option<Effort>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub tools: Vec<Tool>,
    /// Whether the answer joins a conversation that goes on, and so is sent again.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub is_turn: bool,
    #[serde(skip)]
    pub stream: bool,
}

/// A guess that errs on the high side for ordinary text. Prose takes about one token for four letters, and anything else far more.
pub(crate) fn estimate(text: &str) -> usize {
    let thirds = |letter: char| match letter {
        'a'..='z' | 'A'..='Z' | ' ' => 1,
        _ => 3 * letter.len_utf8().div_ceil(2),
    };
    text.chars().map(thirds).sum::<usize>().div_ceil(3)
}

pub(crate) fn saturated(count: impl TryInto<u32>) -> u32 {
    count.try_into().unwrap_or(u32::MAX)
}

impl Request {
    pub fn estimated_tokens(&self) -> u32 {
        // Reasoning that is sent back is mostly base64 of the text that is billed.
        self.size(estimate, |parts| parts.len() / 4)
    }

    /// No token is shorter than a byte.
    pub fn most_tokens(&self) -> u32 {
        let has_instructions = self.schema.is_some() || !self.tools.is_empty();
        self.size(str::len, str::len).saturating_add(if has_instructions { TOKENS_OF_INSTRUCTIONS } else { 0 })
    }

    fn size(&self, measure: fn(&str) -> usize, measure_native: fn(&str) -> usize) -> u32 {
        let of_message = |message: &Message| {
            let calls = message.tool_calls.iter().map(|call| measure(&json!(call).to_string())).sum::<usize>();
            let native = message.native.as_ref().map_or(0, |native| measure_native(&native.parts));
            (measure(&message.content) + calls).max(native) + TOKENS_PER_MESSAGE
        };
        let definitions = self.schema.iter().cloned().chain(self.tools.iter().map(|tool| json!(tool)));
        let definitions: usize = definitions.map(|definition| measure(&definition.to_string())).sum();
        saturated(TOKENS_PER_REQUEST + self.messages.iter().map(of_message).sum::<usize>() + definitions)
    }
}
