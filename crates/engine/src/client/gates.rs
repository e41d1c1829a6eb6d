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
        page::{Page, parse_cursor},
    },
    machine::transition::Transition,
    model::{
        budget::BUDGET_GATE,
        error::Error,
        ids::{GateId, RunId},
        json::canonical,
        limits::check_label,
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
    /// When they decided.
    pub decided_at: Option<DateTime<Utc>>,
    /// The last decision that was taken and then refused by the workflow's code, which opened the gate again.
    #[sqlx(json(nullable))]
    pub refusal: Option<Refusal>,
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
}

/// Selects the columns of [`GateVisit`] from `g`.
macro_rules! gate_select {
    () => {
        "SELECT g.id, g.name, g.run_id, r.workflow, r.version, g.payload, g.status, g.groups, g.opened_at,
                g.deadline_at, g.decision, g.decided_by, g.refusal,
                CASE WHEN g.decision IS NOT NULL THEN g.closed_at END AS decided_at,
                coalesce(g.decision_schema, (SELECT node -> 'decision_schema' FROM tidegate.workflows w, json_array_elements(w.graph -> 'nodes') node
                 WHERE (w.name, w.version) = (r.workflow, r.version) AND node ->> 'name' = g.name)) AS decision_schema
         FROM tidegate.gates g, LATERAL (SELECT id, workflow, version, ancestors FROM tidegate.runs WHERE id = g.run_id OFFSET 0) r"
    };
}
pub(super) use gate_select;

impl Client {
    /// One visit, open or decided.
    pub async fn gate(&self, id: GateId) -> Result<GateVisit, Error> {
        let query = sqlx::query_as(concat!(gate_select!(), " WHERE g.id = $1 AND g.tenant = $2"));
        let mut line = self.db.lines().take().await?;
        let gate = query.bind(id).bind(&self.tenant).fetch_optional(&mut *line).await?;
        self.db.lines().keep(line);
        gate.ok_or_else(|| Error::NotFound(format!("there is no gate {id}; list the open gates for their ids")))
    }

    /// The open gates, oldest first.
    pub async fn open_gates(&self, cursor: Option<&str>, limit: u32) -> Result<Page<GateVisit>, Error> {
        let gates = sqlx::query_as(concat!(
            gate_select!(),
            " WHERE g.tenant = $1 AND g.closed_at IS NULL
                AND g.id > coalesce($2, '00000000-0000-0000-0000-000000000000'::uuid) ORDER BY g.id LIMIT $3"
        ))
        .bind(&self.tenant)
        .bind(parse_cursor::<GateId>(cursor)?)
        .bind(Page::<GateVisit>::rows_for(limit)?)
        .fetch_all(self.pool())
        .await?;
        Ok(Page::cut(gates, limit, |gate: &GateVisit| gate.id.to_string()))
    }

    /// Every visit of `run` to a gate, in order.
    pub async fn gates_of(&self, run: RunId) -> Result<Vec<GateVisit>, Error> {
        self.position(run).await?;
        let query =
            sqlx::query_as(concat!(gate_select!(), " WHERE g.run_id = $1 ORDER BY g.step_id, g.opened_at, g.place"));
        Ok(query.bind(run).fetch_all(self.pool()).await?)
    }

    /// Records `decision` and wakes the run, whose id it returns. The caller has the database, and so
    /// is not held to the gate's groups.
    ///
    /// The same decision again succeeds without effect. Another one is an [`Error::Conflict`]. An
    /// invalid one is an [`Error::Invalid`], and the gate stays open.
    pub async fn decide(&self, id: GateId, decision: Value, decided_by: &str) -> Result<RunId, Error> {
        check_label("decided_by", decided_by)?;
        self.decide_visit(self.gate(id).await?, decision, decided_by).await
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
        } else {
            self.catalog.for_run(&gate.workflow, gate.version).await?.needs_person(&gate.name, &gate.payload).await?
        };
        match objection.filter(|_| gate.status == GateStatus::Open) {
            Some(why) => Err(Error::Forbidden(format!("`{}` needs a person: {why}", gate.name))),
            None => self.decide_visit(gate, decision, &by).await,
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
        if key.role != Role::Admin
            && !gate.groups.is_empty()
            && !gate.groups.iter().any(|group| key.groups.contains(group))
        {
            return Err(Error::Forbidden(format!(
                "gate {id} is for {}, and this key is in no such group; use one made with `tidegate keys create --group`",
                gate.groups.join(" or ")
            )));
        }
        if key.role != Role::Admin && gate.name == BUDGET_GATE && decision["action"] == "raise" {
            if gate.payload["scope"] == "tenant" {
                return Err(Error::Forbidden(
                    "only an admin raises a tenant's budget; ask one, or end the run".to_owned(),
                ));
            }
            if !budget_groups.iter().any(|group| key.groups.contains(group)) {
                let who = "only an admin, or a key in a group that `server.budget_groups` names, raises a run's budget";
                return Err(Error::Forbidden(format!("{who}; ask one, or end the run")));
            }
        }
        self.decide_visit(gate, decision, &key.name).await
    }

    async fn decide_visit(&self, mut gate: GateVisit, mut decision: Value, decided_by: &str) -> Result<RunId, Error> {
        self.db.limits().admit_input("decision", &mut decision)?;
        let (id, run) = (gate.id, gate.run_id);
        while gate.status == GateStatus::Open {
            if gate.name == BUDGET_GATE {
                if self.decide_budget(&gate, &decision, decided_by).await? {
                    return Ok(run);
                }
                gate = self.gate(id).await?;
                break;
            }
            let is_checked = self.check_decision(&gate, &decision).await?;
            // A run that was moved meanwhile may take decisions of another type.
            let decide = |run: &mut Transition| {
                run.run.version == gate.version && run.decide(id, &decision, decided_by, is_checked)
            };
            if try_transition(&self.db, run, decide).await? {
                return Ok(run);
            }
            let (mut families, _) = self.lock(run).await?;
            let is_taken = families.apply(run, decide) == Some(true);
            families.commit(&self.db).await?;
            if is_taken {
                return Ok(run);
            }
            let checked_version = gate.version;
            gate = self.gate(id).await?;
            if gate.version == checked_version {
                break;
            }
        }
        let how = match (gate.status, gate.decided_by.zip(gate.decided_at)) {
            (GateStatus::Decided, _) if gate.decision.as_ref().map(canonical) == Some(canonical(&decision)) => {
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
