//! What research found.

use serde::{Deserialize, Serialize};
use tidegate_pipelines::markdown;
use tidegate_sources::as_url;

use crate::brief::Brief;

#[derive(Debug, Default, Serialize, Deserialize)]
pub(crate) struct Report {
    /// Two or three paragraphs.
    pub synthesis: Vec<String>,
    pub sources: Vec<Source>,
}

impl Report {
    pub fn to_markdown(&self, brief: &Brief) -> String {
        let (title, sources) = match brief.language_code().as_deref() {
            Some("pl") => ("Raport", "Źródła"),
            Some("pt") => ("Pesquisa", "Fontes"),
            _ => ("Research", "Sources"),
        };
        let mut text = format!("# {title}: {}\n\n", markdown::escape(&brief.topic));
        text.extend(self.synthesis.iter().map(|paragraph| format!("{}\n\n", markdown::escape(paragraph))));
        text.push_str(&format!("## {sources}\n"));
        for (source, number) in self.sources.iter().zip(1..) {
            let name =
                source.address().map_or(markdown::escape(&source.title), |url| markdown::link(&source.title, url));
            text.push_str(&format!("\n{number}. {name}: {}\n", markdown::escape(&source.summary)));
        }
        text
    }

    pub fn keys(&self) -> Vec<String> {
        self.sources.iter().map(|source| source.key.clone()).collect()
    }
}

#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Source {
    /// Its key in the collection that holds its text.
    pub key: String,
    pub title: String,
    pub url: String,
    pub summary: String,
}

impl Source {
    /// A document of the brief has none: its `url` only names it, by its title.
    pub fn address(&self) -> Option<&str> {
        (self.url != self.title || as_url(&self.url).is_some()).then_some(&self.url)
    }
}
