//! A workflow with its types erased: JSON in, JSON out.

use std::{collections::HashMap, sync::Arc, time::Duration};

use futures::future::BoxFuture;
use serde::{Serialize, de::DeserializeOwned};
use serde_json::Value;
use sqlx::PgPool;

use super::{BranchResult, Commit, Graph, Next, RetryPolicy};
use crate::{Error, OrFatal, StepContext, StepError, StepResult, json, store::state::Fields, transition::Route};

/// A checked workflow, ready for an [`Engine`](crate::Engine). [`Workflow::build`](crate::Workflow::build) makes one.
pub struct Definition {
    pub(crate) graph: Graph,
    pub(crate) handlers: HashMap<&'static str, Handler>,
    pub(crate) check_input: Checker,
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
    /// A gate's check of a decision.
    pub check: Option<Checker>,
}

pub(crate) type Call =
    Arc<dyn Fn(StepContext, Given) -> BoxFuture<'static, StepResult<Commit<Produced>>> + Send + Sync>;
pub(crate) type Checker = Box<dyn Fn(Question) -> BoxFuture<'static, Result<(), Error>> + Send + Sync>;

/// What a step starts from. Each kind of node reads its own part.
#[derive(Default)]
pub(crate) struct Given {
    /// The run's input, for the first step, which has no state yet.
    pub run_input: Option<Value>,
    pub state: Arc<Fields>,
    /// A branch's item or a gate's decision.
    pub input: Value,
    pub branch_results: Vec<BranchResult<Value>>,
}

/// What a step ends with. A branch has no state.
pub(crate) struct Produced {
    pub state: Option<Fields>,
    pub route: Route,
}

/// An input or a decision that waits to be accepted.
pub(crate) struct Question {
    pub pool: PgPool,
    pub tenant: String,
    pub value: Value,
    /// What the gate showed.
    pub payload: Value,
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
        json::decode("state", &Value::Object(Fields::clone(&self.state)))
            .or_else(|error| serde_json::from_value(Value::Null).map_err(|_| error))
            .or_fatal()
    }
}

impl<S: Serialize, O> Next<S, O> {
    pub(super) fn erase(self) -> StepResult<Produced> {
        let state = match serde_json::to_value(self.state).or_fatal()? {
            Value::Object(fields) => fields,
            Value::Null => Fields::new(),
            _ => {
                return Err(StepError::fatal(
                    "the state is stored by field; make it a struct with named fields, or `()`",
                ));
            }
        };
        Ok(Produced { state: Some(state), route: self.route.or_fatal()? })
    }
}
