//! Taking up the runs of versions that this program has an upgrade for, and no graph.

use crate::{
    client::moving::{Moved, SkippedRun},
    engine::handle::Engine,
    model::{error::Error, ids::RunId},
};

impl Engine {
    /// Moves each unfinished run that has a successor, of all tenants or of one `family`.
    #[doc(hidden)]
    #[crate::model::compiled_once]
    pub async fn upgrade_runs(&self, family: Option<RunId>) -> Result<Moved, Error> {
        let earlier =
            self.workflows().flat_map(|graph| (1..graph.version).map(|version| (graph.name.as_str(), version)));
        let (names, versions): (Vec<&str>, Vec<i32>) =
            earlier.filter(|(name, version)| self.catalog.successor(name, *version).is_some()).unzip();
        let mut result = Moved::default();
        if names.is_empty() {
            return Ok(result);
        }
        let behind = sqlx::query_as::<_, (RunId, String)>(
            "SELECT id, tenant FROM tidegate.runs
             WHERE finished_at IS NULL AND (workflow, version) IN (SELECT * FROM unnest($1::text[], $2::int[]))
               AND ($3::uuid IS NULL OR $3 IN (id, root_id))
             ORDER BY wait IS NOT NULL, id",
        );
        for (id, tenant) in behind.bind(names).bind(versions).bind(family).fetch_all(self.pool()).await? {
            match self.tenant(&tenant).upgrade(id).await {
                Ok(()) => result.moved.push(id),
                Err(error @ (Error::Database(_) | Error::Connect(_))) => return Err(error),
                Err(refusal) => result.unmoved.push(SkippedRun { id, reason: refusal.to_string() }),
            }
        }
        Ok(result)
    }
}
