//! From the facts about a stuck run to its cause in words and its remedy as a command.

use chrono::{DateTime, Utc};
use serde_json::Value;
use sqlx::types::Json;

use crate::{
    client::{
        handle::{Client, DEFAULT_TENANT},
        stuck::{Stuck, StuckReason},
    },
    model::{
        budget::Shortfall,
        graph::DEFAULT_QUEUE,
        ids::{GateId, RunId},
        thread::BLOCKED_ON_THREAD,
    },
};

/// All but the first four are about the culprit: the run itself, or the descendant that holds it up.
#[derive(tidegate_derive::FromRow)]
pub(super) struct Facts {
    run_id: RunId,
    workflow: String,
    title: Option<String>,
    outcome: Option<String>,
    culprit: RunId,
    reason: StuckReason,
    since: DateTime<Utc>,
    next_try_at: Option<DateTime<Utc>>,
    root_id: RunId,
    culprit_workflow: String,
    version: i32,
    node: String,
    run_error: Option<String>,
    pub awaited_run: Option<RunId>,
    /// The gate or the signal, as its graph describes it.
    awaited_node: Option<Value>,
    queue: Option<String>,
    blocked_on: Option<String>,
    failures: Option<i32>,
    step_error: Option<String>,
    worker: Option<String>,
    gate_id: Option<GateId>,
    gate: Option<String>,
    groups: Option<Vec<String>>,
    shortfall: Option<Json<Shortfall>>,
    actor: Option<String>,
    destination: Option<String>,
    delivery_error: Option<String>,
}

impl Facts {
    pub fn explain(self, client: &Client) -> Stuck {
        let (cause, arguments) = self.cause_and_arguments(client);
        let child = Some(self.culprit).filter(|culprit| *culprit != self.run_id);
        let tenant = match client.tenant() {
            DEFAULT_TENANT => String::new(),
            tenant => format!("--tenant={} ", shlex::try_quote(tenant).unwrap_or_default()),
        };
        Stuck {
            run_id: self.run_id,
            workflow: self.workflow,
            title: self.title,
            outcome: self.outcome,
            reason: if child.is_some() { StuckReason::BlockedByChild } else { self.reason },
            since: self.since,
            detail: child.map(|child| format!("Its child {child} is stuck as `{}`. ", self.reason)).unwrap_or_default()
                + &cause,
            remedy: format!("tidegate {tenant}{arguments}"),
            next_try_at: self.next_try_at,
            child_run_id: child,
            child_reason: child.map(|_| self.reason),
        }
    }

    fn cause_and_arguments(&self, client: &Client) -> (String, String) {
        let Self { culprit: run, node, .. } = self;
        let text = |text: &Option<String>| text.as_deref().unwrap_or_default().trim_end_matches('.').to_owned();
        let next_try = self
            .next_try_at
            .map_or("as soon as there is room".to_owned(), |at| format!("at {}", at.format("%F %T UTC")));
        let gate = self.gate_id.map(|id| id.to_string()).unwrap_or_default();
        match self.reason {
            StuckReason::LeaseExpired => (
                format!(
                    "The worker {} that ran `{node}` has stopped renewing its lease. Any live worker takes the step over.",
                    self.worker.as_deref().unwrap_or("process")
                ),
                self.start_a_worker(),
            ),
            StuckReason::NoWorker => self.no_worker(client),
            StuckReason::Retrying => (
                format!(
                    "`{node}` has failed {}, last with: {}. It is tried again {next_try}, or now if the run is woken.",
                    self.failures
                        .filter(|times| *times != 1)
                        .map_or("once".to_owned(), |times| format!("{times} times")),
                    text(&self.step_error)
                ),
                format!("wake {run}"),
            ),
            StuckReason::RateLimited => {
                let why = self
                    .blocked_on
                    .as_ref()
                    .map_or(text(&self.step_error), |key| format!("the shared limit `{key}` is full"));
                (
                    format!(
                        "`{node}` waits, since {why}. It goes on {next_try}; if the limit was raised, wake the run."
                    ),
                    format!("wake {run}"),
                )
            }
            StuckReason::Backlog => {
                (format!("`{node}` is due, and the workers that can run it have no free slot."), self.start_a_worker())
            }
            StuckReason::OverBudget => match &self.shortfall {
                Some(Json(shortfall)) => {
                    (shortfall.message.clone(), format!("decide {gate} raise {}", shortfall.doubled()))
                }
                None => (format!("`{node}` waits for a budget."), format!("wake {run}")),
            },
            StuckReason::Failed => {
                (format!("It failed in `{node}`: {}.", text(&self.run_error)), format!("retry {}", self.root_id))
            }
            StuckReason::Undelivered => {
                let why = match &self.delivery_error {
                    None => "no process that has it in its config has sent it".to_owned(),
                    error => text(error),
                };
                let cause = format!("Its result is safe, and `{}` does not have it: {why}.", text(&self.destination));
                (cause, format!("retry {run}"))
            }
            StuckReason::Paused => (format!("{} paused it.", text(&self.actor)), format!("resume {run}")),
            StuckReason::WaitingForSignal => {
                let is_bare = self.awaited_node.as_ref().is_some_and(|node| node["payload_schema"]["type"] == "null");
                let (how, payload) = if is_bare {
                    ("", "")
                } else {
                    (" (on the command line, its JSON is read from standard input)", " -")
                };
                (format!("It waits for the signal `{node}`{how}."), format!("signal {run} {node}{payload}"))
            }
            StuckReason::WaitingForRun | StuckReason::BlockedByChild => {
                let other = self.awaited_run.unwrap_or(*run);
                let is_in_line = self.blocked_on.as_deref() == Some(BLOCKED_ON_THREAD);
                let what =
                    if is_in_line { "its turn in its thread, behind run" } else { "the result of the identical run" };
                (format!("It waits for {what} {other}."), format!("watch {other}"))
            }
            StuckReason::WaitingForDecision => {
                let who = self
                    .groups
                    .as_ref()
                    .filter(|groups| !groups.is_empty())
                    .map_or("any reviewer".to_owned(), |groups| groups.join(" or "));
                let actions = self
                    .awaited_node
                    .as_ref()
                    .and_then(|node| node["decision_schema"]["properties"]["action"]["enum"].as_array());
                let verdict =
                    if actions.is_some_and(|actions| actions.contains(&"approve".into())) { " approve" } else { "" };
                (
                    format!(
                        "The gate `{}` waits for {who} (on the command line, `tidegate show {run}` prints what there is to decide).",
                        text(&self.gate)
                    ),
                    format!("decide {gate}{verdict}"),
                )
            }
        }
    }

    fn start_a_worker(&self) -> String {
        match self.queue.as_deref() {
            None | Some(DEFAULT_QUEUE) => "worker".to_owned(),
            Some(queue) => format!("worker --queues={queue}"),
        }
    }

    fn no_worker(&self, client: &Client) -> (String, String) {
        let Self { culprit_workflow: workflow, version, node, .. } = self;
        let Some(queue) = &self.queue else {
            return ("Its sleep has ended, and no worker is alive to wake it.".to_owned(), self.start_a_worker());
        };
        let cause = format!(
            "`{node}` is due, and no live worker takes version {version} of `{workflow}` from the queue `{queue}`."
        );
        let newer =
            client.catalog.holding(workflow, None).map(|newest| newest.graph.version).filter(|newest| newest > version);
        match (client.catalog.holding(workflow, Some(*version)), newer) {
            (Some(_), _) => (cause, self.start_a_worker()),
            (None, Some(newer)) => (
                format!(
                    "{cause} This program holds version {newer}: move the run, or start a worker of the older release."
                ),
                format!("move {} --to {newer}", self.culprit),
            ),
            (None, None) => (format!("{cause} Start the worker from a program that holds it."), self.start_a_worker()),
        }
    }
}
