//! What has arrived of an answer. A call that fails, or is dropped halfway, has still used this much.

use std::{collections::BTreeMap, time::Instant};

use serde_json::Value;

use super::{
    request::{estimate, saturated},
    secret::Secret,
};
use crate::facts::Tokens;

#[derive(Default)]
pub(crate) struct Received {
    /// All that came as text, with any reasoning that is marked inside it.
    pub text: String,
    /// The answer in the protocol's own form, by the provider's index.
    pub parts: BTreeMap<u64, Value>,
    /// How many bytes `parts` has taken in.
    pub kept: usize,
    /// A guess at the tokens that came apart from the text: reasoning, and tools' arguments.
    pub other_tokens: usize,
    pub refusal: String,
    /// With the provider's own word for it.
    pub ending: Option<(Ending, String)>,
    pub counted: Option<Tokens>,
    /// Some protocols count as they go, and a stream that breaks leaves the count short.
    pub is_counted_in_full: bool,
    /// The price, where the provider says it.
    pub cost: Option<f64>,
    /// The model that answered, by the provider's own name for it.
    pub model: Option<String>,
    /// Whether the server is known to drop what does not fit its context, and not to say so.
    pub may_have_dropped_input: bool,
    pub answered_at: Option<Instant>,
    /// How many bytes watchers have had.
    pub streamed: usize,
    pub secret: Secret,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Ending {
    Finished,
    OutOfRoom,
    ContextFull,
    Filtered,
    /// The model wrote a tool call or a typed answer that its provider could not read.
    Malformed,
    Failed,
    Unknown,
}

impl Received {
    pub fn say(&mut self, text: &Value) {
        self.text.push_str(&tidegate_engine::json::clean_text(text.as_str().unwrap_or_default()));
    }

    /// Counts `text`, which is billed but is no part of the answer's text.
    pub fn note(&mut self, text: &Value) {
        self.other_tokens += estimate(text.as_str().unwrap_or_default());
    }

    pub fn keep(&mut self, index: u64, part: Value) {
        self.kept += part.to_string().len();
        self.parts.insert(index, part);
    }

    /// Adds `more` to the text in `field` of the part `index`, if that part has begun.
    pub fn extend(&mut self, index: u64, field: &str, more: &Value) {
        let (Some(Value::Object(part)), Some(more)) = (self.parts.get_mut(&index), more.as_str()) else { return };
        self.kept += more.len();
        match part.entry(field).or_insert(Value::Null) {
            Value::String(text) => text.push_str(more),
            unset => *unset = more.into(),
        }
    }

    pub fn next_index(&self) -> u64 {
        self.parts.last_key_value().map_or(0, |(index, _)| index.saturating_add(1))
    }

    pub fn end(&mut self, reason: &Value, sort: fn(&str) -> Ending) {
        if let Some(reason) = reason.as_str().filter(|reason| !reason.is_empty()) {
            self.ending = Some((sort(reason), reason.chars().take(80).collect()));
        }
    }

    pub fn name(&mut self, model: &Value) {
        if self.model.is_none() {
            self.model =
                model.as_str().filter(|model| !model.is_empty()).map(|model| model.chars().take(200).collect());
        }
    }

    /// A request that was turned away, or never arrived, costs nothing.
    pub fn count_as_free(&mut self) {
        (self.counted, self.is_counted_in_full, self.cost) = (Some(Tokens::default()), true, Some(0.0));
    }

    pub fn estimated_output(&self) -> u32 {
        saturated(estimate(&self.text) + self.other_tokens)
    }
}
