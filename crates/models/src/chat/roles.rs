//! From the config's names to chains of models.

use std::{
    collections::BTreeMap,
    sync::{Arc, Once},
    time::Duration,
};

use tidegate_engine::{SharedLimit, closest};

use super::{
    ChatModel,
    gateway::{Backend, Link},
    hosted::Hosted,
};
use crate::{
    Chain, Choice, Error, ModelFacts, ModelsConfig, ProviderConfig,
    builtin::{self, BuiltIn},
    providers::{Endpoint, PRESETS, Preset},
};

const BUILTIN: &str = "builtin";
const MINUTE: Duration = Duration::from_secs(60);
/// A tier may name another, but not itself.
const DEEPEST_TIER: usize = 8;

pub(crate) struct Roles {
    default: ChatModel,
    named: BTreeMap<String, ChatModel>,
}

impl Roles {
    pub fn new(config: &ModelsConfig) -> Result<Self, Error> {
        let table = toml::from_str(include_str!("../../models.toml"))
            .map_err(|error| Error::Config(format!("models.toml: {error}")))?;
        let mut resolver = Resolver { config, table, builtins: BTreeMap::new() };
        for (name, facts) in &config.known {
            // Limits under a name that no call goes by would bound nothing, in silence.
            let link = resolver.link(&Chain::from(name.as_str()).0[0])?;
            let fault = (link.name != *name).then(|| format!("write its name as `{}`", link.name));
            if let Some(fault) = fault.as_deref().or(facts.or(link.facts).fault()) {
                return Err(Error::Config(format!("models.known.{name:?}: {fault}")));
            }
        }
        let default = match &config.default {
            Some(chain) => resolver.resolve(chain)?,
            None => resolver.choose()?,
        };
        // A node may ask for a tier by its name, too.
        let named =
            config.tiers.iter().chain(&config.roles).map(|(role, chain)| Ok((role.clone(), resolver.resolve(chain)?)));
        Ok(Self { default, named: named.collect::<Result<_, Error>>()? })
    }

    pub fn all(&self) -> impl Iterator<Item = &ChatModel> {
        std::iter::once(&self.default).chain(self.named.values())
    }

    pub fn get(&self, role: &str) -> &ChatModel {
        self.named.get(role).unwrap_or(&self.default)
    }
}

struct Resolver<'a> {
    config: &'a ModelsConfig,
    table: BTreeMap<String, ModelFacts>,
    /// Roles that name the same built-in model share one copy in memory.
    builtins: BTreeMap<String, Arc<BuiltIn>>,
}

impl Resolver<'_> {
    /// The model for a config that names none. It says so when it is first used.
    fn choose(&mut self) -> Result<ChatModel, Error> {
        let is_set_up = |provider: &ProviderConfig| provider.api_key.is_some() || provider.base_url.is_some();
        let ready = PRESETS.iter().filter(|preset| is_set_up((preset.config)(&self.config.providers)));
        let hosted = ready.filter_map(|preset| Some(format!("{}/{}", preset.name, preset.family?.1))).next();
        let model = self.resolve(&hosted.as_deref().unwrap_or(BUILTIN).into())?;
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

    fn resolve(&mut self, chain: &Chain) -> Result<ChatModel, Error> {
        let mut choices = chain.0.clone();
        for _ in 0..DEEPEST_TIER {
            let expand = |outer: Choice| match self.config.tiers.get(&outer.model) {
                None => vec![outer],
                Some(tier) => Vec::from_iter(tier.0.iter().map(|inner| Choice {
                    model: inner.model.clone(),
                    temperature: outer.temperature.or(inner.temperature),
                    timeout_seconds: outer.timeout_seconds.or(inner.timeout_seconds),
                })),
            };
            choices = choices.into_iter().flat_map(expand).take(100).collect();
        }
        if let Some(looping) = choices.iter().find(|choice| self.config.tiers.contains_key(&choice.model)) {
            return Err(Error::Config(format!("the tier `{}` leads back to itself; name models in it", looping.model)));
        }
        let mut links = choices.iter().map(|choice| self.link(choice)).collect::<Result<Vec<_>, _>>()?.into_iter();
        let first =
            links.next().ok_or_else(|| Error::Config("a chain names no model; give at least one".to_owned()))?;
        Ok(ChatModel { first, stand_ins: links.collect(), logs_messages: self.config.log_messages, notice: None })
    }

    fn link(&mut self, choice: &Choice) -> Result<Link, Error> {
        if choice.temperature.is_some_and(|temperature| !(0.0..=2.0).contains(&temperature))
            || choice.timeout_seconds == Some(0)
        {
            return Err(Error::Config(format!(
                "{}: a temperature must be from 0 to 2, and a timeout at least 1",
                choice.model
            )));
        }
        let (name, backend, of_provider) = self.backend(choice)?;
        let facts = [self.config.known.get(&name), self.table.get(&name)].into_iter().flatten();
        let facts = facts.rfold(of_provider, |less_specific, facts| facts.or(less_specific));
        let mut limit = facts.at_once.into_iter().fold(SharedLimit::new("model").for_key(&name), SharedLimit::at_once);
        limit = facts.requests_per_minute.into_iter().fold(limit, |limit, requests| limit.rate(requests, MINUTE));
        limit = facts.tokens_per_minute.into_iter().fold(limit, |limit, tokens| limit.volume(tokens.into(), MINUTE));
        Ok(Link { name, backend, facts, limit, temperature: choice.temperature })
    }

    fn backend(&mut self, choice: &Choice) -> Result<(String, Backend, ModelFacts), Error> {
        let name = choice.model.as_str();
        let (provider, model) = match name.split_once('/') {
            Some(parts) => parts,
            None if name == BUILTIN => (BUILTIN, self.config.builtin.as_str()),
            None => ("", name),
        };
        if provider == BUILTIN {
            let builtin = Arc::new(BuiltIn::new(model)?);
            let shared = self.builtins.entry(model.to_owned()).or_insert(builtin).clone();
            return Ok((format!("{BUILTIN}/{model}"), Backend::BuiltIn(shared), builtin::FACTS));
        }
        let (preset, model) =
            self.preset(provider, model, name).filter(|(_, model)| !model.is_empty()).ok_or_else(|| {
                let known = || PRESETS.iter().map(|preset| preset.name).chain([BUILTIN]);
                let near_tier = closest(name, self.config.tiers.keys().map(String::as_str)).map(str::to_owned);
                let near =
                    closest(provider, known()).filter(|near| *near != provider).map(|near| format!("{near}/{model}"));
                let remedy = match near.or(near_tier) {
                    Some(near) => format!("did you mean `{near}`?"),
                    None => format!("write `provider/model`, with one of: {}", known().collect::<Vec<_>>().join(", ")),
                };
                Error::Config(format!("{name:?} does not name a provider and a model; {remedy}"))
            })?;
        let timeout = Duration::from_secs(choice.timeout_seconds.unwrap_or(self.config.timeout_seconds).into());
        let hosted = Hosted::new(Endpoint::new(preset, &self.config.providers)?, model, timeout);
        let facts = ModelFacts { context_tokens: preset.silent_context, ..ModelFacts::default() };
        Ok((format!("{}/{model}", preset.name), Backend::Hosted(hosted.into()), facts))
    }

    fn preset<'n>(&self, provider: &str, model: &'n str, whole_name: &'n str) -> Option<(&'static Preset, &'n str)> {
        if let Some(preset) = Preset::named(provider) {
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
    fn a_bad_chain_or_fact_is_refused() {
        use serde_json::json;
        for (settings, expected) in [
            (json!({ "default": "a", "tiers": { "a": "b", "b": ["openai/m", "a"] } }), "leads back to itself"),
            (json!({ "default": "chaep", "tiers": { "cheap": "openai/m" } }), "did you mean `cheap`"),
            (json!({ "default": [{ "model": "openai/m", "temperature": 7 }] }), "from 0 to 2"),
            (json!({ "known": { "gpt-4.1": { "at_once": 1 } } }), "write its name as `openai/gpt-4.1`"),
            (json!({ "known": { "openai/m": { "input_price": 1 } } }), "give both"),
            (json!({ "known": { "openai/m": { "requests_per_minute": 0 } } }), "at least 1"),
        ] {
            let refusal = default_model(settings).unwrap_err();
            assert!(refusal.contains(expected), "{refusal}");
        }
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
