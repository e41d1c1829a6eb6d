//! The checks in code that were left to a step, because the process that took the value did not hold the workflow.

use chrono::{DateTime, Utc};
use serde_json::Value;
use sqlx::types::Json;

use crate::{
    catalog::{
        captioning::recaption,
        checks::{About, Question},
        known::Known,
        patch::patch_state,
    },
    machine::{
        batch::Store,
        report::{ClaimId, Outcome},
        wait::{OpenGate, Panel},
    },
    model::{
        error::Error,
        failure::{OrFatal, StepError, StepResult},
        graph::NodeKind,
        ids::GateId,
        json,
        route::{Route, Terms},
    },
    step::context::StepContext,
    store::{captions, connection::outlast_outage, family::Families},
};

#[derive(tidegate_derive::FromRow)]
struct Decided {
    id: GateId,
    place: i32,
    name: String,
    payload: Value,
    decision: Value,
    decision_schema: Option<Value>,
    unchecked: bool,
    opened_at: DateTime<Utc>,
    groups: Vec<String>,
}

/// A value that its code refuses will be refused again, but a database that is away may come back.
fn verdict(error: Error) -> StepError {
    if error.is_transient() { error.into() } else { StepError::fatal(error) }
}

#[crate::model::compiled_once]
pub(super) async fn check_input(ctx: &StepContext, known: &Known, input: Value) -> StepResult<()> {
    // A child, or a run that SQL began, has no title yet.
    if let Some(title) = known.graph.first_title(&input) {
        outlast_outage(|| captions::begin(ctx.pool(), ctx.run_id(), &title)).await?;
    }
    // A Rust check is not told of the thread and the context, which saves every child a query.
    let (thread, context) = if known.is_typed() { (None, None) } else { ctx.thread_and_context().await? };
    let question = Question { thread, context, ..Question::new(ctx.db(), ctx.tenant(), About::Input, input) };
    known.check(question, None).await.map(drop).map_err(verdict)
}

/// Checks the patch of a fork that was made without the code, and applies it if that was not done. Returns whether there was one.
#[crate::model::compiled_once]
pub(super) async fn check_patch(ctx: &StepContext, known: &Known) -> StepResult<bool> {
    let (job, db) = (ctx.job(), ctx.db());
    let check = async {
        let find = sqlx::query_scalar("SELECT unchecked_patch FROM tidegate.runs WHERE id = $1");
        let Some(patch) = find.bind(job.run_id).fetch_optional(db.pool()).await?.flatten() else {
            return Ok(false);
        };
        let mut families = Families::lock(db, &[job.root_id]).await?;
        families.fence(&[ClaimId::of(job)]).await?;
        if !families.holds(ClaimId::of(job)) {
            return Err(Error::Conflict("the step was taken over or cancelled".to_owned()));
        }
        let step = families.store.history(job.run_id).await?.last_step;
        patch_state(db, &mut families.store.tx, known, (&job.tenant, job.run_id, step), &patch).await?;
        recaption(&mut families.store.tx, &known.graph, job.run_id, Some(&patch)).await?;
        families.commit(db).await.map(|()| true)
    };
    check.await.map_err(verdict)
}

/// Gives the decisions of the step's gate or gates, in order, or the outcome that opens those again which the code refuses.
/// For several gates, `input` lists their ids.
#[crate::model::compiled_once]
pub(super) async fn check_decisions(
    ctx: &StepContext,
    known: &Known,
    input: &Value,
) -> StepResult<Result<Vec<Value>, Outcome>> {
    let (job, db) = (ctx.job(), ctx.db());
    let panel = match job.kind {
        NodeKind::Gates => Some(Panel { node: job.node.clone(), gates: json::decode("gates", input).or_fatal()? }),
        _ => None,
    };
    let read = || async {
        let query = sqlx::query_as(
            "SELECT id, place, name, payload, decision, decision_schema, unchecked, opened_at, groups FROM tidegate.gates
             WHERE (run_id, step_id) = ($1, $2) AND decision IS NOT NULL AND coalesce(id = ANY($3), true) ORDER BY place",
        );
        let ids = panel.as_ref().map(|panel| &panel.gates);
        Ok(query.bind(job.run_id).bind(job.source_step).bind(ids).fetch_all(db.pool()).await?)
    };
    let (decided, mut refused): (Vec<Decided>, _) = (outlast_outage(read).await?, Vec::new());
    for gate in decided.iter().filter(|gate| gate.unchecked) {
        let about = About::Decision(gate.name.clone());
        let question =
            Question { payload: gate.payload.clone(), ..Question::new(db, &job.tenant, about, gate.decision.clone()) };
        match known.check(question, gate.decision_schema.as_ref()).await {
            Ok(_) => {}
            Err(error @ (Error::Database(_) | Error::Connect(_))) => return Err(error.into()),
            Err(refusal) => refused.push((as_opened(ctx, gate).await?, StepError::fatal(refusal).message)),
        }
    }
    if refused.is_empty() {
        return Ok(Ok(decided.into_iter().map(|gate| gate.decision).collect()));
    }
    Ok(Err(Outcome::Refused(refused, panel)))
}

async fn as_opened(ctx: &StepContext, gate: &Decided) -> StepResult<OpenGate> {
    let (run, source) = (ctx.run_id(), ctx.job().source_step);
    let route = sqlx::query_scalar("SELECT route FROM tidegate.steps WHERE (run_id, step_id) = ($1, $2)");
    let mut terms = match route.bind(run).bind(source).fetch_one(ctx.pool()).await? {
        Json(Route::Gate { terms, .. }) => terms,
        Json(Route::Gates { each, .. }) => {
            each.into_iter().nth(gate.place.unsigned_abs() as usize).unwrap_or_default().terms
        }
        _ => Terms::default(),
    };
    terms.escalation.take_if(|(_, group)| gate.groups.contains(group));
    Ok(OpenGate::new(source, &gate.name, gate.id, terms, gate.opened_at))
}
