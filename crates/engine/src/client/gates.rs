//! Reading and deciding gates.

use chrono::{DateTime, Utc};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::{
    catalog::checks::{About, Question},
    client::{
        handle::Client,
        keys::{ApiKey, Role},
    },
    machine::transition::Transition,
    model::{
        budget::BUDGET_GATE,
        error::Error,
        ids::{GateId, KeyId, RunId},
        json::canonical,
        limits::check_label,
        people::{Approval, FourEyes, Person},
        status::GateStatus,
    },
    store::unlocked::try_transition,
};

/// Begins the `decided_by` of a decision that no person looked at.
const AUTOMATIC: &str = "automatic (";

/// One visit of a run to a gate.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema, sqlx::FromRow)]
#[non_exhaustive]
pub struct GateVisit {
    /// What a decision is addressed to.
    pub id: GateId,
    /// The gate's name in the graph.
    pub name: String,
    /// The run that waits.
    pub run_id: RunId,
    /// Its workflow.
    pub workflow: String,
    /// The workflow's version.
    pub version: i32,
    /// The title of its run.
    pub title: Option<String>,
    /// What to show whoever decides.
    pub payload: Value,
    /// The JSON Schema of a decision.
    pub decision_schema: Option<Value>,
    /// Where it stands.
    pub status: GateStatus,
    /// The groups that may decide, beside admins. With none, any reviewer may.
    pub groups: Vec<String>,
    /// When the run arrived.
    pub opened_at: DateTime<Utc>,
    /// When it expires.
    pub deadline_at: Option<DateTime<Utc>>,
    /// The decision, once there is one.
    pub decision: Option<Value>,
    /// Who decided.
    pub decided_by: Option<String>,
    /// Their key, if they had one.
    pub decided_by_key: Option<KeyId>,
    /// When they decided.
    pub decided_at: Option<DateTime<Utc>>,
    /// The last decision that was taken and then refused by the workflow's code, which opened the gate again.
    #[sqlx(json(nullable))]
    pub refusal: Option<Refusal>,
    /// What it asks beyond one reviewer's word.
    #[sqlx(json(nullable))]
    pub four_eyes: Option<FourEyes>,
    /// Those given under `four_eyes`, the latest last.
    #[sqlx(json)]
    pub approvals: Vec<Approval>,
    /// The submitters, where they may not approve.
    #[sqlx(json)]
    pub barred: Vec<Person>,
    /// Who has [said](Client::work_on) that they are working on it.
    #[sqlx(json)]
    pub working: Vec<Person>,
}

/// A decision that a workflow's code refused after it was taken.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Refusal {
    /// The decision.
    pub decision: Value,
    /// Who took it.
    pub decided_by: String,
    /// What is wrong with it.
    pub reason: String,
}

impl GateVisit {
    /// Whether its decision was taken with no person looking: [automatically](Client::decide_automatically), or by its deadline.
    pub fn is_automatic(&self) -> bool {
        self.decided_by.as_ref().is_some_and(|by| self.status == GateStatus::Expired || by.starts_with(AUTOMATIC))
    }

    /// A run that was moved since this was read may take decisions of another type.
    pub(super) fn decide_in(&self, run: &mut Transition, decision: &Value, by: &Person, is_checked: bool) -> bool {
        let is_taken = run.run.version == self.version && run.decide(self.id, decision, &by.name, is_checked);
        run.sign(self.id, by.key.filter(|_| is_taken));
        is_taken
    }
}

/// Selects the columns of [`GateVisit`] from `g`.
macro_rules! gate_select {
    () => {
        "SELECT g.id, g.name, g.run_id, r.workflow, r.version, g.payload, g.status, g.groups, g.opened_at,
                g.deadline_at, g.decision, g.decided_by, g.refusal,
                (SELECT title FROM tidegate.captions WHERE run_id = g.run_id),
                g.decided_by_key, g.four_eyes, g.approvals,
                CASE WHEN g.four_eyes ->> 'not_by_submitter' = 'true' THEN tidegate.submitters(g.root_id) ELSE '[]' END AS barred,
                (SELECT coalesce(json_agg(json_build_object('name', (SELECT name FROM tidegate.api_keys WHERE id = key_id), 'key', key_id)
                                          ORDER BY key_id), '[]')
                 FROM tidegate.working WHERE gate_id = g.id AND g.closed_at IS NULL AND until > tidegate.now()) AS working,
                CASE WHEN g.decision IS NOT NULL THEN g.closed_at END AS decided_at,
                coalesce(g.decision_schema, (SELECT node -> 'decision_schema' FROM tidegate.workflows w, json_array_elements(w.graph -> 'nodes') node
                 WHERE (w.name, w.version) = (r.workflow, r.version) AND node ->> 'name' = g.name)) AS decision_schema
         FROM tidegate.gates g, LATERAL (SELECT id, workflow, version, ancestors FROM tidegate.runs WHERE id = g.run_id OFFSET 0) r"
    };
}
pub(super) use gate_select;

impl Client {
    /// One visit, open or decided.
    #[crate::model::compiled_once]
    pub async fn gate(&self, id: GateId) -> Result<GateVisit, Error> {
        let query = sqlx::query_as(concat!(gate_select!(), " WHERE g.id = $1 AND g.tenant = $2"));
        let mut line = self.db.lines().take().await?;
        let gate = query.bind(id).bind(&self.tenant).fetch_optional(&mut *line).await?;
        self.db.lines().keep(line);
        gate.ok_or_else(|| Error::NotFound(format!("there is no gate {id}; list the open gates for their ids")))
    }

    /// Every visit of `run` to a gate, in order.
    #[crate::model::compiled_once]
    pub async fn gates_of(&self, run: RunId) -> Result<Vec<GateVisit>, Error> {
        self.position(run).await?;
        let query =
            sqlx::query_as(concat!(gate_select!(), " WHERE g.run_id = $1 ORDER BY g.step_id, g.opened_at, g.place"));
        Ok(query.bind(run).fetch_all(self.pool()).await?)
    }

    /// Records `decision` and wakes the run, whose id it returns. The caller has the database, and so
    /// is not held to the gate's groups. Where the gate has a [quorum](crate::GateTerms::quorum), it stays open until that is met.
    ///
    /// The same decision again succeeds without effect. Another one is an [`Error::Conflict`]. An
    /// invalid one is an [`Error::Invalid`], and the gate stays open.
    pub async fn decide(&self, id: GateId, decision: Value, decided_by: &str) -> Result<RunId, Error> {
        check_label("decided_by", decided_by)?;
        self.decide_visit(self.gate(id).await?, decision, &self.person(decided_by)).await
    }

    /// Like [`decide`](Self::decide), for a program that decides without reading. It is recorded as by `automatic (by)`.
    ///
    /// A budget's gate, and a visit that [needs a person](crate::Workflow::needs_person), stay open: the
    /// [`Error::Forbidden`] says why.
    pub async fn decide_automatically(&self, id: GateId, decision: Value, by: &str) -> Result<RunId, Error> {
        let (gate, by) = (self.gate(id).await?, format!("{AUTOMATIC}{by})"));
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
            None => self.decide_visit(gate, decision, &Person::named(&by)).await,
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
        let gate = self.gate(id).await?;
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
        self.decide_visit(gate, decision, &key.person()).await
    }

    #[crate::model::compiled_once]
    async fn decide_visit(&self, mut gate: GateVisit, mut decision: Value, by: &Person) -> Result<RunId, Error> {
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
                None => self.take(&gate, &decision, by, is_checked).await?,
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
    async fn take(&self, gate: &GateVisit, decision: &Value, by: &Person, is_checked: bool) -> Result<bool, Error> {
        let decide = |run: &mut Transition| gate.decide_in(run, decision, by, is_checked);
        if try_transition(&self.db, gate.run_id, decide).await? {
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
