//! What a backtest needs to know of the program's models and workflows.

use futures::future::BoxFuture;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::Value;
use tidegate_engine::{StepContext, StepResult};

/// The program's models. A `chain` is written as in the config, and an error is a cause with its remedy.
pub trait Gateway: Send + Sync + 'static {
    /// The workflows whose code has no effect but through its context.
    fn trusted(&self) -> Vec<String>;

    /// The roles that `workflow` asks, if they are known.
    fn roles(&self, workflow: &str) -> Option<Vec<String>>;

    /// Checks at no cost that `chain` can be called.
    fn check_model<'a>(&'a self, chain: &'a str) -> BoxFuture<'a, Result<(), String>>;

    /// What `chain` charges for so many tokens, if its price is known.
    fn cost(&self, chain: &str, input_tokens: u32, output_tokens: u32) -> Option<f64>;

    /// The hash that the ledger would give the template, if it is a valid one.
    fn prompt_hash(&self, name: &str, source: &str) -> Result<String, String>;

    /// Asks `chain` which of two texts it prefers.
    fn prefer<'a>(
        &'a self,
        ctx: &'a StepContext,
        chain: &'a str,
        instructions: &'a str,
        question: Value,
    ) -> BoxFuture<'a, StepResult<Preference>>;
}

/// A judge's answer.
#[derive(Deserialize, JsonSchema)]
pub struct Preference {
    /// One or two sentences.
    pub(crate) reason: String,
    pub(crate) better: Choice,
}

#[derive(Clone, Copy, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[schemars(inline)]
pub(crate) enum Choice {
    First,
    Second,
    Neither,
}
