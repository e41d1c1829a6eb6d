//! The prompts and the models that a backtest tries in place of the usual ones.

use serde_json::Value;
use tidegate_engine::sandbox::Sandbox;

/// Among the roles of a change, it stands for each that is not named.
const EVERY_ROLE: &str = "*";

/// The template that the backtest tries for the prompt `name`.
pub(crate) fn template<'a>(sandbox: &'a Sandbox, name: &str) -> Option<&'a str> {
    sandbox.terms.change["prompts"][name].as_str()
}

/// The chain that it tries for `role`. A rehearsal tries none, since it takes every answer from the record.
pub(crate) fn chain<'a>(sandbox: &'a Sandbox, role: &str) -> Option<&'a str> {
    let models = &sandbox.terms.change["models"];
    models.get(role).or(models.get(EVERY_ROLE)).and_then(Value::as_str).filter(|_| !sandbox.is_rehearsal)
}

pub(crate) fn tries_models(sandbox: &Sandbox) -> bool {
    sandbox.terms.change["models"].as_object().is_some_and(|models| !models.is_empty())
}

/// Whether the originals' prompts stand where the backtest tries no other. Those of another version may not render.
pub(crate) fn keeps_prompts(sandbox: &Sandbox) -> bool {
    sandbox.terms.change["version"].is_null()
}
