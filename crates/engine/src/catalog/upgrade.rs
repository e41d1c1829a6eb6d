//! How the stored runs of one version become runs of the next.

use std::{fmt, sync::Arc};

use futures::{FutureExt, future::BoxFuture};
use serde_json::Value;

use crate::model::{
    error::Error,
    handles::{FanOut, Node},
    state::Fields,
};

/// From stored JSON to its new form. Its code may be in another process.
#[derive(Clone)]
pub struct Rewrite(Arc<dyn Fn(Value) -> BoxFuture<'static, Result<Value, Error>> + Send + Sync>);

impl Rewrite {
    /// An error leaves the run as it was.
    pub fn new(rewrite: impl Fn(Value) -> BoxFuture<'static, Result<Value, Error>> + Send + Sync + 'static) -> Self {
        Self(Arc::new(rewrite))
    }

    fn in_place(rewrite: fn(&mut Value)) -> Self {
        Self::new(move |mut value| {
            rewrite(&mut value);
            std::future::ready(Ok(value)).boxed()
        })
    }

    pub(crate) fn apply(&self, value: Value) -> BoxFuture<'static, Result<Value, Error>> {
        self.0(value)
    }
}

impl fmt::Debug for Rewrite {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Rewrite")
    }
}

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
    pub(crate) nodes: Vec<(String, String)>,
    /// A branch's name, and the rewrites of its items and of its results.
    pub(crate) branches: Vec<(String, Rewrite, Rewrite)>,
}

impl Upgrade {
    /// From `version` to the next. With nothing added, runs go on as they are, which suits new nodes
    /// and new fields with a default.
    pub fn from_version(version: i32) -> Self {
        Self { from: version, state: None, nodes: Vec::new(), branches: Vec::new() }
    }

    /// Rewrites the state of a run that has one.
    pub fn state(self, rewrite: fn(&mut Value)) -> Self {
        Self { state: Some(Rewrite::in_place(rewrite)), ..self }
    }

    /// A run that is due at the plain node `gone`, or failed in it, goes on at `node`.
    pub fn node(mut self, gone: &'static str, node: Node) -> Self {
        self.nodes.push((gone.to_owned(), node.name.to_owned()));
        self
    }

    /// Rewrites each item and each result of a run that is in the middle of `fan_out`.
    pub fn branches<I, R>(mut self, fan_out: FanOut<I, R>, item: fn(&mut Value), result: fn(&mut Value)) -> Self {
        self.branches.push((fan_out.branch.to_owned(), Rewrite::in_place(item), Rewrite::in_place(result)));
        self
    }

    /// The same parts, for a [foreign](crate::Definition::foreign) workflow.
    #[doc(hidden)]
    pub fn foreign(
        from: i32,
        state: Option<Rewrite>,
        nodes: Vec<(String, String)>,
        branches: Vec<(String, Rewrite, Rewrite)>,
    ) -> Self {
        Self { from, state, nodes, branches }
    }
}

/// What is wrong with `upgrades` as those of `version`.
pub(crate) fn fault(upgrades: &[Upgrade], version: i32) -> Option<String> {
    let oldest = std::iter::once(1).chain(upgrades.iter().map(|earlier| earlier.from.saturating_add(1)));
    let (Upgrade { from, .. }, _) =
        upgrades.iter().zip(oldest).find(|(upgrade, oldest)| !(*oldest..version).contains(&upgrade.from))?;
    Some(format!("the upgrade from version {from} is out of place; give those of earlier versions, the oldest first"))
}

/// `state` after each of `upgrades`. A run that has none yet keeps none.
pub(crate) async fn upgraded(state: Fields, upgrades: &[Upgrade]) -> Result<Fields, Error> {
    if state.is_empty() {
        return Ok(state);
    }
    let mut state = Value::Object(state);
    for upgrade in upgrades {
        if let Some(rewrite) = &upgrade.state {
            state = rewrite.apply(state).await?;
        }
    }
    match state {
        Value::Object(fields) => Ok(fields),
        _ => Err(Error::invalid("state", "an upgrade must leave it an object")),
    }
}
