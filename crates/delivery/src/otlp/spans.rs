//! From a run's history to spans. Every id is derived, so each part of a trace fits the others.

use std::collections::HashMap;

use chrono::{DateTime, TimeDelta, Utc};
use opentelemetry_proto::tonic::{
    common::v1::{AnyValue, KeyValue, any_value},
    trace::v1::{Span, Status, span::SpanKind, status::StatusCode},
};
use serde_json::{Value, json};
use sha2::{Digest, Sha256};
use tidegate_engine::{
    Call, RunId,
    ops::Trace,
    outbox::Delivery,
    runs::{AttemptOutcome, Event, EventKind},
};

/// A prompt or an answer is cut here, so that no span is too large for a collector.
const LONGEST_TEXT: usize = 256 * 1024;

/// The spans that ended after the run last came to rest, up to the event of `delivery`.
pub(super) fn since_last_rest(trace: &Trace, root: RunId, delivery: &Delivery) -> Vec<Span> {
    let is_rest = |event: &Event| {
        matches!(
            event.kind,
            EventKind::GateOpened | EventKind::RunWaiting | EventKind::RunPaused | EventKind::RunFinished
        )
    };
    let past = &trace.events[..trace.events.partition_point(|event| event.id <= delivery.event_id)];
    let last_rest = past.iter().rposition(|event| event.id < delivery.event_id && is_rest(event));
    let mut calls: HashMap<(i64, i64), Vec<&Call>> = HashMap::new();
    for call in &trace.calls {
        calls.entry((call.step.into(), call.attempt.into())).or_default().push(call);
    }
    let maker = Maker { trace, root, tenant: &delivery.tenant, calls };
    let spans = past[last_rest.map_or(0, |place| place + 1)..].iter().filter_map(|event| match event.kind {
        EventKind::StageFinish | EventKind::Error if event.text("outcome") != "running" => maker.attempt(event),
        EventKind::GateDecided | EventKind::GateClosed => Some(vec![maker.gate(event)?]),
        EventKind::RunFinished => Some(vec![maker.run(event, past)]),
        _ => None,
    });
    spans.flatten().collect()
}

struct Maker<'a> {
    trace: &'a Trace,
    root: RunId,
    tenant: &'a str,
    calls: HashMap<(i64, i64), Vec<&'a Call>>,
}

fn span_id(run: RunId, part: &str) -> Vec<u8> {
    Sha256::digest(format!("{run}/{part}"))[..8].to_vec()
}

impl Maker<'_> {
    /// A span of the run that is named by `part`, under the run's own.
    fn span(
        &self,
        part: &str,
        name: &str,
        (start, end): (DateTime<Utc>, DateTime<Utc>),
        error: Option<&str>,
        more: Value,
    ) -> Span {
        let (run, nanos) =
            (&self.trace.run, |time: DateTime<Utc>| time.timestamp_nanos_opt().unwrap_or_default().unsigned_abs());
        let mut all = attributes(
            json!({ "tidegate.run_id": run.id, "tidegate.workflow": run.workflow, "tidegate.tenant": self.tenant }),
        );
        all.extend(attributes(more));
        let code = if error.is_some() { StatusCode::Error } else { StatusCode::Ok };
        Span {
            trace_id: self.root.as_bytes().to_vec(),
            span_id: span_id(run.id, part),
            parent_span_id: span_id(run.id, ""),
            name: name.to_owned(),
            kind: SpanKind::Internal.into(),
            start_time_unix_nano: nanos(start),
            end_time_unix_nano: nanos(end.max(start)),
            attributes: all,
            status: Some(Status { code: code.into(), message: error.unwrap_or_default().to_owned() }),
            ..Span::default()
        }
    }

    /// A span is sent once, so a run that ends again after a retry gets another, under its first.
    fn run(&self, end: &Event, past: &[Event]) -> Span {
        let run = &self.trace.run;
        let error = end.data.get("error").and_then(|error| error["message"].as_str());
        let more = json!({
            "langsmith.span.kind": "chain", "langsmith.metadata.run_id": run.id, "tidegate.version": run.version,
            "tidegate.project": run.project, "tidegate.status": end.text("status"),
        });
        match past.iter().rfind(|event| event.kind == EventKind::RunRetried) {
            Some(retry) => self.span(
                &format!("retry/{}", retry.id),
                &format!("{} (retried)", run.workflow),
                (retry.at, end.at),
                error,
                more,
            ),
            None => Span {
                parent_span_id: run.parent_id.map(|parent| span_id(parent, "")).unwrap_or_default(),
                ..self.span("", &run.workflow, (run.created_at, end.at), error, more)
            },
        }
    }

    fn gate(&self, closing: &Event) -> Option<Span> {
        let gate = self.trace.gates.iter().find(|gate| gate.id.to_string() == closing.text("gate_id"))?;
        let more = json!({ "langsmith.span.kind": "tool", "tidegate.gate_id": gate.id, "tidegate.status": gate.status, "tidegate.decided_by": gate.decided_by });
        Some(self.span(
            &gate.id.to_string(),
            &format!("wait for {}", gate.name),
            (gate.opened_at, closing.at),
            None,
            more,
        ))
    }

    fn attempt(&self, end: &Event) -> Option<Vec<Span>> {
        let (id, number) = (end.data.get("step")?.as_i64()?, end.data.get("attempt")?.as_i64()?);
        let step = &self.trace.steps[self.trace.steps.binary_search_by_key(&id, |step| step.id.into()).ok()?];
        let attempt = step.attempts.iter().find(|attempt| i64::from(attempt.attempt) == number)?;
        let more = json!({
            "langsmith.span.kind": "chain", "tidegate.step": id, "tidegate.attempt": number, "tidegate.branch": step.branch,
            "tidegate.worker": attempt.worker_id, "tidegate.outcome": attempt.outcome,
        });
        let error = attempt.error.as_deref().filter(|_| attempt.outcome != AttemptOutcome::Deferred);
        let span = self.span(&format!("{id}/{number}"), &step.node, (attempt.started_at, end.at), error, more);
        let calls = self.calls.get(&(id, number)).into_iter().flatten();
        let mut spans: Vec<Span> =
            calls.map(|call| Span { parent_span_id: span.span_id.clone(), ..self.call(call) }).collect();
        spans.push(span);
        Some(spans)
    }

    fn call(&self, call: &Call) -> Span {
        // Its id was made just before it began.
        let made = call.id.get_timestamp().map(|made| made.to_unix());
        let start = made
            .and_then(|(seconds, nanos)| DateTime::from_timestamp(seconds.try_into().ok()?, nanos))
            .unwrap_or(call.at);
        let times = (start, start + TimeDelta::milliseconds(call.duration_ms.unwrap_or_default()));
        let (name, more) = match call.service.split_once('/') {
            Some((provider, model)) => (format!("{} {model}", operation(call)), gen_ai(call, provider, model)),
            None => {
                (call.service.clone(), json!({ "langsmith.span.kind": "tool", "tidegate.cost_usd": call.cost_usd }))
            }
        };
        Span {
            kind: SpanKind::Client.into(),
            ..self.span(&call.id.to_string(), &name, times, call.detail["error"].as_str(), more)
        }
    }
}

fn operation(call: &Call) -> &str {
    call.detail["operation"].as_str().unwrap_or("chat")
}

/// The current names, and the older ones that LangSmith reads.
fn gen_ai(call: &Call, provider: &str, model: &str) -> Value {
    let provider = match provider {
        "gemini" => "gcp.gemini",
        "vertex" => "gcp.vertex_ai",
        "azure" => "azure.ai.openai",
        "bedrock" => "aws.bedrock",
        "mistral" => "mistral_ai",
        same => same,
    };
    let kind = if operation(call) == "chat" { "llm" } else { "embedding" };
    let in_parts =
        |role: &Value, content: &Value| json!({ "role": role, "parts": [{ "type": "text", "content": content }] });
    let (messages, answer) = (call.detail["messages"].as_array(), call.detail.get("answer"));
    let input = messages.map(|messages| {
        Value::from_iter(messages.iter().map(|message| in_parts(&message["role"], &message["content"])))
    });
    json!({
        "langsmith.span.kind": kind, "gen_ai.operation.name": operation(call), "gen_ai.provider.name": provider, "gen_ai.system": provider,
        "gen_ai.request.model": model, "gen_ai.response.model": call.detail["answered_by"],
        "gen_ai.usage.cache_read.input_tokens": call.detail["cached_tokens"], "gen_ai.usage.cache_creation.input_tokens": call.detail["cache_write_tokens"],
        "gen_ai.usage.input_tokens": call.input_tokens, "gen_ai.usage.output_tokens": call.output_tokens,
        "gen_ai.input.messages": input,
        "gen_ai.output.messages": answer.map(|answer| [in_parts(&"assistant".into(), answer)]),
        "gen_ai.prompt": messages.map(|messages| json!({ "messages": messages })),
        "gen_ai.completion": answer.map(|answer| json!({ "choices": [{ "message": { "role": "assistant", "content": answer } }] })),
        "tidegate.cost_usd": call.cost_usd, "tidegate.prompts": call.detail.get("prompts"),
    })
}

/// The fields of `object` that are not null. A list or an object becomes its JSON.
pub(super) fn attributes(object: Value) -> Vec<KeyValue> {
    let text = |mut text: String| {
        text.truncate(text.floor_char_boundary(LONGEST_TEXT));
        any_value::Value::StringValue(text)
    };
    let attribute = |(key, value): (String, Value)| {
        let value = match value {
            Value::Null => return None,
            Value::String(value) => text(value),
            Value::Number(number) => number
                .as_i64()
                .map(any_value::Value::IntValue)
                .or(number.as_f64().map(any_value::Value::DoubleValue))?,
            other => text(other.to_string()),
        };
        Some(KeyValue { key, value: Some(AnyValue { value: Some(value) }), ..KeyValue::default() })
    };
    if let Value::Object(fields) = object { fields.into_iter().filter_map(attribute).collect() } else { Vec::new() }
}
