//! Settings of the models.

use std::collections::BTreeMap;

use secrecy::SecretString;
use serde::Deserialize;

/// Which models to use, and how to reach them. The default needs no key.
#[derive(Debug, Clone, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct ModelsConfig {
    /// `provider/model` for every role that has no model of its own. Without it, the first provider
    /// that has a key is used, or else the built-in model.
    pub default: Option<String>,
    /// `provider/model` by role.
    pub roles: BTreeMap<String, String>,
    /// The built-in chat model: a Llama-type model's name on the hub, or its folder.
    pub builtin: String,
    /// The embedding model: a BERT-type sentence-transformers model's name on the hub, or its folder.
    pub embeddings: String,
    /// How long one call to a provider may take.
    pub timeout_seconds: u32,
    /// Keys and addresses.
    pub providers: Providers,
}

impl Default for ModelsConfig {
    fn default() -> Self {
        Self {
            default: None,
            roles: BTreeMap::new(),
            builtin: "HuggingFaceTB/SmolLM2-360M-Instruct".to_owned(),
            embeddings: "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2".to_owned(),
            timeout_seconds: 120,
            providers: Providers::default(),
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
