//! Fan-outs and child workflows. A child step is a fan-out of one.

use schemars::JsonSchema;
use serde::{Serialize, de::DeserializeOwned};

use crate::{
    model::{
        failure::{BranchResult, OrFatal, StepError, StepResult},
        graph::{GraphNode, NodeKind},
        handles::{Child, FanOut, Node},
        json,
    },
    step::context::Ctx,
    workflow::{builder::Workflow, commit::Commit, definition::Produced, next::Next, typed::Handler},
};

impl<I, S, O, D> Workflow<I, S, O, D>
where
    I: DeserializeOwned + JsonSchema + 'static,
    S: Serialize + DeserializeOwned + Send + 'static,
    O: JsonSchema + 'static,
    D: Send + Sync + 'static,
{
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
        let call: Handler = Box::new(move |step, given| {
            let work = json::decode("item", &given.input)
                .or_fatal()
                .map(|item| branch(Ctx::new(step, services.clone()), item));
            Box::pin(async move {
                work?.await?.into().and_then(|result| serde_json::to_value(result).or_fatal().map(Produced::returning))
            })
        });
        self.add(fan_out.branch, NodeKind::Branch, call)
            .joined(&fan_out, move |ctx, state, results| Ok(join(ctx, state, results)))
    }

    /// Adds a fan-out whose branches are runs of `workflow`, each with an item as its input. A child
    /// has its own steps, gates and events, and takes the version that a submission would.
    pub fn fan_out_to<Item, T, F, R>(
        self,
        fan_out: FanOut<Item, T>,
        workflow: &str,
        join: impl Fn(Ctx<D>, S, Vec<BranchResult<T>>) -> F + Send + Sync + 'static,
    ) -> Self
    where
        T: DeserializeOwned,
        F: Future<Output = StepResult<R>> + Send + 'static,
        R: Into<Commit<Next<S, O>>>,
    {
        self.add_child(fan_out.branch, workflow)
            .joined(&fan_out, move |ctx, state, results| Ok(join(ctx, state, results)))
    }

    /// Adds a step that is one run of `workflow`. `then` gets its output, or why it has none.
    pub fn child<Input, T, F, R>(
        self,
        child: Child<Input, T>,
        workflow: &str,
        then: impl Fn(Ctx<D>, S, BranchResult<T>) -> F + Send + Sync + 'static,
    ) -> Self
    where
        T: DeserializeOwned,
        F: Future<Output = StepResult<R>> + Send + 'static,
        R: Into<Commit<Next<S, O>>>,
    {
        self.add_child(child.0.branch, workflow).joined(&child.0, move |ctx, state, results| {
            let only = results
                .into_iter()
                .next()
                .ok_or_else(|| StepError::fatal("no child was started; use `Next::child`"))?;
            Ok(then(ctx, state, only))
        })
    }

    /// Lets at most `branches` of the fan-out added last be under way at once. A child that waits at a gate is under way.
    pub fn at_once(mut self, branches: u32) -> Self {
        if branches == 0 {
            self.misuse = Some("`.at_once(0)` would start no branch; give 1 or more".to_owned());
        }
        self.configure_branch("at_once", |branch| branch.at_once = Some(branches))
    }

    /// Makes the first branch that fails for good fail the run, and stop the others. Without this,
    /// every branch runs and the join gets the failures.
    pub fn fail_fast(self) -> Self {
        self.configure_branch("fail_fast", |branch| branch.fail_fast = true)
    }

    fn configure_branch(mut self, method: &str, change: impl Fn(&mut GraphNode)) -> Self {
        match &mut self.graph.nodes[..] {
            [.., branch, join] if join.kind == NodeKind::Join => change(branch),
            _ => {
                self.misuse =
                    Some(format!("`.{method}(…)` does not follow a fan-out; put it after the one that it is for"))
            }
        }
        self
    }

    fn add_child(mut self, name: &'static str, workflow: &str) -> Self {
        self.graph
            .nodes
            .push(GraphNode { workflow: Some(workflow.to_owned()), ..GraphNode::new(name, NodeKind::Child) });
        self
    }

    /// Adds the join of the branch that was added last. Options then apply to both.
    fn joined<Item, T, F, R>(
        self,
        fan_out: &FanOut<Item, T>,
        join: impl Fn(Ctx<D>, S, Vec<BranchResult<T>>) -> StepResult<F> + Send + Sync + 'static,
    ) -> Self
    where
        T: DeserializeOwned,
        F: Future<Output = StepResult<R>> + Send + 'static,
        R: Into<Commit<Next<S, O>>>,
    {
        let call = self.stateful(move |ctx, state, given| {
            let results = given.branch_results.into_iter().map(|result| match result {
                Ok(value) => json::decode("result", &value).map(Ok).or_fatal(),
                Err(failure) => Ok(Err(failure)),
            });
            join(ctx, state, results.collect::<StepResult<_>>()?)
        });
        let mut workflow = self.to(Node::new(fan_out.join)).add(fan_out.join, NodeKind::Join, call);
        workflow.latest.push(fan_out.branch);
        workflow
    }
}
