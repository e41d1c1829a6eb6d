//! The sums behind a budget, and the gates that wait on one.

use sqlx::PgConnection;
use uuid::Uuid;

use crate::{
    model::{
        budget::Amount,
        error::Error,
        ids::{GateId, RunId},
        status::GateStatus,
    },
    store::{db::Db, family::Families},
};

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

/// Closes the gates that wait on a tenant's budget which has since changed, or on a day that has ended.
pub(crate) async fn release_outdated_gates(db: &Db) -> Result<(), Error> {
    loop {
        let outdated = sqlx::query_as(
            "SELECT run_id, id FROM tidegate.gates g WHERE closed_at IS NULL AND name = 'over_budget' AND payload ->> 'scope' = 'tenant'
             AND ((payload ->> 'day')::date < (tidegate.now() AT TIME ZONE 'UTC')::date
                  OR (payload -> 'budget')::jsonb IS DISTINCT FROM (SELECT budget FROM tidegate.budgets WHERE tenant = g.tenant))
             LIMIT 200",
        );
        let outdated: Vec<(RunId, GateId)> = outdated.fetch_all(db.pool()).await?;
        if outdated.is_empty() {
            return Ok(());
        }
        let mut families = Families::lock(db, &Vec::from_iter(outdated.iter().map(|(run, _)| *run))).await?;
        for (run, gate) in outdated {
            if families.run(run).is_some_and(|run| run.budget_gate == Some(gate)) {
                families.apply(run, |run| run.close_budget_gate(GateStatus::Expired, None));
            }
        }
        families.commit(db).await?;
    }
}
