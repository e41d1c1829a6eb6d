//! Deciding a gate: the checks of the decision, and its commit.

use serde_json::Value;
use sqlx::FromRow;

use crate::{
    catalog::checks::{About, Question},
    client::{
        gates::{AUTOMATIC, GateVisit, gate_columns, no_such_gate},
        handle::Client,
        keys::ApiKey,
        rights::Right,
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
        self.decide_if(&Right::Any, id, decision, &self.person(decided_by)).await
    }

    /// Like [`decide`](Self::decide), for a program that decides without reading. It is recorded as by `automatic (by)`.
    ///
    /// A budget's gate, and a visit that [needs a person](crate::Workflow::needs_person), stay open: the
    /// [`Error::Forbidden`] says why.
    pub async fn decide_automatically(&self, id: GateId, decision: Value, by: &str) -> Result<RunId, Error> {
        let by = format!("{AUTOMATIC}{by})");
        check_label("decided_by", &by)?;
        self.decide_if(&Right::Automatic, id, decision, &Person::named(&by)).await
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
        self.decide_if(&Right::Key(key.clone(), budget_groups.to_vec()), id, decision, &key.person()).await
    }

    #[crate::model::compiled_once]
    async fn decide_if(&self, right: &Right, id: GateId, decision: Value, by: &Person) -> Result<RunId, Error> {
        let mut invalid = None;
        if let Some((gate, mut sight)) = self.parked.take(id, &self.tenant) {
            sight.leased = self.lender.worker();
            let (gate, version) = (GateVisit::opened(gate, &sight.run), sight.run.version);
            // The gate may have been escalated, moved or closed since, so only a read can confirm a refusal.
            match self.decide_visit(right, gate, Some(sight), decision.clone(), by).await {
                Ok(run) => return Ok(run),
                Err(error) => invalid = matches!(error, Error::Invalid { .. }).then_some((version, error)),
            }
        }
        let (gate, sight) = self.gate_to_decide(id).await?;
        match invalid {
            Some((version, error)) if (gate.status, gate.version) == (GateStatus::Open, version) => Err(error),
            _ => self.decide_visit(right, gate, sight, decision, by).await,
        }
    }

    /// The visit, without what only a reader needs, and a sight of its run.
    #[crate::model::compiled_once]
    async fn gate_to_decide(&self, id: GateId) -> Result<(GateVisit, Option<Sight>), Error> {
        let query = sqlx::query(concat!(
            "SELECT ",
            gate_columns!(),
            ", NULL::text AS title, '[]'::json AS working, g.decision_schema, r.run, r.run_version, r.now, r.leased, r.is_patched, r.state
             FROM tidegate.gate($1) g, tidegate.sight(g.run_id, $3) r WHERE g.tenant = $2"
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
        right: &Right,
        mut gate: GateVisit,
        mut sight: Option<Sight>,
        mut decision: Value,
        by: &Person,
    ) -> Result<RunId, Error> {
        self.check_right(right, &gate, &decision).await?;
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
            self.check_right(right, &gate, &decision).await?;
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
