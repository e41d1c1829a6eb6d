//! Messages from outside to a run.

use serde_json::{Value, json};

use super::{check_label, control::has_ended};
use crate::{
    Client, Error, NodeKind, RunId,
    json::{canonical, require_shape},
    store::write::text,
    workflow::Question,
};

impl Client {
    /// Sends the signal `name`. It is kept until the run waits for it, and each wait takes one, oldest first.
    ///
    /// Sending again with the same `idempotency_key` changes nothing.
    pub async fn signal(
        &self,
        run: RunId,
        name: &str,
        mut payload: Value,
        idempotency_key: Option<&str>,
        by: &str,
    ) -> Result<(), Error> {
        check_label("by", by)?;
        idempotency_key.iter().try_for_each(|key| check_label("idempotency_key", key))?;
        self.engine.limits().admit_input("payload", &mut payload)?;
        let (mut families, row) = self.lock(run).await?;

        let definition = self.engine.definition_for(&row.workflow, row.version)?;
        let signals = || definition.graph.nodes.iter().filter(|node| node.kind == NodeKind::Signal);
        let found = signals()
            .find(|node| node.name == name)
            .and_then(|node| Some((node, definition.handlers.get(name)?.check.as_ref()?)));
        let (node, check) = found.ok_or_else(|| {
            let names = signals().map(|node| node.name).collect::<Vec<_>>().join(", ");
            let known = if names.is_empty() { "it takes none".to_owned() } else { format!("use one of: {names}") };
            Error::invalid("signal", format!("`{}` has no signal {name:?}; {known}", row.workflow))
        })?;
        require_shape("payload", node.payload_schema.as_ref(), &payload)?;
        check(Question::about(self, payload.clone())).await?;

        let earlier =
            sqlx::query_as("SELECT name, payload FROM tidegate.signals WHERE run_id = $1 AND idempotency_key = $2");
        let earlier: Option<(String, Value)> =
            earlier.bind(run).bind(idempotency_key).fetch_optional(&mut *families.store.tx).await?;
        match (earlier, has_ended(&row, "signalled")) {
            (Some(earlier), _) if earlier.0 == name && canonical(&earlier.1) == canonical(&payload) => return Ok(()),
            (Some(_), _) => {
                return Err(Error::Conflict(
                    "this idempotency key sent a different signal; repeat that one, or use a new key".to_owned(),
                ));
            }
            (None, Some(refusal)) => return Err(Error::Conflict(format!("run {run} {refusal}"))),
            (None, None) => {}
        }
        let id = families.apply(run, |run| run.receive_signal(name, by));
        sqlx::query("INSERT INTO tidegate.signals (run_id, id, name, payload, idempotency_key) VALUES ($1, $2, $3, $4::json, $5)")
            .bind(run)
            .bind(id)
            .bind(name)
            .bind(text(&payload)?)
            .bind(idempotency_key)
            .execute(&mut *families.store.tx)
            .await?;
        self.record_by(&mut *families.store.tx, by, "run.signal", Some(run), json!({ "name": name })).await?;
        families.commit(&self.engine).await
    }
}
