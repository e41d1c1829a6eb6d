//! Settings of the models.

use std::{collections::BTreeMap, path::PathBuf};

use secrecy::SecretString;
use serde::{Deserialize, Deserializer, de::Error as _};
use serde_json::Value;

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
    /// Prices, sizes and rate limits by `provider/model`, over the built-in table.
    pub known: BTreeMap<String, ModelFacts>,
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
    /// Replaces `timeout_seconds`.
    pub timeout_seconds: Option<u32>,
}

impl From<&str> for Chain {
    fn from(names: &str) -> Self {
        Self(
            names
                .split(',')
                .map(|name| Choice { model: name.trim().to_owned(), temperature: None, timeout_seconds: None })
                .collect(),
        )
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

/// What is known about one model, and how hard it may be used.
#[derive(Debug, Clone, Copy, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct ModelFacts {
    /// US dollars for a million tokens sent.
    pub input_price: Option<f64>,
    /// US dollars for a million tokens received.
    pub output_price: Option<f64>,
    /// How many tokens a prompt and its answer may have together.
    pub context_tokens: Option<u32>,
    /// How many tokens an answer may have.
    pub max_output_tokens: Option<u32>,
    /// Across all workers.
    pub requests_per_minute: Option<u32>,
    /// Sent and received, across all workers.
    pub tokens_per_minute: Option<u32>,
    /// Calls at once, across all workers.
    pub at_once: Option<u32>,
}

impl ModelFacts {
    pub(crate) fn or(self, other: Self) -> Self {
        Self {
            input_price: self.input_price.or(other.input_price),
            output_price: self.output_price.or(other.output_price),
            context_tokens: self.context_tokens.or(other.context_tokens),
            max_output_tokens: self.max_output_tokens.or(other.max_output_tokens),
            requests_per_minute: self.requests_per_minute.or(other.requests_per_minute),
            tokens_per_minute: self.tokens_per_minute.or(other.tokens_per_minute),
            at_once: self.at_once.or(other.at_once),
        }
    }

    pub(crate) fn cost(&self, input_tokens: u32, output_tokens: u32) -> Option<f64> {
        Some((self.input_price? * f64::from(input_tokens) + self.output_price? * f64::from(output_tokens)) / 1e6)
    }

    pub(crate) fn fault(&self) -> Option<&'static str> {
        let counts = [
            self.context_tokens,
            self.max_output_tokens,
            self.requests_per_minute,
            self.tokens_per_minute,
            self.at_once,
        ];
        if [self.input_price, self.output_price].iter().flatten().any(|price| !(0.0..=1e6).contains(price)) {
            Some("a price must be from 0 up")
        } else if self.input_price.is_some() != self.output_price.is_some() {
            Some("give both `input_price` and `output_price`")
        } else if counts.contains(&Some(0)) {
            Some("a size or a limit must be at least 1; leave it out for none")
        } else if self.context_tokens.zip(self.max_output_tokens).is_some_and(|(context, output)| output >= context) {
            Some("`max_output_tokens` must be less than `context_tokens`")
        } else {
            None
        }
    }
}

/// The providers that have a preset.
#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Providers {
    /// OpenAI; or, with a `base_url`, any endpoint that is compatible with it.
    pub openai: ProviderConfig,
    /// Anthropic.
    pub anthropic: ProviderConfig,
    /// Google Gemini.
    pub gemini: ProviderConfig,
    /// OpenRouter.
    pub openrouter: ProviderConfig,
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
