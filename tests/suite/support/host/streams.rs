//! An answer as each protocol streams it.

use serde_json::{Value, json};

use super::{Protocol, REASONING, SIGNATURE, Said, Sent, Used};

pub(super) fn of(sent: &Sent, said: &Said) -> String {
    // An id that differs from those of earlier turns.
    let calls = Vec::from_iter(
        said.calls
            .iter()
            .zip(sent.results()..)
            .map(|((name, arguments), number)| (format!("call_{number}"), *name, arguments.clone())),
    );
    let answer = Answer { model: &format!("{}-2026-11-02", sent.model()), said, calls };
    let mut events = match sent.protocol {
        Protocol::Responses => answer.responses(),
        Protocol::Messages => answer.messages(),
        Protocol::Gemini => answer.gemini(),
        Protocol::Chat => answer.chat(),
    };
    if let Some(fault) = said.fault {
        let mut error = fault.error(sent.protocol).1;
        if sent.protocol == Protocol::Responses {
            let inner = json!({ "code": "server_error", "message": error["error"]["message"] });
            error =
                json!({ "type": "response.failed", "response": answer.response("failed", json!({ "error": inner })) });
        }
        events.truncate(events.iter().position(|event| event.to_string().contains(&said.text)).unwrap() + 1);
        events.push(error);
    }
    let frame = |(mut event, number): (Value, u32)| match sent.protocol {
        Protocol::Responses | Protocol::Messages => {
            if sent.protocol == Protocol::Responses {
                event["sequence_number"] = number.into();
            }
            format!("event: {}\ndata: {event}\n\n", event["type"].as_str().unwrap())
        }
        Protocol::Gemini => format!("data: {event}\r\n\r\n"),
        Protocol::Chat => format!("data: {event}\n\n"),
    };
    let end = if sent.protocol == Protocol::Chat && said.fault.is_none() { "data: [DONE]\n\n" } else { "" };
    events.into_iter().zip(0..).map(frame).collect::<String>() + end
}

struct Answer<'a> {
    model: &'a str,
    said: &'a Said,
    calls: Vec<(String, &'static str, Value)>,
}

fn pieces(text: &str) -> impl Iterator<Item = &str> {
    text.split_inclusive([' ', ':'])
}

fn with(mut object: Value, more: Value) -> Value {
    object.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
    object
}

impl Answer<'_> {
    /// `usual` are the reasons for a text, for tool calls and for an answer that was cut off.
    fn reason(&self, usual: [&'static str; 3]) -> &'static str {
        self.said.reason.unwrap_or(usual[if self.said.is_cut_off { 2 } else { usize::from(!self.calls.is_empty()) }])
    }

    fn response(&self, status: &str, more: Value) -> Value {
        let response = json!({
            "id": "resp_1", "object": "response", "created_at": 1.0, "model": self.model, "status": status, "output": [],
            "error": null, "incomplete_details": null, "parallel_tool_calls": true, "tool_choice": "auto", "tools": [],
        });
        with(response, more)
    }

    fn responses(&self) -> Vec<Value> {
        let mut events =
            vec![json!({ "type": "response.created", "response": self.response("in_progress", json!({})) })];
        let mut output = Vec::new();
        let mut item = |begun: Value, inside: Vec<Value>, whole: Value| {
            let (index, id) = (output.len(), begun["id"].clone());
            events.push(json!({ "type": "response.output_item.added", "output_index": index, "item": begun }));
            events.extend(inside.into_iter().map(|event| with(event, json!({ "output_index": index, "item_id": id }))));
            output.push(with(begun, whole));
            events.push(json!({ "type": "response.output_item.done", "output_index": index, "item": output[index] }));
        };
        let thought =
            json!({ "type": "response.reasoning_summary_text.delta", "summary_index": 0, "delta": REASONING });
        let summary =
            json!({ "summary": [{ "type": "summary_text", "text": REASONING }], "encrypted_content": SIGNATURE });
        item(json!({ "id": "rs_1", "type": "reasoning", "summary": [] }), vec![thought], summary);
        for (phase, text) in [("commentary", REASONING), ("final_answer", &self.said.text)]
            .into_iter()
            .filter(|(_, text)| !text.is_empty())
        {
            let part = |text: &str| json!({ "type": "output_text", "text": text, "annotations": [] });
            let added = json!({ "type": "response.content_part.added", "content_index": 0, "part": part("") });
            let deltas = pieces(text).map(|piece| json!({ "type": "response.output_text.delta", "content_index": 0, "delta": piece, "logprobs": [] }));
            let begun = json!({ "id": format!("msg_{phase}"), "type": "message", "role": "assistant", "phase": phase, "status": "in_progress", "content": [] });
            item(
                begun,
                [added].into_iter().chain(deltas).collect(),
                json!({ "status": "completed", "content": [part(text)] }),
            );
        }
        for (id, name, arguments) in &self.calls {
            let arguments = arguments.to_string();
            let deltas = pieces(&arguments)
                .map(|piece| json!({ "type": "response.function_call_arguments.delta", "delta": piece }));
            let begun = json!({ "id": format!("fc_{id}"), "type": "function_call", "call_id": id, "name": name, "arguments": "" });
            item(begun, deltas.collect(), json!({ "arguments": arguments, "status": "completed" }));
        }
        let Used { input, cached, written, output: out, reasoning } = self.said.used;
        let usage = json!({
            "input_tokens": input, "input_tokens_details": { "cached_tokens": cached, "cache_write_tokens": written },
            "output_tokens": out, "output_tokens_details": { "reasoning_tokens": reasoning }, "total_tokens": input + out,
        });
        let (status, details) = match self.reason(["", "", "max_output_tokens"]) {
            "" => ("completed", Value::Null),
            reason => ("incomplete", json!({ "reason": reason })),
        };
        let response =
            self.response(status, json!({ "output": output, "usage": usage, "incomplete_details": details }));
        events.push(json!({ "type": format!("response.{status}"), "response": response }));
        events
    }

    fn messages(&self) -> Vec<Value> {
        let Used { input, cached, written, output, reasoning } = self.said.used;
        let usage = json!({ "input_tokens": input - cached - written, "cache_read_input_tokens": cached, "cache_creation_input_tokens": written, "output_tokens": 1 });
        let message = json!({ "id": "msg_1", "type": "message", "role": "assistant", "model": self.model, "content": [], "stop_reason": null, "usage": usage });
        let mut events = vec![json!({ "type": "message_start", "message": message }), json!({ "type": "ping" })];
        let thinking = vec![
            json!({ "type": "thinking_delta", "thinking": REASONING }),
            json!({ "type": "signature_delta", "signature": SIGNATURE }),
        ];
        let mut blocks = vec![(json!({ "type": "thinking", "thinking": "", "signature": "" }), thinking)];
        if !self.said.text.is_empty() {
            let deltas = pieces(&self.said.text).map(|piece| json!({ "type": "text_delta", "text": piece }));
            blocks.push((json!({ "type": "text", "text": "" }), deltas.collect()));
        }
        for (id, name, arguments) in &self.calls {
            // A call with no arguments has one empty piece.
            let arguments = Some(arguments.to_string()).filter(|arguments| arguments != "{}").unwrap_or_default();
            let deltas = [""]
                .into_iter()
                .chain(pieces(&arguments))
                .map(|piece| json!({ "type": "input_json_delta", "partial_json": piece }));
            blocks.push((json!({ "type": "tool_use", "id": id, "name": name, "input": {} }), deltas.collect()));
        }
        for (index, (block, deltas)) in blocks.into_iter().enumerate() {
            events.push(json!({ "type": "content_block_start", "index": index, "content_block": block }));
            events.extend(
                deltas
                    .into_iter()
                    .map(|delta| json!({ "type": "content_block_delta", "index": index, "delta": delta })),
            );
            events.push(json!({ "type": "content_block_stop", "index": index }));
        }
        let stop = json!({ "stop_reason": self.reason(["end_turn", "tool_use", "max_tokens"]), "stop_sequence": null });
        let usage = json!({ "output_tokens": output, "output_tokens_details": { "thinking_tokens": reasoning } });
        events.extend([
            json!({ "type": "message_delta", "delta": stop, "usage": usage }),
            json!({ "type": "message_stop" }),
        ]);
        events
    }

    /// Its calls have no id, only the first has a signature, and they end with `STOP`.
    fn gemini(&self) -> Vec<Value> {
        let Used { input, cached, output, reasoning, .. } = self.said.used;
        let chunk = |parts: Vec<Value>| {
            let candidate = json!({ "content": { "role": "model", "parts": parts }, "index": 0 });
            json!({ "candidates": [candidate], "usageMetadata": { "promptTokenCount": input }, "modelVersion": self.model, "responseId": "r" })
        };
        let mut events = vec![chunk(vec![json!({ "text": REASONING, "thought": true })])];
        events.extend(pieces(&self.said.text).map(|piece| chunk(vec![json!({ "text": piece })])));
        let mut parts = Vec::from_iter(
            self.calls.iter().map(|(_, name, args)| json!({ "functionCall": { "name": name, "args": args } })),
        );
        parts.resize(parts.len().max(1), json!({ "text": "" }));
        parts[0]["thoughtSignature"] = SIGNATURE.into();
        let mut last = chunk(parts);
        last["candidates"][0]["finishReason"] = self.reason(["STOP", "STOP", "MAX_TOKENS"]).into();
        last["usageMetadata"] = json!({
            "promptTokenCount": input, "cachedContentTokenCount": cached, "candidatesTokenCount": output - reasoning,
            "thoughtsTokenCount": reasoning, "totalTokenCount": input + output,
        });
        events.push(last);
        events
    }

    fn chat(&self) -> Vec<Value> {
        let chunk = |choices: Value| json!({ "id": "c", "object": "chat.completion.chunk", "created": 1, "model": self.model, "choices": choices });
        let delta = |delta: Value| chunk(json!([{ "index": 0, "delta": delta, "finish_reason": null }]));
        let mut events = vec![delta(json!({ "role": "assistant", "content": "", "reasoning": REASONING }))];
        events.extend(pieces(&self.said.text).map(|piece| delta(json!({ "content": piece }))));
        for (index, (id, name, arguments)) in self.calls.iter().enumerate() {
            let begun =
                json!({ "index": index, "id": id, "type": "function", "function": { "name": name, "arguments": "" } });
            events.push(delta(json!({ "tool_calls": [begun] })));
            let piece =
                |piece: &str| delta(json!({ "tool_calls": [{ "index": index, "function": { "arguments": piece } }] }));
            events.extend(pieces(&arguments.to_string()).map(piece));
        }
        events.push(chunk(
            json!([{ "index": 0, "delta": {}, "finish_reason": self.reason(["stop", "tool_calls", "length"]) }]),
        ));
        let Used { input, cached, written, output, reasoning } = self.said.used;
        let usage = json!({
            "prompt_tokens": input, "prompt_tokens_details": { "cached_tokens": cached, "cache_write_tokens": written },
            "completion_tokens": output, "completion_tokens_details": { "reasoning_tokens": reasoning }, "total_tokens": input + output,
        });
        events.push(with(chunk(json!([])), json!({ "usage": usage })));
        events
    }
}
