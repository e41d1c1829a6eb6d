//! Settings of the models.

use std::{collections::BTreeMap, path::PathBuf};

use secrecy::SecretString;
use serde::{Deserialize, Deserializer, de::Error as _};
use serde_json::Value;

use crate::{
    facts::{Effort, ModelFacts},
    protocols::Protocol,
};

/// Which models to use, and how to reach them. The default needs no key.
#[derive(Debug, Clone, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct ModelsConfig {
    /// The chain of every role that has none of its own. Without it, the first provider that has a
    /// key is used, or else the built-in model.
    pub default: Option<Chain>,
    /// Chains by role.
    pub roles: BTreeMap<String, Chain>,
    /// Chains that other chains can name in place of a model.
    pub tiers: BTreeMap<String, Chain>,
    /// Prices, sizes and rate limits by `provider/model`, over the catalogue's.
    pub known: BTreeMap<String, ModelFacts>,
    /// Where `tidegate models update` keeps a catalogue that is newer than the built-in one.
    pub catalogue: PathBuf,
    /// The built-in chat model: a Llama-type model's name on the hub, or its folder.
    pub builtin: String,
    /// The embedding model: a BERT-type sentence-transformers model's name on the hub, its folder, or `provider/model`.
    pub embeddings: String,
    /// The reranker: a BERT or DeBERTa-v3 cross-encoder's name on the hub, or its folder.
    pub reranker: String,
    /// The natural-language-inference model: a BERT or DeBERTa-v3 classifier's name on the hub, or its folder.
    pub inference: String,
    /// How long one call to a provider may take, unless its chain says otherwise.
    pub timeout_seconds: u32,
    /// Whether the ledger keeps each call's messages and answer.
    pub log_messages: bool,
    /// Keys and addresses.
    pub providers: Providers,
    /// Where prompts are replaced from.
    pub prompts: PromptsConfig,
}

impl Default for ModelsConfig {
    fn default() -> Self {
        Self {
            default: None,
            roles: BTreeMap::new(),
            tiers: BTreeMap::new(),
            known: BTreeMap::new(),
            catalogue: "tidegate-models.toml".into(),
            builtin: "HuggingFaceTB/SmolLM2-360M-Instruct".to_owned(),
            embeddings: "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2".to_owned(),
            reranker: "cross-encoder/ms-marco-MiniLM-L6-v2".to_owned(),
            inference: "MoritzLaurer/DeBERTa-v3-large-mnli-fever-anli-ling-wanli".to_owned(),
            timeout_seconds: 120,
            log_messages: true,
            providers: Providers::default(),
            prompts: PromptsConfig::default(),
        }
    }
}

/// Models in the order in which they stand in for each other. It is written as names with commas
/// between them, or as a list of names and [`Choice`]s.
#[derive(Debug, Clone, PartialEq)]
pub struct Chain(pub(crate) Vec<Choice>);

/// One link of a [`Chain`].
#[derive(Debug, Clone, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Choice {
    /// `provider/model`, or the name of a tier.
    pub model: String,
    /// Replaces the temperature that the node asks for.
    pub temperature: Option<f64>,
    /// Replaces the effort that the node asks for, or the model's own.
    pub effort: Option<Effort>,
    /// Replaces `timeout_seconds`.
    pub timeout_seconds: Option<u32>,
}

impl Choice {
    pub(crate) fn of(model: &str) -> Self {
        Self { model: model.to_owned(), temperature: None, effort: None, timeout_seconds: None }
    }
}

impl From<&str> for Chain {
    fn from(names: &str) -> Self {
        Self(names.split(',').map(|name| Choice::of(name.trim())).collect())
    }
}

impl<'de> Deserialize<'de> for Chain {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let items = match Value::deserialize(deserializer)? {
            Value::Array(items) => items,
            one => vec![one],
        };
        let mut choices = Vec::new();
        for item in items {
            match item {
                Value::String(names) => choices.append(&mut Self::from(names.as_str()).0),
                table => choices.push(Choice::deserialize(table).map_err(D::Error::custom)?),
            }
        }
        if choices.is_empty() { Err(D::Error::custom("names no model; give at least one")) } else { Ok(Self(choices)) }
    }
}

/// The providers that have a preset.
#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Providers {
    /// OpenAI; or, with a `base_url`, any endpoint that has its chat completions.
    pub openai: ProviderConfig,
    /// Anthropic.
    pub anthropic: ProviderConfig,
    /// Google Gemini.
    pub gemini: ProviderConfig,
    /// OpenRouter.
    pub openrouter: ProviderConfig,
    /// Azure OpenAI.
    pub azure: ProviderConfig,
    /// Amazon Bedrock.
    pub bedrock: ProviderConfig,
    /// Google Vertex AI.
    pub vertex: ProviderConfig,
    /// Mistral.
    pub mistral: ProviderConfig,
    /// DeepSeek.
    pub deepseek: ProviderConfig,
    /// Groq.
    pub groq: ProviderConfig,
    /// Ollama.
    pub ollama: ProviderConfig,
    /// llama.cpp's `llama-server`.
    pub llamacpp: ProviderConfig,
    /// vLLM.
    pub vllm: ProviderConfig,
}

/// How to reach one provider.
#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct ProviderConfig {
    /// Its key.
    pub api_key: Option<SecretString>,
    /// Replaces its usual address.
    pub base_url: Option<url::Url>,
    /// Replaces its usual protocol.
    pub protocol: Option<Protocol>,
    /// A program, with its arguments, that prints a short-lived token to use in place of a key.
    pub token_command: Option<Vec<String>>,
}

/// Where prompts are replaced from.
#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct PromptsConfig {
    /// A folder in which `NAME.j2` replaces the prompt `NAME`.
    pub folder: Option<PathBuf>,
    /// From a prompt's name to `[owner/]name[:commit]` on the LangSmith hub.
    pub hub: BTreeMap<String, String>,
    /// The hub's key and address.
    pub langsmith: ProviderConfig,
    /// The workspace, for a key that has several.
    pub workspace: Option<String>,
}
