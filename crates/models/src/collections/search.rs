//! Finding the chunks nearest to a text.

use std::collections::HashMap;

use pgvector::Vector;
use serde::Serialize;
use serde_json::{Map, Value};
use sqlx::{AssertSqlSafe, PgPool, types::Json};

use super::{Collection, diversity, store::LARGEST_INDEXED};
use crate::{Embedding, Error, embedder::cosine};

/// Up to this many chunks, reading them all is about as quick as the index, and misses nothing.
const EXACT_UP_TO: i64 = 2000;
/// With a cap on chunks from one document, this many times more are read, and more again if too few are left.
const OVERREAD: [usize; 2] = [2, 40];

/// What to look for.
#[derive(Debug, Clone)]
#[must_use]
pub struct Search<'a> {
    query: &'a Embedding,
    limit: usize,
    per_document: Option<usize>,
    with: Map<String, Value>,
    keys: Option<&'a [String]>,
    floor: f64,
    /// How many candidates, and λ.
    diversity: Option<(usize, f64)>,
}

impl<'a> Search<'a> {
    /// The `limit` chunks that are nearest to `query`.
    pub fn nearest(query: &'a Embedding, limit: usize) -> Self {
        Self {
            query,
            limit,
            per_document: None,
            with: Map::new(),
            keys: None,
            floor: f64::NEG_INFINITY,
            diversity: None,
        }
    }

    /// At most `chunks` from any one document.
    pub fn per_document(self, chunks: usize) -> Self {
        Self { per_document: Some(chunks), ..self }
    }

    /// Only from documents whose metadata has `field` at `value`.
    pub fn with(mut self, field: &str, value: &str) -> Self {
        self.with.insert(field.to_owned(), value.into());
        self
    }

    /// Only chunks whose similarity to the query is at least `score`.
    pub fn at_least(self, score: f64) -> Self {
        Self { floor: score, ..self }
    }

    /// Chooses among the nearest `candidates` by maximal marginal relevance, so that the chunks do not all say
    /// the same. With a `lambda` of 1 only relevance counts, and with 0 only difference.
    pub fn diverse(self, candidates: usize, lambda: f64) -> Self {
        Self { diversity: Some((candidates, lambda)), ..self }
    }

    /// Only from the documents `keys`.
    pub fn among(self, keys: &'a [String]) -> Self {
        Self { keys: Some(keys), ..self }
    }
}

/// A chunk that was found.
#[derive(Debug, Clone, Serialize, tidegate_derive::FromRow)]
#[non_exhaustive]
pub struct Hit {
    /// Its document's key.
    pub key: String,
    /// Its document's title.
    pub title: String,
    /// The chunk.
    pub text: String,
    /// Its cosine similarity to the query: 1 for the same meaning.
    pub score: f64,
    /// Its document's metadata.
    #[sqlx(json)]
    pub metadata: Map<String, Value>,
    /// Read only for a diverse search.
    #[serde(skip)]
    embedding: Option<Vector>,
}

impl Hit {
    /// The text field `field` of the metadata.
    pub fn field(&self, field: &str) -> Option<&str> {
        self.metadata.get(field)?.as_str()
    }
}

impl Collection {
    /// The chunks that `search` asks for, nearest first. A large collection is searched through its
    /// HNSW index, which can miss a few; any other is searched exactly.
    #[tidegate_engine::compiled_once]
    pub async fn search<'a>(&'a self, pool: &PgPool, search: Search<'a>) -> Result<Vec<Hit>, Error> {
        let Some(stored) = self.find(pool).await? else {
            return Ok(Vec::new());
        };
        self.check_model(&stored, &search.query.model)?;
        let mut tx = pool.begin().await?;
        super::schema::see_pgvector(&mut tx).await?;
        let is_large =
            sqlx::query_scalar("SELECT EXISTS (SELECT FROM tidegate.chunks WHERE collection_id = $1 OFFSET $2)");
        let size = stored.dimensions;
        let use_index = self.run.is_none()
            && search.keys.is_none()
            && size <= LARGEST_INDEXED
            && is_large.bind(stored.id).bind(EXACT_UP_TO).fetch_one(&mut *tx).await?;
        // The planner can use the index only for its very expression, with its condition.
        let (distance, condition) = if use_index {
            let tune = "SELECT set_config('hnsw.iterative_scan', 'strict_order', true), set_config('hnsw.ef_search', '100', true)";
            sqlx::query(tune).execute(&mut *tx).await?;
            (
                format!("c.embedding::vector({size}) <=> $2"),
                format!("AND c.indexed AND vector_dims(c.embedding) = {size}"),
            )
        } else {
            // Or the join may read every collection's documents.
            ("c.embedding <=> $2".to_owned(), "AND d.collection_id = $1".to_owned())
        };
        let (wanted, embedding) = search
            .diversity
            .map_or((search.limit, "NULL::vector"), |(candidates, _)| (candidates.max(search.limit), "c.embedding"));
        let overread = OVERREAD.map(|times| wanted.saturating_mul(times));
        let tries = match search.per_document {
            None => vec![wanted],
            Some(_) if use_index => overread.to_vec(),
            Some(_) => [&overread[..], &[usize::MAX]].concat(),
        };
        let query = format!(
            "SELECT d.key, d.title, c.text, 1 - ({distance}) AS score, d.metadata, {embedding} AS embedding
             FROM tidegate.chunks c JOIN tidegate.documents d ON d.id = c.document_id
             WHERE c.collection_id = $1 {condition} AND d.metadata @> $3 AND ($4::text[] IS NULL OR d.key = ANY($4))
             ORDER BY {distance} LIMIT $5"
        );
        let mut hits: Vec<Hit> = Vec::new();
        for rows in tries {
            hits = sqlx::query_as(AssertSqlSafe(query.as_str()))
                .bind(stored.id)
                .bind(Vector::from(search.query.values().to_vec()))
                .bind(Json(&search.with))
                .bind(search.keys)
                .bind(i64::try_from(rows).unwrap_or(i64::MAX))
                .fetch_all(&mut *tx)
                .await?;
            let is_all = hits.len() < rows;
            if let Some(cap) = search.per_document {
                let mut taken: HashMap<String, usize> = HashMap::new();
                hits.retain(|hit| *taken.entry(hit.key.clone()).and_modify(|count| *count += 1).or_insert(1) <= cap);
            }
            if is_all || hits.len() >= wanted {
                break;
            }
        }
        tx.commit().await?;
        hits.truncate(wanted);
        hits.retain(|hit| hit.score >= search.floor);
        let Some((_, lambda)) = search.diversity else { return Ok(hits) };
        let vector = |place: usize| hits[place].embedding.as_ref().map_or(&[][..], Vector::as_slice);
        let relevance = Vec::from_iter(hits.iter().map(|hit| hit.score));
        let chosen = diversity::choose(&relevance, |a, b| cosine(vector(a), vector(b)), search.limit, lambda);
        Ok(chosen.into_iter().map(|place| hits[place].clone()).collect())
    }
}
