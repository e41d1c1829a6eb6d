//! A model behind an OpenAI-compatible endpoint.
//!
//! Requests and chunks are plain JSON, since providers differ from async-openai's strict types, and
//! the client's own retries are replaced, since the engine owns them.

use std::time::Duration;

use async_openai::{Client, config::Config, error::OpenAIError, middleware::HttpRequestFactory};
use futures::{StreamExt, stream::BoxStream};
use reqwest::header::{AUTHORIZATION, HeaderMap, HeaderValue};
use secrecy::{ExposeSecret, SecretString};
use serde_json::{Value, json};
use tidegate_engine::{StepContext, StepError, StepResult, Usage, error_chain};
use tokio::sync::OnceCell;

use super::{
    Answer, Message, Request,
    failure::{Refusal, error_message},
    providers::Preset,
};
use crate::{Error, ProviderConfig, USER_AGENT};

pub(super) struct Hosted {
    preset: &'static Preset,
    model: String,
    endpoint: Endpoint,
    timeout: Duration,
    /// Built on first use, since loading the system's roots slows every start.
    client: OnceCell<Client<Endpoint>>,
}

/// async-openai's own config reads OpenAI's variables, which must not reach another provider.
#[derive(Clone)]
struct Endpoint {
    base_url: String,
    key: SecretString,
    headers: HeaderMap,
}

impl Config for Endpoint {
    fn headers(&self) -> HeaderMap {
        self.headers.clone()
    }

    fn url(&self, path: &str) -> String {
        format!("{}{path}", self.base_url)
    }

    fn query(&self) -> Vec<(&str, &str)> {
        Vec::new()
    }

    fn api_base(&self) -> &str {
        &self.base_url
    }

    fn api_key(&self) -> &SecretString {
        &self.key
    }
}

/// What has arrived of a streamed answer.
#[derive(Default)]
struct Received {
    text: String,
    /// How much of the visible text watchers have had.
    streamed: usize,
    refusal: String,
    finish_reason: Option<String>,
    usage: Option<Usage>,
}

impl Hosted {
    pub fn new(
        preset: &'static Preset,
        config: &ProviderConfig,
        model: &str,
        timeout: Duration,
    ) -> Result<Self, Error> {
        let key = config.api_key.as_ref().map_or("", |key| key.expose_secret().trim());
        let mut headers = HeaderMap::new();
        if !key.is_empty() {
            let unusable = |_| {
                Error::Config(format!(
                    "the key for {} holds a line break or another control character; paste it again",
                    preset.name
                ))
            };
            let mut bearer = HeaderValue::from_str(&format!("Bearer {key}")).map_err(unusable)?;
            bearer.set_sensitive(true);
            headers.insert(AUTHORIZATION, bearer);
        }
        let base_url =
            config.base_url.as_ref().map_or(preset.base_url, url::Url::as_str).trim_end_matches('/').to_owned();
        if !base_url.starts_with("http://") && !base_url.starts_with("https://") {
            return Err(Error::Config(format!("the base URL of {} must start with http:// or https://", preset.name)));
        }
        let endpoint = Endpoint { base_url, key: key.into(), headers };
        Ok(Self { preset, model: model.to_owned(), endpoint, timeout, client: OnceCell::new() })
    }

    /// A process that only submits or serves needs no key, so this is not checked at start-up.
    pub fn check_key(&self) -> Result<(), Error> {
        match self.preset.key_variable {
            Some(variable) if self.endpoint.headers.is_empty() && self.endpoint.base_url == self.preset.base_url => {
                Err(Error::Config(format!("{} needs a key; set {variable}", self.name())))
            }
            _ => Ok(()),
        }
    }

    pub async fn answer(&self, ctx: &StepContext, request: &Request) -> Answer {
        let mut received = Received::default();
        let text = match tokio::time::timeout(self.timeout, self.receive(ctx, request, &mut received)).await {
            Ok(result) => result.and_then(|()| self.conclude(&received)),
            Err(_) => Err(StepError::retryable(format!(
                "{} did not finish in {} s; if it is always this slow, raise `models.timeout_seconds`",
                self.name(),
                self.timeout.as_secs()
            ))),
        };
        // A call that produced text was paid for, even if the provider never said how much.
        Answer { text, usage: received.usage.or_else(|| (!received.text.is_empty()).then(Usage::default)) }
    }

    async fn receive(&self, ctx: &StepContext, request: &Request, received: &mut Received) -> StepResult<()> {
        let mut chunks = match self.open(self.body(request, request.temperature)).await {
            Err(error)
                if request.temperature.is_some() && refusal(&error).is_some_and(Refusal::is_about_temperature) =>
            {
                ctx.progress(format!("{} takes no temperature, so its own is used", self.name()));
                self.open(self.body(request, None)).await
            }
            opened => opened,
        }
        .map_err(|error| self.sort(&error))?;
        while let Some(chunk) = chunks.next().await {
            let chunk = match chunk {
                Ok(chunk) => chunk,
                // The answer is whole; only the count of its tokens is missing.
                Err(_) if received.finish_reason.is_some() => break,
                Err(error) => return Err(self.sort(&error)),
            };
            if let Some(message) = error_message(&chunk) {
                return Err(StepError::retryable(format!(
                    "{} failed while answering: {}",
                    self.name(),
                    self.redact(&message)
                )));
            }
            received.take(&chunk);
            if request.stream {
                let visible = without_thinking(&received.text);
                ctx.token(visible.get(received.streamed..).unwrap_or_default());
                received.streamed = visible.len();
            }
        }
        Ok(())
    }

    async fn open(&self, body: Value) -> Result<BoxStream<'static, Result<Value, OpenAIError>>, OpenAIError> {
        let client = self.client.get_or_try_init(|| async { self.connect() }).await?;
        Ok(client.chat().create_stream_byot::<_, Value>(body).await?.boxed())
    }

    fn connect(&self) -> Result<Client<Endpoint>, OpenAIError> {
        let http =
            reqwest::Client::builder().user_agent(USER_AGENT).connect_timeout(Duration::from_secs(20)).build()?;
        let client = Client::build(http.clone(), self.endpoint.clone());
        Ok(client.with_http_service(tower::service_fn(move |request: HttpRequestFactory| {
            let http = http.clone();
            async move {
                let response = http.execute(request.build().await?).await?;
                if response.status().is_success() {
                    Ok(response)
                } else {
                    Err(OpenAIError::Boxed(Refusal::read(response).await.into()))
                }
            }
        })))
    }

    fn body(&self, request: &Request, temperature: Option<f64>) -> Value {
        let mut messages = request.messages.clone();
        let mut body = json!({ "model": self.model, "stream": true, "stream_options": { "include_usage": true } });
        match &request.schema {
            Some(schema) if self.preset.enforces_schemas => {
                let name =
                    schema["title"].as_str().unwrap_or("answer").chars().filter(char::is_ascii_alphanumeric).take(64);
                let format = json!({ "name": name.collect::<String>(), "strict": true, "schema": schema });
                body["response_format"] = json!({ "type": "json_schema", "json_schema": format });
            }
            Some(schema) => {
                let content =
                    format!("Answer with one JSON object, and nothing else, that fits this JSON Schema:\n{schema}");
                messages.insert(0, Message { role: "system", content });
            }
            None => {}
        }
        if let Some(temperature) = temperature {
            body["temperature"] = temperature.into();
        }
        body["messages"] = json!(messages);
        body
    }

    fn conclude(&self, received: &Received) -> StepResult<String> {
        let name = self.name();
        match received.finish_reason.as_deref() {
            _ if !received.refusal.is_empty() => {
                Err(StepError::fatal(format!("{name} refused: {}", self.redact(&received.refusal))))
            }
            None => Err(StepError::retryable(format!("the answer of {name} broke off before it was finished"))),
            Some("length") => Err(StepError::retryable(format!(
                "the answer of {name} was cut off at its token limit; raise that limit or its context size"
            ))),
            Some("content_filter") => {
                Err(StepError::fatal(format!("the content filter of {name} stopped the answer; reword the input")))
            }
            Some("error") => Err(StepError::retryable(format!("{name} failed while answering"))),
            Some(_) => Ok(without_thinking(&received.text).to_owned()),
        }
    }

    fn sort(&self, error: &OpenAIError) -> StepError {
        match refusal(error) {
            Some(refusal) => {
                refusal.sort(&self.name(), self.preset.key_variable.unwrap_or("the config"), |text| self.redact(text))
            }
            None => StepError::retryable(format!(
                "cannot get an answer from {}: {}. Check the network and the provider's base URL",
                self.name(),
                self.redact(&error_chain(error))
            )),
        }
    }

    fn redact(&self, text: &str) -> String {
        // A placeholder like `x`, which local servers accept, would be found inside ordinary words.
        match self.endpoint.key.expose_secret() {
            key if key.len() >= 6 => text.replace(key, "[key]"),
            _ => text.to_owned(),
        }
    }

    fn name(&self) -> String {
        format!("{}/{}", self.preset.name, self.model)
    }
}

impl Received {
    fn take(&mut self, chunk: &Value) {
        let choice = &chunk["choices"][0];
        self.text.push_str(choice["delta"]["content"].as_str().unwrap_or_default());
        self.refusal.push_str(choice["delta"]["refusal"].as_str().unwrap_or_default());
        if let Some(reason) = choice["finish_reason"].as_str().filter(|reason| !reason.is_empty()) {
            self.finish_reason = Some(reason.to_owned());
        }
        if chunk["usage"].is_object() {
            let count =
                |field: &str| chunk["usage"][field].as_u64().and_then(|count| count.try_into().ok()).unwrap_or(0);
            let usage = self.usage.get_or_insert_default();
            (usage.input_tokens, usage.output_tokens) = (count("prompt_tokens"), count("completion_tokens"));
            usage.cost_usd = chunk["usage"]["cost"].as_f64();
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
