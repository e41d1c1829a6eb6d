//! Reading and deciding gates.

use chrono::{DateTime, Utc};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::{
    client::handle::Client,
    machine::{
        rows::{GateRow, RunRow},
        transition::Transition,
    },
    model::{
        error::Error,
        ids::{GateId, KeyId, RunId},
        people::{Approval, FourEyes, Person},
        status::GateStatus,
    },
};

pub(super) const AUTOMATIC: &str = "automatic (";

/// One visit of a run to a gate.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema, tidegate_derive::FromRow)]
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

    /// As it was opened, without what only a reader needs.
    pub(super) fn opened(gate: GateRow, run: &RunRow) -> Self {
        let GateRow { id, run_id, name, payload, decision_schema, groups, four_eyes, opened_at, deadline_at, .. } =
            gate;
        Self {
            id,
            name,
            run_id,
            workflow: run.workflow.clone(),
            version: run.version,
            title: None,
            payload,
            decision_schema,
            status: GateStatus::Open,
            groups,
            opened_at,
            deadline_at,
            decision: None,
            decided_by: None,
            decided_by_key: None,
            decided_at: None,
            refusal: None,
            four_eyes,
            approvals: Vec::new(),
            barred: Vec::new(),
            working: Vec::new(),
        }
    }

    /// A run that was moved since this was read may take decisions of another type.
    pub(super) fn decide_in(&self, run: &mut Transition, decision: &Value, by: &Person, is_checked: bool) -> bool {
        let is_taken = run.run.version == self.version && run.decide(self.id, decision, &by.name, is_checked);
        run.sign(self.id, by.key.filter(|_| is_taken));
        is_taken
    }
}

/// The columns of [`GateVisit`] that a decision needs, from the gate `g` and its run `r`.
macro_rules! gate_columns {
    () => {
        "g.id, g.name, g.run_id, r.workflow, r.version, g.payload, g.status, g.groups, g.opened_at, g.deadline_at,
         g.decision, g.decided_by, g.decided_by_key, CASE WHEN g.decision IS NOT NULL THEN g.closed_at END AS decided_at,
         g.refusal, g.four_eyes, g.approvals,
         CASE WHEN g.four_eyes ->> 'not_by_submitter' = 'true' THEN tidegate.submitters(g.root_id) ELSE '[]' END AS barred"
    };
}
pub(super) use gate_columns;

/// Selects all columns of [`GateVisit`] from `g`.
macro_rules! gate_select {
    () => {
        concat!(
            "SELECT ",
            $crate::client::gates::gate_columns!(),
            ", (SELECT title FROM tidegate.captions WHERE run_id = g.run_id),
               (SELECT coalesce(json_agg(json_build_object('name', (SELECT name FROM tidegate.api_keys WHERE id = key_id), 'key', key_id)
                                         ORDER BY key_id), '[]')
                FROM tidegate.working WHERE gate_id = g.id AND g.closed_at IS NULL AND until > tidegate.now()) AS working,
               coalesce(g.decision_schema, tidegate.decision_schema(r.workflow, r.version, g.name)) AS decision_schema
             FROM tidegate.gates g, LATERAL (SELECT id, workflow, version, ancestors FROM tidegate.runs WHERE id = g.run_id OFFSET 0) r"
        )
    };
}
pub(super) use gate_select;

impl Client {
    /// One visit, open or decided.
    #[crate::model::compiled_once]
    pub async fn gate(&self, id: GateId) -> Result<GateVisit, Error> {
        let query = sqlx::query_as(concat!(gate_select!(), " WHERE g.id = $1 AND g.tenant = $2"));
        query.bind(id).bind(&self.tenant).fetch_optional(self.pool()).await?.ok_or_else(|| no_such_gate(id))
    }

    /// Every visit of `run` to a gate, in order.
    #[crate::model::compiled_once]
    pub async fn gates_of(&self, run: RunId) -> Result<Vec<GateVisit>, Error> {
        self.position(run).await?;
        let query =
            sqlx::query_as(concat!(gate_select!(), " WHERE g.run_id = $1 ORDER BY g.step_id, g.opened_at, g.place"));
        Ok(query.bind(run).fetch_all(self.pool()).await?)
    }
}

pub(super) fn no_such_gate(id: GateId) -> Error {
    Error::NotFound(format!("there is no gate {id}; list the open gates for their ids"))
}
