//! A workflow's manifest: all that is known of it without its code. Its JSON is a stored format.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::model::retry::RetryPolicy;

/// The queue of a node that names none.
pub const DEFAULT_QUEUE: &str = "default";

/// A workflow's manifest: its nodes, edges, JSON Schemas and policies.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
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
    /// Its state. For a Rust workflow it gives the names and kinds of the fields, and requires none.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub state_schema: Option<Value>,
    /// Whether a run in a thread begins from that thread's last state.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub remembers: bool,
    /// Whether the nodes are only for display: any edge may be taken, and a step or a gate may have any name.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub dynamic: bool,
    /// How long a run may take by the clock, unless its submission says otherwise.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub deadline_seconds: Option<f64>,
    /// How long a run's steps may execute, unless its submission says otherwise.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub execution_seconds: Option<f64>,
    /// Templates of a run's title. The first whose fields all have a value holds.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub titles: Vec<String>,
    /// Likewise of its outcome.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub outcomes: Vec<String>,
    /// Every node. A run begins at the first.
    pub nodes: Vec<GraphNode>,
}

/// One node of a [`Graph`].
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct GraphNode {
    /// The node's name.
    pub name: String,
    /// What part it plays.
    pub kind: NodeKind,
    /// The nodes that it may lead to; `$end` is the end of the run.
    #[serde(default)]
    pub edges: Vec<String>,
    /// The queue that its steps wait in.
    #[serde(default = "default_queue")]
    pub queue: String,
    /// How long one attempt may take.
    #[serde(default = "default_timeout")]
    pub timeout_seconds: f64,
    /// How often it is tried.
    #[serde(default)]
    pub retry: RetryPolicy,
    /// The workflow that a child is a run of.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub workflow: Option<String>,
    /// How many of a fan-out's branches may be under way at once.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub at_once: Option<u32>,
    /// Whether the first branch that fails fails the run.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub fail_fast: bool,
    /// What a gate shows, or a signal carries.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub payload_schema: Option<Value>,
    /// What a gate takes.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub decision_schema: Option<Value>,
    /// Whether the gate's code may keep a visit from being decided automatically.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub needs_person: bool,
}

fn default_queue() -> String {
    DEFAULT_QUEUE.to_owned()
}

fn default_timeout() -> f64 {
    15.0 * 60.0
}

impl GraphNode {
    pub(crate) fn new(name: &str, kind: NodeKind) -> Self {
        Self {
            name: name.to_owned(),
            kind,
            edges: Vec::new(),
            queue: default_queue(),
            timeout_seconds: default_timeout(),
            retry: RetryPolicy::default(),
            workflow: None,
            at_once: None,
            fail_fast: false,
            payload_schema: None,
            decision_schema: None,
            needs_person: false,
        }
    }
}

/// The part that a node plays in a graph.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema, tidegate_derive::Column)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum NodeKind {
    /// Gets the state and says what comes next.
    Node,
    /// Waits for a decision, then acts on it.
    Gate,
    /// Waits for several decisions at once, then acts on them all.
    Gates,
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

    /// The node whose queue and policies hold for a step `name` of this `kind`, if the workflow can run one.
    pub(crate) fn node_for(&self, name: &str, kind: NodeKind) -> Option<&GraphNode> {
        match self.node(name) {
            drawn if self.dynamic => drawn.or(self.nodes.first()),
            found => found.filter(|node| node.kind == kind),
        }
    }

    pub(crate) fn hook(&self) -> Option<&str> {
        self.nodes.iter().find(|node| node.kind == NodeKind::Hook).map(|hook| hook.name.as_str())
    }

    /// The graph as a Mermaid flowchart.
    pub fn to_mermaid(&self) -> String {
        // A name may be a keyword such as `end`, so nodes go by number.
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
                NodeKind::Gate | NodeKind::Gates => ("{{", "}}"),
                NodeKind::Branch => ("[/", "/]"),
                NodeKind::Child => ("[[", "]]"),
                NodeKind::Signal => (">", "]"),
                NodeKind::Hook => ("([", "])"),
            };
            let label =
                node.workflow.as_ref().map_or(node.name.to_owned(), |workflow| format!("{}: {workflow}", node.name));
            let as_text = |c: char| if "\"#&<>`".contains(c) { format!("#{};", c as u32) } else { c.to_string() };
            lines.push(format!("{}{open}\"{}\"{close}", id(&node.name), String::from_iter(label.chars().map(as_text))));
        }
        for node in &self.nodes {
            lines.extend(node.edges.iter().map(|target| format!("{} --> {}", id(&node.name), id(target))));
        }
        lines.extend(self.hook().map(|hook| format!("begin -. on failure .-> {}", id(hook))));
        lines.join("\n    ") + "\n"
    }
}
