//! A run's whole history in one document.

use schemars::JsonSchema;
use serde::Serialize;

use crate::{
    client::{
        deliveries::{Delivery, DeliveryFilter},
        events::Event,
        gates::GateVisit,
        handle::{Client, no_such_run},
        ledger::Call,
        page::Page,
        runs::Run,
        steps::Step,
    },
    model::{error::Error, ids::RunId},
};

/// All that is known of one run. A child has a trace of its own, and its step names it.
#[derive(Debug, Clone, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Trace {
    /// The run.
    pub run: Run,
    /// Its steps, with their attempts.
    pub steps: Vec<Step>,
    /// Its visits to gates, with their decisions.
    pub gates: Vec<GateVisit>,
    /// Its events, but for streamed tokens.
    pub events: Vec<Event>,
    /// Its calls to models and other paid services.
    pub calls: Vec<Call>,
    /// The notices and exports that it gave rise to, newest first.
    pub deliveries: Vec<Delivery>,
}

impl Client {
    /// The trace of `run`. If the run is moving, the other parts may be newer than the run itself.
    #[crate::model::compiled_once]
    pub async fn trace(&self, run: RunId) -> Result<Trace, Error> {
        let deliveries = |cursor, limit| async move {
            self.deliveries(&DeliveryFilter { run: Some(run), cursor, limit: Some(limit), ..Default::default() }).await
        };
        Ok(Trace {
            run: self.run(run).await?,
            events: self.events_but_tokens(run).await?,
            steps: self.all_steps(run).await?,
            gates: self.gates_of(run).await?,
            calls: self.all_calls(run).await?,
            deliveries: Page::all(deliveries).await?,
        })
    }

    /// The run at the top of `run`'s family: itself, unless it is a child.
    pub async fn root_of(&self, run: RunId) -> Result<RunId, Error> {
        let root = sqlx::query_scalar("SELECT root_id FROM tidegate.position_of($1, $2)");
        root.bind(run).bind(&self.tenant).fetch_optional(self.pool()).await?.ok_or_else(|| no_such_run(run))
    }
}
