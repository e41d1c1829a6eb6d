//! Gates, sleeps, signals and deadlines. A run that waits holds no job: all of it is in the run's row.

use std::time::Duration;

use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::{Expiry, Fan, Message, Terms, Transition, later, route::with_way_out, seconds};
use crate::{
    EventKind, GateId, GateStatus, NodeKind,
    store::rows::{GateChange, GateRow},
};

/// Recorded as the author of a default decision.
const DEADLINE: &str = "deadline";

/// What a run waits for. Its JSON is a stored format.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(tag = "for", rename_all = "snake_case")]
pub(crate) enum Wait {
    Decision(OpenGate),
    Sleep {
        source: i32,
        node: String,
        until: DateTime<Utc>,
    },
    /// At `until`, it gives up and goes on to `otherwise`.
    Signal {
        source: i32,
        node: String,
        until: Option<DateTime<Utc>>,
        otherwise: Option<String>,
    },
    Branches(Fan),
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct OpenGate {
    pub source: i32,
    pub node: String,
    pub id: GateId,
    /// What has come to pass is taken out.
    pub terms: Terms,
    opened_at: DateTime<Utc>,
    reminded_at: DateTime<Utc>,
    /// The deadline, for those who read the JSON.
    until: Option<DateTime<Utc>>,
}

/// How long a run has had at least one step executing.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Meter {
    used: Duration,
    executing: i32,
    counted_to: DateTime<Utc>,
}

impl Wait {
    pub fn is_parked(&self) -> bool {
        if let Self::Branches(fan) = self { fan.is_parked() } else { true }
    }

    /// The step that began the wait.
    pub fn source(&self) -> i32 {
        match self {
            Self::Decision(OpenGate { source, .. }) | Self::Sleep { source, .. } | Self::Signal { source, .. } => {
                *source
            }
            Self::Branches(fan) => fan.source,
        }
    }

    /// Every node that the wait may still lead to, the likeliest first.
    pub fn nodes(&self) -> Vec<(&str, NodeKind)> {
        match self {
            Self::Sleep { node, .. } => vec![(node, NodeKind::Node)],
            Self::Signal { node, otherwise, .. } => with_way_out(node, NodeKind::Signal, otherwise.as_deref()),
            Self::Decision(gate) => with_way_out(&gate.node, NodeKind::Gate, gate.terms.way_out()),
            Self::Branches(fan) => fan.plan.nodes(),
        }
    }
}

impl OpenGate {
    fn escalates_at(&self) -> Option<DateTime<Utc>> {
        self.terms.escalation.as_ref().map(|(after, _)| later(self.opened_at, *after))
    }

    fn reminds_at(&self) -> Option<DateTime<Utc>> {
        self.terms.remind_every.map(|every| later(self.reminded_at, every))
    }

    fn event(&self, more: &[(&str, Value)]) -> Value {
        let mut data = json!({ "gate_id": self.id, "name": self.node });
        more.iter().for_each(|(field, value)| data[field] = value.clone());
        data
    }
}

impl Transition<'_> {
    pub(super) fn open_gate(&mut self, source: i32, node: &str, terms: &Terms, payload: Option<&Value>) {
        let (id, until) = (GateId::generate(), terms.deadline.as_ref().map(|(after, _)| later(self.now, *after)));
        let gate = OpenGate {
            source,
            node: node.to_owned(),
            id,
            terms: terms.clone(),
            opened_at: self.now,
            reminded_at: self.now,
            until,
        };
        self.event(EventKind::GateOpened, gate.event(&[]));
        self.writes.gates.push(GateRow {
            id,
            run_id: self.run.id,
            root_id: self.run.root_id,
            tenant: self.run.tenant.clone(),
            step_id: source,
            name: node.to_owned(),
            payload: payload.cloned().unwrap_or_default(),
            groups: terms.group.iter().cloned().collect(),
            opened_at: self.now,
            deadline_at: until,
        });
        self.run.wait = Some(Wait::Decision(gate));
    }

    /// Returns false if the gate is no longer open. A deadline that has passed goes first, whether
    /// or not a worker has seen it yet.
    pub fn decide(&mut self, id: GateId, decision: &Value, decided_by: &str) -> bool {
        self.wake();
        let is_going = self.run.is_going();
        let is_open = |wait: &mut Wait| is_going && matches!(wait, Wait::Decision(gate) if gate.id == id);
        let Some(Wait::Decision(gate)) = self.run.wait.take_if(is_open) else {
            return false;
        };
        self.take_decision(&gate, GateStatus::Decided, decision, decided_by);
        true
    }

    fn take_decision(&mut self, gate: &OpenGate, status: GateStatus, decision: &Value, by: &str) {
        let change = self.change_gate(gate);
        (change.status, change.decision, change.decided_by) = (status, Some(decision.clone()), Some(by.to_owned()));
        self.event(EventKind::GateDecided, gate.event(&[("decision", decision.clone()), ("decided_by", by.into())]));
        if let Some((left, (limit, meter))) =
            gate.terms.then_execute_within.zip(self.run.execution_seconds.zip(self.run.meter.as_mut()))
        {
            meter.used = seconds(limit).saturating_sub(left);
        }
        self.enqueue(&gate.node, NodeKind::Gate, gate.source, Some(decision));
    }

    pub(super) fn close_gate(&mut self, gate: &OpenGate, status: GateStatus) {
        self.change_gate(gate).status = status;
        self.event(EventKind::GateClosed, gate.event(&[("status", json!(status))]));
    }

    fn change_gate(&mut self, gate: &OpenGate) -> &mut GateChange {
        let unchanged = GateChange {
            id: gate.id,
            status: GateStatus::Open,
            added_group: None,
            decision: None,
            decided_by: None,
            at: self.now,
        };
        self.writes.gate_changes.entry(gate.id).or_insert(unchanged)
    }

    pub(super) fn sleep(&mut self, source: i32, node: &str, until: DateTime<Utc>) {
        self.event(EventKind::RunWaiting, json!({ "for": "sleep", "name": node, "until": until }));
        self.run.wait = Some(Wait::Sleep { source, node: node.to_owned(), until });
    }

    pub(super) fn await_signal(&mut self, source: i32, node: &str, timeout: Option<&(Duration, String)>) {
        let (until, otherwise) = timeout.map(|(after, node)| (later(self.now, *after), node.clone())).unzip();
        self.event(EventKind::RunWaiting, json!({ "for": "signal", "name": node, "until": until }));
        self.run.wait = Some(Wait::Signal { source, node: node.to_owned(), until, otherwise });
        self.outbox.push((self.run.id, Message::CheckSignals));
    }

    /// Announces a signal, and returns the number to store it under.
    pub fn receive_signal(&mut self, name: &str, sent_by: &str) -> i64 {
        self.wake();
        self.outbox.push((self.run.id, Message::CheckSignals));
        self.event(EventKind::SignalReceived, json!({ "name": name, "sent_by": sent_by }))
    }

    pub fn deliver_signal(&mut self, id: i64, payload: &Value) {
        if let Some(Wait::Signal { source, node, .. }) =
            self.run.wait.take_if(|wait| matches!(wait, Wait::Signal { .. }))
        {
            self.writes.delivered_signals.push((self.run.id, id));
            self.enqueue(&node, NodeKind::Signal, source, Some(payload));
        }
    }

    /// Acts on every timer that is due.
    pub fn wake(&mut self) {
        let now = self.now;
        let is_due = |time: Option<DateTime<Utc>>| time.is_some_and(|time| time <= now);
        if !self.run.is_going() {
            return;
        }
        for (time, limit, clock) in [
            (self.run.deadline_at, self.run.deadline_seconds, "by the clock"),
            (self.execution_deadline(), self.run.execution_seconds, "of executing time"),
        ] {
            if is_due(time) {
                let limit = limit.unwrap_or_default();
                // Where it stood is filled in when its steps are stopped.
                self.fail(
                    0,
                    "",
                    format!("the run passed its deadline of {limit} s {clock}; retry it, or give it longer"),
                );
                self.run.error.iter_mut().for_each(|error| error.past_deadline = true);
                return;
            }
        }
        match self.run.wait.take() {
            Some(Wait::Sleep { source, node, until }) if until <= now => {
                self.enqueue(&node, NodeKind::Node, source, None);
            }
            Some(Wait::Signal { source, until, otherwise: Some(node), .. }) if is_due(until) => {
                self.enqueue(&node, NodeKind::Node, source, None);
            }
            Some(Wait::Decision(gate)) if is_due(gate.until) => self.expire(&gate),
            Some(Wait::Decision(mut gate)) => {
                if is_due(gate.escalates_at())
                    && let Some((_, group)) = gate.terms.escalation.take()
                {
                    self.event(EventKind::GateEscalated, gate.event(&[("group", group.as_str().into())]));
                    self.change_gate(&gate).added_group = Some(group);
                }
                // Reminders that were missed while no worker ran make one.
                if is_due(gate.reminds_at()) {
                    gate.reminded_at = now;
                    self.event(EventKind::GateReminder, gate.event(&[]));
                }
                self.run.wait = Some(Wait::Decision(gate));
            }
            other => self.run.wait = other,
        }
    }

    fn expire(&mut self, gate: &OpenGate) {
        match &gate.terms.deadline {
            Some((_, Expiry::Decide(decision))) => self.take_decision(gate, GateStatus::Expired, decision, DEADLINE),
            Some((_, Expiry::GoTo(node))) => {
                self.close_gate(gate, GateStatus::Expired);
                self.enqueue(node, NodeKind::Node, gate.source, None);
            }
            None => {}
        }
    }

    pub(super) fn next_timer(&self) -> Option<DateTime<Utc>> {
        let of_wait = match &self.run.wait {
            Some(Wait::Decision(gate)) => {
                [gate.until, gate.escalates_at(), gate.reminds_at()].into_iter().flatten().min()
            }
            Some(Wait::Sleep { until, .. }) => Some(*until),
            Some(Wait::Signal { until, .. }) => *until,
            Some(Wait::Branches(_)) | None => None,
        };
        [of_wait, self.run.deadline_at, self.execution_deadline()]
            .into_iter()
            .flatten()
            .min()
            .filter(|_| self.run.is_going())
    }

    /// Notes that, as of `at`, `change` more of the run's steps are executing.
    pub(super) fn meter(&mut self, change: i32, at: DateTime<Utc>) {
        if self.run.execution_seconds.is_none() {
            return;
        }
        let meter = self.run.meter.get_or_insert(Meter { used: Duration::ZERO, executing: 0, counted_to: at });
        if meter.executing > 0 {
            meter.used += (at - meter.counted_to).to_std().unwrap_or_default();
        }
        (meter.executing, meter.counted_to) = ((meter.executing + change).max(0), meter.counted_to.max(at));
    }

    fn execution_deadline(&self) -> Option<DateTime<Utc>> {
        let (limit, meter) = self.run.execution_seconds.zip(self.run.meter.as_ref())?;
        let left = seconds(limit).saturating_sub(meter.used);
        (meter.executing > 0 || left.is_zero()).then(|| later(meter.counted_to, left))
    }
}
