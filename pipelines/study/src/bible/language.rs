//! The two languages.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// The language of a study, and of a translation.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
#[schemars(inline)]
#[non_exhaustive]
pub enum Language {
    /// Portuguese.
    #[default]
    #[serde(alias = "pt-BR", alias = "pt-br", alias = "PT")]
    Pt,
    /// English.
    #[serde(alias = "en-US", alias = "en-GB", alias = "EN")]
    En,
}

impl Language {
    pub(crate) fn code(self) -> &'static str {
        self.pick("pt", "en")
    }

    pub(crate) fn pick<T>(self, portuguese: T, english: T) -> T {
        if self == Self::En { english } else { portuguese }
    }
}
