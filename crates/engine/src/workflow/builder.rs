//! The typed builder of a workflow.

use std::{
    marker::PhantomData,
    sync::{Arc, OnceLock},
};

use schemars::{JsonSchema, schema_for};
use serde::{Serialize, de::DeserializeOwned};

use crate::{
    catalog::{checks::About, upgrade::Upgrade},
    model::{
        error::Error,
        failure::{OrFatal, StepResult},
        graph::{Graph, GraphNode, NodeKind},
        handles::{Gate, Gates, Node, Signal},
        json,
        status::RunError,
    },
    step::context::Ctx,
    workflow::{
        commit::Commit,
        definition::{Definition, Given, Produced},
        next::Next,
        shape::schema_of,
        typed::{Beginning, Handler, Typed, read_as},
    },
};

/// Builds a workflow with input `I`, state `S` and output `O`, whose nodes share the services `D`.
///
/// A run begins at the first node added. [`to`](Self::to), [`retry`](Self::retry),
/// [`timeout`](Self::timeout) and [`queue`](Self::queue) apply to whatever was added last.
#[must_use]
pub struct Workflow<I, S, O, D = ()> {
    pub(super) graph: Graph,
    pub(super) code: Typed,
    pub(super) upgrades: Vec<Upgrade>,
    pub(super) services: Arc<D>,
    pub(super) start: Arc<Beginning<I, S>>,
    /// The node added last, or the two of a fan-out.
    pub(super) latest: Vec<&'static str>,
    pub(super) misuse: Option<String>,
    output: PhantomData<fn(O)>,
}

impl<I, S, O> Workflow<I, S, O>
where
    I: DeserializeOwned + JsonSchema + 'static,
    S: Serialize + DeserializeOwned + Send + 'static,
    O: JsonSchema + 'static,
{
    /// A workflow whose first state is what `start` makes of the input.
    pub fn new(name: &str, version: i32, start: impl Fn(I) -> S + Send + Sync + 'static) -> Self {
        Self::with_services(name, version, (), start)
    }
}

impl<I, S, O, D> Workflow<I, S, O, D>
where
    I: DeserializeOwned + JsonSchema + 'static,
    S: Serialize + DeserializeOwned + Send + 'static,
    O: JsonSchema + 'static,
    D: Send + Sync + 'static,
{
    /// Like [`new`](Workflow::new), with clients or settings that nodes reach through [`Ctx::services`].
    pub fn with_services(
        name: &str,
        version: i32,
        services: D,
        start: impl Fn(I) -> S + Send + Sync + 'static,
    ) -> Self {
        let graph = Graph {
            name: name.to_owned(),
            version,
            input_schema: schema_for!(I).to_value(),
            output_schema: schema_for!(O).to_value(),
            state_schema: Some(schema_of::<S>()),
            remembers: false,
            dynamic: false,
            deadline_seconds: None,
            execution_seconds: None,
            titles: Vec::new(),
            outcomes: Vec::new(),
            nodes: Vec::new(),
        };
        let start = Arc::new(Beginning { afresh: Box::new(start), in_a_thread: OnceLock::new() });
        Self {
            graph,
            code: Typed::new(start.clone()),
            upgrades: Vec::new(),
            services: Arc::new(services),
            start,
            latest: Vec::new(),
            misuse: None,
            output: PhantomData,
        }
    }

    /// Adds a node: an async function that gets the state and says what comes next.
    pub fn node<F, R>(self, node: Node, run: impl Fn(Ctx<D>, S) -> F + Send + Sync + 'static) -> Self
    where
        F: Future<Output = StepResult<R>> + Send + 'static,
        R: Into<Commit<Next<S, O>>>,
    {
        let call = self.stateful(move |ctx, state, _| Ok(run(ctx, state)));
        self.add(node.name, NodeKind::Node, call)
    }

    /// Adds a gate. `decided` runs as a step once the gate has its decision.
    pub fn gate<P, V, F, R>(self, gate: Gate<P, V>, decided: impl Fn(Ctx<D>, S, V) -> F + Send + Sync + 'static) -> Self
    where
        P: JsonSchema,
        V: DeserializeOwned + JsonSchema + 'static,
        F: Future<Output = StepResult<R>> + Send + 'static,
        R: Into<Commit<Next<S, O>>>,
    {
        let call = self.stateful(move |ctx, state, given| {
            Ok(decided(ctx, state, json::decode("decision", &given.input).or_fatal()?))
        });
        self.add_gate(gate, NodeKind::Gate, call)
    }

    /// Adds gates that a run opens several of at once. Once all are decided, `decided` gets the decisions in the order of the visits.
    pub fn gates<P, V, F, R>(
        self,
        gates: Gates<P, V>,
        decided: impl Fn(Ctx<D>, S, Vec<V>) -> F + Send + Sync + 'static,
    ) -> Self
    where
        P: JsonSchema,
        V: DeserializeOwned + JsonSchema + 'static,
        F: Future<Output = StepResult<R>> + Send + 'static,
        R: Into<Commit<Next<S, O>>>,
    {
        let call = self.stateful(move |ctx, state, given| {
            Ok(decided(ctx, state, json::decode("decisions", &given.input).or_fatal()?))
        });
        self.add_gate(gates.0, NodeKind::Gates, call)
    }

    fn add_gate<P: JsonSchema, V: DeserializeOwned + JsonSchema>(
        mut self,
        gate: Gate<P, V>,
        kind: NodeKind,
        call: Handler,
    ) -> Self {
        self.code.readers.insert(About::Decision(gate.name.to_owned()), read_as::<V>);
        self.add(gate.name, kind, call).configure("gate", |node| {
            node.payload_schema = Some(schema_for!(P).to_value());
            node.decision_schema = Some(schema_for!(V).to_value());
        })
    }

    /// Adds a signal. `received` runs as a step once the run waits for the signal and it has come.
    pub fn signal<P, F, R>(
        mut self,
        signal: Signal<P>,
        received: impl Fn(Ctx<D>, S, P) -> F + Send + Sync + 'static,
    ) -> Self
    where
        P: DeserializeOwned + JsonSchema + 'static,
        F: Future<Output = StepResult<R>> + Send + 'static,
        R: Into<Commit<Next<S, O>>>,
    {
        let call = self.stateful(move |ctx, state, given| {
            Ok(received(ctx, state, json::decode("payload", &given.input).or_fatal()?))
        });
        self.code.readers.insert(About::Signal(signal.name.to_owned()), read_as::<P>);
        self.add(signal.name, NodeKind::Signal, call)
            .configure("signal", |node| node.payload_schema = Some(schema_for!(P).to_value()))
    }

    /// Adds the node that runs once a run has failed and its other steps are stopped, to clean up or
    /// to tell somebody. It gets the last state. Whatever it does, the run then ends with `error`.
    pub fn on_failure<F, R>(self, node: Node, hook: impl Fn(Ctx<D>, S, RunError) -> F + Send + Sync + 'static) -> Self
    where
        F: Future<Output = StepResult<R>> + Send + 'static,
        R: Into<Commit<()>>,
    {
        let (services, start) = (self.services.clone(), self.start.clone());
        let call: Handler = Box::new(move |step, given| {
            let ready =
                start.state_of(&given).and_then(|state| Ok((state, json::decode("error", &given.input).or_fatal()?)));
            let work = ready.map(|(state, error)| hook(Ctx::new(step, services.clone()), state, error));
            Box::pin(async move { work?.await?.into().and_then(|()| Ok(Produced::returning(Default::default()))) })
        });
        self.add(node.name, NodeKind::Hook, call)
    }

    /// Checks the graph: names are unique, edges lead somewhere, and every node is on a path from
    /// the first node to the end.
    pub fn build(self) -> Result<Definition, Error> {
        match self.misuse {
            Some(fault) => Err(Error::Graph { workflow: self.graph.name, fault }),
            None => Definition::new(self.graph, Arc::new(self.code), self.upgrades),
        }
    }

    pub(super) fn stateful<F, R>(
        &self,
        begin: impl Fn(Ctx<D>, S, Given) -> StepResult<F> + Send + Sync + 'static,
    ) -> Handler
    where
        F: Future<Output = StepResult<R>> + Send + 'static,
        R: Into<Commit<Next<S, O>>>,
    {
        let (services, start) = (self.services.clone(), self.start.clone());
        Box::new(move |step, given| {
            let work = start.state_of(&given).and_then(|state| begin(Ctx::new(step, services.clone()), state, given));
            Box::pin(async move { work?.await?.into().and_then(Next::erase) })
        })
    }

    pub(super) fn add(mut self, name: &'static str, kind: NodeKind, call: Handler) -> Self {
        self.code.handlers.insert(name, call);
        self.graph.nodes.push(GraphNode::new(name, kind));
        Self { latest: vec![name], ..self }
    }

    pub(super) fn configure(mut self, method: &str, change: impl Fn(&mut GraphNode)) -> Self {
        if self.latest.is_empty() {
            self.misuse = Some(format!("`.{method}(…)` comes before any node; put it after the node that it is for"));
        }
        self.graph.nodes.iter_mut().filter(|node| self.latest.contains(&node.name.as_str())).for_each(change);
        self
    }
}
