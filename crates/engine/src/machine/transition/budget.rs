//! The gate that a family waits at when it has met a budget. It is the root's, beside whatever else the root waits for.

use serde_json::{Value, json};

use crate::{
    machine::{
        rows::{GateChange, GateRow},
        transition::Transition,
    },
    model::{
        budget::{BUDGET_GATE, Scope, Shortfall, budget_decision_schema},
        ids::GateId,
        status::{EventKind, GateStatus},
    },
};

impl Transition<'_> {
    pub fn over_budget(&mut self, shortfall: &Shortfall) {
        if self.run.finished_at.is_some() || self.run.budget_gate.is_some() {
            return;
        }
        // The budget was raised while the step's report was on its way.
        if shortfall.scope == Scope::Run && self.run.budget != Some(shortfall.budget) {
            self.writes.unblocked.push(self.run.id);
            return;
        }
        let id = *self.run.budget_gate.insert(GateId::generate());
        self.event(EventKind::GateOpened, json!({ "gate_id": id, "name": BUDGET_GATE }));
        self.writes.gates.push(GateRow {
            id,
            run_id: self.run.id,
            root_id: self.run.id,
            tenant: self.run.tenant.clone(),
            step_id: 0,
            place: 0,
            name: BUDGET_GATE.to_owned(),
            payload: json!(shortfall),
            decision_schema: Some(budget_decision_schema()),
            groups: Vec::new(),
            four_eyes: None,
            opened_at: self.now,
            deadline_at: None,
        });
    }

    /// Lets every step that waits ask again. `decided` is a decision and its author.
    pub fn close_budget_gate(&mut self, status: GateStatus, decided: Option<(&Value, &str)>) {
        let Some(id) = self.run.budget_gate.take() else { return };
        match decided {
            Some((decision, by)) => self.event(
                EventKind::GateDecided,
                json!({ "gate_id": id, "name": BUDGET_GATE, "decision": decision, "decided_by": by }),
            ),
            None => self.event(EventKind::GateClosed, json!({ "gate_id": id, "name": BUDGET_GATE, "status": status })),
        };
        let (decision, decided_by) = decided.map(|(decision, by)| (decision.clone(), by.to_owned())).unzip();
        self.writes
            .gate_changes
            .insert(id, GateChange { decision, decided_by, ..GateChange::to(status, id, self.now) });
        self.writes.unblocked.push(self.run.id);
    }
}
