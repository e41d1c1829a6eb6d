//! Each imported document belongs to its file: it goes when no file holds it.

use serde::Serialize;
use sqlx::{PgConnection, PgPool};
use tidegate_engine::{json::clean_text, runs::Page};

use super::{Collection, Document, Embedded};
use crate::Error;

/// A file, an address or an upload that a collection has documents of.
#[derive(Debug, Clone, Serialize, tidegate_derive::FromRow)]
#[non_exhaustive]
pub struct StoredFile {
    /// Its whole path, its URL, or an upload's name.
    pub file: String,
    /// How many documents it holds.
    pub documents: i64,
}

/// A document in a list.
#[derive(Debug, Clone, Serialize, tidegate_derive::FromRow)]
#[non_exhaustive]
pub struct StoredDocument {
    #[serde(skip)]
    id: i64,
    /// What names it in its collection.
    pub key: String,
    /// What to call it.
    pub title: String,
    /// The start of its text.
    pub opening: String,
    /// The files that hold it; none if a workflow stored it.
    pub files: Vec<String>,
}

impl Collection {
    /// Its files, by name.
    pub async fn files(&self, pool: &PgPool) -> Result<Vec<StoredFile>, Error> {
        let query = sqlx::query_as(
            "SELECT file, count(DISTINCT document_id) AS documents FROM tidegate.document_files
             WHERE collection_id = $1 GROUP BY file ORDER BY file",
        );
        Ok(query.bind(self.id(pool).await?).fetch_all(pool).await?)
    }

    /// Up to `limit` of its documents, or of those of `file`, oldest first. `cursor` is the `next` of the page before.
    pub async fn documents(
        &self,
        pool: &PgPool,
        file: Option<&str>,
        cursor: Option<&str>,
        limit: u32,
    ) -> Result<Page<StoredDocument>, Error> {
        let invalid = tidegate_engine::Error::invalid;
        let after =
            cursor.map_or(Ok(0), str::parse::<i64>).map_err(|_| invalid("cursor", "must be the `next` of a page"))?;
        if !(1..=1000).contains(&limit) {
            return Err(invalid("limit", "must be from 1 to 1000").into());
        }
        let query = sqlx::query_as(
            "SELECT id, key, title, left(text, 200) AS opening,
                    ARRAY(SELECT DISTINCT file FROM tidegate.document_files WHERE document_id = d.id ORDER BY file) AS files
             FROM tidegate.documents d WHERE collection_id = $1 AND id > $2
               AND ($3::text IS NULL OR EXISTS (SELECT FROM tidegate.document_files WHERE document_id = d.id AND file = $3))
             ORDER BY id LIMIT $4",
        );
        let query = query.bind(self.id(pool).await?).bind(after).bind(file.map(clean_text)).bind(i64::from(limit) + 1);
        let mut page: Page<StoredDocument> = Page::whole(query.fetch_all(pool).await?);
        if page.items.len() > limit as usize {
            page.items.pop();
            page.next = page.items.last().map(|last| last.id.to_string());
        }
        Ok(page)
    }

    /// Stores what `files` hold, after the files `replaced` have let go of all that they held, and returns how many
    /// documents that left without a file and so removed. `embedded` are those that [`changes`](Self::changes) found
    /// new or changed. Call it inside a transaction.
    pub async fn store_files(
        &self,
        transaction: &mut PgConnection,
        files: &[(&str, &[Document])],
        embedded: &[Embedded],
        replaced: &[String],
    ) -> Result<u64, Error> {
        self.lock_files(transaction).await?;
        let release = sqlx::query_scalar(
            "DELETE FROM tidegate.document_files WHERE collection_id = $1 AND file = ANY($2) RETURNING document_id",
        );
        let id = self.id(&mut *transaction).await?;
        let released: Vec<i64> = release.bind(id).bind(replaced).fetch_all(&mut *transaction).await?;
        // Or a changed file's new text would take the place of the old one, which its copy still holds.
        hand_over_keys(transaction, &released).await?;
        self.store(transaction, embedded).await?;

        let held = files.iter().flat_map(|(file, documents)| documents.iter().map(move |document| (*file, document)));
        let (names, documents): (Vec<&str>, Vec<&Document>) = held.unzip();
        let link = sqlx::query_scalar(
            "WITH wanted AS (
                 SELECT file, key, coalesce(
                     (SELECT id FROM tidegate.documents WHERE (collection_id, key_hash, fingerprint) = ($1, n.key_hash, n.fingerprint)),
                     (SELECT min(id) FROM tidegate.documents WHERE (collection_id, fingerprint) = ($1, n.fingerprint)),
                     (SELECT id FROM tidegate.documents WHERE (collection_id, key_hash) = ($1, n.key_hash))) AS id
                 FROM unnest($2::text[], $3::text[], $4::bytea[], $5::bytea[]) AS n (file, key, key_hash, fingerprint)
             ), linked AS (
                 INSERT INTO tidegate.document_files (document_id, collection_id, file, key)
                 SELECT DISTINCT id, $1, file, key FROM wanted w WHERE id IS NOT NULL
                   AND NOT EXISTS (SELECT FROM tidegate.document_files f WHERE (f.document_id, f.file) = (w.id, w.file))
             )
             SELECT EXISTS (SELECT FROM wanted WHERE id IS NULL)",
        );
        let lacks_one: bool = link
            .bind(self.id(&mut *transaction).await?)
            .bind(names)
            .bind(Vec::from_iter(documents.iter().map(|document| document.key.as_str())))
            .bind(Vec::from_iter(documents.iter().map(|document| document.key_hash())))
            .bind(Vec::from_iter(documents.iter().map(|document| document.fingerprint())))
            .fetch_one(&mut *transaction)
            .await?;
        if lacks_one {
            return Err(Error::Collection(format!(
                "`{}` changed meanwhile, and nothing was stored; try again",
                self.name
            )));
        }
        let sweep = sqlx::query(
            "DELETE FROM tidegate.documents d WHERE id = ANY($1)
             AND NOT EXISTS (SELECT FROM tidegate.document_files WHERE document_id = d.id)",
        );
        let removed = sweep.bind(&released).execute(&mut *transaction).await?.rows_affected();
        hand_over_keys(transaction, &released).await?;
        Ok(removed)
    }

    /// The other files that hold nothing but what `files` hold, as one that was moved does under its old name.
    pub async fn copies_of(&self, transaction: &mut PgConnection, files: &[&str]) -> Result<Vec<String>, Error> {
        let query = sqlx::query_scalar(
            "SELECT file FROM tidegate.document_files f WHERE collection_id = $1 AND file <> ALL($2) GROUP BY file
             HAVING bool_and(EXISTS (SELECT FROM tidegate.document_files WHERE document_id = f.document_id AND file = ANY($2)))",
        );
        Ok(query.bind(self.id(&mut *transaction).await?).bind(files).fetch_all(transaction).await?)
    }

    /// Removes the documents `keys`, and returns the keys of those that it held. Call it inside a transaction.
    pub async fn remove(&self, transaction: &mut PgConnection, keys: &[String]) -> Result<Vec<String>, Error> {
        self.keep_in_a_sandbox(|sandbox, collection| {
            let keys = keys.to_vec();
            sandbox.keep(move |tx| {
                Box::pin(async move { collection.delete(tx, &keys).await.map(drop).map_err(Error::in_step) })
            });
        });
        self.delete(transaction, keys).await
    }

    async fn delete(&self, transaction: &mut PgConnection, keys: &[String]) -> Result<Vec<String>, Error> {
        self.lock_files(transaction).await?;
        let remove = sqlx::query_scalar(
            "DELETE FROM tidegate.documents WHERE collection_id = $1
             AND key_hash IN (SELECT sha256(convert_to(key, 'UTF8')) FROM unnest($2::text[]) AS key) RETURNING key",
        );
        let keys = Vec::from_iter(keys.iter().map(|key| clean_text(key)));
        Ok(remove.bind(self.id(&mut *transaction).await?).bind(keys).fetch_all(transaction).await?)
    }

    async fn id(&self, db: impl sqlx::PgExecutor<'_>) -> Result<Option<i64>, Error> {
        Ok(self.find(db).await?.map(|stored| stored.id))
    }

    async fn lock_files(&self, transaction: &mut PgConnection) -> sqlx::Result<()> {
        let lock = sqlx::query("SELECT pg_advisory_xact_lock(hashtext('tidegate.files'), hashtext($1 || '/' || $2))");
        lock.bind(&self.tenant).bind(&self.name).execute(transaction).await.map(drop)
    }
}

/// Each of `documents` whose key no file of its own gives it takes a free one that such a file does.
async fn hand_over_keys(transaction: &mut PgConnection, documents: &[i64]) -> sqlx::Result<()> {
    let rename = sqlx::query(
        "UPDATE tidegate.documents d SET key = free.key, key_hash = sha256(convert_to(free.key, 'UTF8'))
         FROM (SELECT DISTINCT ON (key) document_id, key FROM tidegate.document_files f WHERE document_id = ANY($1)
               AND NOT EXISTS (SELECT FROM tidegate.documents WHERE (collection_id, key_hash) = (f.collection_id, sha256(convert_to(f.key, 'UTF8'))))
         ) free
         WHERE d.id = free.document_id
           AND NOT EXISTS (SELECT FROM tidegate.document_files WHERE document_id = d.id AND key = d.key)",
    );
    rename.bind(documents).execute(transaction).await.map(drop)
}
