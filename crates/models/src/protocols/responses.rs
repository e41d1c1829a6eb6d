//! OpenAI's Responses API. Nothing is stored with the provider, so reasoning comes encrypted and goes back with its turn.

use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use super::{Asked, Codec, count, items, put, result_text};
use crate::{
    exchange::{
        failure::Feature,
        message::{Message, Speaker, ToolCall},
        received::{Ending, Received},
        schema,
    },
    facts::Tokens,
};

/// It refuses a lower cap.
const LEAST_ROOM: u32 = 16;

pub(super) struct Responses;

impl Codec for Responses {
    fn body(&self, asked: &Asked<'_>) -> Value {
        let request = &asked.request;
        let takes_marks = asked.facts.takes_cache_marks == Some(true) && asked.takes(Feature::CacheMarks);
        let system = asked.system().map(|text| {
            let mut part = json!({ "type": "input_text", "text": text });
            put(&mut part, "prompt_cache_breakpoint", takes_marks.then(|| json!({ "mode": "explicit" })));
            json!({ "role": "developer", "content": [part] })
        });
        let said = request.messages.iter().flat_map(|message| encode(message, asked.owner));
        let input: Value = system.iter().cloned().chain(said).collect();
        let mut body = json!({ "model": asked.model, "input": input, "stream": true, "store": false });
        if asked.takes(Feature::CacheMarks) {
            // Calls that begin alike are routed to one cache.
            let key = system.map(|system| hex::encode(&Sha256::digest(system.to_string())[..16]));
            put(&mut body, "prompt_cache_key", key);
        }
        // Writing to the cache costs more, so a question that is asked once stays out of it.
        put(
            &mut body,
            "prompt_cache_options",
            (takes_marks && !request.is_turn).then(|| json!({ "mode": "explicit" })),
        );
        let reasons = asked.facts.efforts.as_ref().is_some_and(|efforts| !efforts.is_empty());
        put(&mut body, "include", (request.is_turn && reasons).then_some(["reasoning.encrypted_content"]));
        put(&mut body, "temperature", request.temperature);
        put(&mut body, "max_output_tokens", request.max_tokens.map(|room| room.max(LEAST_ROOM)));
        put(&mut body, "reasoning", request.effort.map(|effort| json!({ "effort": effort })));
        let format = request.schema.as_ref().map(|schema| {
            json!({ "type": "json_schema", "name": schema::name(schema), "strict": schema::is_strict(schema), "schema": schema::for_openai(schema) })
        });
        put(&mut body, "text", format.map(|format| json!({ "format": format })));
        let tools = request.tools.iter().map(|tool| {
            json!({
                "type": "function", "name": tool.name, "description": tool.description, "parameters": schema::for_openai(&tool.parameters),
                "strict": asked.takes(Feature::StrictTools) && schema::is_strict(&tool.parameters),
            })
        });
        put(&mut body, "tools", (!request.tools.is_empty()).then(|| Value::from_iter(tools)));
        body
    }

    fn read(&self, event: &Value, received: &mut Received) {
        let (index, delta) = (event["output_index"].as_u64().unwrap_or_default(), &event["delta"]);
        match event["type"].as_str().unwrap_or_default() {
            "response.created" => received.name(&event["response"]["model"]),
            "response.output_item.added" | "response.output_item.done" => received.keep(index, event["item"].clone()),
            "response.output_text.delta" if !received.parts.get(&index).is_some_and(is_commentary) => {
                received.say(delta)
            }
            "response.refusal.delta" => received.refusal.push_str(delta.as_str().unwrap_or_default()),
            "response.completed" | "response.incomplete" => finish(&event["response"], received),
            // A server that does not stream gives the response alone.
            _ if event["object"] == "response" => finish(event, received),
            _ => received.note(delta),
        }
    }

    fn close(&self, parts: Vec<Value>) -> (Vec<ToolCall>, Value) {
        let calls = parts.iter().filter(|item| item["type"] == "function_call");
        let parse = |call: &Value| {
            ToolCall::parse(&call["call_id"], &call["name"], call["arguments"].as_str().unwrap_or_default())
        };
        (calls.map(parse).collect(), parts.into())
    }
}

fn encode(message: &Message, owner: &str) -> Vec<Value> {
    if let Some(Value::Array(items)) = message.native_to(owner) {
        return items;
    }
    match message.role {
        Speaker::System => Vec::new(),
        Speaker::Tool => {
            vec![
                json!({ "type": "function_call_output", "call_id": message.tool_call_id, "output": result_text(message) }),
            ]
        }
        role => {
            let text = (!message.content.is_empty()).then(|| json!({ "role": role, "content": message.content }));
            let calls = message.tool_calls.iter().map(|call| {
                json!({ "type": "function_call", "call_id": call.id, "name": call.name, "arguments": call.object().to_string() })
            });
            text.into_iter().chain(calls).collect()
        }
    }
}

/// What a model says to itself between tools is no part of its answer.
fn is_commentary(item: &Value) -> bool {
    item["phase"] == "commentary"
}

fn finish(response: &Value, received: &mut Received) {
    received.name(&response["model"]);
    if received.parts.is_empty() {
        let has_streamed = !received.text.is_empty();
        for (item, index) in items(&response["output"]).iter().zip(0..) {
            for part in items(&item["content"])
                .iter()
                .filter(|_| item["type"] == "message" && !is_commentary(item) && !has_streamed)
            {
                received.say(&part["text"]);
                received.refusal.push_str(part["refusal"].as_str().unwrap_or_default());
            }
            received.keep(index, item.clone());
        }
    }
    let reason = Some(&response["incomplete_details"]["reason"]).filter(|reason| reason.is_string());
    received.end(reason.unwrap_or(&response["status"]), |reason| match reason {
        "completed" => Ending::Finished,
        "max_output_tokens" => Ending::OutOfRoom,
        "content_filter" => Ending::Filtered,
        _ => Ending::Unknown,
    });
    if let Some(usage) = response.get("usage").filter(|usage| usage.is_object()) {
        received.is_counted_in_full = true;
        received.counted = Some(Tokens {
            input: count(&usage["input_tokens"]),
            cached: count(&usage["input_tokens_details"]["cached_tokens"]),
            written: count(&usage["input_tokens_details"]["cache_write_tokens"]),
            output: count(&usage["output_tokens"]),
            reasoning: count(&usage["output_tokens_details"]["reasoning_tokens"]),
        });
    }
}
