//! Anthropic's Messages API.

use serde_json::{Value, json};

use super::{Asked, Codec, Dialect, count, items, put};
use crate::{
    exchange::{
        failure::Feature,
        message::{Message, Speaker, ToolCall, portable_id},
        received::{Ending, Received},
        schema,
    },
    facts::Effort,
};

/// The version of the API that this speaks. It has no temperature.
pub(crate) const ANTHROPIC_VERSION: &str = "2026-10-21";
/// It refuses a lower budget for thinking.
const LEAST_THINKING: u32 = 1024;
/// Where a tool's arguments gather while they arrive in pieces.
const PIECES: &str = "partial_json";

pub(super) struct Messages;

impl Codec for Messages {
    fn body(&self, asked: &Asked<'_>) -> Value {
        let request = &asked.request;
        let cache = asked.takes(Feature::CacheMarks).then(|| json!({ "type": "ephemeral" }));
        let mut messages = Vec::from_iter(asked.turns().into_iter().map(|(is_models, turn)| {
            let content: Value = turn.into_iter().flat_map(|message| blocks(message, asked.owner)).collect();
            json!({ "role": if is_models { "assistant" } else { "user" }, "content": content })
        }));
        // Writing to the cache costs more, so a question that is asked once stays out of it.
        if let Some(last) = messages.last_mut().and_then(|turn| turn["content"].as_array_mut()?.last_mut()) {
            put(last, "cache_control", cache.as_ref().filter(|_| request.is_turn));
        }
        let mut body = json!({ "messages": messages, "max_tokens": request.max_tokens, "stream": true });
        match asked.dialect {
            Dialect::Vertex => body["anthropic_version"] = ANTHROPIC_VERSION.into(),
            _ => body["model"] = asked.model.into(),
        }
        if let Some(text) = asked.system() {
            body["system"] = json!([{ "type": "text", "text": text }]);
            put(&mut body["system"][0], "cache_control", cache);
        }
        // Thinking on a budget cannot go on from a tool call that has no thinking of this provider's before it.
        let last_turn = request.messages.iter().rfind(|message| message.role == Speaker::Assistant);
        let is_foreign =
            last_turn.is_some_and(|turn| !turn.tool_calls.is_empty() && turn.native_to(asked.owner).is_none());
        match (asked.thinking_budget(), request.effort) {
            (Some(tokens @ LEAST_THINKING..), _) if !is_foreign => {
                body["thinking"] = json!({ "type": "enabled", "budget_tokens": tokens });
            }
            (Some(_), _) | (_, None) => {}
            (None, Some(Effort::None)) => body["thinking"] = json!({ "type": "disabled" }),
            (None, Some(effort)) => {
                body["thinking"] = json!({ "type": "adaptive" });
                body["output_config"] = json!({ "effort": effort.max(Effort::Low) });
            }
        }
        if let Some(schema) = &request.schema {
            body["output_config"]["format"] = json!({ "type": "json_schema", "schema": schema::for_anthropic(schema) });
        }
        let tools = request.tools.iter().map(|tool| {
            let mut defined =
                json!({ "name": tool.name, "description": tool.description, "input_schema": tool.parameters });
            if asked.takes(Feature::StrictTools) && schema::is_strict(&tool.parameters) {
                (defined["input_schema"], defined["strict"]) = (schema::for_anthropic(&tool.parameters), true.into());
            }
            defined
        });
        put(&mut body, "tools", (!request.tools.is_empty()).then(|| Value::from_iter(tools)));
        body
    }

    fn read(&self, event: &Value, received: &mut Received) {
        let (index, delta) = (event["index"].as_u64().unwrap_or_default(), &event["delta"]);
        match (event["type"].as_str().unwrap_or_default(), delta["type"].as_str().unwrap_or_default()) {
            ("message_start", _) => {
                received.name(&event["message"]["model"]);
                read_usage(&event["message"]["usage"], received);
            }
            ("content_block_start", _) => begin(index, &event["content_block"], received),
            ("content_block_delta", "text_delta") => {
                received.say(&delta["text"]);
                received.extend(index, "text", &delta["text"]);
            }
            ("content_block_delta", "signature_delta") => received.extend(index, "signature", &delta["signature"]),
            ("content_block_delta", kind @ ("thinking_delta" | "input_json_delta")) => {
                let field = if kind == "thinking_delta" { "thinking" } else { PIECES };
                received.note(&delta[field]);
                received.extend(index, field, &delta[field]);
            }
            ("message_delta", _) => finish(delta, &event["usage"], received),
            // A server that does not stream gives the message alone.
            ("message", _) => {
                received.name(&event["model"]);
                items(&event["content"]).iter().zip(0..).for_each(|(block, index)| begin(index, block, received));
                finish(event, &event["usage"], received);
            }
            _ => {}
        }
    }

    fn close(&self, mut parts: Vec<Value>) -> (Vec<ToolCall>, Value) {
        parts.retain(|block| block.is_object() && !block["text"].as_str().is_some_and(|text| text.trim().is_empty()));
        let mut calls = Vec::new();
        for block in parts.iter_mut().filter(|block| block["type"] == "tool_use") {
            let pieces = block.as_object_mut().and_then(|block| block.shift_remove(PIECES));
            let whole = block["input"].to_string();
            let call = ToolCall::parse(
                &block["id"],
                &block["name"],
                pieces.as_ref().and_then(Value::as_str).unwrap_or(&whole),
            );
            block["input"] = call.object();
            calls.push(call);
        }
        (calls, parts.into())
    }
}

fn blocks(message: &Message, owner: &str) -> Vec<Value> {
    if let Some(Value::Array(blocks)) = message.native_to(owner) {
        return blocks;
    }
    let id = |id: &str| match id.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_-".contains(&byte)) {
        true => id.to_owned(),
        false => portable_id(id),
    };
    if let Some(call) = &message.tool_call_id {
        return vec![
            json!({ "type": "tool_result", "tool_use_id": id(call), "content": message.content, "is_error": message.is_error }),
        ];
    }
    // It refuses a block of blank text.
    let text = (!message.content.trim().is_empty()).then(|| json!({ "type": "text", "text": message.content }));
    let calls = message.tool_calls.iter();
    let calls =
        calls.map(|call| json!({ "type": "tool_use", "id": id(&call.id), "name": call.name, "input": call.object() }));
    text.into_iter().chain(calls).collect()
}

fn begin(index: u64, block: &Value, received: &mut Received) {
    received.say(&block["text"]);
    received.keep(index, block.clone());
}

fn finish(stop: &Value, usage: &Value, received: &mut Received) {
    received.end(&stop["stop_reason"], |reason| match reason {
        "end_turn" | "stop_sequence" | "tool_use" => Ending::Finished,
        "max_tokens" => Ending::OutOfRoom,
        "model_context_window_exceeded" => Ending::ContextFull,
        "refusal" => Ending::Filtered,
        "schema_enforcement_failed" => Ending::Malformed,
        _ => Ending::Unknown,
    });
    received.refusal.push_str(stop["stop_details"]["explanation"].as_str().unwrap_or_default());
    read_usage(usage, received);
    received.is_counted_in_full = received.ending.is_some() && usage["output_tokens"].is_u64();
}

/// Its input leaves out what was read from the cache and written to it, and a later count repeats only what has changed.
fn read_usage(usage: &Value, received: &mut Received) {
    if !usage.is_object() {
        return;
    }
    let tokens = received.counted.get_or_insert_default();
    let updated = |value: &Value, before: u32| count(value).max(before);
    let fresh =
        updated(&usage["input_tokens"], tokens.input.saturating_sub(tokens.cached).saturating_sub(tokens.written));
    tokens.cached = updated(&usage["cache_read_input_tokens"], tokens.cached);
    tokens.written = updated(&usage["cache_creation_input_tokens"], tokens.written);
    tokens.input = fresh.saturating_add(tokens.cached).saturating_add(tokens.written);
    tokens.output = updated(&usage["output_tokens"], tokens.output);
    tokens.reasoning = updated(&usage["output_tokens_details"]["thinking_tokens"], tokens.reasoning);
}
