//! Budgets, for a run and for a tenant's day, and the gate at which a run waits for a higher one.

use std::fmt;

use chrono::NaiveDate;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use sqlx::{PgConnection, types::Json};
use uuid::Uuid;

use crate::{
    Client, Engine, Error, GateId, GateStatus, GateVisit, RunId, json,
    store::{self, family::Families},
    transition::Message,
};

/// The name of the gate at which a run waits for a higher budget.
pub const BUDGET_GATE: &str = "over_budget";
pub(crate) const BLOCKED_ON_BUDGET: &str = "$budget";

/// Sums of money are compared as floats, and this is far below any price.
const ROUNDING: f64 = 1e-12;

/// The most that may be spent. Whichever bound is met first holds.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Budget {
    /// In US dollars.
    #[serde(alias = "cost_usd")]
    pub usd: Option<f64>,
    /// In tokens, sent and received together.
    pub tokens: Option<u64>,
}

impl Budget {
    /// A budget with the bounds that are given.
    pub fn new(usd: Option<f64>, tokens: Option<u64>) -> Self {
        Self { usd, tokens }
    }

    pub(crate) fn check(&self, field: &str) -> Result<(), Error> {
        match self {
            Self { usd: None, tokens: None } => {
                Err(Error::invalid(field, "bounds nothing; give `usd`, `tokens` or both"))
            }
            Self { usd: Some(usd), .. } if !(0.0..=1e12).contains(usd) => {
                Err(Error::invalid(format!("{field}.usd"), "must be an amount from 0 up"))
            }
            _ => Ok(()),
        }
    }

    pub(crate) fn covers(&self, amount: Amount) -> bool {
        self.usd.is_none_or(|usd| amount.usd <= usd + ROUNDING)
            && self.tokens.is_none_or(|tokens| amount.tokens <= tokens)
    }
}

impl fmt::Display for Budget {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let bounds = [self.usd.map(|usd| format!("${usd}")), self.tokens.map(|tokens| format!("{tokens} tokens"))];
        f.write_str(&bounds.into_iter().flatten().collect::<Vec<_>>().join(" and "))
    }
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Amount {
    pub usd: f64,
    pub tokens: u64,
}

impl std::ops::Add for Amount {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self { usd: self.usd + other.usd, tokens: self.tokens.saturating_add(other.tokens) }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Scope {
    Run,
    Tenant,
}

/// What the budget gate shows. Its JSON is a stored format.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Shortfall {
    pub message: String,
    pub scope: Scope,
    pub budget: Budget,
    pub spent: Amount,
    /// The worst case of the call that waits.
    pub needed: Amount,
    pub day: NaiveDate,
}

impl Shortfall {
    /// The flags of a decision that raises each bound to twice what the waiting call needs.
    pub fn doubled(&self) -> String {
        let least = self.spent + self.needed;
        let usd = self.budget.usd.map(|usd| format!("--usd {}", (usd.max(least.usd) * 200.0).ceil() / 100.0));
        let tokens =
            self.budget.tokens.map(|tokens| format!("--tokens {}", tokens.max(least.tokens).saturating_mul(2)));
        usd.into_iter().chain(tokens).collect::<Vec<_>>().join(" ")
    }
}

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

/// What is spent, and what is reserved by calls other than `except`: of a family if one is named, or else of the tenant's day.
pub(crate) async fn sums(
    conn: &mut PgConnection,
    tenant: &str,
    root: Option<RunId>,
    except: Uuid,
) -> Result<(Amount, Amount), Error> {
    macro_rules! sums_where {
        ($view:literal, $condition:literal) => {
            concat!(
                "SELECT state = 'reserved', coalesce(sum(cost_usd), 0)::float8, sum(input_tokens + output_tokens)::bigint
                 FROM tidegate.",
                $view,
                " WHERE id <> $1 AND ",
                $condition,
                " GROUP BY 1"
            )
        };
    }
    let query = match root {
        Some(root) => sqlx::query_as(sums_where!("ledger", "root_id = $2")).bind(except).bind(root),
        None => {
            sqlx::query_as(sums_where!("spending", "tenant = $2 AND at >= date_trunc('day', tidegate.now(), 'UTC')"))
                .bind(except)
                .bind(tenant)
        }
    };
    let rows: Vec<(bool, f64, i64)> = query.fetch_all(conn).await?;
    let sum = |reserved: bool| {
        rows.iter()
            .find(|row| row.0 == reserved)
            .map(|(_, usd, tokens)| Amount { usd: *usd, tokens: tokens.unsigned_abs() })
    };
    Ok((sum(false).unwrap_or_default(), sum(true).unwrap_or_default()))
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Decision {
    action: Action,
    #[serde(alias = "cost_usd")]
    usd: Option<f64>,
    tokens: Option<u64>,
}

#[derive(Deserialize, PartialEq)]
#[serde(rename_all = "snake_case")]
enum Action {
    Raise,
    End,
}

pub(crate) fn raises_a_tenants(gate: &GateVisit, decision: &Value) -> bool {
    gate.name == BUDGET_GATE && gate.payload["scope"] == "tenant" && decision["action"] == "raise"
}

impl Client {
    /// This tenant's daily budget, and what it has spent today.
    pub async fn daily_budget(&self) -> Result<Spending, Error> {
        let mut conn = self.pool().acquire().await?;
        let read = sqlx::query_as(
            "SELECT (SELECT budget FROM tidegate.budgets WHERE tenant = $1), (tidegate.now() AT TIME ZONE 'UTC')::date",
        );
        let (budget, day): (Option<Json<Budget>>, NaiveDate) = read.bind(&self.tenant).fetch_one(&mut *conn).await?;
        let (spent, _) = sums(&mut conn, &self.tenant, None, Uuid::nil()).await?;
        Ok(Spending { budget: budget.map(|budget| budget.0), day, spent_usd: spent.usd, spent_tokens: spent.tokens })
    }

    /// Sets what this tenant may spend on each day, UTC. A budget with no bounds removes it.
    pub async fn set_daily_budget(&self, budget: Budget) -> Result<(), Error> {
        crate::client::check_label("tenant", &self.tenant)?;
        let mut tx = store::begin(self.pool()).await?;
        if budget == Budget::default() {
            sqlx::query("DELETE FROM tidegate.budgets WHERE tenant = $1").bind(&self.tenant).execute(&mut *tx).await?;
        } else {
            budget.check("budget")?;
            self.store_daily_budget(&mut tx, budget).await?;
        }
        self.record(&mut *tx, "budget.set", serde_json::json!(budget)).await?;
        tx.commit().await?;
        release_outdated_gates(&self.engine).await
    }

    async fn store_daily_budget(&self, conn: &mut PgConnection, budget: Budget) -> Result<(), Error> {
        let put = sqlx::query(
            "INSERT INTO tidegate.budgets (tenant, budget) VALUES ($1, $2) ON CONFLICT (tenant) DO UPDATE SET budget = $2",
        );
        put.bind(&self.tenant).bind(Json(budget)).execute(conn).await?;
        Ok(())
    }

    /// Returns false if the gate was closed in the meantime.
    pub(crate) async fn decide_budget(&self, gate: &GateVisit, decision: &Value, by: &str) -> Result<bool, Error> {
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
        families.apply(run.id, |run| run.close_budget_gate(GateStatus::Decided, Some((decision, by))));
        match (action, shown.scope) {
            (Action::End, _) => families.send(run.id, Message::Cancel { by: by.to_owned() }),
            (Action::Raise, Scope::Tenant) => self.store_daily_budget(&mut families.store.tx, raised).await?,
            (Action::Raise, Scope::Run) => {
                let raise = sqlx::query("UPDATE tidegate.runs SET budget = $2 WHERE id = $1");
                raise.bind(run.id).bind(Json(raised)).execute(&mut *families.store.tx).await?;
            }
        }
        families.commit(&self.engine).await?;
        release_outdated_gates(&self.engine).await.map(|()| true)
    }
}

/// Closes the gates that wait on a tenant's budget which has since changed, or on a day that has ended.
pub(crate) async fn release_outdated_gates(engine: &Engine) -> Result<(), Error> {
    loop {
        let outdated = sqlx::query_as(
            "SELECT run_id, id FROM tidegate.gates g WHERE closed_at IS NULL AND name = 'over_budget' AND payload ->> 'scope' = 'tenant'
             AND ((payload ->> 'day')::date < (tidegate.now() AT TIME ZONE 'UTC')::date
                  OR (payload -> 'budget')::jsonb IS DISTINCT FROM (SELECT budget FROM tidegate.budgets WHERE tenant = g.tenant))
             LIMIT 200",
        );
        let outdated: Vec<(RunId, GateId)> = outdated.fetch_all(engine.pool()).await?;
        if outdated.is_empty() {
            return Ok(());
        }
        let mut families = Families::lock(engine, &Vec::from_iter(outdated.iter().map(|(run, _)| *run))).await?;
        for (run, gate) in outdated {
            if families.run(run).is_some_and(|run| run.budget_gate == Some(gate)) {
                families.apply(run, |run| run.close_budget_gate(GateStatus::Expired, None));
            }
        }
        families.commit(engine).await?;
    }
}
