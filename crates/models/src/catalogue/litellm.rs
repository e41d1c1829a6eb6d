//! From LiteLLM's table to ours.

use std::collections::BTreeMap;

use chrono::{NaiveDate, TimeDelta};
use serde_json::{Map, Value};

use crate::facts::{Effort, LongContext, ModelFacts};

/// Its names of providers, and ours. OpenRouter is left out, since it reports each call's cost and routes to dearer hosts.
const PROVIDERS: [(&str, &str); 10] = [
    ("openai", "openai"),
    ("anthropic", "anthropic"),
    ("gemini", "gemini"),
    ("azure", "azure"),
    ("bedrock_mantle", "bedrock"),
    ("vertex_ai-language-models", "vertex"),
    ("vertex_ai-anthropic_models", "vertex"),
    ("mistral", "mistral"),
    ("deepseek", "deepseek"),
    ("groq", "groq"),
];
/// A model that has been gone for longer keeps only its date and its successor.
const FORGOTTEN_AFTER: TimeDelta = TimeDelta::days(90);

pub(super) fn convert(table: &Map<String, Value>, today: NaiveDate) -> BTreeMap<String, ModelFacts> {
    let mut entries = Vec::from_iter(table.iter().filter_map(|(key, entry)| Some((key, name(key, entry)?, entry))));
    // Where a model stands with and without its provider's prefix, the prefixed entry is the one that is kept up.
    entries.sort_by_key(|(key, ..)| key.contains('/'));
    let convert = |(_, name, entry): (_, String, &Value)| {
        let successor = entry["successor_model"].as_str().and_then(|key| self::name(key, table.get(key)?));
        let retires = entry["deprecation_date"].as_str().and_then(|day| day.parse().ok());
        let is_forgotten = retires.is_some_and(|day: NaiveDate| day + FORGOTTEN_AFTER < today);
        let facts = if is_forgotten { ModelFacts::default() } else { facts(&name, entry)? };
        Some((name, ModelFacts { retires, successor, ..facts })).filter(|(_, facts)| facts.fault().is_none())
    };
    entries.into_iter().filter_map(convert).collect()
}

fn name(key: &str, entry: &Value) -> Option<String> {
    let (theirs, ours) = PROVIDERS.iter().find(|(theirs, _)| entry["litellm_provider"] == *theirs)?;
    let model = key.split_once('/').filter(|(prefix, _)| theirs.starts_with(prefix)).map_or(key, |(_, model)| model);
    // Only Groq has a slash in its models' names; elsewhere one marks a region's price.
    let is_plain = !model.starts_with("ft:") && (*ours == "groq" || !model.contains('/'));
    let is_text = matches!(entry["mode"].as_str()?, "chat" | "responses" | "embedding");
    (is_plain && is_text).then(|| format!("{ours}/{model}"))
}

fn facts(name: &str, entry: &Value) -> Option<ModelFacts> {
    let price = |key: &str| Some((entry[key].as_f64()? * 1e12).round() / 1e6);
    let size = |key: &str| entry[key].as_f64().filter(|size| *size >= 1.0).map(|size| size as u32);
    let only = |wanted: bool, key: &str| entry[key].as_bool().filter(|flag| *flag == wanted);
    let (input_price, output_price) = (price("input_cost_per_token")?, price("output_cost_per_token"));
    let sized = ModelFacts {
        input_price: Some(input_price),
        context_tokens: size("max_input_tokens"),
        ..ModelFacts::default()
    };
    if entry["mode"] == "embedding" {
        return Some(ModelFacts { output_price: Some(0.0), ..sized });
    }
    let thresholds = entry.as_object()?.keys().filter_map(|key| {
        key.strip_prefix("input_cost_per_token_above_")?.strip_suffix("k_tokens")?.parse::<u16>().ok()
    });
    let long_context = thresholds.min().and_then(|thousands| {
        let price = |key: &str| price(&format!("{key}_above_{thousands}k_tokens"));
        Some(LongContext {
            above_tokens: u32::from(thousands) * 1000,
            input_price: price("input_cost_per_token")?,
            output_price: price("output_cost_per_token").or(output_price)?,
            cached_input_price: price("cache_read_input_token_cost"),
            cache_write_price: price("cache_creation_input_token_cost"),
        })
    });
    let (is_claude, efforts) = (name.contains("claude"), efforts(name, entry));
    let is_budgeted = is_claude && entry["supports_adaptive_thinking"] != true || name.contains("gemini-2.5");
    let is_openais = name.starts_with("openai/") || name.starts_with("azure/");
    let takes_temperature = match entry["supports_sampling_params"].as_bool() {
        None if is_openais && !efforts.is_empty() => Some(false),
        stated => stated,
    };
    Some(ModelFacts {
        output_price: Some(output_price?),
        cached_input_price: price("cache_read_input_token_cost"),
        cache_write_price: price("cache_creation_input_token_cost"),
        reasoning_price: price("output_cost_per_reasoning_token").filter(|price| Some(*price) != output_price),
        long_context,
        max_output_tokens: size("max_output_tokens"),
        takes_thinking_budget: (is_budgeted && !efforts.is_empty()).then_some(true),
        efforts: Some(efforts),
        takes_temperature,
        takes_schema: only(false, "supports_response_schema")
            .or(only(false, "supports_native_structured_output").filter(|_| is_claude)),
        takes_tools: only(false, "supports_function_calling"),
        takes_cache_marks: only(true, "supports_prompt_cache_breakpoint"),
        ..sized
    })
}

fn efforts(name: &str, entry: &Value) -> Vec<Effort> {
    if let Ok(listed) = serde_json::from_value(entry["reasoning_effort_levels"].clone()) {
        return listed;
    }
    let has =
        |level: &str, usually: bool| entry[format!("supports_{level}_reasoning_effort")].as_bool().unwrap_or(usually);
    let can_stop = name.starts_with("deepseek/") || name.contains("claude") && entry["thinking_always_on"] != true;
    let levels = [
        (Effort::None, has("none", can_stop)),
        (Effort::Minimal, has("minimal", false)),
        (Effort::Low, has("low", true)),
        (Effort::Medium, true),
        (Effort::High, true),
        (Effort::XHigh, has("xhigh", false)),
        (Effort::Max, has("max", false)),
    ];
    levels
        .into_iter()
        .filter(|(_, is_had)| *is_had && entry["supports_reasoning"] == true)
        .map(|(level, _)| level)
        .collect()
}
