//! A work that may be cited, and a passage of one.

use serde::{Deserialize, Serialize};
use tidegate_pipelines::{documents::Pages, text::sha256};

use crate::scholarly::Work;

const NAMED_AUTHORS: usize = 6;

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Source {
    pub source_id: String,
    pub canonical_id: String,
    /// Its document in a collection.
    pub key: String,
    /// Only for one of the user's own papers.
    pub file_name: Option<String>,
    /// None for one of the user's own papers.
    pub quality_score: Option<f64>,
    /// The address of the PDF that was read in place of its abstract.
    pub full_text: Option<String>,
    /// Without its abstract.
    pub work: Work,
}

impl Source {
    pub fn new(canonical_id: String, work: Work) -> Self {
        let source_id = sha256(&canonical_id)[..12].to_owned();
        Self {
            key: source_id.clone(),
            source_id,
            canonical_id,
            file_name: None,
            quality_score: None,
            full_text: None,
            work,
        }
    }

    pub fn title(&self) -> &str {
        self.work.title.as_deref().unwrap_or_default()
    }

    pub fn authors(&self) -> String {
        match &self.work.authors[..] {
            all if all.len() > NAMED_AUTHORS => format!("{} et al", all[..NAMED_AUTHORS / 2].join(", ")),
            all => all.join(", "),
        }
    }
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Snippet {
    /// The same for the same words of the same work, in any run.
    pub id: String,
    pub source_id: String,
    pub text: String,
    /// If it is from a PDF.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub pages: Option<Pages>,
}

/// What came of looking for a source's full text.
#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Reading {
    Read { url: String, losses: Vec<String> },
    Failed(String),
}
