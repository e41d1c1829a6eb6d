//! From the config's names to chains of models.

use std::{
    collections::BTreeMap,
    sync::{Mutex, Once, PoisonError},
    time::Duration,
};

use tidegate_engine::{SharedLimit, closest};

use super::{
    chain::ChatModel,
    link::{Backend, Link},
};
use crate::{
    builtin::{self, BuiltIn},
    catalogue::Facts,
    config::{Chain, Choice, ModelsConfig},
    error::Error,
    facts::ModelFacts,
    hosted::Hosted,
    providers::{
        Endpoint,
        presets::{PRESETS, Preset},
    },
};

const BUILTIN: &str = "builtin";
const MINUTE: Duration = Duration::from_secs(60);
/// A tier may name another, but not itself.
const DEEPEST_TIER: usize = 8;

pub(crate) struct Roles {
    default: ChatModel,
    named: BTreeMap<String, ChatModel>,
    config: ModelsConfig,
    /// By their chains. Like the roles' own, they last as long as the process.
    on_trial: Mutex<BTreeMap<String, &'static ChatModel>>,
}

impl Roles {
    pub fn new(config: &ModelsConfig, facts: &Facts<'_>) -> Result<Self, Error> {
        let mut resolver = Resolver { config, facts, backends: BTreeMap::new() };
        for (name, own) in &config.known {
            // Limits under a name that no call goes by would bound nothing, in silence.
            let link = resolver.link(&Choice::of(name))?;
            let fault = (link.name != *name).then(|| format!("write its name as `{}`", link.name));
            let is_too_long =
                link.facts.context_tokens.zip(own.max_output_tokens).is_some_and(|(context, output)| output >= context);
            let too_long = is_too_long.then_some("`max_output_tokens` must be less than `context_tokens`");
            if let Some(fault) = fault.as_deref().or(link.facts.fault()).or(too_long) {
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
        Ok(Self {
            default,
            named: named.collect::<Result<_, Error>>()?,
            config: config.clone(),
            on_trial: Mutex::default(),
        })
    }

    pub fn named(&self, chain: &str) -> Result<&'static ChatModel, Error> {
        let mut known = self.on_trial.lock().unwrap_or_else(PoisonError::into_inner);
        if !known.contains_key(chain) {
            let backends = self.in_use().map(|link| (link.name.clone(), link.backend.clone())).collect();
            let model =
                Resolver { config: &self.config, facts: &Facts::new(&self.config), backends }.resolve(&chain.into())?;
            known.insert(chain.to_owned(), Box::leak(Box::new(ChatModel { is_on_trial: true, ..model })));
        }
        Ok(known[chain])
    }

    /// Each model that some role may call, once.
    pub fn in_use(&self) -> impl Iterator<Item = &Link> {
        let links = std::iter::once(&self.default).chain(self.named.values()).flat_map(ChatModel::in_use);
        BTreeMap::from_iter(links.map(|link| (&link.name, link))).into_values()
    }

    pub fn get(&self, role: &str) -> &ChatModel {
        self.named.get(role).unwrap_or(&self.default)
    }
}

struct Resolver<'a> {
    config: &'a ModelsConfig,
    facts: &'a Facts<'a>,
    /// Roles that name the same model share its copy in memory, or what is learnt of its endpoint.
    backends: BTreeMap<String, Backend>,
}

impl Resolver<'_> {
    /// The model for a config that names none. It says so when it is first used.
    fn choose(&mut self) -> Result<ChatModel, Error> {
        let mut ready = PRESETS.iter().filter(|preset| preset.is_set_up(&self.config.providers));
        let Some([first, last]) =
            ready.find_map(|preset| Some(preset.defaults?.map(|model| format!("{}/{model}", preset.name))))
        else {
            let notice = format!(
                "No provider is set, so the built-in {} is used. It is for trying things out: its English is thin, its facts \
                 are unreliable, and it cannot write other languages. For real work set OPENAI_API_KEY, ANTHROPIC_API_KEY or \
                 GOOGLE_API_KEY, or name a model with TIDEGATE_MODEL=provider/model.",
                self.config.builtin
            );
            return Ok(ChatModel { notice: Some((Once::new(), notice)), ..self.resolve(&BUILTIN.into())? });
        };
        let mut names = vec![first];
        while let Some(next) = self.facts.of(&names[names.len() - 1])?.successor.filter(|next| !names.contains(next)) {
            names.push(next);
        }
        names.extend(Some(last).filter(|last| !names.contains(last)));
        let model = self.resolve(&Chain(names.iter().map(|name| Choice::of(name)).collect()))?;
        let chosen = model.stand_ins.iter().find(|link| model.first.facts.has_retired() && !link.facts.has_retired());
        let chosen = &chosen.unwrap_or(&model.first).name;
        let notice = format!("No model is named, so {chosen} is used. Choose one with TIDEGATE_MODEL=provider/model.");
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
                    effort: outer.effort.or(inner.effort),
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
        Ok(ChatModel {
            first,
            stand_ins: links.collect(),
            logs_messages: self.config.log_messages,
            notice: None,
            is_on_trial: false,
        })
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
        let (name, backend, of_provider) = self.backend(&choice.model)?;
        let backend = self.backends.entry(name.clone()).or_insert(backend).clone();
        let own = self.config.known.get(&name).cloned().unwrap_or_default();
        let own_room = own.max_output_tokens;
        let facts = if let Backend::BuiltIn(_) = backend { own } else { self.facts.of(&name)? }.or(of_provider);
        let mut limit = facts.at_once.into_iter().fold(SharedLimit::new("model").for_key(&name), SharedLimit::at_once);
        limit = facts.requests_per_minute.into_iter().fold(limit, |limit, requests| limit.rate(requests, MINUTE));
        limit = facts.tokens_per_minute.into_iter().fold(limit, |limit, tokens| limit.volume(tokens.into(), MINUTE));
        let timeout = Duration::from_secs(choice.timeout_seconds.unwrap_or(self.config.timeout_seconds).into());
        Ok(Link {
            name,
            backend,
            facts,
            own_room,
            limit,
            temperature: choice.temperature,
            effort: choice.effort,
            timeout,
        })
    }

    fn backend(&self, name: &str) -> Result<(String, Backend, ModelFacts), Error> {
        let (provider, model) = match name.split_once('/') {
            Some(parts) => parts,
            None if name == BUILTIN => (BUILTIN, self.config.builtin.as_str()),
            None => ("", name),
        };
        if provider == BUILTIN {
            return Ok((format!("{BUILTIN}/{model}"), Backend::BuiltIn(BuiltIn::new(model)?.into()), builtin::facts()));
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
        let endpoint = Endpoint::new(preset, &self.config.providers, model)?;
        let facts =
            ModelFacts { context_tokens: preset.silent_context, at_once: preset.at_once, ..ModelFacts::default() };
        Ok((endpoint.name.clone(), Backend::Hosted(Hosted::new(endpoint).into()), facts))
    }

    fn preset<'n>(&self, provider: &str, model: &'n str, whole_name: &'n str) -> Option<(&'static Preset, &'n str)> {
        let providers = &self.config.providers;
        let has_own_endpoint = providers.openai.base_url.is_some();
        let is_meant = |preset: &&Preset| !(preset.is_also_a_prefix && has_own_endpoint) || preset.is_set_up(providers);
        if let Some(preset) = Preset::named(provider).filter(is_meant) {
            return Some((preset, model));
        }
        // An endpoint of the user's own can have models of any name, but for a provider's with a slip in it.
        let is_near = |preset: &Preset| strsim::damerau_levenshtein(&provider.to_lowercase(), preset.name) <= 1;
        if has_own_endpoint && !PRESETS.iter().filter(is_meant).any(is_near) {
            return Some((&PRESETS[0], whole_name));
        }
        let is_of_family =
            |preset: &&Preset| provider.is_empty() && preset.family.is_some_and(|prefix| model.starts_with(prefix));
        PRESETS.iter().find(is_of_family).map(|preset| (preset, model))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn default_model(settings: serde_json::Value) -> Result<String, String> {
        let config: ModelsConfig = serde_json::from_value(settings).unwrap();
        Roles::new(&config, &Facts::new(&config))
            .map(|roles| roles.get("any").name().to_owned())
            .map_err(|error| error.to_string())
    }

    #[test]
    fn a_bad_chain_or_fact_is_refused() {
        use serde_json::json;
        for (settings, expected) in [
            (json!({ "default": "a", "tiers": { "a": "b", "b": ["openai/m", "a"] } }), "leads back to itself"),
            (json!({ "default": "chaep", "tiers": { "cheap": "openai/m" } }), "did you mean `cheap`"),
            (json!({ "default": [{ "model": "openai/m", "temperature": 7 }] }), "from 0 to 2"),
            (json!({ "known": { "gpt-6-luna": { "at_once": 1 } } }), "write its name as `openai/gpt-6-luna`"),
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
            (json!({ "providers": { "anthropic": { "api_key": "k" } } }), "anthropic/claude-sonnet-5-5"),
            (json!({ "default": "claude-opus-5-5" }), "anthropic/claude-opus-5-5"),
            (json!({ "default": "openrouter/meta-llama/llama-4" }), "openrouter/meta-llama/llama-4"),
            (json!({ "default": "deepseek/v4", "providers": own_endpoint }), "openai/deepseek/v4"),
            (json!({ "default": "deepseek/v4" }), "deepseek/v4"),
            (json!({ "default": "meta-llama/llama-4", "providers": own_endpoint }), "openai/meta-llama/llama-4"),
        ] {
            assert_eq!(default_model(settings).unwrap(), expected);
        }
        assert!(
            default_model(json!({ "default": "opnai/gpt-6-luna" }))
                .unwrap_err()
                .contains("did you mean `openai/gpt-6-luna`")
        );
        assert!(default_model(json!({ "default": "opnai/gpt-6-luna", "providers": own_endpoint })).is_err());
        assert!(default_model(json!({ "default": "openai/" })).unwrap_err().contains("provider/model"));
    }
}
