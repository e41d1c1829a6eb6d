//! Writing a workflow.

mod definition;
mod graph;
mod handles;
mod next;
mod retry;

use std::{collections::HashMap, marker::PhantomData, sync::Arc, time::Duration};

use futures::{FutureExt, future};
use schemars::{JsonSchema, schema_for};
use serde::{Serialize, de::DeserializeOwned};

pub use definition::{Check, Definition};
pub(crate) use definition::{Given, Produced, Question};
pub use graph::{Graph, GraphNode, NodeKind};
pub(crate) use handles::END_NAME;
pub use handles::{END, End, FanOut, Gate, Node, Target};
pub use next::{BranchError, BranchResult, Commit, Next};
pub(crate) use next::{Deferred, Write};
pub use retry::RetryPolicy;

use crate::{Ctx, Error, OrFatal, StepResult, json, transition::Route};
use definition::{Call, Checker, Handler};

const DEFAULT_TIMEOUT: Duration = Duration::from_secs(15 * 60);

/// Builds a workflow with input `I`, state `S` and output `O`, whose nodes share the services `D`.
///
/// A run begins at the first node added. [`to`](Self::to), [`retry`](Self::retry) and
/// [`timeout`](Self::timeout) apply to whatever was added last.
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
            nodes: Vec::new(),
        };
        Self {
            definition: Definition { graph, handlers: HashMap::new(), check_input: type_check::<I>("input") },
            services: Arc::new(services),
            start: Arc::new(start),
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
        let mut workflow = self.add(gate.name, NodeKind::Gate, call);
        if let Some(node) = workflow.definition.graph.nodes.last_mut() {
            node.payload_schema = Some(schema_for!(P).to_value());
            node.decision_schema = Some(schema_for!(V).to_value());
        }
        workflow.configure("gate", |handler| handler.check = Some(type_check::<V>("decision")))
    }

    /// Adds a fan-out. `branch` runs once for each item and sees no state; `join` then gets every
    /// result, failures included, in the order of the items.
    pub fn fan_out<Item, T, BF, BR, JF, JR>(
        self,
        fan_out: FanOut<Item, T>,
        branch: impl Fn(Ctx<D>, Item) -> BF + Send + Sync + 'static,
        join: impl Fn(Ctx<D>, S, Vec<BranchResult<T>>) -> JF + Send + Sync + 'static,
    ) -> Self
    where
        Item: DeserializeOwned,
        T: Serialize + DeserializeOwned + 'static,
        BF: Future<Output = StepResult<BR>> + Send + 'static,
        BR: Into<Commit<T>>,
        JF: Future<Output = StepResult<JR>> + Send + 'static,
        JR: Into<Commit<Next<S, O>>>,
    {
        let services = self.services.clone();
        let branch_call: Call = Arc::new(move |step, given| {
            let work = json::decode("item", &given.input)
                .or_fatal()
                .map(|item| branch(Ctx::new(step, services.clone()), item));
            Box::pin(async move {
                work?.await?.into().and_then(|result| {
                    Ok(Produced { state: None, route: Route::Return(serde_json::to_value(result).or_fatal()?) })
                })
            })
        });
        let join_call = self.stateful(move |ctx, state, given| {
            let results = given.branch_results.into_iter().map(|result| match result {
                Ok(value) => json::decode("result", &value).map(Ok).or_fatal(),
                Err(failure) => Ok(Err(failure)),
            });
            Ok(join(ctx, state, results.collect::<StepResult<_>>()?))
        });
        let mut workflow = self.add(fan_out.branch, NodeKind::Branch, branch_call).to(Node::new(fan_out.join)).add(
            fan_out.join,
            NodeKind::Join,
            join_call,
        );
        workflow.latest.push(fan_out.branch);
        workflow
    }

    /// Declares an edge from the node, gate or join added last. A step may take only declared edges.
    pub fn to(mut self, target: impl Target) -> Self {
        match self.definition.graph.nodes.last_mut() {
            Some(node) => node.edges.push(target.name()),
            None => {
                self.misuse = Some("`.to(…)` comes before any node; put it after the node that it leaves".to_owned())
            }
        }
        self
    }

    /// Replaces the default [`RetryPolicy`].
    pub fn retry(self, policy: RetryPolicy) -> Self {
        self.configure("retry", |handler| handler.retry = policy)
    }

    /// Replaces the default of 15 minutes for one attempt. Running past it is a retryable failure.
    pub fn timeout(self, timeout: Duration) -> Self {
        self.configure("timeout", |handler| handler.timeout = timeout)
    }

    /// Checks each input before its run is accepted. Refuse one with [`Error::invalid`].
    pub fn check_input<F>(mut self, check: impl Fn(Check<D>, I) -> F + Send + Sync + 'static) -> Self
    where
        F: Future<Output = Result<(), Error>> + Send + 'static,
    {
        self.definition.check_input =
            self.checker(move |at_hand, question| Ok(check(at_hand, json::decode("input", &question.value)?)));
        self
    }

    /// Checks each decision against what `gate` showed. A refused decision leaves the gate open.
    pub fn check_decision<P, V, F>(
        mut self,
        gate: Gate<P, V>,
        check: impl Fn(Check<D>, P, V) -> F + Send + Sync + 'static,
    ) -> Self
    where
        P: DeserializeOwned,
        V: DeserializeOwned,
        F: Future<Output = Result<(), Error>> + Send + 'static,
    {
        let checker = self.checker(move |at_hand, question| {
            Ok(check(at_hand, json::decode("payload", &question.payload)?, json::decode("decision", &question.value)?))
        });
        match self.definition.handlers.get_mut(gate.name).and_then(|handler| handler.check.as_mut()) {
            Some(slot) => *slot = checker,
            None => {
                self.misuse =
                    Some(format!("`{}` is checked but is no gate yet; add it with `.gate(…)` first", gate.name))
            }
        }
        self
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

    fn checker<F>(&self, begin: impl Fn(Check<D>, &Question) -> Result<F, Error> + Send + Sync + 'static) -> Checker
    where
        F: Future<Output = Result<(), Error>> + Send + 'static,
    {
        let services = self.services.clone();
        Box::new(move |question| {
            let at_hand =
                Check { pool: question.pool.clone(), tenant: question.tenant.clone(), services: services.clone() };
            let check = begin(at_hand, &question);
            Box::pin(async move { check?.await })
        })
    }

    fn add(mut self, name: &'static str, kind: NodeKind, call: Call) -> Self {
        let node = GraphNode { name, kind, edges: Vec::new(), payload_schema: None, decision_schema: None };
        self.definition.graph.nodes.push(node);
        let handler = Handler { call, retry: RetryPolicy::default(), timeout: DEFAULT_TIMEOUT, check: None };
        self.definition.handlers.insert(name, handler);
        self.latest = vec![name];
        self
    }

    fn configure(mut self, method: &str, change: impl Fn(&mut Handler)) -> Self {
        if self.latest.is_empty() {
            self.misuse = Some(format!("`.{method}(…)` comes before any node; put it after the node that it is for"));
        }
        let latest = self.definition.handlers.iter_mut().filter(|(name, _)| self.latest.contains(name));
        latest.for_each(|(_, handler)| change(handler));
        self
    }
}

/// Accepts whatever can be read as a `T`.
fn type_check<T: DeserializeOwned + 'static>(root: &'static str) -> Checker {
    Box::new(move |question| future::ready(json::decode::<T>(root, &question.value).map(drop)).boxed())
}
