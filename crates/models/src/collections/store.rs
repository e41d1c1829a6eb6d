//! Putting documents in. Embedding comes first and apart, so that no transaction waits for a model.

use std::collections::HashSet;

use pgvector::Vector;
use sqlx::{AssertSqlSafe, PgConnection, PgPool, types::Json};

use super::{Collection, Document, Stored, schema::see_pgvector};
use crate::{Embedder, Embedding, Error};

/// pgvector's HNSW index takes no longer vectors; those are searched exactly.
pub(super) const LARGEST_INDEXED: i32 = 2000;

/// A document with its chunks and their vectors, ready to store.
#[derive(Debug, Clone)]
pub struct Embedded {
    document: Document,
    chunks: Vec<(String, Embedding)>,
}

/// What storing a document would do.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Change {
    /// It is new.
    Added,
    /// Its key is known, with other content.
    Updated,
    /// The collection has it already, perhaps under another key.
    Unchanged,
}

impl Embedder {
    /// Splits each document into chunks and embeds them.
    #[tidegate_engine::compiled_once]
    pub async fn embed_documents(&self, documents: Vec<Document>) -> Result<Vec<Embedded>, Error> {
        let mut pieces = Vec::new();
        for document in &documents {
            pieces.push(match document.own_chunks() {
                Some(chunks) => chunks,
                None => self.split(&document.text).await?,
            });
        }
        let mut vectors = self.embed(pieces.concat()).await?.into_iter();
        let embedded = documents.into_iter().zip(pieces);
        Ok(embedded
            .map(|(document, pieces)| Embedded { document, chunks: pieces.into_iter().zip(&mut vectors).collect() })
            .collect())
    }
}

impl Collection {
    /// What storing each of `documents`, in order, would do.
    pub async fn changes(&self, pool: &PgPool, documents: &[Document]) -> Result<Vec<Change>, Error> {
        let id = self.find(pool).await?.map(|stored| stored.id);
        let fingerprints: Vec<Vec<u8>> = documents.iter().map(Document::fingerprint).collect();
        let known: Vec<(Option<bool>, bool)> = sqlx::query_as(
            "SELECT (SELECT d.fingerprint = new.fingerprint FROM tidegate.documents d WHERE (d.collection_id, d.key_hash) = ($1, new.key_hash)),
                    EXISTS (SELECT FROM tidegate.documents d WHERE (d.collection_id, d.fingerprint) = ($1, new.fingerprint)
                            AND d.key_hash NOT IN (SELECT unnest($2)))
             FROM unnest($2::bytea[], $3::bytea[]) WITH ORDINALITY AS new (key_hash, fingerprint, place) ORDER BY place",
        )
        .bind(id)
        .bind(documents.iter().map(Document::key_hash).collect::<Vec<_>>())
        .bind(&fingerprints)
        .fetch_all(pool)
        .await?;
        // What one of these keys holds counts only if it stays: a renamed file's old name may be getting new content.
        let staying = known.iter().zip(&fingerprints).filter(|((same_under_key, _), _)| *same_under_key == Some(true));
        let mut seen: HashSet<Vec<u8>> = staying.map(|(_, fingerprint)| fingerprint.clone()).collect();
        let changes = known.into_iter().zip(fingerprints).map(|((same_under_key, stored), fingerprint)| {
            match (same_under_key, stored || !seen.insert(fingerprint)) {
                (Some(false), _) => Change::Updated,
                (None, false) => Change::Added,
                _ => Change::Unchanged,
            }
        });
        Ok(changes.collect())
    }

    /// Stores `documents`, replacing those with the same keys. Call it inside a transaction.
    pub async fn store(&self, transaction: &mut PgConnection, documents: &[Embedded]) -> Result<(), Error> {
        self.keep_in_a_sandbox(|sandbox, collection| {
            let documents = documents.to_vec();
            sandbox.keep(move |tx| {
                Box::pin(async move { collection.write(tx, &documents).await.map_err(Error::in_step) })
            });
        });
        self.write(transaction, documents).await
    }

    #[tidegate_engine::compiled_once]
    async fn write(&self, transaction: &mut PgConnection, documents: &[Embedded]) -> Result<(), Error> {
        let mut vectors = documents.iter().flat_map(|document| &document.chunks).map(|(_, vector)| vector);
        let Some(first) = vectors.next() else {
            return Ok(());
        };
        see_pgvector(transaction).await?;
        let stored = self.find_or_create(transaction, first).await?;
        std::iter::once(first).chain(vectors).try_for_each(|vector| self.check_model(&stored, &vector.model))?;
        for Embedded { document, chunks } in documents {
            let id: i64 = sqlx::query_scalar(
                "INSERT INTO tidegate.documents AS d (collection_id, key, key_hash, title, text, metadata, fingerprint)
                 VALUES ($1, $2, $3, $4, $5, $6, $7)
                 ON CONFLICT (collection_id, key_hash) DO UPDATE SET title = excluded.title, text = excluded.text,
                     metadata = excluded.metadata, fingerprint = excluded.fingerprint,
                     updated_at = CASE WHEN d.fingerprint = excluded.fingerprint THEN d.updated_at ELSE tidegate.now() END
                 RETURNING id",
            )
            .bind(stored.id)
            .bind(&document.key)
            .bind(document.key_hash())
            .bind(&document.title)
            .bind(&document.text)
            .bind(Json(&document.metadata))
            .bind(document.fingerprint())
            .fetch_one(&mut *transaction)
            .await?;
            sqlx::query("DELETE FROM tidegate.chunks WHERE document_id = $1")
                .bind(id)
                .execute(&mut *transaction)
                .await?;
            sqlx::query(
                "INSERT INTO tidegate.chunks (document_id, position, collection_id, indexed, text, embedding)
                 SELECT $1, place, $2, $3, text, embedding FROM unnest($4::text[], $5::vector[]) WITH ORDINALITY AS c (text, embedding, place)",
            )
            .bind(id)
            .bind(stored.id)
            .bind(self.run.is_none())
            .bind(chunks.iter().map(|(text, _)| text.as_str()).collect::<Vec<_>>())
            .bind(chunks.iter().map(|(_, vector)| Vector::from(vector.values().to_vec())).collect::<Vec<_>>())
            .execute(&mut *transaction)
            .await?;
        }
        Ok(())
    }

    /// Removes every document but those with the content of `documents`, and returns how many. In the
    /// transaction that stores those, it swaps the collection at once.
    pub async fn keep_only(&self, transaction: &mut PgConnection, documents: &[Document]) -> Result<u64, Error> {
        let id = self.find(&mut *transaction).await?.map(|stored| stored.id);
        let remove = sqlx::query("DELETE FROM tidegate.documents WHERE collection_id = $1 AND fingerprint <> ALL($2)");
        Ok(remove
            .bind(id)
            .bind(Vec::from_iter(documents.iter().map(Document::fingerprint)))
            .execute(transaction)
            .await?
            .rows_affected())
    }

    async fn find_or_create(&self, conn: &mut PgConnection, sample: &Embedding) -> Result<Stored, Error> {
        // Held until the commit, so that the collection cannot move to another model under these vectors.
        let held = sqlx::query_as(
            "SELECT id, model, dimensions FROM tidegate.collections
             WHERE tenant = $1 AND name = $2 AND (run_id = $3 OR run_id IS NULL AND $3 IS NULL) FOR SHARE",
        );
        let stored: Stored = match held
            .bind(&self.tenant)
            .bind(&self.name)
            .bind(self.run)
            .fetch_optional(&mut *conn)
            .await?
        {
            Some(stored) => stored,
            None => {
                let create = sqlx::query_as(
                    "INSERT INTO tidegate.collections AS c (tenant, name, run_id, model, dimensions) VALUES ($1, $2, $3, $4, $5)
                     ON CONFLICT (run_id, tenant, name) DO UPDATE SET model = c.model RETURNING id, model, dimensions",
                );
                let create = create.bind(&self.tenant).bind(&self.name).bind(self.run).bind(&*sample.model);
                create.bind(i32::try_from(sample.values().len()).unwrap_or(i32::MAX)).fetch_one(&mut *conn).await?
            }
        };
        let size = stored.dimensions;
        let index = format!("chunks_hnsw_{size}");
        // Looked up first, since even `IF NOT EXISTS` locks the table.
        let lacks_index: bool = sqlx::query_scalar("SELECT to_regclass('tidegate.' || $1) IS NULL")
            .bind(&index)
            .fetch_one(&mut *conn)
            .await?;
        if lacks_index && self.run.is_none() && size <= LARGEST_INDEXED {
            let create = format!(
                "CREATE INDEX IF NOT EXISTS {index} ON tidegate.chunks USING hnsw ((embedding::vector({size})) vector_cosine_ops)
                 WHERE indexed AND vector_dims(embedding) = {size}"
            );
            sqlx::query(AssertSqlSafe(create)).execute(conn).await?;
        }
        Ok(stored)
    }
}
