//! Typed names for the places in a graph.
//!
//! Declare each as a constant. A misspelt name, a wrong payload or a wrong item then fails to compile.

use std::marker::PhantomData;

/// Names an ordinary node.
#[derive(Debug, Clone, Copy)]
pub struct Node {
    pub(crate) name: &'static str,
}

impl Node {
    /// A node that runs, steps and events call `name`.
    pub const fn new(name: &'static str) -> Self {
        Self { name }
    }
}

/// Names a gate that shows a `Payload` and takes a `Decision`.
#[derive(Debug)]
pub struct Gate<Payload, Decision> {
    pub(crate) name: &'static str,
    types: PhantomData<fn(Payload) -> Decision>,
}

impl<Payload, Decision> Gate<Payload, Decision> {
    /// A gate that the API calls `name`.
    pub const fn new(name: &'static str) -> Self {
        Self { name, types: PhantomData }
    }
}

/// Names a gate that a run opens several times at once. Each visit shows a `Payload` and takes a `Decision`.
#[derive(Debug)]
pub struct Gates<Payload, Decision>(pub(crate) Gate<Payload, Decision>);

impl<Payload, Decision> Gates<Payload, Decision> {
    /// Gates that the API calls `name`.
    pub const fn new(name: &'static str) -> Self {
        Self(Gate::new(name))
    }
}

impl<Payload, Decision> From<Gates<Payload, Decision>> for Gate<Payload, Decision> {
    fn from(gates: Gates<Payload, Decision>) -> Self {
        gates.0
    }
}

/// Names a fan-out whose branches each turn an `Item` into a `Result`.
#[derive(Debug)]
pub struct FanOut<Item, Result> {
    pub(crate) branch: &'static str,
    pub(crate) join: &'static str,
    types: PhantomData<fn(Item) -> Result>,
}

impl<Item, Result> FanOut<Item, Result> {
    /// A fan-out whose branches run as the node `branch` and meet in the node `join`.
    pub const fn new(branch: &'static str, join: &'static str) -> Self {
        Self { branch, join, types: PhantomData }
    }
}

/// Names a step that is a run of another workflow, which turns an `Input` into an `Output`.
#[derive(Debug)]
pub struct Child<Input, Output>(pub(crate) FanOut<Input, Output>);

impl<Input, Output> Child<Input, Output> {
    /// A child run that is shown as the node `name`, and whose result the node `then` gets.
    pub const fn new(name: &'static str, then: &'static str) -> Self {
        Self(FanOut::new(name, then))
    }
}

/// Names a message from outside, which carries a `Payload`.
#[derive(Debug)]
pub struct Signal<Payload> {
    pub(crate) name: &'static str,
    types: PhantomData<fn() -> Payload>,
}

impl<Payload> Signal<Payload> {
    /// A signal that senders call `name`.
    pub const fn new(name: &'static str) -> Self {
        Self { name, types: PhantomData }
    }
}

/// The type of [`END`].
#[derive(Debug, Clone, Copy)]
pub struct End;

/// The end of a run, as the target of an edge.
pub const END: End = End;

pub(crate) const END_NAME: &str = "$end";

/// Anything that an edge can lead to.
pub trait Target {
    /// The name that the graph knows it by.
    fn name(&self) -> &'static str;
}

impl Target for Node {
    fn name(&self) -> &'static str {
        self.name
    }
}

impl<Payload, Decision> Target for Gate<Payload, Decision> {
    fn name(&self) -> &'static str {
        self.name
    }
}

impl<Payload, Decision> Target for Gates<Payload, Decision> {
    fn name(&self) -> &'static str {
        self.0.name
    }
}

impl<Item, Result> Target for FanOut<Item, Result> {
    fn name(&self) -> &'static str {
        self.branch
    }
}

impl<Input, Output> Target for Child<Input, Output> {
    fn name(&self) -> &'static str {
        self.0.branch
    }
}

impl<Payload> Target for Signal<Payload> {
    fn name(&self) -> &'static str {
        self.name
    }
}

impl Target for End {
    fn name(&self) -> &'static str {
        END_NAME
    }
}
