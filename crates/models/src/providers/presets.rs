//! The providers that Tidegate knows by name.

use crate::{
    config::{ProviderConfig, Providers},
    exchange::failure::Feature,
    protocols::{Dialect, Protocol},
};

pub(crate) struct Preset {
    pub name: &'static str,
    /// None for a cloud in which each account has an address of its own.
    pub base_url: Option<&'static str>,
    /// The variable that holds its key. A provider without one is a server of the user's own.
    pub key_variable: Option<&'static str>,
    pub protocol: Protocol,
    pub dialect: Dialect,
    /// What is not worth a first refusal.
    pub refuses: &'static [Feature],
    /// The context to assume for a provider that drops what does not fit, and does not say so.
    pub silent_context: Option<u32>,
    /// The calls that a small server takes side by side. It queues more, and they would time out there.
    pub at_once: Option<u32>,
    /// How its models' names begin.
    pub family: Option<&'static str>,
    /// The model to use when only a key is set, and the one for when that is gone and the catalogue knows no successor.
    pub defaults: Option<[&'static str; 2]>,
    /// Whether gateways begin their own models' names with this one, so that it means the provider only once that is set up.
    pub is_also_a_prefix: bool,
    pub config: fn(&Providers) -> &ProviderConfig,
}

const PLAIN: Preset = Preset {
    name: "vllm",
    base_url: Some("http://localhost:8000/v1"),
    key_variable: None,
    protocol: Protocol::Chat,
    dialect: Dialect::Plain,
    refuses: &[],
    silent_context: None,
    at_once: None,
    family: None,
    defaults: None,
    is_also_a_prefix: false,
    config: |providers| &providers.vllm,
};
const PREFIX: Preset = Preset { is_also_a_prefix: true, ..PLAIN };

pub(crate) static PRESETS: [Preset; 13] = [
    Preset {
        name: "openai",
        base_url: Some("https://api.openai.com/v1"),
        key_variable: Some("OPENAI_API_KEY"),
        protocol: Protocol::Responses,
        family: Some("gpt"),
        defaults: Some(["gpt-6.1-terra", "gpt-6.2-sol"]),
        config: |providers| &providers.openai,
        ..PLAIN
    },
    Preset {
        name: "anthropic",
        base_url: Some("https://api.anthropic.com/v1"),
        key_variable: Some("ANTHROPIC_API_KEY"),
        protocol: Protocol::Messages,
        family: Some("claude"),
        defaults: Some(["claude-sonnet-5-5", "claude-haiku-5-5"]),
        config: |providers| &providers.anthropic,
        ..PLAIN
    },
    Preset {
        name: "gemini",
        base_url: Some("https://generativelanguage.googleapis.com/v1beta"),
        key_variable: Some("GOOGLE_API_KEY"),
        protocol: Protocol::Gemini,
        family: Some("gemini"),
        defaults: Some(["gemini-3.8-flash", "gemini-flash-latest"]),
        config: |providers| &providers.gemini,
        ..PLAIN
    },
    Preset {
        name: "openrouter",
        base_url: Some("https://openrouter.ai/api/v1"),
        key_variable: Some("OPENROUTER_API_KEY"),
        dialect: Dialect::OpenRouter,
        config: |providers| &providers.openrouter,
        ..PLAIN
    },
    Preset {
        name: "azure",
        base_url: None,
        key_variable: Some("AZURE_OPENAI_API_KEY"),
        dialect: Dialect::OpenAi,
        config: |providers| &providers.azure,
        ..PREFIX
    },
    Preset {
        name: "bedrock",
        base_url: None,
        key_variable: Some("AWS_BEARER_TOKEN_BEDROCK"),
        config: |providers| &providers.bedrock,
        ..PREFIX
    },
    Preset {
        name: "vertex",
        base_url: None,
        key_variable: Some("VERTEX_API_KEY"),
        protocol: Protocol::Gemini,
        dialect: Dialect::Vertex,
        config: |providers| &providers.vertex,
        ..PREFIX
    },
    Preset {
        name: "mistral",
        base_url: Some("https://api.mistral.ai/v1"),
        key_variable: Some("MISTRAL_API_KEY"),
        dialect: Dialect::Mistral,
        refuses: &[Feature::UsageOption],
        config: |providers| &providers.mistral,
        ..PREFIX
    },
    Preset {
        name: "deepseek",
        base_url: Some("https://api.deepseek.com/v1"),
        key_variable: Some("DEEPSEEK_API_KEY"),
        dialect: Dialect::DeepSeek,
        config: |providers| &providers.deepseek,
        ..PREFIX
    },
    Preset {
        name: "groq",
        base_url: Some("https://api.groq.com/openai/v1"),
        key_variable: Some("GROQ_API_KEY"),
        config: |providers| &providers.groq,
        ..PREFIX
    },
    Preset {
        name: "ollama",
        base_url: Some("http://localhost:11434/v1"),
        silent_context: Some(4096),
        at_once: Some(4),
        config: |providers| &providers.ollama,
        ..PLAIN
    },
    Preset {
        name: "llamacpp",
        base_url: Some("http://localhost:8080/v1"),
        at_once: Some(4),
        config: |providers| &providers.llamacpp,
        ..PLAIN
    },
    PLAIN,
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

    pub fn is_set_up(&self, providers: &Providers) -> bool {
        let config = (self.config)(providers);
        config.api_key.is_some() || config.base_url.is_some() || config.token_command.is_some()
    }

    pub fn is_local(&self) -> bool {
        self.key_variable.is_none()
    }
}
