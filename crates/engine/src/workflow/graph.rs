//! A workflow's shape as data, and the rules that it must meet.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::handles::END_NAME;
use crate::closest;

/// A workflow's nodes, edges and JSON Schemas.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct Graph {
    /// The workflow's name.
    pub name: String,
    /// Its version. A run stays on the one that it began with.
    pub version: i32,
    /// What a run is submitted with.
    pub input_schema: Value,
    /// What a run ends with.
    pub output_schema: Value,
    /// Every node. A run begins at the first.
    pub nodes: Vec<GraphNode>,
}

/// One node of a [`Graph`].
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct GraphNode {
    /// The node's name.
    pub name: &'static str,
    /// What part it plays.
    pub kind: NodeKind,
    /// The nodes that it may lead to; `$end` is the end of the run.
    pub edges: Vec<&'static str>,
    /// What a gate shows.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub payload_schema: Option<Value>,
    /// What a gate takes.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub decision_schema: Option<Value>,
}

/// The part that a node plays in a graph.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, sqlx::Type)]
#[serde(rename_all = "snake_case")]
#[sqlx(type_name = "text", rename_all = "snake_case")]
#[non_exhaustive]
pub enum NodeKind {
    /// Gets the state and says what comes next.
    Node,
    /// Waits for a decision, then acts on it.
    Gate,
    /// Works on one item of a fan-out.
    Branch,
    /// Gets the results of all branches.
    Join,
}

impl Graph {
    pub(crate) fn node(&self, name: &str) -> Option<&GraphNode> {
        self.nodes.iter().find(|node| node.name == name)
    }

    /// The first thing wrong with the graph, with its remedy.
    pub(super) fn fault(&self) -> Option<String> {
        let names = || self.nodes.iter().map(|node| node.name);
        let is_plain = |name: &str| {
            (1..=100).contains(&name.len())
                && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_-.".contains(&byte))
        };
        if let Some(name) =
            names().find(|name| !is_plain(name)).or(Some(self.name.as_str()).filter(|name| !is_plain(name)))
        {
            return Some(format!("{name:?} cannot be a name; use up to 100 letters, digits, `_`, `-` and `.`"));
        }
        if self.version < 1 {
            return Some("versions start at 1".to_owned());
        }
        let Some(entry) = self.nodes.first().filter(|entry| entry.kind == NodeKind::Node) else {
            return Some("a run needs a place to begin; add an ordinary node first".to_owned());
        };
        let mut seen = BTreeSet::new();
        if let Some(name) = names().find(|name| !seen.insert(*name)) {
            return Some(format!("two nodes are named `{name}`; rename one"));
        }
        for node in &self.nodes {
            if let Some(target) = node.edges.iter().find(|target| **target != END_NAME && !seen.contains(**target)) {
                let remedy =
                    closest(target, names()).map_or("add it".to_owned(), |name| format!("did you mean `{name}`?"));
                return Some(format!("`{}` leads to `{target}`, which is not in the workflow; {remedy}", node.name));
            }
        }
        let reached = self.reachable_from(entry.name);
        if let Some(name) = names().find(|name| !reached.contains(name)) {
            return Some(format!("no path leads to `{name}`; add an edge to it with `.to(…)`, or remove it"));
        }
        let trapped = names().rev().find(|name| !self.reachable_from(name).contains(END_NAME))?;
        Some(format!("no path leads from `{trapped}` to the end; add an edge with `.to(…)` or `.to(END)`"))
    }

    fn reachable_from(&self, start: &'static str) -> BTreeSet<&'static str> {
        let mut reached = BTreeSet::from([start]);
        let mut frontier = vec![start];
        while let Some(name) = frontier.pop() {
            let edges = self.node(name).into_iter().flat_map(|node| &node.edges);
            frontier.extend(edges.copied().filter(|target| reached.insert(*target)));
        }
        reached
    }
}
