//! Moving a collection to another embedding model.

use sqlx::{PgExecutor, PgPool};

use super::{Collection, Document};
use crate::{Embedder, Error};

impl Collection {
    /// `tenant`'s collections that do not hold `embedder`'s vectors, with those of its unfinished runs.
    pub async fn outdated(pool: &PgPool, tenant: &str, embedder: &Embedder) -> Result<Vec<Self>, Error> {
        let query = sqlx::query_as(
            "SELECT c.name, c.run_id FROM tidegate.collections c LEFT JOIN tidegate.runs r ON r.id = c.run_id
             WHERE c.tenant = $1 AND c.model <> $2 AND (r.id IS NULL OR r.status NOT IN ('succeeded', 'cancelled')) ORDER BY 1, 2",
        );
        let rows: Vec<(String, _)> = query.bind(tenant).bind(embedder.name()).fetch_all(pool).await?;
        Ok(rows.into_iter().map(|(name, run)| Self { run, ..Self::new(tenant, &name) }).collect())
    }

    /// Its name.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Splits and embeds every document anew with `embedder`, and returns how many there are. The
    /// old vectors stay in use until all new ones are stored, in one transaction.
    pub async fn reembed(&self, pool: &PgPool, embedder: &Embedder) -> Result<usize, Error> {
        loop {
            let Some(stored) = self.find(pool).await? else { return Ok(0) };
            let documents = all_documents(pool, stored.id).await?;
            let embedded = embedder.embed_documents(documents.clone()).await?;
            let dimensions = embedder.embed_one("size").await?.values().len();

            let mut tx = pool.begin().await?;
            let switch = sqlx::query("UPDATE tidegate.collections SET model = $2, dimensions = $3 WHERE id = $1");
            switch
                .bind(stored.id)
                .bind(embedder.name())
                .bind(i32::try_from(dimensions).unwrap_or(i32::MAX))
                .execute(&mut *tx)
                .await?;
            // Whoever stores holds that row too, so nothing can change from here on.
            if all_documents(&mut *tx, stored.id).await? == documents {
                self.store(&mut tx, &embedded).await?;
                tx.commit().await?;
                return Ok(documents.len());
            }
        }
    }
}

async fn all_documents(db: impl PgExecutor<'_>, collection: i64) -> Result<Vec<Document>, Error> {
    let query = sqlx::query_as(
        "SELECT key, title, text, metadata FROM tidegate.documents WHERE collection_id = $1 ORDER BY id",
    );
    Ok(query.bind(collection).fetch_all(db).await?)
}
