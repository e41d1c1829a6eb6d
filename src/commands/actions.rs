//! Which gates take a word such as `approve` as their decision.

use serde_json::Value;
use tidegate_engine::{runs::GateVisit, spend::BUDGET_GATE};

/// Any other gate might take `{"action": "reject"}` too, as a value that is true or as one with all its defaults.
pub fn takes_an_action(gate: &GateVisit) -> bool {
    gate.decision_schema.as_ref().is_some_and(|schema| names_an_action(schema, schema, 0))
}

fn names_an_action(root: &Value, schema: &Value, depth: usize) -> bool {
    let referred = schema["$ref"].as_str().and_then(|target| root.pointer(target.strip_prefix('#')?));
    let forms = ["oneOf", "anyOf", "allOf"].into_iter().filter_map(|keyword| schema[keyword].as_array()).flatten();
    schema["properties"].get("action").is_some()
        || (depth < 4 && forms.chain(referred).any(|form| names_an_action(root, form, depth + 1)))
}

/// What to show after `decide GATE` in a hint.
pub fn sample_decision(gate: &GateVisit) -> &'static str {
    match gate.name.as_str() {
        BUDGET_GATE if gate.payload["budget"]["usd"].is_null() => "raise --tokens N",
        BUDGET_GATE => "raise --usd AMOUNT",
        _ if takes_an_action(gate) => "approve",
        _ => "JSON",
    }
}
