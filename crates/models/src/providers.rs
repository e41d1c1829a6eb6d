//! Each provider's OpenAI-compatible endpoint: where it is, and how it deviates.

use reqwest::header::{AUTHORIZATION, HeaderMap, HeaderValue};
use secrecy::{ExposeSecret, SecretString};

use crate::{Error, ProviderConfig, Providers};

pub(crate) struct Preset {
    pub name: &'static str,
    base_url: &'static str,
    /// The variable that holds its key, if it needs one.
    pub key_variable: Option<&'static str>,
    /// False where `response_format` is silently ignored.
    pub enforces_schemas: bool,
    /// True where the schema only constrains the sampling, and the model would not otherwise see it.
    pub needs_schema_in_prompt: bool,
    /// OpenAI's reasoning models refuse the old name, and Ollama ignores the new one.
    pub cap_field: &'static str,
    pub highest_temperature: f64,
    pub routes_to_other_hosts: bool,
    /// The version that its own API asks for, where the list of models is not part of the compatible one.
    native_version: Option<&'static str>,
    /// The context to assume for a provider that drops what does not fit, and does not say so.
    pub silent_context: Option<u32>,
    /// How its models' names begin, and the one to use when only a key is set.
    pub family: Option<(&'static str, &'static str)>,
    pub config: fn(&Providers) -> &ProviderConfig,
}

const LOCAL: Preset = Preset {
    name: "vllm",
    base_url: "http://localhost:8000/v1",
    key_variable: None,
    enforces_schemas: true,
    needs_schema_in_prompt: true,
    cap_field: "max_tokens",
    highest_temperature: 2.0,
    routes_to_other_hosts: false,
    native_version: None,
    silent_context: None,
    family: None,
    config: |providers| &providers.vllm,
};
const HOSTED: Preset = Preset { needs_schema_in_prompt: false, ..LOCAL };

pub(crate) static PRESETS: [Preset; 7] = [
    Preset {
        name: "openai",
        base_url: "https://api.openai.com/v1",
        key_variable: Some("OPENAI_API_KEY"),
        cap_field: "max_completion_tokens",
        family: Some(("gpt", "gpt-4.1-mini")),
        config: |providers| &providers.openai,
        ..HOSTED
    },
    Preset {
        name: "anthropic",
        base_url: "https://api.anthropic.com/v1",
        key_variable: Some("ANTHROPIC_API_KEY"),
        enforces_schemas: false,
        needs_schema_in_prompt: true,
        highest_temperature: 1.0,
        native_version: Some("2023-06-01"),
        family: Some(("claude", "claude-sonnet-4-5")),
        config: |providers| &providers.anthropic,
        ..HOSTED
    },
    Preset {
        name: "gemini",
        base_url: "https://generativelanguage.googleapis.com/v1beta/openai",
        key_variable: Some("GOOGLE_API_KEY"),
        family: Some(("gemini", "gemini-2.5-flash")),
        config: |providers| &providers.gemini,
        ..HOSTED
    },
    Preset {
        name: "openrouter",
        base_url: "https://openrouter.ai/api/v1",
        key_variable: Some("OPENROUTER_API_KEY"),
        routes_to_other_hosts: true,
        config: |providers| &providers.openrouter,
        ..HOSTED
    },
    Preset {
        name: "ollama",
        base_url: "http://localhost:11434/v1",
        silent_context: Some(4096),
        config: |providers| &providers.ollama,
        ..LOCAL
    },
    Preset { name: "llamacpp", base_url: "http://localhost:8080/v1", config: |providers| &providers.llamacpp, ..LOCAL },
    LOCAL,
];

impl Preset {
    pub fn named(name: &str) -> Option<&'static Self> {
        let name = match name {
            "google" => "gemini",
            "llama.cpp" => "llamacpp",
            name => name,
        };
        PRESETS.iter().find(|preset| preset.name == name)
    }
}

/// A provider's address and key. async-openai's own config reads OpenAI's variables, which must not reach another provider.
#[derive(Clone)]
pub(crate) struct Endpoint {
    pub preset: &'static Preset,
    base_url: String,
    key: SecretString,
    headers: HeaderMap,
}

impl Endpoint {
    pub fn new(preset: &'static Preset, providers: &Providers) -> Result<Self, Error> {
        let config = (preset.config)(providers);
        let key = config.api_key.as_ref().map_or("", |key| key.expose_secret().trim());
        let mut headers = HeaderMap::new();
        if !key.is_empty() {
            headers.insert(AUTHORIZATION, secret_header(preset.name, &format!("Bearer {key}"))?);
        }
        let base_url =
            config.base_url.as_ref().map_or(preset.base_url, url::Url::as_str).trim_end_matches('/').to_owned();
        if !base_url.starts_with("http://") && !base_url.starts_with("https://") {
            return Err(Error::Config(format!("the base URL of {} must start with http:// or https://", preset.name)));
        }
        Ok(Self { preset, base_url, key: key.into(), headers })
    }

    /// A process that only submits or serves needs no key, so this is not checked at start-up.
    pub fn check_key(&self, model: &str) -> Result<(), Error> {
        match self.preset.key_variable {
            Some(variable) if self.headers.is_empty() && self.base_url == self.preset.base_url => {
                Err(Error::Config(format!("{model} needs a key; set {variable}")))
            }
            _ => Ok(()),
        }
    }

    pub fn listing_headers(&self) -> HeaderMap {
        let Some(version) = self.preset.native_version else { return self.headers.clone() };
        let mut headers = HeaderMap::new();
        headers.insert("anthropic-version", HeaderValue::from_static(version));
        if let Ok(key) = secret_header(self.preset.name, self.key.expose_secret()) {
            headers.insert("x-api-key", key);
        }
        headers
    }

    /// `text` without the key, which some providers echo.
    pub fn redact(&self, text: &str) -> String {
        self.secret().map_or_else(|| text.to_owned(), |key| text.replace(key, "[key]"))
    }

    /// The same for a model's answer, in which a placeholder such as `anything` is an ordinary word.
    pub fn redact_answer(&self, text: &str) -> String {
        let is_word = |key: &str| key.len() < 16 && key.chars().all(char::is_alphabetic);
        if self.secret().is_some_and(is_word) { text.to_owned() } else { self.redact(text) }
    }

    /// `text` without an end that could be the beginning of the key, for text that is still arriving.
    pub fn safe_part<'a>(&self, text: &'a str) -> &'a str {
        let beginnings =
            self.secret().into_iter().flat_map(|key| (1..key.len()).rev().filter_map(|end| key.get(..end)));
        beginnings.filter_map(|beginning| text.strip_suffix(beginning)).next().unwrap_or(text)
    }

    /// A placeholder like `x` or `ollama`, which local servers accept, would be found in ordinary words.
    fn secret(&self) -> Option<&str> {
        Some(self.key.expose_secret())
            .filter(|key| key.len() >= 8 || (key.len() >= 6 && !key.chars().all(char::is_alphabetic)))
    }
}

pub(crate) fn secret_header(service: &str, value: &str) -> Result<HeaderValue, Error> {
    let unusable = |_| {
        Error::Config(format!("the key for {service} holds a line break or another control character; paste it again"))
    };
    let mut header = HeaderValue::from_str(value).map_err(unusable)?;
    header.set_sensitive(true);
    Ok(header)
}

impl async_openai::config::Config for Endpoint {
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

pub(crate) fn http_client() -> reqwest::Result<reqwest::Client> {
    reqwest::Client::builder().user_agent(crate::USER_AGENT).connect_timeout(std::time::Duration::from_secs(20)).build()
}
