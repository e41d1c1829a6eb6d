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
    store::{connection::Locks, db::Db, family::Families},
};

/// What is spent, and what is reserved by calls other than `except`: of a family if one is named, or else of the tenant's day.
///
/// Only the holder of that budget's lock may give `except`, and it commits afterwards whatever the verdict.
pub(crate) async fn sums(
    conn: &mut PgConnection,
    tenant: &str,
    root: Option<RunId>,
    except: Option<Uuid>,
) -> Result<(Amount, Amount), Error> {
    let query = sqlx::query_as("SELECT * FROM tidegate.spent($1, $2, $3, $4)");
    let query = query.bind(tenant).bind(root).bind(except.unwrap_or_default()).bind(except.is_some());
    let (spent_usd, spent, reserved_usd, reserved): (f64, i64, f64, i64) = query.fetch_one(conn).await?;
    Ok((
        Amount { usd: spent_usd, tokens: spent.unsigned_abs() },
        Amount { usd: reserved_usd, tokens: reserved.unsigned_abs() },
    ))
}

/// Closes the gates that wait on a tenant's budget which has since changed or on a day that has ended, and those at which no step
/// waits any more, because its run was cancelled.
pub(crate) async fn release_outdated_gates(db: &Db) -> Result<(), Error> {
    let mut busy: Vec<RunId> = Vec::new();
    loop {
        let outdated = sqlx::query_as(
            "SELECT run_id, id, is_outdated FROM tidegate.gates g, LATERAL (
                 SELECT payload ->> 'scope' = 'tenant'
                        AND ((payload ->> 'day')::date < (tidegate.now() AT TIME ZONE 'UTC')::date
                             OR (payload -> 'budget')::jsonb IS DISTINCT FROM (SELECT budget FROM tidegate.budgets WHERE tenant = g.tenant))
                        AS is_outdated) budget
             WHERE closed_at IS NULL AND name = 'over_budget' AND run_id <> ALL($1) AND (is_outdated OR run_id IN (
                 SELECT run_id FROM tidegate.gates WHERE closed_at IS NULL AND name = 'over_budget'
                 EXCEPT SELECT root_id FROM tidegate.jobs WHERE blocked_on = '$budget'))
             LIMIT 200",
        );
        let outdated: Vec<(RunId, GateId, bool)> = outdated.bind(&busy).fetch_all(db.pool()).await?;
        if outdated.is_empty() {
            return Ok(());
        }
        let mut families =
            Families::lock_as(db, &Vec::from_iter(outdated.iter().map(|(run, ..)| *run)), Locks::Skip).await?;
        busy.append(&mut families.store.busy);
        for (run, gate, is_outdated) in outdated {
            if families.run(run).is_some_and(|run| run.budget_gate == Some(gate)) {
                let status = if is_outdated { GateStatus::Expired } else { GateStatus::Cancelled };
                families.apply(run, |run| run.close_budget_gate(status, None));
            }
        }
        families.commit(db).await?;
    }
}
