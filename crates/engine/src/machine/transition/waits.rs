//! Sleeps, signals and deadlines. A run that waits holds no job: all of it is in the run's row.

use std::time::Duration;

use chrono::{DateTime, Utc};
use serde_json::{Value, json};

use crate::{
    machine::{
        message::Message,
        transition::Transition,
        wait::{Meter, Wait},
    },
    model::{
        graph::NodeKind,
        status::EventKind,
        time::{later, seconds},
    },
};

impl Transition<'_> {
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
            Some(Wait::Decision(gates)) => self.wake_gates(gates),
            other => self.run.wait = other,
        }
    }

    pub(super) fn next_timer(&self) -> Option<DateTime<Utc>> {
        let of_wait = match &self.run.wait {
            Some(Wait::Decision(gates)) => {
                gates.iter().flat_map(|gate| [gate.until, gate.escalates_at(), gate.reminds_at()]).flatten().min()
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
