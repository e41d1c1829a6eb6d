//! A summary, and how long its source lets it be.

use std::ops::RangeInclusive;

use schemars::JsonSchema;
use serde::{Deserialize, Deserializer, Serialize};
use serde_json::Value;
use tidegate_pipelines::text::{fold, one_line, sentences};

use crate::{
    contract::{Basis, Interest},
    material::TEASER_WORDS,
};

/// A source with this many words can fill a whole summary.
const FULL_WORDS: usize = 250;
/// What models put in a list that they were told to leave empty.
const NO_TOPIC: [&str; 5] = ["none", "n/a", "other", "off topic", "off-topic"];

#[derive(Debug, Default, Serialize, Deserialize, JsonSchema)]
pub(crate) struct Summary {
    pub title: String,
    /// Its paragraphs.
    #[serde(deserialize_with = "paragraphs")]
    pub summary: Vec<String>,
    #[serde(default)]
    pub key_points: Vec<String>,
    /// The one that fits best comes first. None, if it fits none.
    #[serde(deserialize_with = "paragraphs")]
    #[schemars(length(max = 3))]
    pub topics: Vec<String>,
    pub article_type: ArticleType,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schemars(with = "Interest")]
    pub interest: Option<Interest>,
}

#[derive(Debug, Clone, Copy, Default, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub(crate) enum ArticleType {
    #[default]
    News,
    Tutorial,
}

/// Its JSON is stored.
#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Kept {
    #[serde(flatten)]
    pub summary: Summary,
    #[serde(default)]
    pub basis: Basis,
    /// Why the linked page was not read.
    pub link_error: Option<String>,
}

/// How many paragraphs and key points to ask for.
pub(crate) struct Length {
    pub paragraphs: RangeInclusive<usize>,
    pub key_points: RangeInclusive<usize>,
    /// Whether "the source says nothing" is an answer.
    pub may_be_empty: bool,
}

impl Length {
    /// A linked page may be a login or a notice, however long it is.
    pub fn of(words: usize, basis: Basis) -> Self {
        let (paragraphs, key_points) = match words {
            ..TEASER_WORDS => (1..=1, 0..=0),
            TEASER_WORDS..FULL_WORDS => (1..=2, 0..=3),
            _ => (2..=3, 3..=5),
        };
        Self { paragraphs, key_points, may_be_empty: words < TEASER_WORDS || basis != Basis::Text }
    }
}

/// A model that is not held to the schema may give one text, or null for none, which is as good.
fn paragraphs<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<String>, D::Error> {
    match Value::deserialize(deserializer)? {
        Value::String(text) => Ok(text.split("\n\n").map(str::to_owned).collect()),
        Value::Null => Ok(Vec::new()),
        list => serde_json::from_value(list).map_err(serde::de::Error::custom),
    }
}

/// On one line, without the bullet or the bold type that a model adds out of habit.
fn plain(text: &str) -> String {
    let line = one_line(text);
    let line = ["- ", "* ", "• "].iter().find_map(|bullet| line.strip_prefix(bullet)).unwrap_or(&line);
    let is_bold = line.starts_with("**") || line.contains(" **") && !line.contains(" ** ");
    if is_bold && line.matches("**").count() % 2 == 0 { line.replace("**", "") } else { line.to_owned() }
}

impl Summary {
    /// The summary with each text on one line and each topic spelt as in `topics`; or what is wrong with it.
    ///
    /// Less than `length` asks for is taken, since a model that is made to say more invents it.
    pub fn tidied(&self, topics: &[String], length: &Length) -> Result<Self, String> {
        let lines = |field: &str, texts: &[String], allowed: RangeInclusive<usize>| {
            let lines: Vec<String> = texts.iter().map(|text| plain(text)).filter(|line| !line.is_empty()).collect();
            let (count, least, most) = (lines.len(), allowed.start(), allowed.end());
            allowed
                .contains(&count)
                .then_some(lines)
                .ok_or(format!("`{field}` has {count} parts that are not blank, and must have {least} to {most}"))
        };
        let mut known: Vec<String> = Vec::new();
        for topic in lines("topics", &self.topics, 0..=topics.len().max(3))? {
            let found = topics.iter().find(|known| fold(known) == fold(&topic));
            if found.is_none() && NO_TOPIC.contains(&fold(&topic).as_str()) {
                continue;
            }
            let found =
                found.ok_or_else(|| format!("`topics` holds {topic:?}, which is not one of: {}", topics.join(", ")))?;
            known.extend(Some(found).filter(|found| !known.contains(found)).cloned());
        }
        let mut summary = lines("summary", &self.summary, usize::from(!length.may_be_empty)..=3)?;
        if let ([only], 2) = (&summary[..], length.paragraphs.start()) {
            let sentences = sentences(only);
            summary = sentences.chunks(sentences.len().div_ceil(2).max(1)).map(|half| half.join(" ")).collect();
        }
        Ok(Self {
            title: lines("title", std::slice::from_ref(&self.title), 1..=1)?.remove(0),
            summary,
            key_points: lines("key_points", &self.key_points, 0..=5)?,
            topics: known,
            article_type: self.article_type,
            interest: self.interest,
        })
    }
}
