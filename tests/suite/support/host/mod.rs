//! A mock of the providers in all four protocols. `tests/sdk/witness.py` holds it to their official SDKs.

mod faults;
mod streams;

use std::sync::{Arc, Mutex};

use axum::{
    Json, Router,
    http::{HeaderMap, StatusCode, Uri},
    response::IntoResponse,
};
use serde::Serialize;
use serde_json::{Value, json};

pub use faults::Fault;

use super::{
    provider::{Call, KEY},
    receiver::serve,
};

#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Protocol {
    Responses,
    Messages,
    Gemini,
    Chat,
}

impl Protocol {
    pub const ALL: [Self; 4] = [Self::Responses, Self::Messages, Self::Gemini, Self::Chat];

    pub fn provider(self) -> &'static str {
        match self {
            Self::Responses | Self::Chat => "openai",
            Self::Messages => "anthropic",
            Self::Gemini => "gemini",
        }
    }

    pub fn default_model(self) -> &'static str {
        match self {
            Self::Responses | Self::Chat => "openai/gpt-6.1-terra",
            Self::Messages => "anthropic/claude-sonnet-5-5",
            Self::Gemini => "gemini/gemini-3.8-flash",
        }
    }
}

/// What the model does with a request.
#[derive(Debug, Clone)]
pub struct Said {
    pub text: String,
    pub calls: Vec<(&'static str, Value)>,
    pub is_cut_off: bool,
    /// In place of the protocol's usual reason for its end.
    pub reason: Option<&'static str>,
    pub used: Used,
    pub fault: Option<Fault>,
}

/// `cached` and `written` are parts of `input`, and `reasoning` is a part of `output`.
#[derive(Debug, Clone, Copy, Default)]
pub struct Used {
    pub input: u32,
    pub cached: u32,
    pub written: u32,
    pub output: u32,
    pub reasoning: u32,
}

/// Every answer has this reasoning, signed with the other.
pub const REASONING: &str = "Let me think this over in private.";
pub const SIGNATURE: &str = "c2lnbmVkIGJ5IHRoZSBwcm92aWRlcg==";

impl Said {
    pub fn text(text: impl Into<String>) -> Self {
        let used = Used { input: 1200, output: 300, reasoning: 100, ..Used::default() };
        Self { text: text.into(), calls: Vec::new(), is_cut_off: false, reason: None, used, fault: None }
    }

    pub fn calling(calls: impl IntoIterator<Item = (&'static str, Value)>) -> Self {
        Self { calls: calls.into_iter().collect(), ..Self::text("") }
    }

    pub fn failing(fault: Fault) -> Self {
        Self { fault: Some(fault), ..Self::text("Half ") }
    }
}

/// One request, as the provider got it.
#[derive(Debug, Clone, Serialize)]
pub struct Sent {
    pub protocol: Protocol,
    pub path: String,
    /// The header that held the key.
    pub key_header: Option<String>,
    pub version_header: Option<String>,
    pub body: Value,
}

impl Sent {
    pub fn model(&self) -> &str {
        let in_path = || self.path.rsplit_once("/models/")?.1.split(':').next();
        self.body["model"].as_str().or_else(in_path).unwrap()
    }

    pub fn cap(&self) -> Option<u64> {
        let fields =
            ["/max_output_tokens", "/max_tokens", "/max_completion_tokens", "/generationConfig/maxOutputTokens"];
        fields.into_iter().find_map(|field| self.body.pointer(field)?.as_u64())
    }

    /// How many tool results it carries.
    pub fn results(&self) -> usize {
        let marks = [r#""function_call_output""#, r#""tool_result""#, r#""functionResponse""#, r#""role":"tool""#];
        marks.into_iter().map(|mark| self.body.to_string().matches(mark).count()).sum()
    }

    /// Its texts and its schema, as a chat completion would have them.
    pub fn call(&self) -> Call {
        let text = |content: &Value| match content.as_array() {
            Some(parts) => parts.iter().filter_map(|part| part["text"].as_str()).collect(),
            None => content.as_str().unwrap_or_default().to_owned(),
        };
        let body = &self.body;
        let system = text(&body["system"]) + &text(&body["systemInstruction"]["parts"]);
        let mut messages = Vec::from_iter((!system.is_empty()).then(|| json!({ "role": "system", "content": system })));
        for message in
            ["messages", "input", "contents"].into_iter().filter_map(|field| body[field].as_array()).flatten()
        {
            let role =
                message["role"].as_str().unwrap_or("tool").replace("developer", "system").replace("model", "assistant");
            let content = text(&message["content"]) + &text(&message["parts"]);
            messages.extend((!content.is_empty()).then(|| json!({ "role": role, "content": content })));
        }
        let places = [
            "/response_format/json_schema/schema",
            "/text/format/schema",
            "/output_config/format/schema",
            "/generationConfig/responseJsonSchema",
        ];
        let schema = places.into_iter().find_map(|place| body.pointer(place)).unwrap_or(&Value::Null);
        let format = json!({ "json_schema": { "name": schema["title"], "schema": schema } });
        Call(json!({ "model": self.model(), "messages": messages, "response_format": format }))
    }
}

#[derive(Clone)]
pub struct Host {
    pub url: String,
    sent: Arc<Mutex<Vec<Sent>>>,
}

impl Host {
    pub async fn start(answer: impl Fn(&Sent) -> Said + Clone + Send + Sync + 'static) -> Self {
        Self::waiting(move |sent| std::future::ready(answer(&sent))).await
    }

    /// A host whose answers may take their time.
    pub async fn waiting<F: Future<Output = Said> + Send + 'static>(
        answer: impl Fn(Sent) -> F + Clone + Send + Sync + 'static,
    ) -> Self {
        let sent = Arc::<Mutex<Vec<Sent>>>::default();
        let log = sent.clone();
        let respond = move |uri: Uri, headers: HeaderMap, Json(body): Json<Value>| async move {
            let protocol = match uri.to_string() {
                path if path.ends_with("/responses") => Protocol::Responses,
                path if path.ends_with("/messages") || path.ends_with(":streamRawPredict") => Protocol::Messages,
                path if path.ends_with(":streamGenerateContent?alt=sse") => Protocol::Gemini,
                path if path.ends_with("/chat/completions") => Protocol::Chat,
                _ => return StatusCode::NOT_FOUND.into_response(),
            };
            let keys = headers.iter().filter(|(_, value)| value.to_str().unwrap().trim_start_matches("Bearer ") == KEY);
            let key = keys.min_by_key(|(name, _)| name.as_str());
            let version_header = headers.get("anthropic-version").map(|version| version.to_str().unwrap().to_owned());
            let sent = Sent {
                protocol,
                path: uri.to_string(),
                key_header: key.map(|(name, _)| name.to_string()),
                version_header,
                body,
            };
            log.lock().unwrap().push(sent.clone());
            let said = if key.is_some() { answer(sent.clone()).await } else { Said::failing(Fault::BadKey) };
            match said.fault.and_then(|fault| fault.response(protocol)) {
                Some(refusal) => refusal,
                None => ([("content-type", "text/event-stream")], streams::of(&sent, &said)).into_response(),
            }
        };
        Self {
            url: serve(Router::new().fallback(respond).layer(axum::extract::DefaultBodyLimit::disable())).await,
            sent,
        }
    }

    /// The settings of `protocol`'s provider, at this address.
    pub fn provider(&self, protocol: Protocol) -> Value {
        let base_url = format!("{}/{}", self.url, if protocol == Protocol::Gemini { "v1beta" } else { "v1" });
        let mut settings = json!({ "api_key": KEY, "base_url": base_url });
        if protocol == Protocol::Responses {
            settings["protocol"] = "responses".into();
        }
        settings
    }

    /// The config of a user who has set only that provider's key.
    pub fn config(&self, protocol: Protocol) -> Value {
        json!({ "providers": { protocol.provider(): self.provider(protocol) } })
    }

    /// The requests since this was last asked.
    pub fn take(&self) -> Vec<Sent> {
        std::mem::take(&mut self.sent.lock().unwrap())
    }
}
