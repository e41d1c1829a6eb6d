//! Checks what a node produced against its graph and the limits, before any of it is stored.

use std::{sync::Arc, time::Duration};

use chrono::Datelike;

use crate::{
    Definition, Engine, Graph, NodeKind, OrFatal, StepContext, StepError, StepResult,
    client::check_label,
    store::state::{self, Fields},
    transition::{Expiry, Route, Success, Terms},
    workflow::{END_NAME, Produced},
};

const SHORTEST_REMINDER: Duration = Duration::from_secs(1);

/// Every fault found here would recur on a retry, so each is fatal.
pub(super) fn seal(
    ctx: &StepContext,
    definition: &Definition,
    before: &Fields,
    produced: Produced,
) -> StepResult<Success> {
    let (engine, node, artifacts) = (ctx.engine(), ctx.job().node.as_str(), ctx.take_artifacts());
    let (Produced { state, mut route, mut payloads }, limits) = (produced, engine.limits());
    let what = format!("the output of step `{node}`");
    if payloads.len() > limits.branches.max(1) {
        return Err(StepError::fatal(format!(
            "step `{node}` asks for more branches than the limit of {}; group the items or raise `limits.branches`",
            limits.branches
        )));
    }
    complete_route(engine, definition, node, &mut route)?;

    // A branch and a hook leave the state as it is.
    let changes_state = state.is_some();
    let mut after = state.unwrap_or_default();
    let mut size: usize = artifacts.iter().map(|artifact| artifact.content.len()).sum();
    if after.keys().any(|field| field.contains('\0')) {
        after = after.into_iter().map(|(field, value)| (crate::json::clean_text(&field), value)).collect();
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
    let changes = if changes_state { state::changes(before, &after) } else { Vec::new() };
    let has_records = !ctx.pending().records.is_empty();
    Ok(Success { route, payloads, changes, state: Arc::new(after), artifacts, has_records })
}

/// Checks that `route` takes declared edges, and adds what the graph says about it.
fn complete_route(engine: &Engine, definition: &Definition, from: &str, route: &mut Route) -> StepResult<()> {
    let graph = &definition.graph;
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
            check_terms(engine, graph, node, terms)
        }
        Route::FanOut(plan) => {
            check_edge(graph, from, &plan.branch, &[NodeKind::Branch, NodeKind::Child])?;
            if let Some(branch) = graph.node(&plan.branch) {
                (plan.at_once, plan.fail_fast) = (branch.at_once, branch.fail_fast);
                plan.join = branch.edges.iter().copied().take(1).collect();
                let child =
                    branch.workflow.as_deref().map(|workflow| engine.newest(workflow)).transpose().or_fatal()?;
                plan.child = child.map(|child| (child.graph.name.clone(), child.graph.version));
            }
            Ok(())
        }
    }
}

fn check_terms(engine: &Engine, graph: &Graph, gate: &str, terms: &mut Terms) -> StepResult<()> {
    let mut groups = terms.group.iter().chain(terms.escalation.iter().map(|(_, group)| group));
    groups.try_for_each(|group| check_label(&format!("the group of gate `{gate}`"), group)).or_fatal()?;
    if terms.remind_every.is_some_and(|every| every < SHORTEST_REMINDER) {
        return Err(StepError::fatal(format!("the reminders of gate `{gate}` must be at least a second apart")));
    }
    match &mut terms.deadline {
        Some((_, Expiry::GoTo(node))) => check_edge(graph, gate, node, &[NodeKind::Node]),
        Some((_, Expiry::Decide(decision))) => engine.limits().admit_input("the default decision", decision).or_fatal(),
        None => Ok(()),
    }
}

fn check_edge(graph: &Graph, from: &str, target: &str, kinds: &[NodeKind]) -> StepResult<()> {
    let is_declared = graph.node(from).is_some_and(|node| node.edges.contains(&target));
    if is_declared && graph.node(target).is_none_or(|target| kinds.contains(&target.kind)) {
        return Ok(());
    }
    Err(StepError::fatal(format!(
        "`{from}` went on to `{target}`, which is not one of its edges; declare it with `.to(…)`"
    )))
}
