//! Opening and deciding gates. A run goes on when the last of those that it opened together is decided.

use chrono::{DateTime, Utc};
use serde_json::{Value, json};

use crate::{
    machine::{
        rows::{GateChange, GateRow, JobKey},
        transition::Transition,
        wait::{OpenGate, OpenGates, Panel, Wait},
    },
    model::{
        graph::NodeKind,
        ids::{GateId, KeyId},
        people::FourEyes,
        route::{Expiry, Terms, Visit},
        status::{EventKind, GateStatus},
        time::seconds,
    },
};

/// Recorded as the author of a default decision.
const DEADLINE: &str = "deadline";

impl Transition<'_> {
    pub(super) fn open_gate(&mut self, source: i32, node: &str, terms: &Terms, payload: Option<&Value>) {
        let gate = self.open_visit(source, 0, node, &Visit { terms: terms.clone(), ..Visit::default() }, payload);
        self.wait_at(vec![gate], None);
    }

    pub(super) fn open_gates(&mut self, source: i32, node: &str, each: &[Visit], payloads: &[Value]) -> Vec<JobKey> {
        let open = |(place, visit)| self.open_visit(source, place, node, visit, payloads.get(place));
        let gates: Vec<OpenGate> = each.iter().enumerate().map(open).collect();
        let panel = Panel { node: node.to_owned(), gates: gates.iter().map(|gate| gate.id).collect() };
        if gates.is_empty() {
            return vec![self.act_on(&panel, source)];
        }
        self.wait_at(gates, Some(panel));
        Vec::new()
    }

    fn open_visit(
        &mut self,
        source: i32,
        place: usize,
        node: &str,
        visit: &Visit,
        payload: Option<&Value>,
    ) -> OpenGate {
        let name = visit.name.as_deref().unwrap_or(node);
        let gate = OpenGate::new(source, name, GateId::generate(), visit.terms.clone(), self.now);
        self.event(EventKind::GateOpened, gate.event(&[]));
        self.writes.gates.push(GateRow {
            id: gate.id,
            run_id: self.run.id,
            root_id: self.run.root_id,
            tenant: self.run.tenant.clone(),
            step_id: source,
            place: place.try_into().unwrap_or(i32::MAX),
            name: name.to_owned(),
            payload: payload.cloned().unwrap_or_default(),
            decision_schema: visit.decision_schema.clone(),
            groups: visit.terms.group.iter().cloned().collect(),
            four_eyes: visit.terms.four_eyes.clone().filter(FourEyes::binds),
            opened_at: self.now,
            deadline_at: gate.until,
        });
        gate
    }

    /// The gates keep their ids and their deadlines.
    pub(super) fn reopen_gates(&mut self, refused: &[(OpenGate, String)], panel: Option<Panel>) {
        let (now, mut gates) = (self.now, Vec::new());
        for (gate, reason) in refused {
            self.change_gate(gate).refusal = Some(reason.clone());
            self.event(EventKind::GateOpened, gate.event(&[("refused", reason.as_str().into())]));
            gates.push(OpenGate { reminded_at: now, ..gate.clone() });
        }
        self.wait_at(gates, panel);
    }

    fn wait_at(&mut self, gates: Vec<OpenGate>, panel: Option<Panel>) {
        self.run.wait = OpenGates::of(gates, panel).map(Wait::Decision);
    }

    /// The step reads the decisions by their gates' ids, so that the run's row holds none of them.
    fn act_on(&mut self, panel: &Panel, source: i32) -> JobKey {
        self.enqueue(&panel.node, NodeKind::Gates, source, Some(&json!(panel.gates)))
    }

    /// Returns false if the gate is no longer open. A deadline that has passed goes first, whether
    /// or not a worker has seen it yet.
    pub fn decide(&mut self, id: GateId, decision: &Value, decided_by: &str, is_checked: bool) -> bool {
        self.wake();
        let is_taken = self.run.is_going() && self.take_decision(id, GateStatus::Decided, decision, decided_by);
        if let Some(change) = self.writes.gate_changes.get_mut(&id).filter(|_| is_taken) {
            change.unchecked = !is_checked;
        }
        is_taken
    }

    /// Notes the key with which the gate was just decided.
    pub fn sign(&mut self, id: GateId, key: Option<KeyId>) {
        if let Some(change) = self.writes.gate_changes.get_mut(&id) {
            change.decided_by_key = key;
        }
    }

    /// Whether [`decide`](Self::decide) would find the gate open.
    pub fn awaits(&mut self, id: GateId) -> bool {
        self.wake();
        self.run.is_going() && self.run.wait.as_ref().is_some_and(|wait| wait.is_at(id))
    }

    fn take_decision(&mut self, id: GateId, status: GateStatus, decision: &Value, by: &str) -> bool {
        let Some(Wait::Decision(gates)) = self.run.wait.take_if(|wait| wait.is_at(id)) else {
            return false;
        };
        let (mut open, panel) = gates.into_parts();
        let Some(gate) = open.extract_if(.., |gate| gate.id == id).next() else { return false };
        let change = self.change_gate(&gate);
        (change.status, change.decision, change.decided_by) = (status, Some(decision.clone()), Some(by.to_owned()));
        self.event(EventKind::GateDecided, gate.event(&[("decision", decision.clone()), ("decided_by", by.into())]));
        if let Some((left, (limit, meter))) =
            gate.terms.then_execute_within.zip(self.run.execution_seconds.zip(self.run.meter.as_mut()))
        {
            meter.used = seconds(limit).saturating_sub(left);
        }
        match panel {
            panel if !open.is_empty() => self.wait_at(open, panel),
            Some(panel) => drop(self.act_on(&panel, gate.source)),
            None => drop(self.enqueue(&gate.node, NodeKind::Gate, gate.source, Some(decision))),
        }
        true
    }

    pub(super) fn close_gate(&mut self, gate: &OpenGate, status: GateStatus) {
        self.change_gate(gate).status = status;
        self.event(EventKind::GateClosed, gate.event(&[("status", json!(status))]));
    }

    fn change_gate(&mut self, gate: &OpenGate) -> &mut GateChange {
        self.writes.gate_changes.entry(gate.id).or_insert(GateChange::to(GateStatus::Open, gate.id, self.now))
    }

    /// Acts on each timer of `gates` that is due.
    pub(super) fn wake_gates(&mut self, gates: OpenGates) {
        let (now, (mut open, panel)) = (self.now, gates.into_parts());
        let is_due = |time: Option<DateTime<Utc>>| time.is_some_and(|time| time <= now);
        let expired = open.iter().filter(|gate| is_due(gate.until)).cloned().collect::<Vec<_>>();
        if let Some((source, node)) = expired.iter().find_map(|gate| Some((gate.source, gate.terms.way_out()?))) {
            open.iter().for_each(|gate| self.close_gate(gate, GateStatus::Expired));
            self.enqueue(node, NodeKind::Node, source, None);
            return;
        }
        for gate in open.iter_mut().filter(|gate| !is_due(gate.until)) {
            if is_due(gate.escalates_at())
                && let Some((_, group)) = gate.terms.escalation.take()
            {
                self.event(EventKind::GateEscalated, gate.event(&[("group", group.as_str().into())]));
                self.change_gate(gate).added_group = Some(group);
            }
            // Reminders that were missed while no worker ran make one.
            if is_due(gate.reminds_at()) {
                gate.reminded_at = now;
                self.event(EventKind::GateReminder, gate.event(&[]));
            }
        }
        self.wait_at(open, panel);
        for gate in &expired {
            if let Some((_, Expiry::Decide(decision))) = &gate.terms.deadline {
                self.take_decision(gate.id, GateStatus::Expired, decision, DEADLINE);
            }
        }
    }
}
