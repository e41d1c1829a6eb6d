mod builtin;
mod collections;
mod embeddings;
mod hosted;

use serde_json::Value;
use tidegate_models::Models;

fn models(settings: Value) -> Models {
    Models::new(&serde_json::from_value(settings).unwrap()).unwrap()
}

#[derive(Debug, serde::Serialize, serde::Deserialize, schemars::JsonSchema)]
struct Fact {
    city: String,
    is_capital: bool,
}
