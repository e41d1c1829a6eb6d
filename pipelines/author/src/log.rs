//! The rows that `author` itself has put in the log: one for an article, however often it is revised.

use serde::{Deserialize, Serialize};
use serde_json::Value;
use tidegate_engine::{Error, RunId, runs::slug, sqlx::PgPool};
use tidegate_models::{Collection, Document};

use crate::names::{NAME, TOPICS};

/// Topics more alike than this are related. The threshold of duplicates misses many rewordings, so the editor is shown these too.
pub(crate) const RELATED: f64 = 0.6;

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Row {
    /// When it was first published.
    pub date: String,
    /// The run that has its approved text.
    pub run_id: RunId,
    /// A row from before there were slugs has none.
    pub slug: Option<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub earlier_runs: Vec<RunId>,
}

impl Row {
    /// None for a post that was imported.
    pub fn read(metadata: &Value) -> Option<Self> {
        Self::deserialize(metadata).ok()
    }

    /// The run that first published it, whose id is its key.
    pub fn origin(&self) -> RunId {
        self.earlier_runs.first().copied().unwrap_or(self.run_id)
    }

    /// Whether `name` is its slug, or the id or short id of a run that has published it.
    pub fn is_named(&self, name: &str) -> bool {
        let name = name.trim().to_lowercase();
        let is_its_run = |run: &RunId| name.len() >= run.short().len() && run.to_string().ends_with(&name);
        self.slug.as_ref() == Some(&name) || self.earlier_runs.iter().chain([&self.run_id]).any(is_its_run)
    }

    pub fn to_document(&self, title: &str, topic: &str) -> Document {
        let mut document = Document::new(&self.origin().to_string(), title, topic).with("mode", NAME);
        document.metadata.extend(serde_json::json!(self).as_object().cloned().unwrap_or_default());
        document
    }
}

async fn rows(pool: &PgPool, tenant: &str) -> Result<Vec<Row>, Error> {
    let all = Collection::new(tenant, TOPICS).metadata(pool).await.map_err(|error| match error {
        tidegate_models::Error::Engine(error) => error,
        other => Error::Conflict(other.to_string()),
    })?;
    Ok(all.iter().filter_map(Row::read).collect())
}

pub(crate) async fn find(pool: &PgPool, tenant: &str, name: &str) -> Result<Row, Error> {
    rows(pool, tenant).await?.into_iter().find(|row| row.is_named(name)).ok_or_else(|| {
        Error::invalid(
            "input.revises",
            "is no article that was published here; give its slug, or the id of the run that published it",
        )
    })
}

/// The slug of `words`, with the run's short id after it if another article has that.
pub(crate) async fn free_slug(pool: &PgPool, tenant: &str, words: &str, run: RunId) -> Result<String, Error> {
    let wanted = slug(words);
    let is_taken = rows(pool, tenant).await?.iter().any(|row| row.slug.as_ref() == Some(&wanted));
    if !is_taken && !wanted.is_empty() {
        return Ok(wanted);
    }
    // Room is made first, since a destination would cut the end off.
    let opening = &wanted[..wanted.floor_char_boundary(60)];
    Ok(slug(&format!("{opening} {}", run.short())))
}
