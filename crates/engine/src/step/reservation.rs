//! A paid call is entered before it is made. Under a budget it reserves its worst case, so that calls side by side cannot overshoot.

use std::time::Duration;

use chrono::NaiveDate;
use sqlx::{PgExecutor, types::Json};
use uuid::Uuid;

use crate::{
    model::{
        budget::{Amount, Budget, Scope, Shortfall},
        error::Error,
        failure::{Severity, StepError, StepResult},
        ids::RunId,
        json,
        sandbox::is_sandboxed,
        usage::{CallState, Usage},
    },
    step::context::StepContext,
    store::{
        connection::{begin, outlast_outage},
        db::Db,
        spending::sums,
        write::text,
    },
};

/// Calls in flight usually cost far less than they reserved, so a step that they crowd out waits for
/// them: this long where it stands, and then this long without its slot.
const PATIENCE: Duration = Duration::from_secs(2);
/// Work outside a run has no later attempt, so it waits where it stands.
const PATIENCE_OUTSIDE_A_RUN: Duration = Duration::from_secs(120);
const ASK_AGAIN_AFTER: Duration = Duration::from_millis(200);

tokio::task_local! {
    static PAYER: Payer;
}

/// Whose ledger a paid call goes into: a step's, or outside any run a tenant's.
#[derive(Clone)]
pub struct Payer(Who);

#[derive(Clone)]
enum Who {
    Step(StepContext),
    Tenant(Db, String),
}

/// A call's entry in the ledger, to be settled when the call has ended. One that never is stays, as an estimate.
#[must_use]
pub struct Reservation {
    payer: Payer,
    id: Uuid,
    is_binding: bool,
}

enum Verdict {
    Entered { is_binding: bool },
    CrowdedOut,
    Refused(StepError),
}

impl StepContext {
    /// Enters `worst_case` in the ledger, and sets it aside in the budgets of the run and of its tenant, if they have any.
    ///
    /// Past a budget, this returns an error that parks the run at the gate [`BUDGET_GATE`](crate::spend::BUDGET_GATE) and
    /// uses up no attempt. A budget in money refuses a call of unknown price, with a fatal error.
    pub async fn reserve(&self, worst_case: &Usage) -> StepResult<Reservation> {
        Payer::from(self).reserve(worst_case, worst_case).await
    }

    /// Enters a call in the ledger at once, whether or not the step goes on to commit.
    pub async fn record_usage(&self, usage: Usage) -> StepResult<()> {
        Reservation { payer: self.into(), id: Uuid::now_v7(), is_binding: false }.settle(usage).await
    }
}

impl From<&StepContext> for Payer {
    fn from(step: &StepContext) -> Self {
        Self(Who::Step(step.clone()))
    }
}

impl Payer {
    pub(crate) fn tenant_of(db: Db, tenant: String) -> Self {
        Self(Who::Tenant(db, tenant))
    }

    /// The step whose node this task runs, or the tenant within whose [`Client::paying`](crate::Client::paying) it is.
    pub fn current() -> Option<Self> {
        PAYER.try_with(Self::clone).ok()
    }

    /// Its step, if it is one's.
    pub fn step(&self) -> Option<&StepContext> {
        if let Who::Step(step) = &self.0 { Some(step) } else { None }
    }

    /// Makes this the [`current`](Self::current) one for `work`, as a task that a node spawns needs.
    pub fn pays_for<F: Future>(self, work: F) -> impl Future<Output = F::Output> {
        PAYER.scope(self, work)
    }

    /// Like [`StepContext::reserve`]. Where no budget applies, the ledger holds `likely` until the call is settled.
    #[crate::model::compiled_once]
    pub async fn reserve(&self, worst_case: &Usage, likely: &Usage) -> StepResult<Reservation> {
        let (id, began) = (Uuid::now_v7(), tokio::time::Instant::now());
        let patience = if self.root().is_some() { PATIENCE } else { PATIENCE_OUTSIDE_A_RUN };
        let sandbox = self.step().and_then(StepContext::sandbox);
        if let Some(rehearsal) = sandbox.filter(|sandbox| sandbox.is_rehearsal) {
            return Err(rehearsal.stop("a rehearsal makes no paid call"));
        }
        loop {
            match outlast_outage(|| self.try_to_reserve(id, worst_case, likely)).await? {
                Verdict::Entered { is_binding } => return Ok(Reservation { payer: self.clone(), id, is_binding }),
                // A backtest opens no gate, not even a budget's.
                Verdict::Refused(error) if self.backtest().is_some() => {
                    return Err(sandbox.map_or_else(|| StepError::fatal(&error), |sandbox| sandbox.stop(&error)));
                }
                Verdict::Refused(error) => return Err(error),
                Verdict::CrowdedOut if began.elapsed() < patience => tokio::time::sleep(ASK_AGAIN_AFTER).await,
                Verdict::CrowdedOut => {
                    let cause = "calls in flight have reserved what is left of the budget";
                    return Err(StepError::not_before(PATIENCE, cause));
                }
            }
        }
    }

    async fn try_to_reserve(&self, id: Uuid, worst_case: &Usage, likely: &Usage) -> Result<Verdict, Error> {
        let (pool, tenant, root) = (self.db().pool(), self.tenant(), self.root());
        let budgets = sqlx::query_as(
            "SELECT (SELECT budget FROM tidegate.runs WHERE id = $1), (SELECT budget FROM tidegate.budgets WHERE tenant = $2),
                    (tidegate.now() AT TIME ZONE 'UTC')::date",
        );
        let (of_run, of_tenant, day): (Option<Json<Budget>>, Option<Json<Budget>>, NaiveDate) =
            budgets.bind(root).bind(tenant).fetch_one(pool).await?;
        let budgets = [(Scope::Tenant, of_tenant), (Scope::Run, of_run)]
            .into_iter()
            .filter_map(|(scope, budget)| Some((scope, budget?.0)));
        let budgets: Vec<(Scope, Budget)> = budgets.collect();
        if budgets.is_empty() {
            self.enter(pool, id, likely, CallState::Reserved).await?;
            return Ok(Verdict::Entered { is_binding: false });
        }
        if worst_case.cost_usd.is_none() && budgets.iter().any(|(_, budget)| budget.usd.is_some()) {
            let message = format!(
                "{} has no known price, so a budget in money cannot hold it; give it a price, or budget in tokens",
                worst_case.service
            );
            return Ok(Verdict::Refused(StepError::fatal(message)));
        }
        let tokens = u64::from(worst_case.input_tokens) + u64::from(worst_case.output_tokens);
        let needed = Amount { usd: worst_case.cost_usd.unwrap_or_default(), tokens };

        let mut tx = begin(pool).await?;
        let mut is_crowded = false;
        for (scope, budget) in budgets {
            let family = root.filter(|_| scope == Scope::Run);
            // Summing is a later statement than locking, so it sees what the lock's last holder reserved.
            sqlx::query("SELECT pg_advisory_xact_lock(hashtext('tidegate.budget'), hashtext($1))")
                .bind(family.map_or_else(|| tenant.to_owned(), |root| root.to_string()))
                .execute(&mut *tx)
                .await?;
            let (spent, in_flight) = sums(&mut tx, tenant, family, Some(id)).await?;
            if !budget.covers(spent + needed) {
                let whose = if scope == Scope::Run { "The run's" } else { "The tenant's daily" };
                let message = json::clean_text(&format!(
                    "{whose} budget of {budget} does not cover the next call to {}: ${:.4} and {} tokens are spent, and it may take ${:.4} and {tokens} more.",
                    worst_case.service, spent.usd, spent.tokens, needed.usd
                ));
                let shortfall = Shortfall { message: message.clone(), scope, budget, spent, needed, day };
                tx.commit().await?;
                return Ok(Verdict::Refused(match root {
                    Some(_) => StepError::new(message, Severity::OverBudget(shortfall.into())),
                    None => {
                        StepError::fatal(format!("{message} Raise it with `tidegate budget`, or wait for tomorrow"))
                    }
                }));
            }
            is_crowded |= !budget.covers(spent + in_flight + needed);
        }
        if is_crowded {
            tx.commit().await?;
            return Ok(Verdict::CrowdedOut);
        }
        self.enter(&mut *tx, id, worst_case, CallState::Reserved).await?;
        tx.commit().await?;
        Ok(Verdict::Entered { is_binding: true })
    }

    /// Writes the row `id`, in place of any earlier one.
    async fn enter(&self, db: impl PgExecutor<'_>, id: Uuid, usage: &Usage, state: CallState) -> Result<(), Error> {
        let (limits, mut detail) = (self.db().limits(), serde_json::Value::Object(usage.detail.clone()));
        if limits.admit("detail", &mut detail).and_then(|size| limits.admit_output_size("detail", size)).is_err() {
            detail = serde_json::json!({ "left_out": "it is past the limits on a step's output" });
        }
        if let Some(backtest) = self.backtest() {
            detail["backtest"] = backtest.to_string().into();
        }
        macro_rules! upsert {
            ($table:literal, $key:literal, $more_columns:literal, $more_values:literal) => {
                concat!(
                    "INSERT INTO tidegate.", $table,
                    " (id, tenant, service, state, input_tokens, output_tokens, cost_usd, duration_ms, detail", $more_columns,
                    ") VALUES ($1, $2, $3, $4, $5, $6, $7::float8, $8, $9::json", $more_values, ") ON CONFLICT ", $key,
                    " DO UPDATE SET state = $4, input_tokens = $5, output_tokens = $6, cost_usd = $7::float8, duration_ms = $8, detail = $9::json"
                )
            };
        }
        let query = sqlx::query(match self.0 {
            Who::Step(_) => {
                upsert!(
                    "usage",
                    "(run_id, id)",
                    ", run_id, root_id, step_id, node, attempt",
                    ", $10, $11, $12, $13, $14"
                )
            }
            Who::Tenant(..) => upsert!("tenant_usage", "(id)", "", ""),
        });
        let mut query = query
            .bind(id)
            .bind(self.tenant())
            .bind(json::clean_text(&usage.service))
            .bind(state)
            .bind(i64::from(usage.input_tokens))
            .bind(i64::from(usage.output_tokens))
            .bind(usage.cost_usd.filter(|cost| (0.0..1e15).contains(cost)))
            .bind(usage.duration.and_then(|duration| i64::try_from(duration.as_millis()).ok()))
            .bind(text(&detail)?);
        if let Who::Step(step) = &self.0 {
            let job = step.job();
            query = query.bind(job.run_id).bind(job.root_id).bind(job.step_id).bind(&job.node).bind(job.epoch);
        }
        query.execute(db).await?;
        Ok(())
    }

    fn db(&self) -> &Db {
        match &self.0 {
            Who::Step(step) => step.db(),
            Who::Tenant(db, _) => db,
        }
    }

    fn tenant(&self) -> &str {
        match &self.0 {
            Who::Step(step) => step.tenant(),
            Who::Tenant(_, tenant) => tenant,
        }
    }

    fn backtest(&self) -> Option<RunId> {
        self.step().map(StepContext::job).filter(|job| is_sandboxed(job.priority)).map(|job| job.root_id)
    }

    fn root(&self) -> Option<RunId> {
        self.step().map(|step| step.job().root_id)
    }
}

impl Reservation {
    /// Whether a budget applies, so that the call must keep within what was reserved.
    pub fn is_binding(&self) -> bool {
        self.is_binding
    }

    /// Replaces what was entered with what the call used.
    #[crate::model::compiled_once]
    pub async fn settle(self, usage: Usage) -> StepResult<()> {
        let state = if usage.is_estimate { CallState::Estimated } else { CallState::Reported };
        Ok(outlast_outage(|| self.payer.enter(self.payer.db().pool(), self.id, &usage, state)).await?)
    }

    /// Takes back the entry of a call that was never made.
    #[crate::model::compiled_once]
    pub async fn withdraw(self) -> StepResult<()> {
        let delete = || async {
            let query = match &self.payer.0 {
                Who::Step(step) => {
                    sqlx::query("DELETE FROM tidegate.usage WHERE (run_id, id) = ($1, $2)").bind(step.run_id())
                }
                Who::Tenant(..) => sqlx::query("DELETE FROM tidegate.tenant_usage WHERE id = $1"),
            };
            Ok(query.bind(self.id).execute(self.payer.db().pool()).await?)
        };
        outlast_outage(delete).await?;
        Ok(())
    }
}
