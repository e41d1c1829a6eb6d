//! Messages from outside to a run.

use serde_json::{Value, json};

use crate::{
    catalog::checks::{About, Question},
    client::{control::has_ended, handle::Client, runs::Run},
    model::{error::Error, graph::NodeKind, ids::RunId, json::canonical, limits::check_label},
    store::write::text,
};

impl Client {
    /// Sends the signal `name`. It is kept until the run waits for it, and each wait takes one, oldest first.
    ///
    /// Sending again with the same `idempotency_key` changes nothing.
    #[crate::model::compiled_once]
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
        self.db.limits().admit_input("payload", &mut payload)?;
        let Run { workflow, version, .. } = self.run(run).await?;
        let known = self.catalog.for_run(&workflow, version).await?;
        let signals = known.graph.nodes.iter().filter(|node| node.kind == NodeKind::Signal);
        let names = Vec::from_iter(signals.map(|node| node.name.as_str()));
        if !names.contains(&name) {
            let known =
                if names.is_empty() { "it takes none".to_owned() } else { format!("use one of: {}", names.join(", ")) };
            return Err(Error::invalid("signal", format!("`{workflow}` has no signal {name:?}; {known}")));
        }
        known
            .check(Question::new(&self.db, &self.tenant, About::Signal(name.to_owned()), payload.clone()), None)
            .await?;

        let (mut families, row) = self.lock(run).await?;
        if ![version, known.graph.version].contains(&row.version) {
            return Err(Error::Conflict(format!(
                "run {run} has just been moved to another version; send the signal again"
            )));
        }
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
        families.commit(&self.db).await
    }
}
