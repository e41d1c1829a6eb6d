//! The files that a run produces.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{Client, Error, RunId, json};

/// A file that a step attached to its run.
#[derive(Debug, Clone, sqlx::FromRow)]
#[non_exhaustive]
pub struct Artifact {
    /// A plain file name, safe to use in a path or a header.
    pub name: String,
    /// Its media type.
    pub media_type: String,
    /// Its bytes.
    pub content: Vec<u8>,
}

/// An [`Artifact`] without its content.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct ArtifactInfo {
    /// Its name.
    pub name: String,
    /// Its media type.
    pub media_type: String,
    /// Its length in bytes.
    pub size: u64,
}

impl Artifact {
    pub(crate) fn new(name: &str, media_type: &str, content: Vec<u8>) -> Result<Self, Error> {
        let is_plain = name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_-.".contains(&byte));
        if !is_plain || name.starts_with('.') || !(1..=200).contains(&name.len()) {
            let message = format!(
                "{name:?} is no plain file name; use up to 200 letters, digits, `_`, `-` and `.`, with no dot first"
            );
            return Err(Error::invalid("artifact", message));
        }
        if !media_type.contains('/') || !media_type.bytes().all(|byte| (b' '..=b'~').contains(&byte)) {
            return Err(Error::invalid(
                "artifact",
                format!("{media_type:?} is no media type; give one like `text/plain`"),
            ));
        }
        Ok(Self { name: name.to_owned(), media_type: media_type.to_owned(), content })
    }
}

impl Client {
    /// The newest artifact of `run` that is called `name`.
    pub async fn artifact(&self, run: RunId, name: &str) -> Result<Artifact, Error> {
        self.position(run).await?;
        sqlx::query_as(
            "SELECT name, media_type, content FROM tidegate.artifacts WHERE run_id = $1 AND name = $2 ORDER BY step_id DESC LIMIT 1",
        )
        .bind(run)
        .bind(json::clean_text(name))
        .fetch_optional(self.pool())
        .await?
        .ok_or_else(|| Error::NotFound(format!("run {run} has no artifact {name:?}; its `artifacts` field lists what it has")))
    }
}
