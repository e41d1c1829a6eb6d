//! Finding runs by what a person types.
//!
//! The planner cannot know when a word was in use, or that it never was, and would walk past a million newer titles to find out.
//! So the newest runs that match are looked up by hand, and it is asked only if the other filters leave too few of those.

use sqlx::{PgPool, Postgres, QueryBuilder};

use crate::{
    model::{error::Error, ids::RunId, json, words},
    store::connection::read_with_own_plan,
};

const LONGEST: usize = 255;
/// A word that fills a page within this many titles is too common to be looked up in the index.
const RECENT: i64 = 10_000;
/// More than the largest page.
pub(super) const CANDIDATES: usize = 2_000;

/// Which runs a query is narrowed to.
pub(super) enum Among {
    All,
    These(Vec<RunId>),
    /// Those whose title matches this `tsquery`.
    Titled(Option<String>),
}

pub(super) struct Search<'a> {
    pool: &'a PgPool,
    tenant: &'a str,
    text: String,
    outcome: Option<String>,
    before: Option<RunId>,
}

impl<'a> Search<'a> {
    pub fn new(
        pool: &'a PgPool,
        tenant: &'a str,
        text: &str,
        outcome: Option<&str>,
        before: Option<RunId>,
    ) -> Result<Self, Error> {
        if text.chars().count() > LONGEST {
            return Err(Error::invalid("search", format!("is longer than {LONGEST} characters; give a few words")));
        }
        Ok(Self { pool, tenant, text: json::clean_text(text), outcome: outcome.map(json::clean_text), before })
    }

    /// The runs whose id, short id or thread it is.
    pub async fn by_key(&self) -> Result<Vec<RunId>, Error> {
        let query = sqlx::query_as(
            "SELECT id FROM tidegate.runs WHERE right(id::text, 8) = lower($2)
             UNION ALL SELECT id FROM tidegate.runs WHERE (tenant, thread) = ($1, $2)",
        );
        let found = read_with_own_plan(self.pool, query.bind(self.tenant).bind(&self.text)).await?;
        Ok(found.into_iter().map(|(id,)| id).chain(self.text.parse::<RunId>().ok()).collect())
    }

    /// The newest runs that have its words and its outcome, at most [`CANDIDATES`].
    pub async fn by_title(&self, is_recent: bool) -> Result<Vec<RunId>, Error> {
        let query = sqlx::query_as(match is_recent {
            true => {
                "SELECT run_id FROM (SELECT run_id, words FROM tidegate.captions WHERE tenant = $1 AND ($2::uuid IS NULL OR run_id < $2)
                                     AND ($5::text IS NULL OR outcome = $5) ORDER BY run_id DESC LIMIT $6) recent
                 WHERE words @@ $3::tsquery ORDER BY run_id DESC LIMIT $4"
            }
            false => {
                "SELECT run_id FROM (SELECT run_id FROM tidegate.captions WHERE tenant = $1 AND ($2::uuid IS NULL OR run_id < $2)
                                     AND ($5::text IS NULL OR outcome = $5) AND words @@ $3::tsquery OFFSET 0) found
                 ORDER BY run_id DESC LIMIT $4"
            }
        });
        let query = query.bind(self.tenant).bind(self.before).bind(words::query(&self.text)).bind(CANDIDATES as i64);
        let query = query.bind(&self.outcome);
        let found = read_with_own_plan(self.pool, if is_recent { query.bind(RECENT) } else { query }).await?;
        Ok(found.into_iter().map(|(id,)| id).collect())
    }

    pub fn all_titles(&self) -> Among {
        Among::Titled(words::query(&self.text))
    }
}

impl Among {
    /// Adds to a query for the runs of `tenant` its own condition, and that they have `outcome`.
    pub fn narrow(self, query: &mut QueryBuilder<Postgres>, tenant: &str, outcome: Option<&str>) {
        let captioned = |query: &mut QueryBuilder<Postgres>| {
            query.push(" AND id IN (SELECT run_id FROM tidegate.captions WHERE tenant = ").push_bind(tenant);
            if let Some(outcome) = outcome {
                query.push(" AND outcome = ").push_bind(json::clean_text(outcome));
            }
        };
        match (self, outcome) {
            (Self::All, None) => {}
            (Self::All, Some(_)) => {
                captioned(query);
                query.push(")");
            }
            (Self::Titled(words), _) => {
                captioned(query);
                query.push(" AND words @@ ").push_bind(words).push("::tsquery)");
            }
            (Self::These(ids), outcome) => {
                query.push(" AND id = ANY(").push_bind(ids).push(")");
                if let Some(outcome) = outcome {
                    query.push(" AND (SELECT outcome FROM tidegate.captions WHERE run_id = run.id) = ");
                    query.push_bind(json::clean_text(outcome));
                }
            }
        }
    }
}
