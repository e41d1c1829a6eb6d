//! The model and the temperature that a prompt was written for.
//!
//! They stand in a comment on its first line, so its hash, a run's record of it and its local copy all hold them.
//! Nothing else is taken from a manifest's model, which can name its own address and secrets.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::PromptVersion;

/// The model that a prompt was written for.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Wish {
    /// Its name, usually without a provider.
    pub model: String,
    /// The temperature to ask it at.
    pub temperature: Option<f64>,
}

impl PromptVersion {
    /// What a first line like `{# {"model": "NAME", "temperature": 0.3} #}` asks for.
    pub fn wish(&self) -> Option<Wish> {
        let wish: Wish = serde_json::from_str(self.source.strip_prefix("{#")?.split_once("#}")?.0).ok()?;
        Some(Wish { temperature: wish.temperature.filter(|value| (0.0..=2.0).contains(value)), ..wish })
    }
}

/// That line for a LangChain manifest; empty if it names no model.
pub(super) fn first_line(manifest: &Value) -> String {
    let last = &manifest["kwargs"]["last"]["kwargs"];
    // What was bound to a model outranks the model's own settings.
    let layers = [&last["kwargs"], &last["bound"]["kwargs"], last];
    let name = layers.iter().flat_map(|layer| ["model", "model_name", "modelName"].map(|key| layer[key].as_str()));
    let Some(name) = name.flatten().next() else { return String::new() };
    let wish = Wish {
        // A `#` could end the comment.
        model: name.trim_start_matches("models/").replace('#', ""),
        temperature: layers.iter().find_map(|layer| layer["temperature"].as_f64()),
    };
    format!("{{# {} #}}\n", serde_json::json!(wish))
}
