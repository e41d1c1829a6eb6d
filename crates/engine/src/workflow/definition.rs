//! A workflow with its types erased: JSON in, JSON out.

use std::{collections::HashMap, sync::Arc, time::Duration};

use futures::future::BoxFuture;
use serde::{Serialize, de::DeserializeOwned};
use serde_json::Value;
use sqlx::PgPool;

use super::{BranchResult, Commit, Graph, Next, RetryPolicy, Upgrade};
use crate::{Client, Error, OrFatal, StepContext, StepResult, json, store::state::Fields, transition::Route};

type FirstState = dyn Fn(&Value) -> Result<Fields, Error> + Send + Sync;

/// A checked workflow, ready for an [`Engine`](crate::Engine). [`Workflow::build`](crate::Workflow::build) makes one.
pub struct Definition {
    pub(crate) graph: Graph,
    pub(crate) handlers: HashMap<&'static str, Handler>,
    pub(crate) check_input: Checker,
    /// The state that an input begins with.
    pub(crate) first_state: Box<FirstState>,
    /// Checks that a state can be read, and returns the paths of the fields that reading it ignores.
    pub(crate) check_state: fn(&Fields) -> Result<Vec<String>, Error>,
    /// From the oldest version on.
    pub(crate) upgrades: Vec<Upgrade>,
}

impl Definition {
    /// The workflow's nodes, edges and schemas.
    pub fn graph(&self) -> &Graph {
        &self.graph
    }
}

pub(crate) struct Handler {
    pub call: Call,
    pub retry: RetryPolicy,
    pub timeout: Duration,
    /// A gate's check of a decision, or a signal's of its payload.
    pub check: Option<Checker>,
    /// Why only a person may decide on what a gate shows.
    pub needs_person: Option<Objection>,
}

pub(crate) type Objection = Box<dyn Fn(&Value) -> Option<String> + Send + Sync>;
pub(crate) type Call =
    Arc<dyn Fn(StepContext, Given) -> BoxFuture<'static, StepResult<Commit<Produced>>> + Send + Sync>;
pub(crate) type Checker = Box<dyn Fn(Question) -> BoxFuture<'static, Result<(), Error>> + Send + Sync>;

/// What a step starts from. Each kind of node reads its own part.
#[derive(Default)]
pub(crate) struct Given {
    /// The run's input, for the first step, which has no state yet.
    pub run_input: Option<Value>,
    pub is_input_unchecked: bool,
    pub state: Arc<Fields>,
    /// A branch's item, a gate's decision, a signal's payload or a hook's error.
    pub input: Value,
    pub branch_results: Vec<BranchResult<Value>>,
}

/// What a step ends with. A branch and a hook have no state.
pub(crate) struct Produced {
    pub state: Option<Fields>,
    pub route: Route,
    pub payloads: Vec<Value>,
}

impl Produced {
    pub(super) fn returning(result: Value) -> Self {
        Self { state: None, route: Route::Return, payloads: vec![result] }
    }
}

/// An input or a decision that waits to be accepted.
pub(crate) struct Question {
    pub pool: PgPool,
    pub tenant: String,
    pub value: Value,
    /// What the gate showed.
    pub payload: Value,
}

impl Question {
    pub fn about(client: &Client, value: Value) -> Self {
        Self { pool: client.pool().clone(), tenant: client.tenant().to_owned(), value, payload: Value::Null }
    }
}

/// What a check of an input or a decision has at hand.
pub struct Check<D = ()> {
    pub(super) pool: PgPool,
    pub(super) tenant: String,
    pub(super) services: Arc<D>,
}

impl<D> Check<D> {
    /// The database.
    pub fn pool(&self) -> &PgPool {
        &self.pool
    }

    /// The tenant that asks.
    pub fn tenant(&self) -> &str {
        &self.tenant
    }

    /// The workflow's services.
    pub fn services(&self) -> &D {
        &self.services
    }
}

impl Given {
    /// Stored data that the code cannot read will not improve with a retry, so these errors are fatal.
    pub(super) fn typed_state<I: DeserializeOwned, S: DeserializeOwned>(
        &self,
        start: &dyn Fn(I) -> S,
    ) -> StepResult<S> {
        if let Some(input) = &self.run_input {
            return json::decode("input", input).map(start).or_fatal();
        }
        read_state(&self.state).or_fatal()
    }
}

/// A state of `()` is stored as no fields.
fn read_state<S: DeserializeOwned>(fields: &Fields) -> Result<S, Error> {
    json::decode("state", &Value::Object(fields.clone()))
        .or_else(|error| serde_json::from_value(Value::Null).map_err(|_| error))
}

pub(super) fn check_state<S: DeserializeOwned>(fields: &Fields) -> Result<Vec<String>, Error> {
    read_state::<S>(fields)?;
    let mut ignored = Vec::new();
    if serde_ignored::deserialize::<_, _, S>(Value::Object(fields.clone()), |path| ignored.push(path.to_string()))
        .is_err()
    {
        ignored.extend(fields.keys().cloned());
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

impl<S: Serialize, O> Next<S, O> {
    pub(super) fn erase(self) -> StepResult<Produced> {
        let (route, payloads) = self.route.or_fatal()?;
        Ok(Produced { state: Some(fields_of(self.state).or_fatal()?), route, payloads })
    }
}
