//! Starting a backtest.

use serde_json::{Value, json};

use crate::{
    client::handle::Client,
    machine::hint::Hint,
    model::{
        budget::Budget,
        error::Error,
        graph::Graph,
        limits::check_label,
        sandbox::{BACKTEST, PRIVATE, SHARED, SandboxTerms},
    },
    store::start::{RunRequest, Submitted, start_one},
};

impl Client {
    /// The graph of `workflow` at `version`, or at the one that a new run would take.
    pub async fn manifest(&self, workflow: &str, version: Option<i32>) -> Result<Graph, Error> {
        Ok(self.catalog.find(workflow, version).await?.graph.clone())
    }

    /// Starts a run of [`BACKTEST`], whose family is sandboxed. If it `is_private`, only a worker for that one run takes its steps.
    #[doc(hidden)]
    pub async fn start_sandbox(
        &self,
        input: Value,
        terms: &SandboxTerms,
        budget: Budget,
        idempotency_key: Option<String>,
        is_private: bool,
    ) -> Result<Submitted, Error> {
        budget.check("budget")?;
        idempotency_key.iter().try_for_each(|key| check_label("idempotency_key", key))?;
        let (version, mut context) = (self.manifest(BACKTEST, None).await?.version, json!(terms));
        self.db.limits().admit_input("change", &mut context)?;
        let request = RunRequest {
            input_checked: true,
            project: Some("backtest".to_owned()),
            priority: Some(if is_private { PRIVATE } else { SHARED }),
            budget: Some(budget),
            context: Some(context),
            idempotency_key,
            ..RunRequest::new(&self.tenant, BACKTEST, version, input)
        };
        let mut tx = self.pool().begin().await?;
        let submitted = start_one(&mut tx, request).await?;
        if submitted.created {
            let detail = json!({ "workflow": terms.workflow, "safe": terms.safe, "budget": budget });
            self.record_by(&mut *tx, &self.actor.name, "backtest.start", Some(submitted.id), detail).await?;
        }
        tx.commit().await?;
        self.db.hints().announce([Hint::Jobs]);
        Ok(submitted)
    }
}
