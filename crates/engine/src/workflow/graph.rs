//! A workflow's shape as data, and the rules that it must meet.

use std::collections::BTreeSet;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::handles::END_NAME;
use crate::closest;

/// A workflow's nodes, edges and JSON Schemas.
#[derive(Debug, Clone, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Graph {
    /// The workflow's name.
    pub name: String,
    /// Its version. A run stays on the one that it began with, until it is moved.
    pub version: i32,
    /// What a run is submitted with.
    pub input_schema: Value,
    /// What a run ends with.
    pub output_schema: Value,
    /// How long a run may take by the clock, unless its submission says otherwise.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub deadline_seconds: Option<f64>,
    /// How long a run's steps may execute, unless its submission says otherwise.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub execution_seconds: Option<f64>,
    /// Every node. A run begins at the first.
    pub nodes: Vec<GraphNode>,
}

/// One node of a [`Graph`].
#[derive(Debug, Clone, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct GraphNode {
    /// The node's name.
    pub name: &'static str,
    /// What part it plays.
    pub kind: NodeKind,
    /// The nodes that it may lead to; `$end` is the end of the run.
    pub edges: Vec<&'static str>,
    /// The queue that its steps wait in.
    pub queue: String,
    /// The workflow that a child is a run of.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub workflow: Option<String>,
    /// How many of a fan-out's branches may be under way at once.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub at_once: Option<u32>,
    /// Whether the first branch that fails fails the run.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub fail_fast: bool,
    /// What a gate shows, or a signal carries.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub payload_schema: Option<Value>,
    /// What a gate takes.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub decision_schema: Option<Value>,
}

/// The part that a node plays in a graph.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema, sqlx::Type)]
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
    /// A branch that is a run of another workflow.
    Child,
    /// Waits for a message from outside, then acts on it.
    Signal,
    /// Runs when the run has failed.
    Hook,
}

impl std::fmt::Display for NodeKind {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.serialize(f)
    }
}

impl Graph {
    pub(crate) fn node(&self, name: &str) -> Option<&GraphNode> {
        self.nodes.iter().find(|node| node.name == name)
    }

    pub(crate) fn hook(&self) -> Option<&'static str> {
        self.nodes.iter().find(|node| node.kind == NodeKind::Hook).map(|hook| hook.name)
    }

    /// The graph as a Mermaid flowchart.
    pub fn to_mermaid(&self) -> String {
        // Names hold nothing that needs quoting, but one may be a keyword such as `end`, so nodes go by number.
        let id = |name: &str| {
            self.nodes
                .iter()
                .position(|node| node.name == name)
                .map_or("finish".to_owned(), |place| format!("n{place}"))
        };
        let mut lines =
            vec!["flowchart TD".to_owned(), "begin((start)) --> n0".to_owned(), "finish(((\"end\")))".to_owned()];
        for node in &self.nodes {
            let (open, close) = match node.kind {
                NodeKind::Node | NodeKind::Join => ("[", "]"),
                NodeKind::Gate => ("{{", "}}"),
                NodeKind::Branch => ("[/", "/]"),
                NodeKind::Child => ("[[", "]]"),
                NodeKind::Signal => (">", "]"),
                NodeKind::Hook => ("([", "])"),
            };
            let label =
                node.workflow.as_ref().map_or(node.name.to_owned(), |workflow| format!("{}: {workflow}", node.name));
            lines.push(format!("{}{open}\"{label}\"{close}", id(node.name)));
        }
        for node in &self.nodes {
            lines.extend(node.edges.iter().map(|target| format!("{} --> {}", id(node.name), id(target))));
        }
        lines.extend(self.hook().map(|hook| format!("begin -. on failure .-> {}", id(hook))));
        lines.join("\n    ") + "\n"
    }

    /// The first thing wrong with the graph, with its remedy.
    pub(super) fn fault(&self) -> Option<String> {
        let names = || self.nodes.iter().map(|node| node.name);
        let is_plain = |name: &str| {
            (1..=100).contains(&name.len())
                && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_-.".contains(&byte))
        };
        let others = self.nodes.iter().flat_map(|node| node.workflow.iter().chain([&node.queue])).chain([&self.name]);
        if let Some(name) =
            others.map(String::as_str).find(|name| !is_plain(name)).or(names().find(|name| !is_plain(name)))
        {
            return Some(format!("{name:?} cannot be a name; use up to 100 letters, digits, `_`, `-` and `.`"));
        }
        if self.node(crate::BUDGET_GATE).is_some() {
            return Some(format!("`{}` is the name of the engine's own gate; rename that node", crate::BUDGET_GATE));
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
        let hooks = || self.nodes.iter().filter(|node| node.kind == NodeKind::Hook);
        if hooks().count() > 1
            || self.nodes.iter().any(|node| self.hook().is_some_and(|hook| node.edges.contains(&hook)))
        {
            return Some("a workflow has one failure hook, and no edge leads to it; remove the extra one".to_owned());
        }
        let reached = self.reachable_from(entry.name);
        let names = || names().filter(|name| Some(*name) != self.hook());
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
