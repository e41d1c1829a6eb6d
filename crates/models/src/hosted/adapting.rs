//! Making a request into one that an endpoint takes, by what is known of the model and what it has refused.

use std::{
    collections::BTreeSet,
    hash::{DefaultHasher, Hash, Hasher},
};

use serde_json::Value;

use crate::{
    exchange::{
        failure::Feature,
        message::{Message, Speaker},
        request::Request,
        schema,
    },
    facts::{Effort, ModelFacts},
    protocols::{Asked, Protocol},
    providers::{Endpoint, refusal::Refusal},
};

/// The words by which a refusal points at each feature, in lower case.
const MARKS: [(Feature, &[&str]); 9] = [
    (Feature::CapName, &["max_completion_tokens", "'max_tokens' is not supported"]),
    (Feature::Temperature, &["temperature", "requested parameters"]),
    (Feature::UsageOption, &["stream_options", "include_usage"]),
    (Feature::CacheMarks, &["cache_control", "prompt_cache"]),
    (Feature::SystemRole, &["system role", "system message", "developer instruction", "roles must alternate"]),
    (Feature::Effort, &["effort", "thinking", "reasoning", "requested parameters"]),
    (
        Feature::Schemas,
        &[
            "schema",
            "response_format",
            "response format",
            "output_config",
            "text.format",
            "mime type",
            "json mode",
            "grammar",
            "requested parameters",
        ],
    ),
    (Feature::JsonMode, &["json_object", "response_format", "response format", "json mode"]),
    (Feature::StrictTools, &["strict", "schema", "grammar"]),
];

pub(super) fn adapt<'a>(
    endpoint: &'a Endpoint,
    owner: &'a str,
    facts: &'a ModelFacts,
    mut request: Request,
    without: BTreeSet<Feature>,
) -> Asked<'a> {
    let takes = |feature| !without.contains(&feature);
    request.effort = request.effort.and_then(|effort| facts.nearest_effort(effort)).filter(|_| takes(Feature::Effort));
    // OpenAI's reasoning models take one while they do not reason.
    let may_take = facts.takes_temperature != Some(false)
        || endpoint.protocol == Protocol::Responses && request.effort == Some(Effort::None);
    request.temperature = request.temperature.filter(|_| may_take && takes(Feature::Temperature));

    let mut is_json_mode = false;
    if let Some(schema) = request.schema.take() {
        let can_hold = match endpoint.protocol {
            // Anthropic's compatible layer ignores a schema.
            Protocol::Chat => schema["type"] == "object" && endpoint.preset.protocol != Protocol::Messages,
            Protocol::Responses => schema["type"] == "object",
            Protocol::Messages => schema::is_strict(&schema),
            Protocol::Gemini => true,
        };
        let is_held = can_hold && facts.takes_schema != Some(false) && takes(Feature::Schemas) && takes(only(&schema));
        // A local server's schema only constrains the sampling, and the model would not see it.
        if !is_held || endpoint.preset.is_local() {
            demand(&mut request.messages, &schema);
        }
        is_json_mode = !is_held && can_hold && takes(Feature::JsonMode);
        request.schema = is_held.then_some(schema);
    }
    if !takes(Feature::SystemRole) {
        fold_system(&mut request.messages);
    }
    Asked { request, is_json_mode, model: &endpoint.model, owner, facts, dialect: endpoint.dialect, without }
}

/// The features that `refusal` may be about, likeliest first.
pub(super) fn suspects(refusal: &Refusal, protocol: Protocol, schema: Option<&Value>) -> Vec<Feature> {
    let said = refusal.body.to_lowercase();
    let named = MARKS
        .into_iter()
        .filter(|(_, marks)| refusal.is_about_the_request() && marks.iter().any(|mark| said.contains(mark)));
    // An endpoint that has schemas, and refuses this one, is still sent the others.
    let has_schemas = protocol != Protocol::Chat || said.contains("invalid schema") || refusal.status == 500;
    let narrowed = |(feature, _)| match (feature, schema) {
        (Feature::Schemas, Some(schema)) if has_schemas => only(schema),
        _ => feature,
    };
    named.map(narrowed).collect()
}

fn only(schema: &Value) -> Feature {
    let mut hasher = DefaultHasher::new();
    schema.to_string().hash(&mut hasher);
    Feature::Schema(hasher.finish())
}

fn demand(messages: &mut Vec<Message>, schema: &Value) {
    let demand = format!("Answer with one JSON object, and nothing else, that fits this JSON Schema:\n{schema}");
    // Some chat templates take only one system message.
    match messages.first_mut().filter(|first| first.role == Speaker::System) {
        Some(system) => system.content = format!("{}\n\n{demand}", system.content),
        None => messages.insert(0, Message::system(demand)),
    }
}

fn fold_system(messages: &mut Vec<Message>) {
    let system =
        Vec::from_iter(messages.extract_if(.., |message| message.role == Speaker::System).map(|system| system.content));
    if let Some(first) = messages.iter_mut().find(|message| message.role == Speaker::User && !system.is_empty()) {
        first.content = format!("{}\n\n{}", system.join("\n\n"), first.content);
    }
}
