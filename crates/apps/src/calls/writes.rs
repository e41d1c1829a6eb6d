//! What is written in the step's own transaction.

use serde::Deserialize;
use serde_json::Value;
use sqlx::{
    AssertSqlSafe, Encode, PgConnection, Postgres, Type,
    encode::IsNull,
    error::BoxDynError,
    postgres::{PgArgumentBuffer, PgTypeInfo, types::Oid},
};
use tidegate_engine::{Commit, StepContext, StepResult, foreign::Produced};
use tidegate_models::{Collection, Embedded, Error};

use super::Calls;
use crate::lock;

pub enum Write {
    Statement(Statement),
    Cache(String),
    Store(Collection, Vec<Embedded>),
    Remove(Collection, Vec<String>),
}

#[derive(Deserialize)]
pub struct Statement {
    sql: String,
    #[serde(default)]
    params: Vec<Value>,
}

impl Calls {
    pub(super) fn at_commit(&self, write: Write) {
        // A backtest would roll it back, but a statement may itself commit, or act outside the database.
        if self.ctx.is_sandboxed() && matches!(write, Write::Statement(_)) {
            return;
        }
        lock(&self.held).writes.push(write);
    }

    /// A step that writes nothing of its own shares its commit with others.
    pub fn commit(&self, produced: Produced) -> Commit<Produced> {
        let writes = std::mem::take(&mut lock(&self.held).writes);
        if writes.is_empty() {
            return produced.into();
        }
        let ctx = self.ctx.clone();
        Commit::with(move |tx| {
            Box::pin(async move {
                for write in writes {
                    write.apply(&ctx, tx).await?;
                }
                Ok(produced)
            })
        })
    }
}

impl Write {
    async fn apply(self, ctx: &StepContext, tx: &mut PgConnection) -> StepResult<()> {
        match self {
            Self::Statement(Statement { sql, params }) => {
                // Not kept prepared, since the next step may give values of other types.
                let query = sqlx::query(AssertSqlSafe(sql)).persistent(false);
                let query = params.into_iter().fold(query, |query, param| match param {
                    Value::Null => query.bind(Null),
                    Value::Bool(truth) => query.bind(truth),
                    Value::Number(number) if number.is_i64() => query.bind(number.as_i64()),
                    Value::Number(number) => query.bind(number.as_f64()),
                    Value::String(text) => query.bind(text),
                    other => query.bind(other),
                });
                Ok(query.execute(tx).await.map(drop)?)
            }
            Self::Cache(key) => ctx.replace_in_cache(tx, &key).await,
            Self::Store(collection, documents) => collection.store(tx, &documents).await.map_err(Error::in_step),
            Self::Remove(collection, keys) => collection.remove(tx, &keys).await.map(drop).map_err(Error::in_step),
        }
    }
}

/// A null of whatever type its place needs.
struct Null;

impl Type<Postgres> for Null {
    fn type_info() -> PgTypeInfo {
        PgTypeInfo::with_oid(Oid(0))
    }
}

impl Encode<'_, Postgres> for Null {
    fn encode_by_ref(&self, _: &mut PgArgumentBuffer) -> Result<IsNull, BoxDynError> {
        Ok(IsNull::Yes)
    }
}
