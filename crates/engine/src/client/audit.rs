//! Who decided what, and who did what to runs, schedules, budgets and keys.

use chrono::{DateTime, Utc};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use sqlx::PgExecutor;
use uuid::Uuid;

use crate::{
    client::{
        handle::Client,
        keys::ApiKey,
        page::{Page, parse_cursor},
    },
    model::{
        error::Error,
        ids::{KeyId, RunId},
        json,
        limits::check_label,
        people::Person,
    },
    store::{connection::read_with_own_plan, write::text},
};

/// One decision or action. It is written in the same transaction, and outlives its run.
#[derive(Debug, Clone, Serialize, JsonSchema, tidegate_derive::FromRow)]
#[non_exhaustive]
pub struct AuditEntry {
    /// Its id.
    pub id: Uuid,
    /// When it was done.
    pub at: DateTime<Utc>,
    /// A key's name, `cli:LOGIN`, or `deadline` for a gate's default decision.
    pub actor: String,
    /// That key.
    pub key_id: Option<KeyId>,
    /// What was done, such as `gate.decide` or `run.cancel`.
    pub action: String,
    /// The run that it was done to.
    pub run_id: Option<RunId>,
    /// The particulars.
    pub detail: Value,
}

/// Which entries to list. As a query string, it is that of `GET /v1/audit`.
#[derive(Debug, Clone, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct AuditFilter {
    /// Only what was done to this run.
    pub run: Option<RunId>,
    /// Only what this actor did.
    pub actor: Option<String>,
    /// Only this action.
    pub action: Option<String>,
    /// The `next` of the page before.
    pub cursor: Option<String>,
    /// The size of the page; 50 by default.
    pub limit: Option<u32>,
}

impl Client {
    /// The same client, whose changes to schedules, budgets and keys are audited under the name `actor`.
    #[must_use]
    pub fn acting_as(self, actor: &str) -> Self {
        Self { actor: Person::named(&json::clean_text(actor)), ..self }
    }

    /// Like [`acting_as`](Self::acting_as), for the holder of `key`.
    #[must_use]
    pub fn acting_for(self, key: &ApiKey) -> Self {
        Self { actor: key.person(), ..self }
    }

    /// Whom `by` names: this client's actor, with their key, or somebody known only by that name.
    pub(crate) fn person(&self, by: &str) -> Person {
        if by == self.actor.name { self.actor.clone() } else { Person::named(by) }
    }

    /// The entries that match `filter`, newest first.
    pub async fn audit(&self, filter: &AuditFilter) -> Result<Page<AuditEntry>, Error> {
        let (limit, clean) =
            (filter.limit.unwrap_or(50), |text: &Option<String>| text.as_deref().map(json::clean_text));
        let query = sqlx::query_as(
            "SELECT id, at, actor, key_id, action, run_id, detail FROM tidegate.audit
             WHERE tenant = $1 AND ($2::uuid IS NULL OR run_id = $2) AND ($3::text IS NULL OR actor = $3)
               AND ($4::text IS NULL OR action = $4) AND ($5::uuid IS NULL OR id < $5) ORDER BY id DESC LIMIT $6",
        )
        .bind(&self.tenant)
        .bind(filter.run)
        .bind(clean(&filter.actor))
        .bind(clean(&filter.action))
        .bind(parse_cursor::<Uuid>(filter.cursor.as_deref())?)
        .bind(Page::<AuditEntry>::rows_for(limit)?);
        Ok(Page::cut(read_with_own_plan(self.pool(), query).await?, limit, |entry: &AuditEntry| entry.id.to_string()))
    }

    /// Enters an action of your own program, such as an upload, in the audit log.
    pub async fn note_action(&self, action: &str, mut detail: Value) -> Result<(), Error> {
        check_label("action", action)?;
        self.db.limits().admit_input("detail", &mut detail)?;
        self.record(self.pool(), action, detail).await
    }

    /// Records what this client's actor did to something other than a run.
    pub(crate) async fn record(&self, db: impl PgExecutor<'_>, action: &str, detail: Value) -> Result<(), Error> {
        self.record_by(db, &self.actor.name, action, None, detail).await
    }

    pub(crate) async fn record_by(
        &self,
        db: impl PgExecutor<'_>,
        actor: &str,
        action: &str,
        run: Option<RunId>,
        detail: Value,
    ) -> Result<(), Error> {
        let insert = sqlx::query(
            "INSERT INTO tidegate.audit (tenant, id, actor, action, run_id, detail, key_id)
             VALUES ($1, tidegate.new_entry_id(), $2, $3, $4, $5::json, $6)",
        );
        let insert = insert.bind(&self.tenant).bind(actor).bind(action).bind(run).bind(text(&detail)?);
        insert.bind(self.person(actor).key).execute(db).await?;
        Ok(())
    }
}
