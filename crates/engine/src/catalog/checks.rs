//! The part of a workflow's code that judges values from outside.

use futures::{future, future::BoxFuture};
use serde_json::Value;
use sqlx::PgPool;

use crate::{
    model::{error::Error, json, state::Fields},
    store::db::Db,
};

/// What a value is offered as.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub enum About {
    /// A run's input.
    Input,
    /// The decision of the gate with this name.
    Decision(String),
    /// The payload of the signal with this name.
    Signal(String),
    /// A state that was patched.
    State,
}

impl About {
    /// What the paths of its fields begin with.
    pub fn root(&self) -> &'static str {
        match self {
            Self::Input => "input",
            Self::Decision(_) => "decision",
            Self::Signal(_) => "payload",
            Self::State => "state",
        }
    }
}

/// A value that waits to be accepted.
#[derive(Clone)]
#[non_exhaustive]
pub struct Question {
    /// The database.
    pub pool: PgPool,
    /// The tenant that asks.
    pub tenant: String,
    /// What it is offered as.
    pub about: About,
    /// The value.
    pub value: Value,
    /// For a decision, what the gate showed.
    pub payload: Value,
    /// For an input, the thread that it is submitted to.
    pub thread: Option<String>,
    /// For an input, the context that comes with it.
    pub context: Option<Value>,
}

impl Question {
    pub(crate) fn new(db: &Db, tenant: &str, about: About, value: Value) -> Self {
        Self {
            pool: db.pool().clone(),
            tenant: tenant.to_owned(),
            about,
            value,
            payload: Value::Null,
            thread: None,
            context: None,
        }
    }
}

/// A workflow's checks in code. Where they are not at hand, the run's next step makes them.
pub trait Checks: Send + Sync {
    /// Judges a value that has met its schema. Refuse it with [`Error::invalid`].
    fn check(&self, _question: Question) -> BoxFuture<'static, Result<(), Error>> {
        Box::pin(future::ok(()))
    }

    /// The state that `input` begins with, in a thread whose state is `last`, for a patch before the first step.
    fn first_state(&self, input: Value, _last: &Fields) -> BoxFuture<'static, Result<Fields, Error>> {
        Box::pin(future::ready(json::decode("input", &input)))
    }

    /// Why only a person may decide what `gate` shows. It is asked if the graph says that the gate may need one.
    fn needs_person(&self, _gate: &str, _payload: Value) -> BoxFuture<'static, Result<Option<String>, Error>> {
        Box::pin(future::ok(None))
    }

    /// Reads `value` as its Rust type, and gives the paths of the fields that this ignores. With `None`, the schema alone judges types.
    #[doc(hidden)]
    fn read(&self, _about: &About, _value: &Value) -> Option<Result<Vec<String>, Error>> {
        None
    }
}
