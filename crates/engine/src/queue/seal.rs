//! Checks what a node produced against its graph and the limits, before any of it is stored.

use std::{sync::Arc, time::Duration};

use chrono::Datelike;

use crate::{
    catalog::schemas::Schema,
    machine::report::Success,
    model::{
        budget::BUDGET_GATE,
        failure::{OrFatal, StepError, StepResult},
        graph::{Graph, NodeKind},
        handles::END_NAME,
        json,
        limits::{GATES_AT_ONCE, Limits, check_label},
        route::{Expiry, Route, Terms, Visit},
        state::{Fields, changes},
    },
    queue::replay,
    step::context::StepContext,
    workflow::definition::Produced,
};

const SHORTEST_REMINDER: Duration = Duration::from_secs(1);

/// Every fault found here would recur on a retry, so each is fatal.
#[crate::model::compiled_once]
pub(super) async fn seal(ctx: &StepContext, graph: &Graph, before: &Fields, produced: Produced) -> StepResult<Success> {
    let (node, limits, artifacts) = (ctx.node(), ctx.limits(), ctx.take_artifacts());
    let Produced { state, mut route, mut payloads, blobs } = produced;
    let what = format!("the output of step `{node}`");
    if payloads.len() > limits.branches.max(1) {
        return Err(StepError::fatal(format!(
            "step `{node}` asks for more branches than the limit of {}; group the items or raise `limits.branches`",
            limits.branches
        )));
    }
    let is_aside = matches!(ctx.kind(), NodeKind::Branch | NodeKind::Hook);
    if is_aside != matches!(route, Route::Return) || is_aside != state.is_none() {
        return Err(StepError::fatal(format!(
            "`{node}` ended as another kind of node would; only a branch or a hook returns a bare result"
        )));
    }
    blobs.iter().try_for_each(|(key, _)| check_label("the key of a blob", key)).or_fatal()?;
    complete_route(ctx, graph, &mut route, payloads.len()).await?;

    // A branch and a hook leave the state as it is.
    let mut after = state.unwrap_or_default();
    let mut size: usize = artifacts
        .iter()
        .map(|artifact| artifact.content.len())
        .chain(blobs.iter().map(|(_, content)| content.len()))
        .sum();
    if after.keys().any(|field| field.contains('\0')) {
        after = after.into_iter().map(|(field, value)| (json::clean_text(&field), value)).collect();
    }
    for (field, value) in &mut after {
        if before.get(field) != Some(value) {
            size += limits.admit(&what, value).or_fatal()?;
        }
    }
    for payload in &mut payloads {
        size += limits.admit(&what, payload).or_fatal()?;
    }
    limits.admit_output_size(&what, size).or_fatal()?;
    let changes = if is_aside { Vec::new() } else { changes(before, &after) };
    let forgets_records = ctx.pending().forgets_records;
    let caption = (!is_aside && graph.has_captions()).then(|| {
        let caption = graph.caption(&after, payloads.first().filter(|_| matches!(route, Route::End)));
        // What is stored is that of `before`, unless the run is new or its templates are. Its next wait makes up for the latter.
        let is_known = matches!(route, Route::Node { .. }) && ctx.step_id() > 1;
        (!is_known || caption != graph.caption(before, None)).then_some(caption)
    });
    let caption = caption.flatten();
    Ok(Success { route, payloads, changes, state: Arc::new(after), artifacts, blobs, caption, forgets_records })
}

/// Checks that `route` takes declared edges, and adds what the graph says about it.
async fn complete_route(ctx: &StepContext, graph: &Graph, route: &mut Route, payloads: usize) -> StepResult<()> {
    let (from, limits) = (ctx.node(), ctx.limits());
    match route {
        Route::Return => Ok(()),
        Route::End => check_edge(graph, from, END_NAME, &[]),
        Route::Sleep { until: Some(until), .. } if !(1..=9999).contains(&until.year()) => {
            Err(StepError::fatal(format!("`{from}` sleeps until {until}; give a time in the years 1 to 9999")))
        }
        Route::Node { node } | Route::Sleep { node, .. } => check_edge(graph, from, node, &[NodeKind::Node]),
        Route::Signal { node, timeout } => {
            check_edge(graph, from, node, &[NodeKind::Signal])?;
            timeout.iter().try_for_each(|(_, otherwise)| check_edge(graph, node, otherwise, &[NodeKind::Node]))
        }
        Route::Gate { node, terms } => {
            check_edge(graph, from, node, &[NodeKind::Gate])?;
            check_terms(limits, graph, node, terms)
        }
        Route::Gates { each, .. } if each.len() > GATES_AT_ONCE || each.len() != payloads => {
            Err(StepError::fatal(format!(
                "`{from}` may open at most {GATES_AT_ONCE} gates at once, each with a payload; ask in rounds, or in child runs"
            )))
        }
        Route::Gates { node, each } => {
            check_edge(graph, from, node, &[NodeKind::Gates])?;
            each.iter_mut().try_for_each(|visit| check_visit(limits, graph, node, visit))
        }
        Route::FanOut(plan) => {
            let kinds = [NodeKind::Branch, NodeKind::Child];
            check_edge(graph, from, &plan.branch, &kinds)?;
            let branch = graph.node(&plan.branch).filter(|branch| kinds.contains(&branch.kind));
            let branch =
                branch.ok_or_else(|| StepError::fatal(format!("`{}` is no branch; declare it", plan.branch)))?;
            (plan.at_once, plan.fail_fast) = (branch.at_once, branch.fail_fast);
            (plan.join, plan.count, plan.child) =
                (branch.edges.concat(), i32::try_from(payloads).unwrap_or(i32::MAX), None);
            if let Some(workflow) = &branch.workflow {
                plan.child = Some(replay::child_to_start(ctx, workflow).await?);
            }
            Ok(())
        }
    }
}

fn check_visit(limits: &Limits, graph: &Graph, node: &str, visit: &mut Visit) -> StepResult<()> {
    if !graph.dynamic && (visit.name.is_some() || visit.decision_schema.is_some()) {
        return Err(StepError::fatal(format!(
            "a visit to `{node}` has a name or a schema of its own only in a dynamic graph"
        )));
    }
    visit.name.iter().try_for_each(|name| check_edge(graph, node, name, &[]))?;
    if let Some(schema) = &mut visit.decision_schema {
        limits.admit_input("the schema of a decision", schema).or_fatal()?;
        Schema::compile(schema).map_err(|fault| {
            StepError::fatal(format!("the schema of a decision at `{node}` cannot be used: {fault}"))
        })?;
    }
    check_terms(limits, graph, node, &mut visit.terms)
}

fn check_terms(limits: &Limits, graph: &Graph, gate: &str, terms: &mut Terms) -> StepResult<()> {
    let mut groups = terms.group.iter().chain(terms.escalation.iter().map(|(_, group)| group));
    groups.try_for_each(|group| check_label(&format!("the group of gate `{gate}`"), group)).or_fatal()?;
    if terms.remind_every.is_some_and(|every| every < SHORTEST_REMINDER) {
        return Err(StepError::fatal(format!("the reminders of gate `{gate}` must be at least a second apart")));
    }
    if terms.four_eyes.as_ref().is_some_and(|rule| rule.quorum == 0) {
        return Err(StepError::fatal(format!("the quorum of gate `{gate}` must be at least 1")));
    }
    match &mut terms.deadline {
        Some((_, Expiry::GoTo(node))) => check_edge(graph, gate, node, &[NodeKind::Node]),
        Some((_, Expiry::Decide(decision))) => limits.admit_input("the default decision", decision).or_fatal(),
        None => Ok(()),
    }
}

fn check_edge(graph: &Graph, from: &str, target: &str, kinds: &[NodeKind]) -> StepResult<()> {
    if graph.dynamic && target != BUDGET_GATE {
        return check_label("the name of a step", target).or_fatal();
    }
    let is_declared = graph.node(from).is_some_and(|node| node.edges.iter().any(|edge| edge == target));
    if is_declared && graph.node(target).is_none_or(|target| kinds.contains(&target.kind)) {
        return Ok(());
    }
    Err(StepError::fatal(format!(
        "`{from}` went on to `{target}`, which is not one of its edges; declare it with `.to(…)`"
    )))
}
