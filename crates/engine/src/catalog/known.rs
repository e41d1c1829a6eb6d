//! One version of a workflow, as far as this process knows it.

use std::{
    collections::HashMap,
    sync::{Arc, Mutex, PoisonError},
};

use serde_json::Value;

use crate::{
    catalog::{
        checks::{About, Checks, Question},
        schemas::{Rule, Schema},
        upgrade::{self, Upgrade},
    },
    model::{error::Error, graph::Graph, state::Fields},
};

/// A manifest, and the checks and upgrades that go with it if the code is at hand.
pub(crate) struct Known {
    pub graph: Graph,
    pub checks: Option<Arc<dyn Checks>>,
    /// From the oldest version on.
    pub upgrades: Vec<Upgrade>,
    /// Compiled at their first use.
    schemas: Mutex<HashMap<About, Option<Arc<Schema>>>>,
}

impl Known {
    pub fn new(graph: Graph, checks: Option<Arc<dyn Checks>>, upgrades: Vec<Upgrade>) -> Self {
        Self { graph, checks, upgrades, schemas: Mutex::default() }
    }

    /// Whether its Rust types are at hand.
    pub fn is_typed(&self) -> bool {
        self.checks.as_ref().is_some_and(|checks| checks.read(&About::Input, &Value::Null).is_some())
    }

    /// Accepts or refuses a value, and says whether the code has seen it. `own_schema` takes the place of the manifest's.
    pub async fn check(&self, question: Question, own_schema: Option<&Value>) -> Result<bool, Error> {
        let schema = match own_schema {
            Some(schema) => Some(Arc::new(self.compile(&question.about, schema)?)),
            None => self.schema(&question.about)?,
        };
        let (_, bound) = self.read(&question.about, &question.value, schema)?;
        if let Some(checks) = &self.checks {
            checks.check(question).await?;
        }
        // Last, since the code's own refusal says more.
        bound.map_or(Ok(self.checks.is_some()), Err)
    }

    /// Checks that `state` can be read, and returns the paths of the fields that reading it ignores.
    pub fn read_state(&self, state: &Fields) -> Result<Vec<String>, Error> {
        Ok(self.read(&About::State, &Value::Object(state.clone()), self.schema(&About::State)?)?.0)
    }

    pub fn read_input(&self, input: &Value) -> Result<(), Error> {
        self.read(&About::Input, input, self.schema(&About::Input)?).map(drop)
    }

    /// Gives the paths that the code ignores, and the first bound that the value is past.
    fn read(
        &self,
        about: &About,
        value: &Value,
        schema: Option<Arc<Schema>>,
    ) -> Result<(Vec<String>, Option<Error>), Error> {
        let mut faults = schema.map(|schema| schema.faults(about.root(), value)).unwrap_or_default();
        let mut first =
            |rule: Rule| faults.iter().position(|fault| fault.0 == rule).map(|place| faults.remove(place).1);
        let ignored = match (first(Rule::Object), self.checks.as_ref().and_then(|checks| checks.read(about, value))) {
            (Some(fault), _) => return Err(fault),
            (None, Some(read)) => read?,
            (None, None) => first(Rule::Form).or_else(|| first(Rule::Bound)).map_or(Ok(Vec::new()), Err)?,
        };
        Ok((ignored, first(Rule::Bound)))
    }

    pub fn schema(&self, about: &About) -> Result<Option<Arc<Schema>>, Error> {
        let mut schemas = self.schemas.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(compiled) = schemas.get(about) {
            return Ok(compiled.clone());
        }
        let schema = match about {
            About::Input => Some(&self.graph.input_schema),
            About::State => self.graph.state_schema.as_ref(),
            About::Decision(gate) => self.graph.node(gate).and_then(|node| node.decision_schema.as_ref()),
            About::Signal(signal) => self.graph.node(signal).and_then(|node| node.payload_schema.as_ref()),
        };
        let Some(schema) = schema else { return Ok(None) };
        let compiled = match self.compile(about, schema) {
            // A Rust type is the judge of its values, whatever its author has written in its schema.
            Err(_) if self.is_typed() => None,
            compiled => Some(Arc::new(compiled?)),
        };
        schemas.insert(about.clone(), compiled.clone());
        Ok(compiled)
    }

    fn compile(&self, about: &About, schema: &Value) -> Result<Schema, Error> {
        Schema::compile(schema).map_err(|fault| {
            let of = if let About::Decision(node) | About::Signal(node) = about {
                format!(" of `{node}`")
            } else {
                String::new()
            };
            let fault = format!("the schema of the {}{of} cannot be used ({fault}); mend its type", about.root());
            Error::Graph { workflow: self.graph.name.clone(), fault }
        })
    }

    /// Why only a person may decide what `gate` shows, if that is so or cannot be told here.
    pub async fn needs_person(&self, gate: &str, payload: &Value) -> Result<Option<String>, Error> {
        match &self.checks {
            _ if self.graph.node(gate).is_none_or(|node| !node.needs_person) => Ok(None),
            Some(checks) => checks.needs_person(gate, payload.clone()).await,
            None => Ok(Some(format!("only a program that holds `{}` can tell whether it does", self.graph.name))),
        }
    }

    /// The node that stands for one that any earlier version called `node`.
    pub fn present_name<'a>(&'a self, node: &'a str) -> &'a str {
        let renamed = self.upgrades.iter().flat_map(|upgrade| &upgrade.nodes);
        renamed.fold(node, |node, (gone, new)| if node == gone && self.graph.node(node).is_none() { new } else { node })
    }

    /// A thread's last state in this version's form, whichever version left it.
    pub async fn upgraded(&self, last: &Arc<Fields>) -> Result<Arc<Fields>, Error> {
        if self.upgrades.is_empty() {
            return Ok(last.clone());
        }
        Ok(Arc::new(upgrade::upgraded(Fields::clone(last), &self.upgrades).await?))
    }
}
