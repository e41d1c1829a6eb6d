//! The files that a run produces.

use futures::future::BoxFuture;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use sqlx::PgPool;

use crate::{
    client::handle::Client,
    model::{artifact::Artifact, error::Error, ids::RunId, json},
};

/// Finds the file that anybody gets at `/public/SECRET/NAME`, by those two. A secret has only letters and digits.
pub type PublicFiles = for<'a> fn(&'a PgPool, &'a str, &'a str) -> BoxFuture<'a, Result<Option<PublicFile>, Error>>;

/// Its media type and content.
pub type PublicFile = (&'static str, Vec<u8>);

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
