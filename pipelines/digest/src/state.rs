//! What one step hands to the next: ids, never an item's text.

use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};

use crate::{
    contract::{Input, Omission, Output},
    entries::EntryKey,
    origin::{Gap, Source},
};

pub(crate) type Next = tidegate_engine::Next<State, Output>;

#[derive(Debug, Default, Serialize, Deserialize)]
pub(crate) struct State {
    pub input: Input,
    /// The run's, until its output has one.
    #[serde(default)]
    pub title: String,
    pub run_date: DateTime<Utc>,
    /// Whose earlier digests `only_new` looks at, and whose feed it joins.
    pub audience: String,
    pub sources: Vec<Source>,
    /// Newest first, and by rank once they are selected.
    pub stories: Vec<Story>,
    #[serde(default)]
    pub left_out: Vec<(Story, Omission)>,
    /// The reviewer's.
    pub note: Option<String>,
    pub errors: Vec<Gap>,
    pub failed_sources: usize,
    pub persisted: usize,
    pub generated_at: DateTime<Utc>,
    /// How many of the artifacts are written.
    pub rendered: usize,
}

impl State {
    pub fn new(input: Input) -> Self {
        Self { input, ..Self::default() }
    }
}

/// Entries that tell the same thing.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Story {
    /// The one with the longest content, which names the story.
    pub lead: EntryKey,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub others: Vec<EntryKey>,
    pub summary_key: Option<String>,
}

impl Story {
    pub fn entries(&self) -> impl Iterator<Item = &EntryKey> {
        std::iter::once(&self.lead).chain(&self.others)
    }
}
