//! What a call to a paid service used.

use std::time::Duration;

use schemars::JsonSchema;
use serde::Serialize;
use serde_json::{Map, Value};

/// What one call to a paid service used.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct Usage {
    /// Who was called, such as `openai/gpt-6.1-terra`.
    pub service: String,
    /// Tokens sent.
    pub input_tokens: u32,
    /// Tokens received.
    pub output_tokens: u32,
    /// The price, if it is known.
    pub cost_usd: Option<f64>,
    /// Whether the service did not say, so that the figures are the caller's guess.
    pub is_estimate: bool,
    /// How long it took.
    pub duration: Option<Duration>,
    /// Whatever else to keep with it, such as the messages and the answer.
    pub detail: Map<String, Value>,
}

impl Usage {
    /// A call to `service`, with no tokens and an unknown price.
    pub fn of(service: impl Into<String>) -> Self {
        Self { service: service.into(), ..Self::default() }
    }
}

/// How far a [`Call`]'s figures can be trusted.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, JsonSchema, tidegate_derive::Column)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum CallState {
    /// It is in flight. Under a budget, the figures are its worst case.
    Reserved,
    /// It ended without saying what it used.
    Estimated,
    /// The service said so.
    Reported,
}
