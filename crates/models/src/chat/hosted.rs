//! A model behind an OpenAI-compatible endpoint.
//!
//! Requests and chunks are plain JSON, since providers differ from async-openai's strict types, and
//! the client's own retries are replaced, since the engine owns them.

use std::time::{Duration, Instant};

use async_openai::{Client, error::OpenAIError, middleware::HttpRequestFactory};
use futures::{StreamExt, stream, stream::BoxStream};
use serde_json::{Value, json};
use tidegate_engine::{StepContext, error_chain};
use tokio::sync::OnceCell;

use super::{
    Answer, Counted, Request,
    failure::{Failure, Refusal},
};
use crate::{
    Error,
    providers::{Endpoint, http_client},
};

pub(crate) struct Hosted {
    pub endpoint: Endpoint,
    pub model: String,
    timeout: Duration,
    /// Built on first use, since loading the system's roots slows every start.
    client: OnceCell<Client<Endpoint>>,
}

/// What has arrived of an answer.
#[derive(Default)]
struct Received {
    text: String,
    /// How much of the visible text watchers have had.
    streamed: usize,
    refusal: String,
    finish_reason: Option<String>,
    counted: Option<Counted>,
    answered_at: Option<Instant>,
}

impl Hosted {
    pub fn new(endpoint: Endpoint, model: &str, timeout: Duration) -> Self {
        Self { endpoint, model: model.to_owned(), timeout, client: OnceCell::new() }
    }

    pub fn check_key(&self) -> Result<(), Error> {
        self.endpoint.check_key(&self.name())
    }

    pub fn needs_schema_in_prompt(&self) -> bool {
        self.endpoint.preset.needs_schema_in_prompt
    }

    pub async fn answer(&self, ctx: &StepContext, request: &Request) -> Answer {
        let (mut received, name) = (Received::default(), self.name());
        let opened = tokio::time::timeout(self.timeout, self.receive(ctx, request, &mut received)).await;
        let refuses_temperature = opened
            .as_ref()
            .is_ok_and(|result| result.as_ref().err().and_then(refusal).is_some_and(Refusal::is_about_temperature));
        let text = match opened {
            Ok(Ok(())) => self.conclude(&received),
            Ok(Err(error)) => {
                // A request that was turned away, or never arrived, costs nothing.
                let never_began =
                    refusal(&error).is_some() || matches!(&error, OpenAIError::Reqwest(error) if error.is_connect());
                if never_began && received.text.is_empty() {
                    received.counted.get_or_insert(Counted::NOTHING);
                }
                Err(self.sort(&error))
            }
            Err(_) => Err(Failure::outage(format!(
                "{name} did not finish in {} s; if it is always this slow, raise its `timeout_seconds`",
                self.timeout.as_secs()
            ))),
        };
        if let Some(rest) = text.as_ref().ok().and_then(|text| text.get(received.streamed..)).filter(|_| request.stream)
        {
            ctx.token(rest);
        }
        let Received { text: raw, streamed, counted, answered_at, .. } = received;
        Answer { text, raw: self.endpoint.redact(&raw), streamed, counted, answered_at, refuses_temperature }
    }

    async fn receive(&self, ctx: &StepContext, request: &Request, received: &mut Received) -> Result<(), OpenAIError> {
        let opened = self.open(self.body(request)).await;
        received.answered_at = Some(Instant::now());
        let mut chunks = opened?;
        while let Some(chunk) = chunks.next().await {
            let chunk = match chunk {
                // The answer is whole; only the count of its tokens is missing.
                Err(_) if received.finish_reason.is_some() => break,
                chunk => chunk?,
            };
            if let Some(refusal) = Refusal::within(&chunk) {
                return Err(OpenAIError::Boxed(refusal.into()));
            }
            received.take(&chunk);
            if request.stream {
                let visible = self.visible(received);
                let new = self.endpoint.safe_part(&visible).get(received.streamed..).unwrap_or_default();
                ctx.token(new);
                received.streamed += new.len();
            }
        }
        Ok(())
    }

    async fn open(&self, body: Value) -> Result<BoxStream<'static, Result<Value, OpenAIError>>, OpenAIError> {
        let client = self.client.get_or_try_init(|| async { self.connect() }).await?;
        match client.chat().create_stream_byot::<_, Value>(body).await {
            Ok(chunks) => Ok(chunks.boxed()),
            // One JSON document under HTTP 200, be it an error or a whole answer, is a stream of one chunk.
            Err(error) => match refusal(&error)
                .filter(|whole| whole.status == 200)
                .and_then(|whole| serde_json::from_str(&whole.body).ok())
            {
                Some(only) => Ok(stream::iter([Ok(only)]).boxed()),
                None => Err(error),
            },
        }
    }

    fn connect(&self) -> Result<Client<Endpoint>, OpenAIError> {
        let http = http_client()?;
        let client = Client::build(http.clone(), self.endpoint.clone());
        Ok(client.with_http_service(tower::service_fn(move |request: HttpRequestFactory| {
            let http = http.clone();
            async move {
                let response = http.execute(request.build().await?).await?;
                let is_json = response
                    .headers()
                    .get("content-type")
                    .is_some_and(|kind| kind.as_bytes().starts_with(b"application/json"));
                if response.status().is_success() && !is_json {
                    Ok(response)
                } else {
                    Err(OpenAIError::Boxed(Refusal::read(response).await.into()))
                }
            }
        })))
    }

    /// Gemini refuses a field that it does not know, so each is sent only where it is needed.
    fn body(&self, request: &Request) -> Value {
        let preset = self.endpoint.preset;
        let mut body = json!({ "model": self.model, "messages": request.messages, "stream": true, "stream_options": { "include_usage": true } });
        if let Some(schema) = request.schema.as_ref().filter(|_| preset.enforces_schemas) {
            let name: String = schema["title"]
                .as_str()
                .unwrap_or_default()
                .chars()
                .filter(char::is_ascii_alphanumeric)
                .take(64)
                .collect();
            let format =
                json!({ "name": if name.is_empty() { "answer" } else { &name }, "strict": true, "schema": schema });
            body["response_format"] = json!({ "type": "json_schema", "json_schema": format });
            if preset.routes_to_other_hosts {
                // Or it may route to a host that drops the schema.
                body["provider"] = json!({ "require_parameters": true });
            }
        }
        if let Some(temperature) = request.temperature {
            body["temperature"] = temperature.min(preset.highest_temperature).into();
        }
        if let Some(tokens) = request.max_tokens {
            body[preset.cap_field] = tokens.into();
        }
        body
    }

    fn conclude(&self, received: &Received) -> Result<String, Failure> {
        let name = self.name();
        match received.finish_reason.as_deref() {
            _ if !received.refusal.is_empty() => {
                Err(Failure::fatal(format!("{name} refused: {}", self.endpoint.redact(&received.refusal))))
            }
            None => Err(Failure::outage(format!("the answer of {name} broke off before it was finished"))),
            Some("length") => Err(Failure::bad_answer(format!(
                "the answer of {name} was cut off at its token limit; raise its `max_output_tokens`"
            ))),
            Some("content_filter") => {
                Err(Failure::fatal(format!("the content filter of {name} stopped the answer; reword the input")))
            }
            Some("error" | "abort") => Err(Failure::outage(format!("{name} failed while answering"))),
            Some(_) => Ok(self.visible(received)),
        }
    }

    fn visible(&self, received: &Received) -> String {
        self.endpoint.redact_answer(without_thinking(&received.text))
    }

    fn sort(&self, error: &OpenAIError) -> Failure {
        refusal(error).map(|refusal| refusal.sort(&self.name(), &self.endpoint)).unwrap_or_else(|| {
            let cause = self.endpoint.redact(&error_chain(error));
            Failure::outage(format!(
                "cannot get an answer from {}: {cause}. Check the network and the provider's base URL",
                self.name()
            ))
        })
    }

    fn name(&self) -> String {
        format!("{}/{}", self.endpoint.preset.name, self.model)
    }
}

impl Received {
    fn take(&mut self, chunk: &Value) {
        let choice = &chunk["choices"][0];
        let said = choice.get("delta").unwrap_or(&choice["message"]);
        self.text.push_str(&tidegate_engine::json::clean_text(said["content"].as_str().unwrap_or_default()));
        self.refusal.push_str(said["refusal"].as_str().unwrap_or_default());
        if let Some(reason) = choice["finish_reason"].as_str().filter(|reason| !reason.is_empty()) {
            self.finish_reason = Some(reason.to_owned());
        }
        if chunk["usage"].is_object() {
            let count =
                |field: &str| chunk["usage"][field].as_u64().and_then(|count| u32::try_from(count).ok()).unwrap_or(0);
            // Gemini leaves the tokens of its thinking, which are billed as output, out of the completion's.
            let (input, total) = (count("prompt_tokens"), count("total_tokens"));
            let output = count("completion_tokens").max(total.saturating_sub(input));
            self.counted = Some(Counted { input, output, cost: chunk["usage"]["cost"].as_f64() });
        }
    }
}

fn refusal(error: &OpenAIError) -> Option<&Refusal> {
    if let OpenAIError::Boxed(error) = error { error.downcast_ref() } else { None }
}

/// The text after a leading `<think>` block; nothing while that block may still be arriving.
fn without_thinking(text: &str) -> &str {
    let text = text.trim_start();
    match text.strip_prefix("<think>") {
        Some(rest) => rest.split_once("</think>").map_or("", |(_, answer)| answer.trim_start()),
        None if "<think>".starts_with(text) => "",
        None => text,
    }
}
