//! Chat completions, in the dialects of the servers that copy it.

use serde_json::{Map, Value, json};

use super::{Asked, Codec, Dialect, count, items, put, result_text};
use crate::{
    exchange::{
        failure::Feature,
        message::{Message, Speaker, ToolCall, portable_id},
        received::{Ending, Received},
        schema,
    },
    facts::{Effort, Tokens},
};

/// The part that holds the reasoning. Tool calls come before it, under their own index.
const REASONING: u64 = u64::MAX;

pub(super) struct ChatCompletions;

impl Codec for ChatCompletions {
    fn body(&self, asked: &Asked<'_>) -> Value {
        let request = &asked.request;
        let messages: Value = request.messages.iter().map(|message| encode(message, asked)).collect();
        let mut body = json!({ "model": asked.model, "messages": messages, "stream": true });
        put(&mut body, "stream_options", asked.takes(Feature::UsageOption).then(|| json!({ "include_usage": true })));
        put(&mut body, "temperature", request.temperature);
        // OpenAI's reasoning models refuse the old name, and Ollama ignores the new one. Only a refusal can be learnt from.
        let has_new_name = (asked.dialect == Dialect::OpenAi) == asked.takes(Feature::CapName);
        put(&mut body, if has_new_name { "max_completion_tokens" } else { "max_tokens" }, request.max_tokens);
        match (asked.dialect, request.effort) {
            (Dialect::OpenRouter, Some(effort)) => body["reasoning"] = json!({ "effort": effort }),
            (Dialect::DeepSeek, Some(Effort::None)) => body["thinking"] = json!({ "type": "disabled" }),
            (_, effort) => put(&mut body, "reasoning_effort", effort),
        }
        if let Some(schema) = &request.schema {
            let format = json!({ "name": schema::name(schema), "strict": schema::is_strict(schema), "schema": schema::for_openai(schema) });
            body["response_format"] = json!({ "type": "json_schema", "json_schema": format });
            // Or it may route to a host that drops the schema.
            put(
                &mut body,
                "provider",
                (asked.dialect == Dialect::OpenRouter).then(|| json!({ "require_parameters": true })),
            );
        } else if asked.is_json_mode {
            body["response_format"] = json!({ "type": "json_object" });
        }
        let tools = request.tools.iter().map(|tool| {
            let mut function =
                json!({ "name": tool.name, "description": tool.description, "parameters": schema::for_openai(&tool.parameters) });
            put(&mut function, "strict", (asked.takes(Feature::StrictTools) && schema::is_strict(&tool.parameters)).then_some(true));
            json!({ "type": "function", "function": function })
        });
        put(&mut body, "tools", (!request.tools.is_empty()).then(|| Value::from_iter(tools)));
        body
    }

    fn read(&self, chunk: &Value, received: &mut Received) {
        let choice = &chunk["choices"][0];
        let said = choice.get("delta").unwrap_or(&choice["message"]);
        received.name(&chunk["model"]);
        received.may_have_dropped_input |= chunk["system_fingerprint"] == "fp_ollama";
        received.say(&said["content"]);
        // Mistral gives a list, with its thinking as items of another type.
        for item in items(&said["content"]) {
            match item["type"].as_str() {
                Some("text") => received.say(&item["text"]),
                _ => items(&item["thinking"]).iter().for_each(|thought| received.note(&thought["text"])),
            }
        }
        read_reasoning(said, received);
        items(&said["tool_calls"]).iter().for_each(|call| read_call(call, received));
        received.refusal.push_str(said["refusal"].as_str().unwrap_or_default());
        received.end(&choice["finish_reason"], ending);

        let usage = [&chunk["usage"], &chunk["x_groq"]["usage"], &choice["usage"]];
        if let Some(usage) =
            usage.into_iter().find(|usage| usage["completion_tokens"].is_u64() || usage["total_tokens"].is_u64())
        {
            let (input, details) = (count(&usage["prompt_tokens"]), &usage["prompt_tokens_details"]);
            received.counted = Some(Tokens {
                input,
                cached: count(&details["cached_tokens"]).max(count(&usage["prompt_cache_hit_tokens"])),
                written: count(&details["cache_write_tokens"]),
                // Gemini leaves the tokens of its thinking, which are billed as output, out of the completion's.
                output: count(&usage["completion_tokens"]).max(count(&usage["total_tokens"]).saturating_sub(input)),
                reasoning: count(&usage["completion_tokens_details"]["reasoning_tokens"]),
            });
            (received.cost, received.is_counted_in_full) = (usage["cost"].as_f64(), received.ending.is_some());
        }
    }

    fn close(&self, parts: Vec<Value>) -> (Vec<ToolCall>, Value) {
        let (calls, reasoning): (Vec<_>, Vec<_>) = parts.into_iter().partition(|part| part.get("arguments").is_some());
        let mut native = reasoning.into_iter().next().unwrap_or_else(|| json!({}));
        native["extra_content"] = calls.iter().map(|call| call["extra_content"].clone()).collect();
        let parse =
            |call: &Value| ToolCall::parse(&call["id"], &call["name"], call["arguments"].as_str().unwrap_or_default());
        (calls.iter().map(parse).collect(), native)
    }
}

fn encode(message: &Message, asked: &Asked<'_>) -> Value {
    let id = |id: &str| match asked.dialect {
        Dialect::Mistral if id.len() != 9 || !id.bytes().all(|byte| byte.is_ascii_alphanumeric()) => portable_id(id),
        // OpenAI takes no longer one.
        _ if id.len() > 40 => portable_id(id),
        _ => id.to_owned(),
    };
    let mut encoded = json!({ "role": message.role, "content": result_text(message) });
    put(&mut encoded, "tool_call_id", message.tool_call_id.as_deref().map(id));
    let native = message.native_to(asked.owner).unwrap_or_default();
    if asked.dialect == Dialect::DeepSeek && message.role == Speaker::Assistant && !asked.request.tools.is_empty() {
        // It refuses a conversation with tools in which any of its turns lacks the field.
        encoded["reasoning_content"] = native["reasoning_content"].as_str().unwrap_or(" ").into();
    }
    if !message.tool_calls.is_empty() {
        let calls = message.tool_calls.iter().enumerate().map(|(place, call)| {
            let function = json!({ "name": call.name, "arguments": call.object().to_string() });
            let mut call = json!({ "id": id(&call.id), "type": "function", "function": function });
            put(&mut call, "extra_content", native["extra_content"][place].as_object());
            call
        });
        encoded["tool_calls"] = calls.collect();
        put(&mut encoded, "reasoning_content", native.get("reasoning_content"));
        put(&mut encoded, "reasoning_details", native.get("reasoning_details"));
    }
    encoded
}

/// DeepSeek and llama.cpp want `reasoning_content` back with a tool call, and OpenRouter `reasoning_details`.
fn read_reasoning(said: &Value, received: &mut Received) {
    let (text, details) = (&said["reasoning_content"], items(&said["reasoning_details"]));
    received.note(if text.is_string() { text } else { &said["reasoning"] });
    if text.is_string() || !details.is_empty() {
        received.parts.entry(REASONING).or_insert_with(|| Map::new().into());
        received.extend(REASONING, "reasoning_content", text);
    }
    for detail in details {
        received.kept += detail.to_string().len();
        match received.parts.get_mut(&REASONING).map(|part| &mut part["reasoning_details"]) {
            Some(Value::Array(kept)) => kept.push(detail.clone()),
            Some(unset) => *unset = json!([detail]),
            None => {}
        }
    }
}

/// Some servers give no index, and some give every call the index 0. A new id or a name then begins the next call.
fn read_call(piece: &Value, received: &mut Received) {
    let (function, id) = (&piece["function"], piece["id"].as_str().filter(|id| !id.is_empty()));
    let has_name = function["name"].as_str().is_some_and(|name| !name.is_empty());
    let begun = received.parts.range(..REASONING).rev().find(|(_, call)| match (id, piece["index"].as_u64()) {
        (Some(id), _) => call["id"] == id,
        (None, Some(index)) => call["index"] == index && !(has_name && is_whole(&call["arguments"])),
        (None, None) => !has_name,
    });
    let place = begun.map(|(place, _)| *place).unwrap_or_else(|| {
        let place = received.parts.range(..REASONING).next_back().map_or(0, |(last, _)| last + 1);
        let call =
            json!({ "id": id, "index": piece["index"], "arguments": "", "extra_content": piece["extra_content"] });
        received.keep(place, call);
        place
    });
    if received.parts[&place].get("name").is_none() && has_name {
        received.extend(place, "name", &function["name"]);
    }
    // llama.cpp has given the arguments as an object.
    let arguments = &function["arguments"];
    let arguments = if arguments.is_object() { &arguments.to_string().into() } else { arguments };
    received.note(arguments);
    received.extend(place, "arguments", arguments);
}

fn is_whole(arguments: &Value) -> bool {
    arguments
        .as_str()
        .is_some_and(|text| text.ends_with('}') && serde_json::from_str::<serde::de::IgnoredAny>(text).is_ok())
}

fn ending(reason: &str) -> Ending {
    match reason.to_ascii_lowercase().as_str() {
        "stop" | "tool_calls" | "eos" | "eos_token" | "end_turn" | "stop_sequence" => Ending::Finished,
        "length" | "max_tokens" => Ending::OutOfRoom,
        "model_length" | "model_context_window_exceeded" => Ending::ContextFull,
        "error" | "abort" | "insufficient_system_resource" => Ending::Failed,
        reason if reason.contains("malformed") => Ending::Malformed,
        reason if reason.starts_with("content_filter") || reason == "refusal" => Ending::Filtered,
        _ => Ending::Unknown,
    }
}
