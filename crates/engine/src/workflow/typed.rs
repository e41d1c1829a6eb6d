//! The code of a workflow that is written in Rust: its closures, and the reading of JSON as its types.

use std::{
    collections::HashMap,
    sync::{Arc, OnceLock},
};

use futures::{FutureExt, future, future::BoxFuture};
use serde::{Serialize, de::DeserializeOwned};
use serde_json::Value;

use crate::{
    catalog::checks::{About, Checks, Question},
    model::{
        error::Error,
        failure::{OrFatal, StepError, StepResult},
        json,
        state::Fields,
    },
    step::context::StepContext,
    workflow::{
        commit::Commit,
        definition::{Code, Given, Produced},
    },
};

pub(super) type Handler =
    Box<dyn Fn(StepContext, Given) -> BoxFuture<'static, StepResult<Commit<Produced>>> + Send + Sync>;
pub(super) type Checker = Box<dyn Fn(Question) -> BoxFuture<'static, Result<(), Error>> + Send + Sync>;
type Objection = Box<dyn Fn(&Value) -> Option<String> + Send + Sync>;
type Reader = fn(&str, &Value) -> Result<Vec<String>, Error>;
type FirstState = Box<dyn Fn(&Value, &Fields) -> Result<Fields, Error> + Send + Sync>;

pub(super) struct Typed {
    pub handlers: HashMap<&'static str, Handler>,
    pub readers: HashMap<About, Reader>,
    pub checkers: HashMap<About, Checker>,
    pub objections: HashMap<&'static str, Objection>,
    first_state: FirstState,
}

impl Typed {
    pub fn new<I: DeserializeOwned + 'static, S: Serialize + DeserializeOwned + 'static>(
        start: Arc<Beginning<I, S>>,
    ) -> Self {
        Self {
            handlers: HashMap::new(),
            readers: HashMap::from([(About::Input, read_as::<I> as Reader), (About::State, read_as_state::<S>)]),
            checkers: HashMap::new(),
            objections: HashMap::new(),
            first_state: Box::new(move |input, last| fields_of(start.first_state(input, last)?)),
        }
    }
}

impl Checks for Typed {
    fn check(&self, question: Question) -> BoxFuture<'static, Result<(), Error>> {
        self.checkers.get(&question.about).map_or_else(|| future::ok(()).boxed(), |check| check(question))
    }

    fn first_state(&self, input: Value, last: &Fields) -> BoxFuture<'static, Result<Fields, Error>> {
        future::ready((self.first_state)(&input, last)).boxed()
    }

    fn needs_person(&self, gate: &str, payload: Value) -> BoxFuture<'static, Result<Option<String>, Error>> {
        future::ok(self.objections.get(gate).and_then(|why| why(&payload))).boxed()
    }

    fn read(&self, about: &About, value: &Value) -> Option<Result<Vec<String>, Error>> {
        self.readers.get(about).map(|read| read(about.root(), value))
    }
}

impl Code for Typed {
    fn step(&self, ctx: StepContext, given: Given) -> BoxFuture<'static, StepResult<Commit<Produced>>> {
        match self.handlers.get(ctx.node()) {
            Some(handler) => handler(ctx, given),
            None => future::err(StepError::fatal("a child is a run, not a job")).boxed(),
        }
    }
}

/// How a run gets its first state.
pub(super) struct Beginning<I, S> {
    pub afresh: Box<dyn Fn(I) -> S + Send + Sync>,
    pub in_a_thread: OnceLock<Box<dyn Fn(S, I) -> S + Send + Sync>>,
}

impl<I: DeserializeOwned, S: DeserializeOwned> Beginning<I, S> {
    fn first_state(&self, input: &Value, last: &Fields) -> Result<S, Error> {
        let input = json::decode("input", input)?;
        match self.in_a_thread.get().filter(|_| !last.is_empty()) {
            Some(go_on) => Ok(go_on(read_state(&Value::Object(last.clone()))?, input)),
            None => Ok((self.afresh)(input)),
        }
    }

    /// Stored data that the code cannot read will not improve with a retry, so these errors are fatal.
    pub fn state_of(&self, given: &Given) -> StepResult<S> {
        match &given.run_input {
            Some(input) => self.first_state(input, &given.state).or_fatal(),
            None => read_state(&Value::Object(Fields::clone(&given.state))).or_fatal(),
        }
    }
}

/// A state of `()` is stored as no fields.
pub(crate) fn read_state<S: DeserializeOwned>(state: &Value) -> Result<S, Error> {
    json::decode("state", state).or_else(|error| json::decode("state", &Value::Null).map_err(|_| error))
}

pub(super) fn read_as<T: DeserializeOwned>(root: &str, value: &Value) -> Result<Vec<String>, Error> {
    json::decode::<T>(root, value).map(|_| Vec::new())
}

fn read_as_state<S: DeserializeOwned>(_: &str, state: &Value) -> Result<Vec<String>, Error> {
    read_state::<S>(state)?;
    let mut ignored = Vec::new();
    if serde_ignored::deserialize::<_, _, S>(state, |path| ignored.push(path.to_string())).is_err() {
        ignored.extend(state.as_object().into_iter().flat_map(|fields| fields.keys().cloned()));
    }
    Ok(ignored)
}

pub(crate) fn fields_of(state: impl Serialize) -> Result<Fields, Error> {
    match serde_json::to_value(state).map_err(|error| Error::invalid("state", error.to_string()))? {
        Value::Object(fields) => Ok(fields),
        Value::Null => Ok(Fields::new()),
        _ => Err(Error::invalid("state", "is stored by field; make it a struct with named fields, or `()`")),
    }
}
