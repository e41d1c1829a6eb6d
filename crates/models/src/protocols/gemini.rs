//! Gemini's `streamGenerateContent`. It caches a repeated beginning by itself.

use serde_json::{Value, json};

use super::{Asked, Codec, count, items, put};
use crate::{
    exchange::{
        message::{Message, ToolCall},
        received::{Ending, Received},
        schema,
    },
    facts::{Effort, Tokens},
};

/// What Google says to give as the signature of a call that another model made.
const FOREIGN_SIGNATURE: &str = "c2tpcF90aG91Z2h0X3NpZ25hdHVyZV92YWxpZGF0b3I=";

pub(super) struct Gemini;

impl Codec for Gemini {
    fn body(&self, asked: &Asked<'_>) -> Value {
        let (request, mut contents) = (&asked.request, Vec::new());
        // Its calls need have no id, so results go in their order and by name.
        let mut calls: Vec<(&ToolCall, Value)> = Vec::new();
        for (is_models, turn) in asked.turns() {
            let mut parts = Vec::new();
            for (call, own_id) in calls.drain(..) {
                let results = turn.iter().filter(|message| message.tool_call_id.as_ref() == Some(&call.id));
                parts.extend(results.map(|result| response(call, &own_id, result)));
            }
            for message in turn.iter().filter(|message| message.tool_call_id.is_none()) {
                let said = encode(message, asked.owner);
                let ids = said.iter().filter_map(|part| Some(part.get("functionCall")?["id"].clone()));
                calls.extend(message.tool_calls.iter().zip(ids));
                parts.extend(said);
            }
            contents.push(json!({ "role": if is_models { "model" } else { "user" }, "parts": parts }));
        }
        let mut config = json!({});
        put(&mut config, "temperature", request.temperature);
        put(&mut config, "maxOutputTokens", request.max_tokens);
        let level = request.effort.map(|effort| json!(effort.clamp(Effort::Minimal, Effort::XHigh)));
        let level = level.map(|level| json!({ "thinkingLevel": level.as_str().map(str::to_uppercase) }));
        put(
            &mut config,
            "thinkingConfig",
            asked.thinking_budget().map(|tokens| json!({ "thinkingBudget": tokens })).or(level),
        );
        put(&mut config, "responseMimeType", request.schema.as_ref().map(|_| "application/json"));
        put(&mut config, "responseJsonSchema", request.schema.as_ref().map(schema::for_gemini));

        let mut body = json!({ "contents": contents, "generationConfig": config });
        put(&mut body, "systemInstruction", asked.system().map(|text| json!({ "parts": [{ "text": text }] })));
        let tools = request.tools.iter().map(|tool| {
            json!({ "name": tool.name, "description": tool.description, "parametersJsonSchema": schema::for_gemini(&tool.parameters) })
        });
        put(
            &mut body,
            "tools",
            (!request.tools.is_empty()).then(|| json!([{ "functionDeclarations": Value::from_iter(tools) }])),
        );
        body
    }

    fn read(&self, chunk: &Value, received: &mut Received) {
        let candidate = &chunk["candidates"][0];
        received.name(&chunk["modelVersion"]);
        for part in items(&candidate["content"]["parts"]) {
            match part["thought"] == true {
                true => received.note(&part["text"]),
                false => received.say(&part["text"]),
            }
            // Plain text is joined. A part with a signature must go back as it came.
            let is_plain =
                |part: &Value| part["text"].is_string() && part.as_object().is_some_and(|part| part.len() == 1);
            match received.parts.last_key_value().filter(|(_, last)| is_plain(last) && is_plain(part)) {
                Some((&last, _)) => received.extend(last, "text", &part["text"]),
                None => received.keep(received.next_index(), part.clone()),
            }
        }
        received.end(&chunk["promptFeedback"]["blockReason"], |_| Ending::Filtered);
        received.end(&candidate["finishReason"], ending);
        if let Some(usage) = chunk.get("usageMetadata").filter(|usage| usage["promptTokenCount"].is_u64()) {
            let reasoning = count(&usage["thoughtsTokenCount"]);
            received.counted = Some(Tokens {
                input: count(&usage["promptTokenCount"]).saturating_add(count(&usage["toolUsePromptTokenCount"])),
                cached: count(&usage["cachedContentTokenCount"]),
                written: 0,
                output: count(&usage["candidatesTokenCount"]).saturating_add(reasoning),
                reasoning,
            });
            received.is_counted_in_full = received.ending.is_some();
        }
    }

    fn close(&self, mut parts: Vec<Value>) -> (Vec<ToolCall>, Value) {
        parts.retain(|part| *part != json!({ "text": "" }));
        let calls = parts.iter().filter_map(|part| part.get("functionCall"));
        let parse = |call: &Value| {
            ToolCall::parse(&call["id"], &call["name"], &call.get("args").map(Value::to_string).unwrap_or_default())
        };
        (calls.map(parse).collect(), parts.into())
    }
}

fn encode(message: &Message, owner: &str) -> Vec<Value> {
    if let Some(Value::Array(parts)) = message.native_to(owner) {
        return parts;
    }
    let text = (!message.content.is_empty()).then(|| json!({ "text": message.content }));
    let calls = message.tool_calls.iter().map(|call| {
        json!({ "functionCall": { "name": call.name, "args": call.object() }, "thoughtSignature": FOREIGN_SIGNATURE })
    });
    text.into_iter().chain(calls).collect()
}

fn response(call: &ToolCall, own_id: &Value, result: &Message) -> Value {
    let field = if result.is_error { "error" } else { "output" };
    let mut response = json!({ "name": call.name, "response": { field: result.content } });
    put(&mut response, "id", own_id.as_str());
    json!({ "functionResponse": response })
}

fn ending(reason: &str) -> Ending {
    match reason {
        "STOP" => Ending::Finished,
        "MAX_TOKENS" => Ending::OutOfRoom,
        "SAFETY" | "RECITATION" | "BLOCKLIST" | "PROHIBITED_CONTENT" | "SPII" | "MODEL_ARMOR" => Ending::Filtered,
        "MALFORMED_FUNCTION_CALL" | "MALFORMED_RESPONSE" | "UNEXPECTED_TOOL_CALL" => Ending::Malformed,
        _ => Ending::Unknown,
    }
}
