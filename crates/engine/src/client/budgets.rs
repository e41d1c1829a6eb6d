//! A tenant's daily budget, and the decisions at the gate where a run waits for a higher one.

use chrono::NaiveDate;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use sqlx::{PgConnection, types::Json};

use crate::{
    client::{control::has_ended, gates::GateVisit, handle::Client},
    machine::message::Message,
    model::{
        budget::{Budget, Scope, Shortfall},
        error::Error,
        ids::RunId,
        json,
        limits::check_label,
        people::Person,
        status::GateStatus,
    },
    store::{
        connection::begin,
        spending::{release_outdated_gates, sums},
    },
};

/// A tenant's daily budget, and what has been spent of it.
#[derive(Debug, Clone, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Spending {
    /// The budget, if there is one.
    pub budget: Option<Budget>,
    /// Today, in UTC.
    pub day: NaiveDate,
    /// The known cost of today's calls.
    pub spent_usd: f64,
    /// Their tokens.
    pub spent_tokens: u64,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Decision {
    action: Action,
    usd: Option<f64>,
    tokens: Option<u64>,
}

#[derive(Deserialize, PartialEq)]
#[serde(rename_all = "snake_case")]
enum Action {
    Raise,
    End,
}

impl Client {
    /// This tenant's daily budget, and what it has spent today.
    pub async fn daily_budget(&self) -> Result<Spending, Error> {
        let mut conn = self.pool().acquire().await?;
        let read = sqlx::query_as(
            "SELECT (SELECT budget FROM tidegate.budgets WHERE tenant = $1), (tidegate.now() AT TIME ZONE 'UTC')::date",
        );
        let (budget, day): (Option<Json<Budget>>, NaiveDate) = read.bind(&self.tenant).fetch_one(&mut *conn).await?;
        let (spent, _) = sums(&mut conn, &self.tenant, None, None).await?;
        Ok(Spending { budget: budget.map(|budget| budget.0), day, spent_usd: spent.usd, spent_tokens: spent.tokens })
    }

    /// Sets what this tenant may spend on each day, UTC. A budget with no bounds removes it.
    pub async fn set_daily_budget(&self, budget: Budget) -> Result<(), Error> {
        check_label("tenant", &self.tenant)?;
        let mut tx = begin(self.pool()).await?;
        if budget == Budget::default() {
            sqlx::query("DELETE FROM tidegate.budgets WHERE tenant = $1").bind(&self.tenant).execute(&mut *tx).await?;
        } else {
            budget.check("budget")?;
            self.store_daily_budget(&mut tx, budget).await?;
        }
        self.record(&mut *tx, "budget.set", serde_json::json!(budget)).await?;
        tx.commit().await?;
        release_outdated_gates(&self.db).await
    }

    /// Sets what `run` and its children may spend in all. A budget with no bounds removes it. Steps that wait for it ask again.
    pub async fn set_run_budget(&self, run: RunId, budget: Budget) -> Result<(), Error> {
        let budget = Some(budget).filter(|budget| *budget != Budget::default());
        budget.iter().try_for_each(|budget| budget.check("budget"))?;
        let (mut families, row) = self.lock(run).await?;
        let of_a_child = row.parent_id.map(|_| format!("is a child; set the budget of run {}", row.root_id));
        if let Some(refusal) = of_a_child.or_else(|| has_ended(&row, "given a budget")) {
            return Err(Error::Conflict(format!("run {run} {refusal}")));
        }
        store_run_budget(&mut families.store.tx, run, budget).await?;
        families.apply(run, |run| run.close_budget_gate(GateStatus::Expired, None));
        let detail = serde_json::json!(budget.unwrap_or_default());
        self.record_by(&mut *families.store.tx, &self.actor.name, "run.budget", Some(run), detail).await?;
        families.commit(&self.db).await
    }

    async fn store_daily_budget(&self, conn: &mut PgConnection, budget: Budget) -> Result<(), Error> {
        let put = sqlx::query(
            "INSERT INTO tidegate.budgets (tenant, budget) VALUES ($1, $2) ON CONFLICT (tenant) DO UPDATE SET budget = $2",
        );
        put.bind(&self.tenant).bind(Json(budget)).execute(conn).await?;
        Ok(())
    }

    /// Returns false if the gate was closed in the meantime.
    pub(crate) async fn decide_budget(&self, gate: &GateVisit, decision: &Value, by: &Person) -> Result<bool, Error> {
        let (shown, Decision { action, usd, tokens }) =
            (json::decode::<Shortfall>("payload", &gate.payload)?, json::decode_object("decision", decision)?);
        let (raised, least) = (
            Budget { usd: usd.or(shown.budget.usd), tokens: tokens.or(shown.budget.tokens) },
            shown.spent + shown.needed,
        );
        raised.check("decision")?;
        if action == Action::Raise && !raised.covers(least) {
            let is_money = raised.usd.is_some_and(|usd| usd < least.usd);
            let (field, enough) = if is_money {
                ("usd", format!("{:.4}", least.usd + 0.00005))
            } else {
                ("tokens", least.tokens.to_string())
            };
            return Err(Error::invalid(
                format!("decision.{field}"),
                format!("is the whole new budget, and must cover the next call; give at least {enough}"),
            ));
        }
        let (mut families, run) = self.lock(gate.run_id).await?;
        if run.budget_gate != Some(gate.id) {
            return Ok(false);
        }
        families.apply(run.id, |run| {
            run.close_budget_gate(GateStatus::Decided, Some((decision, &by.name)));
            run.sign(gate.id, by.key);
        });
        match (action, shown.scope) {
            (Action::End, _) => families.send(run.id, Message::Cancel { by: by.name.clone() }),
            (Action::Raise, Scope::Tenant) => self.store_daily_budget(&mut families.store.tx, raised).await?,
            (Action::Raise, Scope::Run) => store_run_budget(&mut families.store.tx, run.id, Some(raised)).await?,
        }
        families.commit(&self.db).await?;
        release_outdated_gates(&self.db).await.map(|()| true)
    }
}

async fn store_run_budget(conn: &mut PgConnection, run: RunId, budget: Option<Budget>) -> Result<(), Error> {
    sqlx::query("UPDATE tidegate.runs SET budget = $2 WHERE id = $1")
        .bind(run)
        .bind(budget.map(Json))
        .execute(conn)
        .await?;
    Ok(())
}
