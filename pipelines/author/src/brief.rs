//! What the article is to be about.

use serde::{Deserialize, Serialize};
use tidegate_pipelines::language;

#[derive(Debug, Default, Serialize, Deserialize)]
pub(crate) struct Brief {
    pub topic: String,
    pub keywords: Vec<String>,
    pub language: Option<String>,
}

impl Brief {
    pub fn primary_keyword(&self) -> &str {
        self.keywords.first().map_or("", String::as_str)
    }

    pub fn language_code(&self) -> Option<String> {
        self.language.as_deref().map(language::code_of)
    }

    pub fn language_name(&self) -> String {
        self.language.as_deref().and_then(language::name_of).unwrap_or_else(|| "the language of the topic".to_owned())
    }

    /// The topic, with the keywords that it does not hold already.
    pub fn query(&self) -> String {
        let missing = self.keywords.iter().filter(|keyword| !tidegate_pipelines::text::mentions(&self.topic, keyword));
        std::iter::once(&self.topic).chain(missing).map(String::as_str).collect::<Vec<_>>().join(" ")
    }
}
