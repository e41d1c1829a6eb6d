//! From names like `openai/gpt-4.1` to models.

use std::{
    collections::BTreeMap,
    sync::{Arc, Once},
    time::Duration,
};

use tidegate_engine::closest;

use super::{Backend, ChatModel, hosted::Hosted};
use crate::{Error, ModelsConfig, ProviderConfig, Providers, builtin::BuiltIn};

const BUILTIN: &str = "builtin";

/// What is known of a provider's OpenAI-compatible endpoint.
pub(super) struct Preset {
    pub name: &'static str,
    pub base_url: &'static str,
    /// The variable that holds its key, if it needs one.
    pub key_variable: Option<&'static str>,
    /// False where `response_format` is silently ignored, so that the schema must go in the prompt.
    pub enforces_schemas: bool,
    /// How its models' names begin, and the one to use when only a key is set.
    family: Option<(&'static str, &'static str)>,
    config: fn(&Providers) -> &ProviderConfig,
}

const PRESETS: [Preset; 5] = [
    Preset {
        name: "openai",
        base_url: "https://api.openai.com/v1",
        key_variable: Some("OPENAI_API_KEY"),
        enforces_schemas: true,
        family: Some(("gpt", "gpt-4.1-mini")),
        config: |providers| &providers.openai,
    },
    Preset {
        name: "anthropic",
        base_url: "https://api.anthropic.com/v1",
        key_variable: Some("ANTHROPIC_API_KEY"),
        enforces_schemas: false,
        family: Some(("claude", "claude-sonnet-4-5")),
        config: |providers| &providers.anthropic,
    },
    Preset {
        name: "gemini",
        base_url: "https://generativelanguage.googleapis.com/v1beta/openai",
        key_variable: Some("GOOGLE_API_KEY"),
        enforces_schemas: true,
        family: Some(("gemini", "gemini-2.5-flash")),
        config: |providers| &providers.gemini,
    },
    Preset {
        name: "openrouter",
        base_url: "https://openrouter.ai/api/v1",
        key_variable: Some("OPENROUTER_API_KEY"),
        enforces_schemas: true,
        family: None,
        config: |providers| &providers.openrouter,
    },
    Preset {
        name: "ollama",
        base_url: "http://localhost:11434/v1",
        key_variable: None,
        enforces_schemas: true,
        family: None,
        config: |providers| &providers.ollama,
    },
];

pub(crate) struct Roles {
    default: ChatModel,
    named: BTreeMap<String, ChatModel>,
}

impl Roles {
    pub fn new(config: &ModelsConfig) -> Result<Self, Error> {
        let mut resolver = Resolver { config, builtins: BTreeMap::new() };
        let default = match &config.default {
            Some(name) => resolver.resolve(name)?,
            None => resolver.choose()?,
        };
        let named = config.roles.iter().map(|(role, name)| Ok((role.clone(), resolver.resolve(name)?)));
        Ok(Self { default, named: named.collect::<Result<_, Error>>()? })
    }

    pub fn get(&self, role: &str) -> &ChatModel {
        self.named.get(role).unwrap_or(&self.default)
    }
}

struct Resolver<'a> {
    config: &'a ModelsConfig,
    /// Roles that name the same built-in model share one copy in memory.
    builtins: BTreeMap<String, Arc<BuiltIn>>,
}

impl Resolver<'_> {
    /// The model for a config that names none. It says so when it is first used.
    fn choose(&mut self) -> Result<ChatModel, Error> {
        let is_set_up = |provider: &ProviderConfig| provider.api_key.is_some() || provider.base_url.is_some();
        let ready = PRESETS.iter().filter(|preset| is_set_up((preset.config)(&self.config.providers)));
        let hosted = ready.filter_map(|preset| Some(format!("{}/{}", preset.name, preset.family?.1))).next();
        let model = self.resolve(hosted.as_deref().unwrap_or(BUILTIN))?;
        let notice = match hosted {
            Some(name) => {
                format!("No model is named, so {name} is used. Choose one with TIDEGATE_MODEL=provider/model.")
            }
            None => format!(
                "No provider is set, so the built-in {} is used. It is for trying things out: its English is thin, its facts \
                 are unreliable, and it cannot write other languages. For real work set, for example, OPENAI_API_KEY and \
                 TIDEGATE_MODEL=openai/gpt-4.1.",
                self.config.builtin
            ),
        };
        Ok(ChatModel { notice: Some((Once::new(), notice)), ..model })
    }

    fn resolve(&mut self, name: &str) -> Result<ChatModel, Error> {
        let name = name.trim();
        let (provider, model) = match name.split_once('/') {
            Some(parts) => parts,
            None if name == BUILTIN => (BUILTIN, self.config.builtin.as_str()),
            None => ("", name),
        };
        if provider == BUILTIN {
            let builtin = Arc::new(BuiltIn::new(model)?);
            let shared = self.builtins.entry(model.to_owned()).or_insert(builtin).clone();
            return Ok(ChatModel {
                name: format!("{BUILTIN}/{model}"),
                backend: Backend::BuiltIn(shared),
                notice: None,
            });
        }
        let (preset, model) =
            self.preset(provider, model, name).filter(|(_, model)| !model.is_empty()).ok_or_else(|| {
                let known = || PRESETS.iter().map(|preset| preset.name).chain([BUILTIN]);
                let remedy = match closest(provider, known()).filter(|near| *near != provider) {
                    Some(near) => format!("did you mean `{near}/{model}`?"),
                    None => format!("write `provider/model`, with one of: {}", known().collect::<Vec<_>>().join(", ")),
                };
                Error::Config(format!("{name:?} does not name a provider and a model; {remedy}"))
            })?;
        let timeout = Duration::from_secs(self.config.timeout_seconds.into());
        let hosted = Hosted::new(preset, (preset.config)(&self.config.providers), model, timeout)?;
        Ok(ChatModel {
            name: format!("{}/{model}", preset.name),
            backend: Backend::Hosted(hosted.into()),
            notice: None,
        })
    }

    fn preset<'n>(&self, provider: &str, model: &'n str, whole_name: &'n str) -> Option<(&'static Preset, &'n str)> {
        let provider = if provider == "google" { "gemini" } else { provider };
        if let Some(preset) = PRESETS.iter().find(|preset| preset.name == provider) {
            return Some((preset, model));
        }
        // An endpoint of the user's own can have models of any name, but for a provider's with a slip in it.
        let is_misspelt =
            PRESETS.iter().any(|preset| strsim::damerau_levenshtein(&provider.to_lowercase(), preset.name) <= 1);
        if self.config.providers.openai.base_url.is_some() && !is_misspelt {
            return Some((&PRESETS[0], whole_name));
        }
        let is_of_family = |preset: &&Preset| {
            provider.is_empty() && preset.family.is_some_and(|(prefix, _)| model.starts_with(prefix))
        };
        PRESETS.iter().find(is_of_family).map(|preset| (preset, model))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn default_model(settings: serde_json::Value) -> Result<String, String> {
        let config: ModelsConfig = serde_json::from_value(settings).unwrap();
        Roles::new(&config).map(|roles| roles.get("any").name().to_owned()).map_err(|error| error.to_string())
    }

    #[test]
    fn names_resolve_to_their_providers() {
        use serde_json::json;
        let own_endpoint = json!({ "openai": { "base_url": "http://localhost:8000/v1" } });
        for (settings, expected) in [
            (json!({}), "builtin/HuggingFaceTB/SmolLM2-360M-Instruct"),
            (
                json!({ "default": "builtin/HuggingFaceTB/SmolLM2-1.7B-Instruct" }),
                "builtin/HuggingFaceTB/SmolLM2-1.7B-Instruct",
            ),
            (json!({ "providers": { "anthropic": { "api_key": "k" } } }), "anthropic/claude-sonnet-4-5"),
            (json!({ "default": "claude-opus-4-1" }), "anthropic/claude-opus-4-1"),
            (json!({ "default": "openrouter/meta-llama/llama-4" }), "openrouter/meta-llama/llama-4"),
            (json!({ "default": "meta-llama/llama-4", "providers": own_endpoint }), "openai/meta-llama/llama-4"),
        ] {
            assert_eq!(default_model(settings).unwrap(), expected);
        }
        assert!(
            default_model(json!({ "default": "opnai/gpt-4.1" })).unwrap_err().contains("did you mean `openai/gpt-4.1`")
        );
        assert!(default_model(json!({ "default": "opnai/gpt-4.1", "providers": own_endpoint })).is_err());
        assert!(default_model(json!({ "default": "openai/" })).unwrap_err().contains("provider/model"));
    }
}
