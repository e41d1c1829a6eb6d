//! Checks what a node produced against its graph and the limits, before any of it is stored.

use std::sync::Arc;

use serde_json::Value;

use crate::{
    Artifact, Graph, Limits, NodeKind, OrFatal, StepError, StepResult,
    store::state::{self, Fields},
    transition::{Route, Success},
    workflow::{END_NAME, Produced},
};

/// Every fault found here would recur on a retry, so each is fatal.
pub(super) fn seal(
    graph: &Graph,
    node: &str,
    limits: &Limits,
    before: &Fields,
    produced: Produced,
    artifacts: Vec<Artifact>,
) -> StepResult<Success> {
    let Produced { state, mut route } = produced;
    check_edge(graph, node, &route)?;

    let what = format!("the output of step `{node}`");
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
    let payloads: &mut [Value] = match &mut route {
        Route::Node(_) => &mut [],
        Route::Gate { payload, .. } | Route::Return(payload) | Route::End(payload) => std::slice::from_mut(payload),
        Route::FanOut { items, .. } => items,
    };
    if payloads.len() > limits.branches {
        return Err(StepError::fatal(format!(
            "step `{node}` asks for {} branches, over the limit of {}; group the items or raise `limits.branches`",
            payloads.len(),
            limits.branches
        )));
    }
    for payload in payloads {
        size += limits.admit(&what, payload).or_fatal()?;
    }
    limits.admit_output_size(&what, size).or_fatal()?;
    Ok(Success { route, changes: state::changes(before, &after), state: Arc::new(after), artifacts })
}

fn check_edge(graph: &Graph, node: &str, route: &Route) -> StepResult<()> {
    let (target, kind) = match route {
        Route::Return(_) => return Ok(()),
        Route::End(_) => (END_NAME, None),
        Route::Node(name) => (*name, Some(NodeKind::Node)),
        Route::Gate { name, .. } => (*name, Some(NodeKind::Gate)),
        Route::FanOut { branch, .. } => (*branch, Some(NodeKind::Branch)),
    };
    let is_declared = graph.node(node).is_some_and(|node| node.edges.contains(&target));
    if is_declared && graph.node(target).map(|target| target.kind) == kind {
        return Ok(());
    }
    Err(StepError::fatal(format!(
        "`{node}` went on to `{target}`, which is not one of its edges; declare it with `.to(…)`"
    )))
}
