//! What can be said about a workflow, or about the node that was added last.

use std::time::Duration;

use schemars::JsonSchema;
use serde::{Serialize, de::DeserializeOwned};

use super::{Check, Gate, NodeKind, Question, RetryPolicy, Target, Upgrade, Workflow, definition::Checker};
use crate::{Error, client::LONGEST_DEADLINE, json};

impl<I, S, O, D> Workflow<I, S, O, D>
where
    I: DeserializeOwned + JsonSchema + 'static,
    S: Serialize + DeserializeOwned + Send + 'static,
    O: JsonSchema + 'static,
    D: Send + Sync + 'static,
{
    /// Declares an edge from the node, gate or join added last. A step may take only declared edges.
    pub fn to(mut self, target: impl Target) -> Self {
        match self.definition.graph.nodes.last_mut().filter(|node| node.kind != NodeKind::Hook) {
            Some(node) => node.edges.push(target.name()),
            None => {
                self.misuse = Some(
                    "`.to(…)` comes before any node, or after the hook; put it after the node that it leaves"
                        .to_owned(),
                )
            }
        }
        self
    }

    /// Replaces the default [`RetryPolicy`].
    pub fn retry(self, policy: RetryPolicy) -> Self {
        self.configure("retry", |_, handler| handler.retry = policy)
    }

    /// Replaces the default of 15 minutes for one attempt. Running past it is a retryable failure.
    pub fn timeout(self, timeout: Duration) -> Self {
        self.configure("timeout", |_, handler| handler.timeout = timeout)
    }

    /// Puts its steps in the queue `name`, for workers that serve only some queues.
    pub fn queue(self, name: &str) -> Self {
        self.configure("queue", |node, _| node.queue = name.to_owned())
    }

    /// Fails any run that has not ended this long after it was due to start.
    pub fn deadline(mut self, limit: Duration) -> Self {
        self.definition.graph.deadline_seconds = Some(limit.as_secs_f64().min(LONGEST_DEADLINE));
        self
    }

    /// Fails any run whose steps have been executing for this long. Time in the queue, in a backoff,
    /// at a gate, asleep or in child runs does not count, and steps side by side count once.
    pub fn execution_deadline(mut self, limit: Duration) -> Self {
        self.definition.graph.execution_seconds = Some(limit.as_secs_f64().min(LONGEST_DEADLINE));
        self
    }

    /// Takes over the stored runs of an earlier version that the engine does not hold. Give one for each
    /// version from that one on, the oldest first.
    pub fn upgrade(mut self, upgrade: Upgrade) -> Self {
        let oldest = self.definition.upgrades.last().map_or(1, |last| last.from + 1);
        if !(oldest..self.definition.graph.version).contains(&upgrade.from) {
            self.misuse = Some(format!(
                "the upgrade from version {} is out of place; give those of earlier versions, the oldest first",
                upgrade.from
            ));
        }
        self.definition.upgrades.push(upgrade);
        self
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

    /// Keeps a visit to `gate` from `--yes` and any other [automatic decision](crate::Client::decide_automatically)
    /// if `why` finds a reason in what the gate shows.
    pub fn needs_person<P: DeserializeOwned, V>(
        mut self,
        gate: Gate<P, V>,
        why: impl Fn(P) -> Option<String> + Send + Sync + 'static,
    ) -> Self {
        let objection = move |payload: &serde_json::Value| match json::decode("payload", payload) {
            Ok(shown) => why(shown),
            Err(error) => Some(format!("what it shows cannot be read ({error})")),
        };
        match self.definition.handlers.get_mut(gate.name).filter(|handler| handler.check.is_some()) {
            Some(handler) => handler.needs_person = Some(Box::new(objection)),
            None => {
                self.misuse =
                    Some(format!("`{}` needs a person but is no gate yet; add it with `.gate(…)` first", gate.name))
            }
        }
        self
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
}
