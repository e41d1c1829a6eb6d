//! Merges the sources of settings, and remembers where each key came from so that an error can say.

use std::{collections::BTreeMap, path::Path};

use serde_json::{Map, Value, json};
use tidegate_engine::{Error, closest};
use tidegate_pipelines::{
    Failure,
    settings::{Misfit, Settings},
};
use toml::de::{DeTable, DeValue};

use super::Config;
use crate::pipelines::Pipelines;

pub struct Layers<'a> {
    pipelines: &'a Pipelines,
    merged: Value,
    origins: BTreeMap<String, String>,
}

impl<'a> Layers<'a> {
    pub fn new(pipelines: &'a Pipelines) -> Self {
        Self { pipelines, merged: json!({}), origins: BTreeMap::new() }
    }

    /// `all` as a config, or else the key whose name or type is wrong, and why.
    fn read(&self, mut all: Value) -> Result<Config, (String, String)> {
        let mut sections = Map::new();
        for section in self.pipelines.sections() {
            if let Some(value) = all.as_object_mut().and_then(|all| all.remove(section.name)) {
                let in_section = |misfit: Misfit| {
                    (format!("{}.{}", section.name, misfit.path()), explain(&misfit.inner().to_string()))
                };
                (section.fits)(&value).map_err(in_section)?;
                sections.insert(section.name.to_owned(), value);
            }
        }
        let config: Config = serde_path_to_error::deserialize(&all).map_err(|misfit| {
            let mut message = misfit.inner().to_string();
            if message.starts_with("unknown field") && misfit.path().iter().count() == 1 {
                message.extend(self.pipelines.sections().map(|section| format!(", `{}`", section.name)));
            }
            (misfit.path().to_string(), explain(&message))
        })?;
        Ok(Config { settings: Settings::new(sections), ..config })
    }

    /// A fault of `key`, with the line or variable that set it or what holds it.
    fn blame(&self, key: &str, fault: impl std::fmt::Display) -> Failure {
        let mut holders = std::iter::successors(Some(key), |key| Some(key.rsplit_once(['.', '['])?.0));
        let origin = holders.find_map(|key| self.origins.get(key)).map_or(key, String::as_str);
        Failure::bad_input(format!("{origin}: {fault}"))
    }

    pub fn add_file(&mut self, path: &Path, text: &str) -> Result<(), Failure> {
        let place = |offset: usize| {
            format!("{}, line {}", path.display(), text.bytes().take(offset).filter(|byte| *byte == b'\n').count() + 1)
        };
        // The error's own text would quote the line, which may hold a secret.
        let refuse = |error: toml::de::Error| {
            Failure::bad_input(format!(
                "{}: {}",
                place(error.span().map_or(0, |span| span.start)),
                explain(error.message())
            ))
        };
        self.merged = toml::from_str(text).map_err(refuse)?;

        let document = DeTable::parse(text).map_err(refuse)?;
        let mut tables = vec![(String::new(), document.get_ref())];
        while let Some((prefix, table)) = tables.pop() {
            for (name, value) in table {
                let key = format!("{prefix}{}", name.get_ref());
                if let DeValue::Table(inner) = value.get_ref() {
                    tables.push((format!("{key}."), inner));
                }
                self.origins.insert(key, place(name.span().start));
            }
        }
        self.read(self.merged.clone()).map(drop).map_err(|(key, fault)| self.blame(&key, fault))
    }

    /// A variable is only text, so it is read as text, a number or a list: whichever `key` takes.
    pub fn add_variable(&mut self, name: &str, key: &str, text: &str) -> Result<(), Failure> {
        let text = text.trim();
        let mut readings = vec![Value::from(text)];
        readings.extend(serde_json::from_str::<Value>(text).ok());
        readings.push(text.split(',').map(str::trim).filter(|item| !item.is_empty()).collect());
        let alone =
            |value: &Value| self.read(key.rsplit('.').fold(value.clone(), |inner, part| json!({ part: inner })));
        let Some(value) = readings.iter().find(|value| alone(value).is_ok()) else {
            let fault = alone(&readings[0]).err().map(|(_, fault)| fault).unwrap_or_default();
            return Err(Failure::bad_input(format!("{name}: {fault}")));
        };
        let slot = key.split('.').fold(&mut self.merged, |table, part| {
            if !table.is_object() {
                *table = json!({});
            }
            &mut table[part]
        });
        *slot = value.clone();
        self.origins.insert(key.to_owned(), name.to_owned());
        Ok(())
    }

    pub fn finish(self) -> Result<Config, Failure> {
        let mut config =
            self.read(self.merged.clone()).map_err(|(key, fault)| self.blame(&key, format!("{key}: {fault}")))?;
        config.complete(self.pipelines).map(|()| config).map_err(|error| match &error {
            Error::Invalid { field, .. } if self.origins.contains_key(field) => {
                Failure::bad_input(format!("{}: {error}", self.origins[field]))
            }
            _ => error.into(),
        })
    }
}

/// serde's message in a user's words, with the nearest known name where one was misspelt.
fn explain(message: &str) -> String {
    if message.starts_with("unknown ") {
        let mut names = message.split('`').skip(1).step_by(2);
        let typed = names.next().unwrap_or_default();
        let what = if message.starts_with("unknown field") { "key" } else { "value" };
        return match closest(typed, names.clone()) {
            Some(near) => format!("there is no {what} `{typed}`; did you mean `{near}`?"),
            None => format!("there is no {what} `{typed}`; use one of: {}", names.collect::<Vec<_>>().join(", ")),
        };
    }
    let Some((found, expected)) = message.split_once(": ").and_then(|(_, rest)| rest.rsplit_once(", expected ")) else {
        return message.to_owned();
    };
    let found = found.trim_start_matches("string ");
    match expected {
        "f64" => format!("{found} is not a number; give one like 0.85"),
        "usize" | "u32" | "u64" => format!("{found} is not a whole number; give one like 800, in digits alone"),
        "a string" => "this must be text; put it in quotation marks".to_owned(),
        _ if expected.starts_with("struct ") => {
            "this is a section, not a key; `tidegate init` writes a file with its keys".to_owned()
        }
        _ => message.to_owned(),
    }
}
