//! Writing a workflow.

mod composition;
mod definition;
mod graph;
mod handles;
mod next;
mod options;
mod retry;
mod terms;
mod upgrade;

use std::{collections::HashMap, marker::PhantomData, sync::Arc, time::Duration};

use futures::{FutureExt, future};
use schemars::{JsonSchema, schema_for};
use serde::{Serialize, de::DeserializeOwned};

pub use definition::{Check, Definition};
pub(crate) use definition::{Given, Produced, Question, fields_of};
pub use graph::{Graph, GraphNode, NodeKind};
pub(crate) use handles::END_NAME;
pub use handles::{Child, END, End, FanOut, Gate, Node, Signal, Target};
pub use next::{BranchError, BranchResult, Commit, Next};
pub(crate) use next::{Deferred, Write};
pub use retry::RetryPolicy;
pub use terms::GateTerms;
pub(crate) use upgrade::Rewrite;
pub use upgrade::Upgrade;

use crate::{Ctx, Error, OrFatal, RunError, StepResult, json};
use definition::{Call, Checker, Handler};

/// The queue of a node that names none.
pub const DEFAULT_QUEUE: &str = "default";
const DEFAULT_TIMEOUT: Duration = Duration::from_secs(15 * 60);

/// Builds a workflow with input `I`, state `S` and output `O`, whose nodes share the services `D`.
///
/// A run begins at the first node added. [`to`](Self::to), [`retry`](Self::retry),
/// [`timeout`](Self::timeout) and [`queue`](Self::queue) apply to whatever was added last.
#[must_use]
pub struct Workflow<I, S, O, D = ()> {
    definition: Definition,
    services: Arc<D>,
    start: Arc<dyn Fn(I) -> S + Send + Sync>,
    /// The node added last, or the two of a fan-out.
    latest: Vec<&'static str>,
    misuse: Option<String>,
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
            deadline_seconds: None,
            execution_seconds: None,
            nodes: Vec::new(),
        };
        let start = Arc::new(start);
        let begin = start.clone();
        Self {
            definition: Definition {
                graph,
                handlers: HashMap::new(),
                check_input: type_check::<I>("input"),
                first_state: Box::new(move |input| definition::fields_of(begin(json::decode("input", input)?))),
                check_state: definition::check_state::<S>,
                upgrades: Vec::new(),
            },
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
        self.add(gate.name, NodeKind::Gate, call).configure("gate", |node, handler| {
            node.payload_schema = Some(schema_for!(P).to_value());
            node.decision_schema = Some(schema_for!(V).to_value());
            handler.check = Some(type_check::<V>("decision"));
        })
    }

    /// Adds a signal. `received` runs as a step once the run waits for the signal and it has come.
    pub fn signal<P, F, R>(
        self,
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
        self.add(signal.name, NodeKind::Signal, call).configure("signal", |node, handler| {
            node.payload_schema = Some(schema_for!(P).to_value());
            handler.check = Some(type_check::<P>("payload"));
        })
    }

    /// Adds the node that runs once a run has failed and its other steps are stopped, to clean up or
    /// to tell somebody. It gets the last state. Whatever it does, the run then ends with `error`.
    pub fn on_failure<F, R>(self, node: Node, hook: impl Fn(Ctx<D>, S, RunError) -> F + Send + Sync + 'static) -> Self
    where
        F: Future<Output = StepResult<R>> + Send + 'static,
        R: Into<Commit<()>>,
    {
        let (services, start) = (self.services.clone(), self.start.clone());
        let call: Call = Arc::new(move |step, given| {
            let ready = given
                .typed_state(&*start)
                .and_then(|state| Ok((state, json::decode("error", &given.input).or_fatal()?)));
            let work = ready.map(|(state, error)| hook(Ctx::new(step, services.clone()), state, error));
            Box::pin(async move { work?.await?.into().and_then(|()| Ok(Produced::returning(Default::default()))) })
        });
        self.add(node.name, NodeKind::Hook, call)
    }

    /// Checks the graph: names are unique, edges lead somewhere, and every node is on a path from
    /// the first node to the end.
    pub fn build(self) -> Result<Definition, Error> {
        match self.misuse.or_else(|| self.definition.graph.fault()) {
            Some(fault) => Err(Error::Graph { workflow: self.definition.graph.name, fault }),
            None => Ok(self.definition),
        }
    }

    fn stateful<F, R>(&self, begin: impl Fn(Ctx<D>, S, Given) -> StepResult<F> + Send + Sync + 'static) -> Call
    where
        F: Future<Output = StepResult<R>> + Send + 'static,
        R: Into<Commit<Next<S, O>>>,
    {
        let (services, start) = (self.services.clone(), self.start.clone());
        Arc::new(move |step, given| {
            let work =
                given.typed_state(&*start).and_then(|state| begin(Ctx::new(step, services.clone()), state, given));
            Box::pin(async move { work?.await?.into().and_then(Next::erase) })
        })
    }

    fn add(mut self, name: &'static str, kind: NodeKind, call: Call) -> Self {
        let node = GraphNode {
            name,
            kind,
            edges: Vec::new(),
            queue: DEFAULT_QUEUE.to_owned(),
            workflow: None,
            at_once: None,
            fail_fast: false,
            payload_schema: None,
            decision_schema: None,
        };
        self.definition.graph.nodes.push(node);
        let handler =
            Handler { call, retry: RetryPolicy::default(), timeout: DEFAULT_TIMEOUT, check: None, needs_person: None };
        self.definition.handlers.insert(name, handler);
        self.latest = vec![name];
        self
    }

    fn configure(mut self, method: &str, change: impl Fn(&mut GraphNode, &mut Handler)) -> Self {
        if self.latest.is_empty() {
            self.misuse = Some(format!("`.{method}(…)` comes before any node; put it after the node that it is for"));
        }
        let Definition { graph, handlers, .. } = &mut self.definition;
        for node in graph.nodes.iter_mut().filter(|node| self.latest.contains(&node.name)) {
            if let Some(handler) = handlers.get_mut(node.name) {
                change(node, handler);
            }
        }
        self
    }
}

/// Accepts whatever can be read as a `T`.
fn type_check<T: DeserializeOwned + 'static>(root: &'static str) -> Checker {
    Box::new(move |question| future::ready(json::decode::<T>(root, &question.value).map(drop)).boxed())
}
