//! How the stored runs of one version become runs of the next.

use serde_json::Value;

use crate::model::handles::{FanOut, Node};

pub(crate) type Rewrite = fn(&mut Value);

/// What takes a stored run from one version of its workflow to the next, so that the old graph can be deleted.
///
/// Each rewrite gets stored JSON, and must leave alone what is in the new form already: a fork can
/// begin on either side of its original's move. Gate payloads, decisions and `once` records stay as they
/// were stored, so their new types must read the old ones.
#[derive(Debug, Clone)]
#[must_use]
pub struct Upgrade {
    pub(crate) from: i32,
    pub(crate) state: Option<Rewrite>,
    /// Each node that is gone, and the one that takes its place.
    pub(crate) nodes: Vec<(&'static str, &'static str)>,
    /// A branch's name, and the rewrites of its items and of its results.
    pub(crate) branches: Vec<(&'static str, Rewrite, Rewrite)>,
}

impl Upgrade {
    /// From `version` to the next. With nothing added, runs go on as they are, which suits new nodes
    /// and new fields with a default.
    pub fn from_version(version: i32) -> Self {
        Self { from: version, state: None, nodes: Vec::new(), branches: Vec::new() }
    }

    /// Rewrites the state of a run that has one.
    pub fn state(self, rewrite: fn(&mut Value)) -> Self {
        Self { state: Some(rewrite), ..self }
    }

    /// A run that is due at the plain node `gone`, or failed in it, goes on at `node`.
    pub fn node(mut self, gone: &'static str, node: Node) -> Self {
        self.nodes.push((gone, node.name));
        self
    }

    /// Rewrites each item and each result of a run that is in the middle of `fan_out`.
    pub fn branches<I, R>(mut self, fan_out: FanOut<I, R>, item: fn(&mut Value), result: fn(&mut Value)) -> Self {
        self.branches.push((fan_out.branch, item, result));
        self
    }
}
