//! What a run is submitted with. The doc comments become descriptions in its JSON Schema.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use tidegate_engine::Error;
use tidegate_pipelines::text::one_line;

use crate::brief::{Brief, LONGEST_TOPIC, MOST_KEYWORDS, MOST_SOURCES};

/// A researched article in your blog's voice, with a review of its outline and of its draft.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct Input {
    /// The article's subject, in the language that it is to be written in. Only a revision needs none.
    #[schemars(length(min = 1, max = LONGEST_TOPIC))]
    pub topic: Option<String>,
    /// Search terms that the article should use. The first is the primary one.
    #[serde(default)]
    #[schemars(length(max = MOST_KEYWORDS))]
    pub keywords: Vec<String>,
    /// A tag such as `pl` or `pt-BR`. Without it, the language follows the topic.
    pub language: Option<String>,
    /// Who will read it.
    pub audience: Option<String>,
    /// The point that it should make.
    pub angle: Option<String>,
    /// Anything else for the writer. In a revision, what to change; without it, the text goes straight to review.
    #[schemars(extend("contentMediaType" = "text/plain"))]
    pub notes: Option<String>,
    /// About how many words it should have.
    pub words: Option<usize>,
    /// Addresses that it must link to.
    #[serde(default)]
    pub links: Vec<String>,
    /// Addresses of pages or documents to use, beside what the search finds.
    #[serde(default)]
    pub sources: Vec<String>,
    /// Texts to use likewise.
    #[serde(default)]
    pub documents: Vec<GivenDocument>,
    /// Domains to take nothing from, such as `example.com`.
    #[serde(default)]
    pub avoid: Vec<String>,
    /// To revise a published article, its slug or the id of its run.
    #[schemars(extend("x-tidegate" = { "takes": "run" }))]
    pub revises: Option<String>,
}

/// A source that has no address.
#[derive(Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct GivenDocument {
    pub title: String,
    #[schemars(extend("contentMediaType" = "text/markdown"))]
    pub text: String,
}

impl Input {
    pub fn brief(&self) -> Brief {
        let line = |text: &Option<String>| text.as_deref().map(one_line).filter(|text| !text.is_empty());
        let lines = |texts: &[String]| texts.iter().map(|text| one_line(text)).collect();
        Brief {
            topic: line(&self.topic).unwrap_or_default(),
            keywords: lines(&self.keywords),
            language: self.language.as_deref().map(|tag| tag.trim().to_owned()),
            audience: line(&self.audience),
            angle: line(&self.angle),
            words: self.words,
            links: lines(&self.links),
            sources: lines(&self.sources),
            avoid: lines(&self.avoid),
            revises: self.revises.as_deref().map(one_line),
        }
    }

    pub fn check(&self) -> Result<(), Error> {
        self.brief().check("input")?;
        if self.documents.len() > MOST_SOURCES {
            return Err(Error::invalid("input.documents", format!("has too many; give at most {MOST_SOURCES}")));
        }
        match self.documents.iter().position(|given| given.title.trim().is_empty() || given.text.trim().is_empty()) {
            Some(place) => {
                Err(Error::invalid(format!("input.documents[{place}]"), "is blank; give its title and its text"))
            }
            None => Ok(()),
        }
    }
}
