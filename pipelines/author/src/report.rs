//! What research found.

use serde::{Deserialize, Serialize};
use tidegate_pipelines::markdown;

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
            text.push_str(&format!(
                "\n{number}. {}: {}\n",
                markdown::link(&source.title, &source.url),
                markdown::escape(&source.summary)
            ));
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
