//! Deciding a gate: who may, the checks of the decision, and its commit.

use serde_json::Value;
use sqlx::FromRow;

use crate::{
    catalog::checks::{About, Question},
    client::{
        gates::{AUTOMATIC, GateVisit, gate_columns, no_such_gate},
        handle::Client,
        keys::{ApiKey, Role},
    },
    machine::transition::Transition,
    model::{
        budget::BUDGET_GATE,
        error::Error,
        ids::{GateId, RunId},
        json::canonical,
        limits::check_label,
        people::Person,
        status::GateStatus,
    },
    queue::Sight,
};

impl Client {
    /// Records `decision` and wakes the run, whose id it returns. The caller has the database, and so
    /// is not held to the gate's groups. Where the gate has a [quorum](crate::GateTerms::quorum), it stays open until that is met.
    ///
    /// The same decision again succeeds without effect. Another one is an [`Error::Conflict`]. An
    /// invalid one is an [`Error::Invalid`], and the gate stays open.
    pub async fn decide(&self, id: GateId, decision: Value, decided_by: &str) -> Result<RunId, Error> {
        check_label("decided_by", decided_by)?;
        let (gate, sight) = self.gate_to_decide(id).await?;
        self.decide_visit(gate, sight, decision, &self.person(decided_by)).await
    }

    /// Like [`decide`](Self::decide), for a program that decides without reading. It is recorded as by `automatic (by)`.
    ///
    /// A budget's gate, and a visit that [needs a person](crate::Workflow::needs_person), stay open: the
    /// [`Error::Forbidden`] says why.
    pub async fn decide_automatically(&self, id: GateId, decision: Value, by: &str) -> Result<RunId, Error> {
        let ((gate, sight), by) = (self.gate_to_decide(id).await?, format!("{AUTOMATIC}{by})"));
        check_label("decided_by", &by)?;
        let objection = if gate.name == BUDGET_GATE {
            Some("a budget is used up".to_owned())
        } else if gate.four_eyes.is_some() {
            Some("its terms ask for a second pair of eyes".to_owned())
        } else {
            self.catalog.for_run(&gate.workflow, gate.version).await?.needs_person(&gate.name, &gate.payload).await?
        };
        match objection.filter(|_| gate.status == GateStatus::Open) {
            Some(why) => Err(Error::Forbidden(format!("`{}` needs a person: {why}", gate.name))),
            None => self.decide_visit(gate, sight, decision, &Person::named(&by)).await,
        }
    }

    /// Like [`decide`](Self::decide), for the holder of `key`, who must be an admin or in one of the gate's groups.
    /// Beside admins, only keys in one of `budget_groups` raise a run's budget.
    pub async fn decide_as(
        &self,
        id: GateId,
        decision: Value,
        key: &ApiKey,
        budget_groups: &[String],
    ) -> Result<RunId, Error> {
        let (gate, sight) = self.gate_to_decide(id).await?;
        if !gate.groups.is_empty() && !key.is_among(&gate.groups) {
            return Err(Error::Forbidden(format!(
                "gate {id} is for {}, and this key is in no such group; ask an admin for one that is",
                gate.groups.join(" or ")
            )));
        }
        if key.role != Role::Admin && gate.name == BUDGET_GATE && decision["action"] == "raise" {
            if gate.payload["scope"] == "tenant" {
                return Err(Error::Forbidden(
                    "only an admin raises a tenant's budget; ask one, or end the run".to_owned(),
                ));
            }
            if !key.is_among(budget_groups) {
                let who = "only an admin, or a key in a group that `server.budget_groups` names, raises a run's budget";
                return Err(Error::Forbidden(format!("{who}; ask one, or end the run")));
            }
        }
        self.decide_visit(gate, sight, decision, &key.person()).await
    }

    /// The visit, without what only a reader needs, and a sight of its run.
    #[crate::model::compiled_once]
    async fn gate_to_decide(&self, id: GateId) -> Result<(GateVisit, Option<Sight>), Error> {
        let query = sqlx::query(concat!(
            "SELECT ",
            gate_columns!(),
            ", NULL::text AS title, '[]'::json AS working, g.decision_schema, r.run, r.run_version, r.now, r.leased, r.is_patched, r.state
             FROM tidegate.gates g, tidegate.sight(g.run_id, $3) r WHERE g.id = $1 AND g.tenant = $2"
        ));
        let (worker, mut line) = (self.lender.worker(), self.db.lines().take().await?);
        let row = query.bind(id).bind(&self.tenant).bind(worker).fetch_optional(&mut *line).await?;
        self.db.lines().keep(line);
        let row = row.ok_or_else(|| no_such_gate(id))?;
        Ok((GateVisit::from_row(&row)?, Sight::from_row(&row)?))
    }

    #[crate::model::compiled_once]
    async fn decide_visit(
        &self,
        mut gate: GateVisit,
        mut sight: Option<Sight>,
        mut decision: Value,
        by: &Person,
    ) -> Result<RunId, Error> {
        self.db.limits().admit_input("decision", &mut decision)?;
        let (id, run) = (gate.id, gate.run_id);
        while gate.status == GateStatus::Open {
            if gate.name == BUDGET_GATE {
                if self.decide_budget(&gate, &decision, by).await? {
                    return Ok(run);
                }
                gate = self.gate(id).await?;
                break;
            }
            let is_checked = self.check_decision(&gate, &decision).await?;
            let is_taken = match gate.four_eyes.as_ref().filter(|rule| rule.holds_for(&decision)) {
                Some(rule) => self.approve(&gate, rule, &decision, by, is_checked).await?,
                None => self.take(&gate, sight.take(), &decision, by, is_checked).await?,
            };
            if is_taken {
                return Ok(run);
            }
            let checked_version = gate.version;
            gate = self.gate(id).await?;
            if gate.version == checked_version {
                break;
            }
        }
        let is_this = |earlier: &Value| canonical(earlier) == canonical(&decision);
        let has_approved = gate.approvals.iter().any(|own| own.counts && own.by.is(by) && is_this(&own.decision));
        let was_approved =
            gate.four_eyes.as_ref().zip(gate.decision.as_ref()).is_some_and(|(rule, taken)| rule.holds_for(taken));
        let how = match (gate.status, gate.decided_by.zip(gate.decided_at)) {
            (GateStatus::Decided, _) if gate.decision.as_ref().is_some_and(is_this) || has_approved && was_approved => {
                return Ok(run);
            }
            (GateStatus::Decided, Some((who, when))) => {
                format!("{who} already decided gate {id} otherwise, at {}", when.format("%F %T UTC"))
            }
            (GateStatus::Expired, _) if gate.name == BUDGET_GATE => format!("the budget behind gate {id} has changed"),
            (GateStatus::Expired, _) => format!("the deadline of gate {id} has passed"),
            _ => format!("gate {id} was closed when its run was stopped"),
        };
        Err(Error::Conflict(format!("{how}; see where run {run} stands now")))
    }

    /// Returns false if the gate was closed, or its run moved, in the meantime.
    async fn take(
        &self,
        gate: &GateVisit,
        sight: Option<Sight>,
        decision: &Value,
        by: &Person,
        is_checked: bool,
    ) -> Result<bool, Error> {
        let decide = |run: &mut Transition| gate.decide_in(run, decision, by, is_checked);
        if let Some(sight) = sight
            && sight.try_transition(&self.db, &self.lender, decide).await?
        {
            return Ok(true);
        }
        let (mut families, _) = self.lock(gate.run_id).await?;
        let is_taken = families.apply(gate.run_id, decide) == Some(true);
        families.commit(&self.db).await?;
        Ok(is_taken)
    }

    /// Returns whether the workflow's code has seen it.
    async fn check_decision(&self, gate: &GateVisit, decision: &Value) -> Result<bool, Error> {
        let mut known = self.catalog.for_run(&gate.workflow, gate.version).await?;
        if !known.graph.dynamic && known.graph.node(&gate.name).is_none() {
            // This program's graph is not the one that was deployed.
            known = self.catalog.stored(&gate.workflow, Some(gate.version)).await?.unwrap_or(known);
        }
        let question = Question::new(&self.db, &self.tenant, About::Decision(gate.name.clone()), decision.clone());
        let own_schema = gate.decision_schema.as_ref().filter(|_| known.graph.dynamic);
        known.check(Question { payload: gate.payload.clone(), ..question }, own_schema).await
    }
}
