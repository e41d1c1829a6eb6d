//! What can be said about a workflow, or about the node that was added last.

use std::{sync::Arc, time::Duration};

use schemars::JsonSchema;
use serde::{Serialize, de::DeserializeOwned};
use sqlx::PgPool;

use crate::{
    catalog::{
        checks::{About, Question},
        upgrade::Upgrade,
    },
    model::{
        error::Error,
        graph::{GraphNode, NodeKind},
        handles::{Gate, Target},
        json,
        retry::RetryPolicy,
        time::LONGEST_DEADLINE,
    },
    workflow::{
        builder::Workflow,
        typed::{Checker, read_state},
    },
};

impl<I, S, O, D> Workflow<I, S, O, D>
where
    I: DeserializeOwned + JsonSchema + 'static,
    S: Serialize + DeserializeOwned + Send + 'static,
    O: JsonSchema + 'static,
    D: Send + Sync + 'static,
{
    /// Declares an edge from the node, gate or join added last. A step may take only declared edges.
    pub fn to(mut self, target: impl Target) -> Self {
        match self.graph.nodes.last_mut().filter(|node| node.kind != NodeKind::Hook) {
            Some(node) => node.edges.push(target.name().to_owned()),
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
        self.configure("retry", |node| node.retry = policy)
    }

    /// Replaces the default of 15 minutes for one attempt. Running past it is a retryable failure.
    pub fn timeout(self, timeout: Duration) -> Self {
        self.configure("timeout", |node| node.timeout_seconds = timeout.as_secs_f64())
    }

    /// Puts its steps in the queue `name`, for workers that serve only some queues.
    pub fn queue(self, name: &str) -> Self {
        self.configure("queue", |node| node.queue = name.to_owned())
    }

    /// Gives each run a title that follows its state, such as `"Refund of {order.amount}"`.
    ///
    /// A field is looked up in the output once there is one, and in the state; until there is a state, in the input.
    /// Of several templates, the first whose fields all have a value holds. While none does, the run keeps its title.
    pub fn title(mut self, template: &str) -> Self {
        self.graph.titles.push(template.to_owned());
        self
    }

    /// Like [`title`](Self::title), for a word that says what came of the run, such as `"{verdict}"`.
    /// While no template holds, the run has none.
    pub fn outcome(mut self, template: &str) -> Self {
        self.graph.outcomes.push(template.to_owned());
        self
    }

    /// Fails any run that has not ended this long after it was due to start.
    pub fn deadline(mut self, limit: Duration) -> Self {
        self.graph.deadline_seconds = Some(limit.as_secs_f64().min(LONGEST_DEADLINE));
        self
    }

    /// Fails any run whose steps have been executing for this long. Time in the queue, in a backoff,
    /// at a gate, asleep or in child runs does not count, and steps side by side count once.
    pub fn execution_deadline(mut self, limit: Duration) -> Self {
        self.graph.execution_seconds = Some(limit.as_secs_f64().min(LONGEST_DEADLINE));
        self
    }

    /// Takes over the stored runs of an earlier version that the engine does not hold. Give one for each
    /// version from that one on, the oldest first.
    pub fn upgrade(mut self, upgrade: Upgrade) -> Self {
        self.upgrades.push(upgrade);
        self
    }

    /// Lets a run in a thread begin from the last state of that thread's last run of this workflow that succeeded.
    /// `go_on` makes the first state from that and the input. A thread's first run begins as any other.
    pub fn remember(mut self, go_on: impl Fn(S, I) -> S + Send + Sync + 'static) -> Self {
        if self.start.in_a_thread.set(Box::new(go_on)).is_err() {
            self.misuse = Some("`.remember(…)` is given twice; keep one".to_owned());
        }
        self.graph.remembers = true;
        self
    }

    /// Checks each input before its run is accepted. Refuse one with [`Error::invalid`].
    pub fn check_input<F>(self, check: impl Fn(Check<D>, I) -> F + Send + Sync + 'static) -> Self
    where
        F: Future<Output = Result<(), Error>> + Send + 'static,
    {
        self.checking(About::Input, move |at_hand, question| {
            Ok(check(at_hand, json::decode("input", &question.value)?))
        })
    }

    /// Checks each state that a fork or a move has patched. Refuse one with [`Error::invalid`], at a field such as `state.name`.
    ///
    /// Where the state holds the input, whole or field by field, the input's check covers that part already.
    pub fn check_state<F>(self, check: impl Fn(Check<D>, S) -> F + Send + Sync + 'static) -> Self
    where
        F: Future<Output = Result<(), Error>> + Send + 'static,
    {
        self.checking(About::State, move |at_hand, question| Ok(check(at_hand, read_state(&question.value)?)))
    }

    /// Checks each decision against what `gate` showed. A refused decision leaves the gate open.
    pub fn check_decision<P, V, F>(
        mut self,
        gate: impl Into<Gate<P, V>>,
        check: impl Fn(Check<D>, P, V) -> F + Send + Sync + 'static,
    ) -> Self
    where
        P: DeserializeOwned,
        V: DeserializeOwned,
        F: Future<Output = Result<(), Error>> + Send + 'static,
    {
        let name = gate.into().name;
        self.change_gate(name, "is checked", |_| {});
        self.checking(About::Decision(name.to_owned()), move |at_hand, question| {
            Ok(check(at_hand, json::decode("payload", &question.payload)?, json::decode("decision", &question.value)?))
        })
    }

    /// Keeps a visit to `gate` from `--yes` and any other [automatic decision](crate::Client::decide_automatically)
    /// if `why` finds a reason in what the gate shows.
    pub fn needs_person<P: DeserializeOwned, V>(
        mut self,
        gate: impl Into<Gate<P, V>>,
        why: impl Fn(P) -> Option<String> + Send + Sync + 'static,
    ) -> Self {
        let objection = move |payload: &serde_json::Value| match json::decode("payload", payload) {
            Ok(shown) => why(shown),
            Err(error) => Some(format!("what it shows cannot be read ({error})")),
        };
        let name = gate.into().name;
        self.change_gate(name, "needs a person", |node| node.needs_person = true);
        self.code.objections.insert(name, Box::new(objection));
        self
    }

    fn change_gate(&mut self, name: &str, what: &str, change: impl FnOnce(&mut GraphNode)) {
        match self.graph.nodes.iter_mut().find(|node| node.name == name && node.decision_schema.is_some()) {
            Some(node) => change(node),
            None => self.misuse = Some(format!("`{name}` {what} but is no gate yet; add it with `.gate(…)` first")),
        }
    }

    fn checking<F>(
        mut self,
        about: About,
        begin: impl Fn(Check<D>, &Question) -> Result<F, Error> + Send + Sync + 'static,
    ) -> Self
    where
        F: Future<Output = Result<(), Error>> + Send + 'static,
    {
        let services = self.services.clone();
        let checker: Checker = Box::new(move |question| {
            let at_hand =
                Check { pool: question.pool.clone(), tenant: question.tenant.clone(), services: services.clone() };
            let check = begin(at_hand, &question);
            Box::pin(async move { check?.await })
        });
        self.code.checkers.insert(about, checker);
        self
    }
}

/// What a check of an input or a decision has at hand.
pub struct Check<D = ()> {
    pool: PgPool,
    tenant: String,
    services: Arc<D>,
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
