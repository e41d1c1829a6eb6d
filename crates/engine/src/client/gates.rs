//! Reading and deciding gates.

use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{check_label, parse_cursor};
use crate::{
    Client, Error, GateId, Page, RunId,
    hints::Hint,
    json::canonical,
    store::{self, rows::Writes, write},
    transition::Transition,
    workflow::Question,
};

/// One visit of a run to a gate.
#[derive(Debug, Clone, Serialize, Deserialize, sqlx::FromRow)]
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
    /// When the run arrived.
    pub opened_at: DateTime<Utc>,
    /// The decision, once there is one.
    pub decision: Option<Value>,
    /// Who decided.
    pub decided_by: Option<String>,
    /// When they decided.
    pub decided_at: Option<DateTime<Utc>>,
}

/// Selects the columns of [`GateVisit`] from `g`.
macro_rules! gate_select {
    () => {
        "SELECT g.id, g.name, g.run_id, r.workflow, r.version, g.payload, g.opened_at, g.decision, g.decided_by,
                CASE WHEN g.decision IS NOT NULL THEN g.closed_at END AS decided_at,
                (SELECT node -> 'decision_schema' FROM tidegate.workflows w, json_array_elements(w.graph -> 'nodes') node
                 WHERE (w.name, w.version) = (r.workflow, r.version) AND node ->> 'name' = g.name) AS decision_schema
         FROM tidegate.gates g JOIN tidegate.runs r ON r.id = g.run_id"
    };
}
pub(super) use gate_select;

impl Client {
    /// One visit, open or decided.
    pub async fn gate(&self, id: GateId) -> Result<GateVisit, Error> {
        let query = sqlx::query_as(concat!(gate_select!(), " WHERE g.id = $1 AND g.tenant = $2"));
        let gate = query.bind(id).bind(&self.tenant).fetch_optional(self.pool()).await?;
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
        let query = sqlx::query_as(concat!(gate_select!(), " WHERE g.run_id = $1 ORDER BY g.step_id"));
        Ok(query.bind(run).fetch_all(self.pool()).await?)
    }

    /// Records `decision` and wakes the run, whose id it returns.
    ///
    /// The same decision again succeeds without effect. Another one is an [`Error::Conflict`]. An
    /// invalid one is an [`Error::Invalid`], and the gate stays open.
    pub async fn decide(&self, id: GateId, mut decision: Value, decided_by: &str) -> Result<RunId, Error> {
        check_label("decided_by", decided_by)?;
        self.engine.limits().admit_input("decision", &mut decision)?;
        let mut gate = self.gate(id).await?;
        if gate.decision.is_none() {
            self.check_decision(&gate, &decision).await?;
            if self.record_decision(&gate, &decision, decided_by).await? {
                return Ok(gate.run_id);
            }
            gate = self.gate(id).await?;
        }
        if gate.decision.as_ref().map(canonical) == Some(canonical(&decision)) {
            return Ok(gate.run_id);
        }
        Err(Error::Conflict(match gate.decided_by.zip(gate.decided_at) {
            Some((who, when)) => format!(
                "{who} already decided gate {id} otherwise, at {}; see where run {} stands now",
                when.format("%F %T UTC"),
                gate.run_id
            ),
            None => format!("gate {id} is closed; see where run {} stands now", gate.run_id),
        }))
    }

    async fn check_decision(&self, gate: &GateVisit, decision: &Value) -> Result<(), Error> {
        let definition = self.engine.definition(&gate.workflow, gate.version);
        let check = definition.and_then(|definition| definition.handlers.get(gate.name.as_str())?.check.as_ref());
        let check = check.ok_or_else(|| {
            Error::Conflict(format!(
                "this program does not hold the gate `{}` of `{}` version {}, so it cannot check the decision; \
                 decide through one that does",
                gate.name, gate.workflow, gate.version
            ))
        })?;
        let (pool, tenant) = (self.pool().clone(), self.tenant.clone());
        check(Question { pool, tenant, value: decision.clone(), payload: gate.payload.clone() }).await
    }

    /// Returns false if the gate was closed in the meantime.
    async fn record_decision(&self, gate: &GateVisit, decision: &Value, decided_by: &str) -> Result<bool, Error> {
        let mut tx = store::begin(self.pool()).await?;
        let mut locked = write::lock_runs(&mut tx, &[gate.run_id]).await?;
        let opened_by: Option<i32> = sqlx::query_scalar(
            "UPDATE tidegate.gates SET decision = $2::json, decided_by = $3, closed_at = $4
             WHERE id = $1 AND closed_at IS NULL RETURNING step_id",
        )
        .bind(gate.id)
        .bind(write::text(decision)?)
        .bind(decided_by)
        .bind(locked.now)
        .fetch_optional(&mut *tx)
        .await?;
        let Some((opened_by, run)) = opened_by.zip(locked.runs.get_mut(&gate.run_id)) else {
            return Ok(false);
        };
        let mut writes = Writes::default();
        Transition { run, writes: &mut writes, limits: self.engine.limits(), now: locked.now }
            .decide(gate.id, &gate.name, opened_by, decision, decided_by);
        write::store(&mut tx, &locked, &writes).await?;
        tx.commit().await?;
        self.engine.hints().announce([Hint::Jobs, Hint::Run(gate.run_id)]);
        Ok(true)
    }
}
