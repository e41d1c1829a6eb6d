//! The open gates: whose they are, and who is working on them.

use std::time::Duration;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use sqlx::{Postgres, QueryBuilder};

use crate::{
    client::{
        gates::{GateVisit, gate_select},
        handle::Client,
        keys::{ApiKey, Role},
        page::{Page, parse_cursor},
    },
    model::{error::Error, ids::GateId, json},
    store::connection::read_with_own_plan,
};

/// How long somebody counts as working on a gate after they last said so.
pub const WORKING_LIFETIME: Duration = Duration::from_secs(180);

/// Which open gates to list. As a query string, it is that of `GET /v1/gates`.
#[derive(Debug, Clone, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct GateFilter {
    /// Only those that wait for the caller: they may approve, and have not.
    pub mine: bool,
    /// Only those of this workflow.
    pub workflow: Option<String>,
    /// Only those with this name.
    pub name: Option<String>,
    /// The `next` of the page before.
    pub cursor: Option<String>,
    /// The size of the page; 50 by default.
    pub limit: Option<u32>,
}

/// How many visits to one gate are open.
#[derive(Debug, Clone, Serialize, JsonSchema, tidegate_derive::FromRow)]
#[non_exhaustive]
pub struct GateCount {
    /// The workflow.
    pub workflow: String,
    /// The gate's name.
    pub name: String,
    /// How many.
    pub open: i64,
}

/// Whose inbox it is, and the groups that may raise a run's budget.
type Reader<'a> = Option<(&'a ApiKey, &'a [String])>;

impl Client {
    /// The open gates, oldest first.
    pub async fn open_gates(&self, cursor: Option<&str>, limit: u32) -> Result<Page<GateVisit>, Error> {
        let filter = GateFilter { cursor: cursor.map(str::to_owned), limit: Some(limit), ..GateFilter::default() };
        self.list_gates(&filter, None).await
    }

    /// Those of the [open gates](Self::open_gates) that match, for one who [decides as](Self::decide_as) `key`.
    pub async fn inbox(
        &self,
        filter: &GateFilter,
        key: &ApiKey,
        budget_groups: &[String],
    ) -> Result<Page<GateVisit>, Error> {
        self.list_gates(filter, Some((key, budget_groups))).await
    }

    /// The whole [`inbox`](Self::inbox), counted by workflow and name.
    pub async fn count_inbox(
        &self,
        filter: &GateFilter,
        key: &ApiKey,
        budget_groups: &[String],
    ) -> Result<Vec<GateCount>, Error> {
        let select =
            "SELECT r.workflow, g.name, count(*) AS open FROM tidegate.gates g JOIN tidegate.runs r ON r.id = g.run_id";
        let mut query = self.open_gates_in(select, filter, Some((key, budget_groups)));
        read_with_own_plan(self.pool(), query.push(" GROUP BY 1, 2 ORDER BY 1, 2").build_query_as()).await
    }

    /// Shows others for [`WORKING_LIFETIME`] that the holder of `key` is working on a gate, or stops showing it.
    pub async fn work_on(&self, id: GateId, key: &ApiKey, is_working: bool) -> Result<(), Error> {
        self.gate(id).await?;
        let put = sqlx::query(
            "INSERT INTO tidegate.working VALUES ($1, $2, tidegate.now() + $3) ON CONFLICT (gate_id, key_id) DO UPDATE SET until = excluded.until",
        );
        let lifetime = if is_working { WORKING_LIFETIME } else { Duration::ZERO };
        put.bind(id).bind(key.id).bind(lifetime).execute(self.pool()).await?;
        Ok(())
    }

    async fn list_gates(&self, filter: &GateFilter, reader: Reader<'_>) -> Result<Page<GateVisit>, Error> {
        let (mut query, limit) = (self.open_gates_in(gate_select!(), filter, reader), filter.limit.unwrap_or(50));
        if let Some(after) = parse_cursor::<GateId>(filter.cursor.as_deref())? {
            query.push(" AND g.id > ").push_bind(after);
        }
        query.push(" ORDER BY g.id LIMIT ").push_bind(Page::<GateVisit>::rows_for(limit)?);
        let gates = read_with_own_plan(self.pool(), query.build_query_as()).await?;
        Ok(Page::cut(gates, limit, |gate: &GateVisit| gate.id.to_string()))
    }

    fn open_gates_in(&self, select: &'static str, filter: &GateFilter, reader: Reader) -> QueryBuilder<Postgres> {
        let mut query = QueryBuilder::new(select);
        query.push(" WHERE g.closed_at IS NULL AND g.tenant = ").push_bind(self.tenant.clone());
        for (condition, value) in [(" AND r.workflow = ", &filter.workflow), (" AND g.name = ", &filter.name)] {
            if let Some(value) = value {
                query.push(condition).push_bind(json::clean_text(value));
            }
        }
        let Some((key, budget_groups)) = reader.filter(|_| filter.mine) else { return query };
        query.push(" AND ").push_bind(key.role.covers(Role::Reviewer));
        if key.role != Role::Admin {
            query.push(" AND (g.groups = '{}' OR g.groups && ").push_bind(key.groups.clone());
            query.push(") AND (g.name <> 'over_budget' OR g.payload ->> 'scope' = 'run' AND ");
            query.push_bind(key.is_among(budget_groups)).push(")");
        }
        query.push(
            " AND (g.four_eyes IS NULL OR NOT EXISTS (SELECT FROM (
                  SELECT approval -> 'by' FROM json_array_elements(g.approvals) approval WHERE approval ->> 'counts' = 'true' AND g.refusal IS NULL
                  UNION ALL SELECT json_array_elements(tidegate.submitters(g.root_id)) WHERE g.four_eyes ->> 'not_by_submitter' = 'true'
              ) done (person) WHERE coalesce((person ->> 'key')::uuid = ",
        );
        query.push_bind(key.id).push(", person ->> 'name' = ").push_bind(key.name.clone()).push(")))");
        query
    }
}
