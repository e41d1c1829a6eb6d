//! How to reach one model: its protocol, its address and its key.

pub(crate) mod presets;
pub(crate) mod refusal;
mod token;

use std::sync::Arc;

use reqwest::header::{HeaderMap, HeaderValue};
use secrecy::ExposeSecret;

use crate::{
    config::Providers,
    error::Error,
    exchange::{failure::Failure, secret::Secret},
    http::secret_header,
    protocols::{ANTHROPIC_VERSION, Dialect, Protocol},
};
use presets::Preset;
use token::TokenCommand;

#[derive(Clone)]
pub(crate) struct Endpoint {
    pub preset: &'static Preset,
    pub protocol: Protocol,
    pub dialect: Dialect,
    pub model: String,
    /// As `provider/model`.
    pub name: String,
    base_url: Option<String>,
    key: Secret,
    token: Option<Arc<TokenCommand>>,
}

/// What lets one request in.
pub(crate) struct Access {
    pub headers: HeaderMap,
    pub secret: Secret,
}

impl Endpoint {
    pub fn new(preset: &'static Preset, providers: &Providers, model: &str) -> Result<Self, Error> {
        let (config, provider) = ((preset.config)(providers), preset.name);
        let key = config.api_key.as_ref().map_or("", |key| key.expose_secret().trim());
        secret_header(provider, key)?;
        let own = config.base_url.as_ref();
        if own.is_some_and(|url| !["http", "https"].contains(&url.scheme())) {
            return Err(Error::Config(format!("the base URL of {provider} must start with http:// or https://")));
        }
        let mut base_url =
            own.map(url::Url::as_str).or(preset.base_url).map(|url| url.trim_end_matches('/').to_owned());
        if provider == "azure" && own.is_some_and(|url| url.path() == "/") {
            base_url = base_url.map(|resource| format!("{resource}/openai/v1"));
        }
        let protocol = config.protocol.unwrap_or(match provider {
            "openai" if own.is_some() => Protocol::Chat,
            "gemini" if base_url.as_ref().is_some_and(|url| url.ends_with("/openai")) => Protocol::Chat,
            "bedrock" | "vertex" if model.contains("claude") => Protocol::Messages,
            _ => preset.protocol,
        });
        let dialect = match own.and_then(url::Url::domain).unwrap_or_default() {
            _ if provider != "openai" => preset.dialect,
            "" if own.is_none() => Dialect::OpenAi,
            host if host == "api.openai.com" || host.ends_with(".azure.com") => Dialect::OpenAi,
            "api.mistral.ai" => Dialect::Mistral,
            "api.deepseek.com" => Dialect::DeepSeek,
            "openrouter.ai" => Dialect::OpenRouter,
            _ => Dialect::Plain,
        };
        let token = config.token_command.as_deref().map(|command| TokenCommand::new(provider, command)).transpose()?;
        let (name, key) = (format!("{provider}/{model}"), Secret(key.into()));
        Ok(Self { preset, protocol, dialect, model: model.to_owned(), name, base_url, key, token: token.map(Arc::new) })
    }

    /// The same provider's OpenAI-compatible endpoint, which is where embeddings are.
    pub fn compatible(self) -> Self {
        Self { protocol: Protocol::Chat, ..self }
    }

    /// A process that only submits or serves needs no key, so this is not checked at start-up.
    pub fn check(&self) -> Result<(), Error> {
        let (name, provider) = (&self.name, self.preset.name);
        let Some(base_url) = &self.base_url else {
            return Err(Error::Config(format!("{name} needs an address; set `models.providers.{provider}.base_url`")));
        };
        // A server at an address of the user's own may need none.
        let is_hosted = self.preset.base_url.is_none_or(|usual| usual == base_url);
        match self.preset.key_variable {
            Some(variable) if is_hosted && self.key.0.expose_secret().is_empty() && self.token.is_none() => {
                Err(Error::Config(format!("{name} needs a key; set {variable}")))
            }
            _ => Ok(()),
        }
    }

    #[tidegate_engine::compiled_once]
    pub async fn access(&self) -> Result<Access, Failure> {
        let secret = match &self.token {
            Some(command) => command.token().await.map_err(Failure::outage)?,
            None => self.key.clone(),
        };
        let (key, mut headers) = (secret.0.expose_secret(), HeaderMap::new());
        let (bearer, is_token) =
            (("authorization", format!("Bearer {key}")), self.token.is_some() || self.preset.name == "bedrock");
        let carriers = match self.protocol {
            _ if key.is_empty() => Vec::new(),
            Protocol::Gemini if !is_token => vec![("x-goog-api-key", key.to_owned())],
            // Anthropic's SDK sends the first, and proxies that were made for its earlier ones read the second.
            Protocol::Messages if !is_token && self.base_url.as_deref() != self.preset.base_url => {
                vec![bearer, ("x-api-key", key.to_owned())]
            }
            _ => vec![bearer],
        };
        for (name, value) in carriers {
            let value =
                secret_header(self.preset.name, &value).map_err(|error| Failure::unusable(error.to_string()))?;
            headers.insert(name, value);
        }
        if self.protocol == Protocol::Messages {
            headers.insert("anthropic-version", HeaderValue::from_static(ANTHROPIC_VERSION));
        }
        Ok(Access { headers, secret })
    }

    /// `path` within its protocol.
    pub fn url(&self, path: &str) -> String {
        let base_url = self.base_url.as_deref().unwrap_or_default();
        let prefix = match (self.preset.name, self.protocol) {
            ("gemini", Protocol::Chat) if !base_url.ends_with("/openai") && base_url.ends_with("/v1beta") => "/openai",
            ("bedrock", Protocol::Messages) => "/anthropic/v1",
            ("bedrock", _) => "/openai/v1",
            ("vertex", Protocol::Messages) => "/publishers/anthropic",
            ("vertex", Protocol::Gemini) => "/publishers/google",
            _ => "",
        };
        format!("{base_url}{prefix}{path}")
    }

    pub fn chat_url(&self) -> String {
        let model = self.model.trim_start_matches("models/");
        self.url(&match self.protocol {
            Protocol::Chat => "/chat/completions".to_owned(),
            Protocol::Responses => "/responses".to_owned(),
            Protocol::Messages if self.dialect == Dialect::Vertex => format!("/models/{model}:streamRawPredict"),
            Protocol::Messages => "/messages".to_owned(),
            Protocol::Gemini => format!("/models/{model}:streamGenerateContent?alt=sse"),
        })
    }

    /// Who can read the native parts of its answers. One compatible endpoint may front the models of many providers.
    pub fn owner(&self) -> String {
        match self.protocol {
            Protocol::Chat => format!("{} chat", self.name),
            protocol => format!("{} {}", self.preset.name, format!("{protocol:?}").to_lowercase()),
        }
    }
}
