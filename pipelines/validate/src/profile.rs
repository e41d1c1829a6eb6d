//! What is particular to a site. `config/profiles/general.toml` explains each key.

use std::{collections::BTreeMap, time::Duration};

use regex::{Regex, RegexBuilder};
use serde::{Deserialize, Deserializer, de::Error as _};
use tidegate_engine::{Error, SharedLimit, json::decode};
use tidegate_pipelines::language;
use url::Url;

use crate::{
    config::ValidateConfig,
    finding::{Checker, Code},
};

const GENERAL: &str = "general";
const BUILT_IN: [(&str, &str); 2] = [
    (GENERAL, include_str!("../profiles/general.toml")),
    ("mayo-clinic", include_str!("../profiles/mayo-clinic.toml")),
];

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Profile {
    hosts: Vec<String>,
    pub user_agent: Option<String>,
    requests_per_second: f64,
    pub empty_tag_paths: Paths,
    pub not_body: Vec<String>,
    pub description_length: (usize, usize),
    pub open_graph: Vec<String>,
    pub json_ld_types: Vec<String>,
    pub review_months: u32,
    pub review_phrases: Vec<String>,
    pub update_phrases: Vec<String>,
    pub attribution: Patterns,
    pub reading_grade: (f64, f64),
    pub required_sections: Vec<RequiredSections>,
    pub languages: Vec<String>,
    pub absolute_claims: Patterns,
    pub disclaimers: Patterns,
    pub regulatory_wording: Patterns,
    pub personal_health_data: Patterns,
    pub most_mg_a_day: BTreeMap<String, f64>,
    pub relevance_floor: f64,
    pub least_coverage: f64,
    pub pass_at: BTreeMap<Checker, f64>,
    pub weights: BTreeMap<Code, f64>,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct RequiredSections {
    pub paths: Paths,
    pub headings: Vec<String>,
}

/// Regular expressions. They are compiled when first used, so that no command's start pays for them.
#[derive(Debug)]
pub(crate) struct Patterns(Vec<String>, std::sync::OnceLock<Vec<Regex>>);

impl<'de> Deserialize<'de> for Patterns {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let sources = Vec::<String>::deserialize(deserializer)?;
        sources.iter().try_for_each(|source| {
            let parsed = regex_syntax::ast::parse::Parser::new().parse(source);
            parsed.map(drop).map_err(|error| D::Error::custom(format!("`{source}` is no regex: {}", error.kind())))
        })?;
        Ok(Self(sources, Default::default()))
    }
}

impl Patterns {
    pub fn each(&self) -> Result<&[Regex], regex::Error> {
        if let Some(compiled) = self.1.get() {
            return Ok(compiled);
        }
        let compiled = self
            .0
            .iter()
            .map(|source| RegexBuilder::new(source).case_insensitive(true).build())
            .collect::<Result<_, _>>()?;
        Ok(self.1.get_or_init(|| compiled))
    }

    pub fn any_in(&self, text: &str) -> Result<bool, regex::Error> {
        Ok(self.each()?.iter().any(|pattern| pattern.is_match(text)))
    }
}

/// Paths in which `*` stands for anything.
#[derive(Debug, Deserialize)]
pub(crate) struct Paths(Vec<String>);

impl Paths {
    pub fn hold(&self, url: Option<&Url>) -> bool {
        let pattern = |path: &String| Regex::new(&format!("(?i)^{}$", regex::escape(path).replace(r"\*", ".*")));
        url.is_some_and(|url| self.0.iter().flat_map(pattern).any(|pattern| pattern.is_match(url.path())))
    }
}

impl Profile {
    pub fn rate_for(&self, url: &Url) -> SharedLimit {
        SharedLimit::new("validate/host")
            .for_key(url.host_str().unwrap_or_default())
            .rate(1, Duration::from_secs_f64(1.0 / self.requests_per_second))
    }

    /// Whether its patterns are for the language of `article`.
    pub fn reads(&self, article: &str) -> bool {
        language::is_mainly_in(article, &self.languages)
    }

    fn fault(&self) -> Option<&'static str> {
        let shares =
            self.pass_at.values().chain(self.weights.values()).chain([&self.relevance_floor, &self.least_coverage]);
        let rules = [
            (
                shares.into_iter().all(|share| (0.0..=1.0).contains(share)),
                "weights, pass marks, the relevance floor and the least coverage must be from 0 to 1",
            ),
            (
                !self.languages.is_empty() && self.languages.iter().all(|tag| language::name_of(tag).is_some()),
                "`languages` must hold codes such as \"en\"",
            ),
            (self.most_mg_a_day.values().all(|most| *most > 0.0), "each of `most_mg_a_day` must be above 0"),
            (
                (0.001..=10_000.0).contains(&self.requests_per_second),
                "`requests_per_second` must be from 0.001 to 10000",
            ),
            (
                self.not_body.iter().all(|selector| dom_query::Matcher::new(selector).is_ok()),
                "`not_body` must hold CSS selectors",
            ),
            (
                self.user_agent.iter().all(|agent| agent.parse::<reqwest::header::HeaderValue>().is_ok()),
                "`user_agent` must be one line",
            ),
        ];
        rules.into_iter().find(|(holds, _)| !holds).map(|(_, rule)| rule)
    }
}

pub(crate) struct Profiles(BTreeMap<String, Profile>);

impl Profiles {
    pub fn load(config: &ValidateConfig) -> Result<Self, Error> {
        let refuse =
            |name: &str, fault: &dyn std::fmt::Display| Error::invalid("validate.profiles", format!("{name}: {fault}"));
        let mut sources = Vec::from_iter(BUILT_IN.map(|(name, text)| (name.to_owned(), text.to_owned())));
        if let Some(folder) = &config.profiles {
            let unreadable = |fault: &dyn std::fmt::Display| {
                refuse(&folder.display().to_string(), &format!("{fault}; check the path"))
            };
            for file in std::fs::read_dir(folder).map_err(|error| unreadable(&error))?.flatten() {
                if let Some(name) =
                    file.file_name().to_string_lossy().strip_suffix(".toml").filter(|name| !name.starts_with('.'))
                {
                    let text = std::fs::read(file.path())
                        .map_err(|error| error.to_string())
                        .and_then(|bytes| tidegate_sources::decode(&bytes, None));
                    sources.push((name.to_owned(), text.map_err(|fault| refuse(name, &fault))?));
                }
            }
        }
        let parse = |(name, text): &(String, String)| {
            toml::from_str(text)
                .map(|table| (name.clone(), table))
                .map_err(|error| refuse(&format!("{name}.toml"), &error))
        };
        let layers: Vec<(String, serde_json::Value)> = sources.iter().map(parse).collect::<Result<_, _>>()?;
        let mut profiles = BTreeMap::new();
        for (name, _) in &layers {
            let mut merged = serde_json::json!({});
            let own =
                [GENERAL, name].into_iter().flat_map(|wanted| layers.iter().filter(move |(name, _)| name == wanted));
            own.for_each(|(_, layer)| json_patch::merge(&mut merged, layer));
            let profile: Profile = decode("", &merged).map_err(|error| refuse(&format!("{name}.toml"), &error))?;
            if let Some(fault) = profile.fault() {
                return Err(refuse(&format!("{name}.toml"), &fault));
            }
            profiles.insert(name.clone(), profile);
        }
        Ok(Self(profiles))
    }

    /// The profile `name`; or else that of `url`'s host; or else the general one.
    pub fn choose(&self, name: Option<&str>, url: Option<&Url>) -> Result<(&str, &Profile), Error> {
        let host = format!(".{}", url.and_then(Url::host_str).unwrap_or_default());
        let of_host = || {
            self.0
                .iter()
                .find(|(_, profile)| profile.hosts.iter().any(|own| host.ends_with(&format!(".{own}"))))
                .map(|(name, _)| name.as_str())
        };
        let name = name.or_else(of_host).unwrap_or(GENERAL);
        self.0.get_key_value(name).map(|(name, profile)| (name.as_str(), profile)).ok_or_else(|| {
            let known = Vec::from_iter(self.0.keys().map(String::as_str)).join(", ");
            Error::invalid("input.profile", format!("there is no profile {name:?}; use one of: {known}"))
        })
    }
}
