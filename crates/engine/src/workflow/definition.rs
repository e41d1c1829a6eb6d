//! A workflow with its types erased: JSON in, JSON out.

use std::{sync::Arc, time::SystemTime};

use futures::future::BoxFuture;
use serde_json::Value;

use crate::{
    catalog::{
        checks::{About, Checks},
        known::Known,
        upgrade::{self, Upgrade},
    },
    model::{
        artifact::Blob,
        error::Error,
        failure::{BranchResult, StepResult},
        graph::{Graph, GraphNode, NodeKind},
        route::Route,
        state::Fields,
    },
    step::context::StepContext,
    workflow::commit::Commit,
};

/// A checked workflow, ready for an [`Engine`](crate::Engine). [`Workflow::build`](crate::Workflow::build) makes one.
#[derive(Clone)]
pub struct Definition {
    pub(crate) known: Arc<Known>,
    pub(crate) code: Arc<dyn Code>,
    /// `None` if the code is this program's own.
    pub(crate) written_at: Option<SystemTime>,
}

impl Definition {
    /// A workflow whose code is not written with [`Workflow`](crate::Workflow), such as one in another process.
    /// Its graph must meet the same rules, and its schemas are the judges of its values' types.
    pub fn foreign(graph: Graph, code: Arc<dyn Code>, upgrades: Vec<Upgrade>) -> Result<Self, Error> {
        let definition = Self::new(graph, code, upgrades)?;
        let of_node = |node: &GraphNode| match node.kind {
            NodeKind::Signal => About::Signal(node.name.clone()),
            _ => About::Decision(node.name.clone()),
        };
        for about in definition.graph().nodes.iter().map(of_node).chain([About::Input, About::State]) {
            definition.known.schema(&about)?;
        }
        Ok(definition)
    }

    pub(crate) fn new(graph: Graph, code: Arc<dyn Code>, upgrades: Vec<Upgrade>) -> Result<Self, Error> {
        match graph.fault().or_else(|| upgrade::fault(&upgrades, graph.version)) {
            Some(fault) => Err(Error::Graph { workflow: graph.name, fault }),
            None => {
                Ok(Self { known: Arc::new(Known::new(graph, Some(code.clone()), upgrades)), code, written_at: None })
            }
        }
    }

    /// Says when its code was last changed, if that is not when this program was built. Older code replaces no manifest of newer code.
    #[must_use]
    pub fn written_at(self, time: SystemTime) -> Self {
        Self { written_at: Some(time), ..self }
    }

    /// The workflow's nodes, edges and schemas.
    pub fn graph(&self) -> &Graph {
        &self.known.graph
    }
}

/// A workflow's handlers.
pub trait Code: Checks {
    /// Makes one attempt at the step of `ctx`. The future is dropped at a timeout or a cancel.
    fn step(&self, ctx: StepContext, given: Given) -> BoxFuture<'static, StepResult<Commit<Produced>>>;
}

/// What a step starts from. Each kind of node reads its own part.
#[derive(Default)]
#[non_exhaustive]
pub struct Given {
    /// The run's input, for a step that has no state of the run's own yet.
    pub run_input: Option<Value>,
    /// The state. Beside an input, it is the last of the run's thread, or empty.
    pub state: Arc<Fields>,
    /// A branch's item, a gate's decision, the list of several gates' decisions, a signal's payload or a hook's error.
    pub input: Value,
    /// For a join, in the order of the items.
    pub branch_results: Vec<BranchResult<Value>>,
}

/// What a step ends with.
#[non_exhaustive]
pub struct Produced {
    /// The whole new state. A branch and a hook have none.
    pub state: Option<Fields>,
    /// Where it leads.
    pub route: Route,
    /// What gates show, a fan-out's items, a branch's result or the run's output.
    pub payloads: Vec<Value>,
    /// Stored with the step in `tidegate.blobs`, under the run's thread, or its id if it has none. A key that is there is replaced.
    pub blobs: Vec<Blob>,
}

impl Produced {
    /// The end of a step that has the state.
    pub fn new(state: Fields, route: Route, payloads: Vec<Value>) -> Self {
        Self { state: Some(state), route, payloads, blobs: Vec::new() }
    }

    /// The end of a branch, or of the failure hook.
    pub fn returning(result: Value) -> Self {
        Self { state: None, route: Route::Return, payloads: vec![result], blobs: Vec::new() }
    }
}
