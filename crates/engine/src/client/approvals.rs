//! Four eyes: an approval that the submitter may not give, or that waits for others.

use serde_json::{Value, json};
use sqlx::types::Json;

use crate::{
    client::{gates::GateVisit, handle::Client},
    model::{
        error::Error,
        people::{Approval, FourEyes, Person},
    },
    store::write::text,
};

impl Client {
    /// Records an approval, and decides the gate if that meets its quorum. Returns false if the gate was closed,
    /// or its run moved, in the meantime.
    pub(super) async fn approve(
        &self,
        gate: &GateVisit,
        rule: &FourEyes,
        decision: &Value,
        by: &Person,
        is_checked: bool,
    ) -> Result<bool, Error> {
        if gate.barred.iter().any(|submitter| submitter.is(by)) {
            return Err(Error::Forbidden(format!(
                "{} submitted this run, and so may not approve it; ask another reviewer",
                by.name
            )));
        }
        let (mut families, run) = self.lock(gate.run_id).await?;
        let is_open = run.version == gate.version && families.apply(run.id, |run| run.awaits(gate.id)) == Some(true);
        if is_open {
            let read = sqlx::query_scalar("SELECT approvals FROM tidegate.gates WHERE id = $1").bind(gate.id);
            let Json(mut approvals): Json<Vec<Approval>> = read.fetch_one(&mut *families.store.tx).await?;
            Approval { by: by.clone(), decision: decision.clone(), at: families.now, counts: true }
                .join(&mut approvals);
            let write = sqlx::query("UPDATE tidegate.gates SET approvals = $2::json WHERE id = $1");
            write.bind(gate.id).bind(text(&approvals)?).execute(&mut *families.store.tx).await?;
            if let Some(agreed) = Approval::agreed(&approvals, rule.quorum) {
                // The workflow's code has not seen the notes together.
                families.apply(run.id, |run| gate.decide_in(run, &agreed, by, is_checked && agreed == *decision));
            } else {
                let (author, detail) =
                    (Self { actor: by.clone(), ..self.clone() }, json!({ "gate_id": gate.id, "gate": gate.name }));
                author.record_by(&mut *families.store.tx, &by.name, "gate.approve", Some(run.id), detail).await?;
            }
        }
        families.commit(&self.db).await?;
        Ok(is_open)
    }
}
