//! A case waits for nothing: it takes the original's decisions and signals, and sleeps no time.

use std::{collections::HashMap, time::Duration};

use serde_json::{Value, json};

use crate::{
    catalog::{
        checks::{About, Question},
        known::Known,
    },
    model::{
        failure::StepResult,
        graph::NodeKind,
        ids::RunId,
        route::{Expiry, Route, Terms},
    },
    step::{context::StepContext, sandbox::stopped},
    workflow::definition::Produced,
};

/// A gate that no decision fits is still opened, so that what it shows is stored. It takes this field, with the reason.
const UNDECIDED: &str = "$undecided";

/// `input` is the decision that a step is about to act on, or the list of several.
pub(super) fn stop_if_undecided(kind: NodeKind, input: &Value) -> StepResult<()> {
    let decisions = match (kind, input) {
        (NodeKind::Gates, Value::Array(decisions)) => decisions.as_slice(),
        (NodeKind::Gate, decision) => std::slice::from_ref(decision),
        _ => &[],
    };
    decisions
        .iter()
        .find_map(|decision| decision.get(UNDECIDED)?.as_str())
        .map_or(Ok(()), |reason| Err(stopped(reason)))
}

/// Makes the route of `produced` go on at once.
pub(super) async fn answer(
    ctx: &StepContext,
    known: &Known,
    original: Option<RunId>,
    produced: &mut Produced,
) -> StepResult<()> {
    let visits: Vec<(&str, &mut Terms, Option<&Value>)> = match &mut produced.route {
        Route::Gate { node, terms } => vec![(node.as_str(), terms, None)],
        Route::Gates { node, each } => {
            let node = node.as_str();
            each.iter_mut()
                .map(|visit| (visit.name.as_deref().unwrap_or(node), &mut visit.terms, visit.decision_schema.as_ref()))
                .collect()
        }
        Route::Sleep { length, until, .. } => {
            (*length, *until) = (Duration::ZERO, None);
            return Ok(());
        }
        Route::Signal { node, timeout: None } => {
            let query = sqlx::query_scalar(
                "SELECT EXISTS (SELECT FROM tidegate.signals WHERE (run_id, name) = ($1, $2) AND NOT delivered)",
            );
            let has_come: bool = query.bind(ctx.run_id()).bind(node.as_str()).fetch_one(ctx.own_pool()).await?;
            return if has_come {
                Ok(())
            } else {
                Err(stopped(format_args!("the original got no such signal `{node}`")))
            };
        }
        Route::Signal { timeout: Some((wait, _)), .. } => {
            *wait = Duration::ZERO;
            return Ok(());
        }
        _ => return Ok(()),
    };
    let mut beside: HashMap<&str, i64> = HashMap::new();
    for ((name, terms, own_schema), payload) in visits.into_iter().zip(&produced.payloads) {
        let query = sqlx::query_as::<_, (Value, Option<Value>)>(
            "SELECT payload, decision FROM tidegate.gates WHERE (run_id, name) = ($1, $3) AND status IN ('decided', 'expired')
             ORDER BY step_id, place LIMIT 1 OFFSET $4 + (SELECT count(*) FROM tidegate.gates WHERE (run_id, name) = ($2, $3))",
        );
        let earlier = *beside.entry(name).and_modify(|count| *count += 1).or_default();
        let recorded =
            query.bind(original).bind(ctx.run_id()).bind(name).bind(earlier).fetch_optional(ctx.own_pool()).await?;
        let undecided = |reason: String| Expiry::Decide(json!({ UNDECIDED: reason }));
        let expiry = match (recorded, terms.way_out()) {
            (Some((shown, Some(decision))), _) if shown == *payload => Expiry::Decide(decision),
            (Some((_, Some(decision))), _) => {
                let question =
                    Question::new(ctx.db_of_node(), ctx.tenant(), About::Decision(name.to_owned()), decision.clone());
                match known.check(Question { payload: payload.clone(), ..question }, own_schema).await {
                    Ok(_) => Expiry::Decide(decision),
                    Err(error) if error.is_transient() => return Err(error.into()),
                    Err(misfit) => {
                        undecided(format!("the decision at `{name}` does not fit the new proposal ({misfit})"))
                    }
                }
            }
            (Some((_, None)), Some(way_out)) => Expiry::GoTo(way_out.to_owned()),
            _ => undecided(format!("nobody decided such a visit to `{name}` in the original")),
        };
        *terms = Terms {
            deadline: Some((Duration::ZERO, expiry)),
            then_execute_within: terms.then_execute_within,
            ..Terms::default()
        };
    }
    Ok(())
}
