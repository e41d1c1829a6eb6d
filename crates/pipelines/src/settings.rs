//! A pipeline's sections of the config.

use serde::de::DeserializeOwned;
use serde_json::{Map, Value};
use tidegate_engine::{Error, json::decode};

/// A section of the config. Give it `#[serde(default, deny_unknown_fields)]`, so that a misspelt key is refused.
pub trait Section: DeserializeOwned + Default {
    /// Its name, as in `[NAME]` and `TIDEGATE__NAME__KEY`.
    const NAME: &'static str;
    /// Shorter names of variables, each with the key that it sets.
    const VARIABLES: &'static [(&'static str, &'static str)] = &[];

    /// Refuses what the types alone do not. The error's field is the whole key, such as `author.min_word_count`.
    fn check(&self) -> Result<(), Error> {
        Ok(())
    }
}

/// serde's error, with the key that it is about.
pub type Misfit = serde_path_to_error::Error<serde_json::Error>;

/// A [`Section`] without its type, as a [`Pipeline`](crate::Pipeline) lists it.
#[derive(Clone, Copy)]
#[non_exhaustive]
pub struct SectionOf {
    /// [`Section::NAME`].
    pub name: &'static str,
    /// [`Section::VARIABLES`].
    pub variables: &'static [(&'static str, &'static str)],
    /// Refuses a value whose keys or types are not the section's.
    pub fits: fn(&Value) -> Result<(), Misfit>,
    /// Runs [`Section::check`].
    pub check: fn(&Settings) -> Result<(), Error>,
}

/// The section `S`, for a [`Pipeline`](crate::Pipeline) to list.
pub const fn section<S: Section>() -> SectionOf {
    SectionOf {
        name: S::NAME,
        variables: S::VARIABLES,
        fits: |value| serde_path_to_error::deserialize::<_, S>(value).map(drop),
        check: |settings| settings.get::<S>()?.check(),
    }
}

/// The pipelines' sections, as the file and the environment have set them. They may hold secrets.
#[derive(Clone, Default)]
pub struct Settings(Map<String, Value>);

impl Settings {
    /// The `sections`, by name.
    pub fn new(sections: Map<String, Value>) -> Self {
        Self(sections)
    }

    /// The section `S`, or its defaults if nothing of it is set.
    pub fn get<S: Section>(&self) -> Result<S, Error> {
        self.0.get(S::NAME).map_or_else(|| Ok(S::default()), |value| decode(S::NAME, value))
    }
}

impl std::fmt::Debug for Settings {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.debug_list().entries(self.0.keys()).finish()
    }
}
