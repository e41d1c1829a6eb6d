//! Where a step leads. Routes are stored with steps and runs, so their JSON is a stored format.

use std::time::Duration;

use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::model::{graph::NodeKind, people::FourEyes};

/// Where a step leads. What it shows or hands on goes beside it, as its payloads.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(tag = "to", rename_all = "snake_case")]
pub enum Route {
    /// Straight to a plain node.
    Node {
        /// Its name.
        node: String,
    },
    /// To a gate, which shows the one payload.
    Gate {
        /// Its name.
        node: String,
        /// What holds at this visit.
        #[serde(default)]
        terms: Terms,
    },
    /// To a visit for each payload, all open at once.
    Gates {
        /// What runs once all are decided.
        node: String,
        /// The visits, in the order of the payloads.
        each: Vec<Visit>,
    },
    /// To a plain node, later.
    Sleep {
        /// Its name.
        node: String,
        /// How much later, unless it is `until` a time.
        #[serde(default)]
        length: Duration,
        /// When.
        until: Option<DateTime<Utc>>,
    },
    /// To a signal, once that has come.
    Signal {
        /// Its name.
        node: String,
        /// How long to wait for it, and the plain node to go on at after that.
        timeout: Option<(Duration, String)>,
    },
    /// To a branch for each payload.
    FanOut(FanPlan),
    /// From a branch to its join, with the one payload as its result; or from the failure hook.
    Return,
    /// To the end, with the one payload as the run's output.
    End,
}

impl Route {
    /// Whether the step that follows does not say all there is to know about the way there.
    pub(crate) fn is_worth_storing(&self) -> bool {
        !matches!(self, Self::Node { .. } | Self::Return | Self::End)
    }

    /// The nodes that a run needs to follow it.
    pub(crate) fn nodes(&self) -> Vec<(&str, NodeKind)> {
        match self {
            Self::Node { node } | Self::Sleep { node, .. } => vec![(node, NodeKind::Node)],
            Self::Gate { node, terms } => with_way_out(node, NodeKind::Gate, terms.way_out()),
            Self::Gates { node, each } => {
                with_way_out(node, NodeKind::Gates, each.iter().filter_map(|visit| visit.terms.way_out()))
            }
            Self::Signal { node, timeout } => {
                with_way_out(node, NodeKind::Signal, timeout.as_ref().map(|(_, node)| node.as_str()))
            }
            Self::FanOut(plan) => plan.nodes(),
            Self::Return | Self::End => Vec::new(),
        }
    }
}

/// A node that waits, and the plain nodes at which the run goes on if it waits too long.
pub(crate) fn with_way_out<'a>(
    node: &'a str,
    kind: NodeKind,
    ways_out: impl IntoIterator<Item = &'a str>,
) -> Vec<(&'a str, NodeKind)> {
    std::iter::once((node, kind)).chain(ways_out.into_iter().map(|node| (node, NodeKind::Node))).collect()
}

/// One of several visits that are open at once.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Visit {
    /// What it is called, in a dynamic graph. By default it has the name of its node.
    pub name: Option<String>,
    /// What holds at it.
    pub terms: Terms,
    /// What it takes, in a dynamic graph.
    pub decision_schema: Option<Value>,
}

/// What holds at one visit to a gate. Times count from its opening.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Terms {
    /// Who may decide.
    pub group: Option<String>,
    /// The time between reminders.
    pub remind_every: Option<Duration>,
    /// When a second group may decide too.
    pub escalation: Option<(Duration, String)>,
    /// When it stops waiting.
    pub deadline: Option<(Duration, Expiry)>,
    /// The executing time that the run has left after the decision.
    pub then_execute_within: Option<Duration>,
    /// Who must approve, beyond any one reviewer.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub four_eyes: Option<FourEyes>,
}

impl Terms {
    pub(crate) fn way_out(&self) -> Option<&str> {
        match &self.deadline {
            Some((_, Expiry::GoTo(node))) => Some(node),
            _ => None,
        }
    }
}

/// What happens at a gate's deadline.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Expiry {
    /// It takes this decision.
    Decide(Value),
    /// It closes, with any that were opened beside it, and the run goes on at this node.
    GoTo(String),
}

/// A fan-out. A step names only the branch, and the engine adds the rest.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct FanPlan {
    pub(crate) branch: String,
    pub(crate) join: String,
    pub(crate) count: i32,
    /// The branches take the step ids that follow this one, and the join the next. It is the id of the
    /// step that fans out, unless that was retried after a hook had taken ids.
    pub(crate) after: i32,
    pub(crate) at_once: Option<u32>,
    pub(crate) fail_fast: bool,
    /// The name and the version of the workflow, if each branch is a run of one.
    pub(crate) child: Option<(String, i32)>,
}

impl FanPlan {
    /// A fan-out to the branch or the child `branch`.
    pub fn to(branch: &str) -> Self {
        Self { branch: branch.to_owned(), ..Self::default() }
    }

    pub(crate) fn nodes(&self) -> Vec<(&str, NodeKind)> {
        let kind = if self.child.is_some() { NodeKind::Child } else { NodeKind::Branch };
        vec![(&self.branch, kind), (&self.join, NodeKind::Join)]
    }
}
