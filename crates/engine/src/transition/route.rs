//! Where a step leads. Routes are stored with steps and runs, so their JSON is a stored format.

use std::time::Duration;

use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::NodeKind;

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(tag = "to", rename_all = "snake_case")]
pub(crate) enum Route {
    Node {
        node: String,
    },
    Gate {
        node: String,
        terms: Terms,
    },
    /// For `length`, unless it is `until` a time.
    Sleep {
        node: String,
        length: Duration,
        until: Option<DateTime<Utc>>,
    },
    Signal {
        node: String,
        timeout: Option<(Duration, String)>,
    },
    FanOut(FanPlan),
    /// From a branch to its join.
    Return,
    End,
}

impl Route {
    /// Whether the step that follows does not say all there is to know about the way there.
    pub fn is_worth_storing(&self) -> bool {
        !matches!(self, Self::Node { .. } | Self::Return | Self::End)
    }

    /// The nodes that a run needs to follow it.
    pub fn nodes(&self) -> Vec<(&str, NodeKind)> {
        match self {
            Self::Node { node } | Self::Sleep { node, .. } => vec![(node, NodeKind::Node)],
            Self::Gate { node, terms } => with_way_out(node, NodeKind::Gate, terms.way_out()),
            Self::Signal { node, timeout } => {
                with_way_out(node, NodeKind::Signal, timeout.as_ref().map(|(_, node)| node.as_str()))
            }
            Self::FanOut(plan) => plan.nodes(),
            Self::Return | Self::End => Vec::new(),
        }
    }
}

/// A node that waits, and the plain node at which the run goes on if it waits too long.
pub(super) fn with_way_out<'a>(node: &'a str, kind: NodeKind, way_out: Option<&'a str>) -> Vec<(&'a str, NodeKind)> {
    std::iter::once((node, kind)).chain(way_out.map(|node| (node, NodeKind::Node))).collect()
}

impl Terms {
    pub fn way_out(&self) -> Option<&str> {
        match &self.deadline {
            Some((_, Expiry::GoTo(node))) => Some(node),
            _ => None,
        }
    }
}

impl FanPlan {
    pub fn nodes(&self) -> Vec<(&str, NodeKind)> {
        let kind = if self.child.is_some() { NodeKind::Child } else { NodeKind::Branch };
        vec![(&self.branch, kind), (&self.join, NodeKind::Join)]
    }
}

/// What holds at one visit to a gate. Times count from its opening.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Terms {
    pub group: Option<String>,
    pub remind_every: Option<Duration>,
    pub escalation: Option<(Duration, String)>,
    pub deadline: Option<(Duration, Expiry)>,
    pub then_execute_within: Option<Duration>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Expiry {
    Decide(Value),
    GoTo(String),
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub(crate) struct FanPlan {
    pub branch: String,
    pub join: String,
    pub count: i32,
    /// The branches take the step ids that follow this one, and the join the next. It is the id of the
    /// step that fans out, unless that was retried after a hook had taken ids.
    pub after: i32,
    pub at_once: Option<u32>,
    pub fail_fast: bool,
    /// The name and the version of the workflow, if each branch is a run of one.
    pub child: Option<(String, i32)>,
}
