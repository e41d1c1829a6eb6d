//! What an operator can do to a run. Each takes `by`, the name that is recorded with it.

use serde_json::json;

use crate::{
    client::handle::Client,
    machine::{hint::Hint, message::Message, rows::RunRow},
    model::{error::Error, ids::RunId, limits::check_label, status::RunStatus},
    store::{spending::release_outdated_gates, threads},
};

impl Client {
    /// Ends the run and its descendants, stops their running steps and closes their gates. The
    /// failure hook does not run. Cancelling a cancelled run changes nothing.
    #[crate::model::compiled_once]
    pub async fn cancel(&self, run: RunId, by: &str) -> Result<(), Error> {
        let refusal = |run: &RunRow| has_ended(run, "cancelled").filter(|_| run.status != RunStatus::Cancelled);
        self.tell(run, by, "run.cancel", refusal, Message::Cancel { by: by.to_owned() }).await
    }

    /// Lets the running steps of the run and its descendants end, and starts no other. Decisions and
    /// signals are still taken, and deadlines still pass.
    pub async fn pause(&self, run: RunId, by: &str) -> Result<(), Error> {
        self.tell(
            run,
            by,
            "run.pause",
            |run| has_ended(run, "paused"),
            Message::SetPaused { paused: true, by: by.to_owned() },
        )
        .await
    }

    /// Undoes [`pause`](Self::pause), for the run and all its descendants.
    pub async fn resume(&self, run: RunId, by: &str) -> Result<(), Error> {
        self.tell(
            run,
            by,
            "run.resume",
            |run| has_ended(run, "resumed"),
            Message::SetPaused { paused: false, by: by.to_owned() },
        )
        .await
    }

    /// Takes up a failed run at the step that failed, with fresh attempts and deadlines and all that
    /// `once` recorded. In a fan-out, or at its join, every branch that did not succeed is taken up too.
    /// Of a run that has succeeded, it makes the deliveries of its result that are outstanding due now.
    #[crate::model::compiled_once]
    pub async fn retry(&self, run: RunId, by: &str) -> Result<(), Error> {
        let refusal = |run: &RunRow| match run.status {
            RunStatus::Failed if run.parent_id.is_none() => None,
            RunStatus::Failed => {
                Some(format!("is a child, and its parent has its result; retry or fork run {}", run.root_id))
            }
            status => {
                Some(format!("has not failed: it is {status}; only a failed run can be retried, but any can be forked"))
            }
        };
        check_label("by", by)?;
        match self.run(run).await?.status {
            RunStatus::Failed => self.upgrade(run).await?,
            RunStatus::Succeeded if self.retry_result(run, by).await? => return Ok(()),
            _ => {}
        }
        self.tell(run, by, "run.retry", refusal, Message::Retry { by: by.to_owned() }).await
    }

    /// Makes the steps of the run and its descendants that wait out a backoff, a provider's pause or a
    /// shared limit try again now. The pauses that they met end, for every run. A limit that is still full
    /// turns them away again.
    pub async fn wake(&self, run: RunId, by: &str) -> Result<(), Error> {
        check_label("by", by)?;
        let (mut families, row) = self.lock(run).await?;
        if let Some(refusal) = has_ended(&row, "woken") {
            return Err(Error::Conflict(format!("run {run} {refusal}")));
        }
        let wake = sqlx::query_scalar(
            "WITH woken AS (
                 UPDATE tidegate.jobs j SET run_at = least(run_at, tidegate.now()), woken_at = CASE WHEN blocked_on IS NOT NULL THEN now() END
                 FROM tidegate.runs r WHERE j.root_id = $1 AND r.id = j.run_id AND $2 = ANY(r.ancestors || r.id) AND worker_id IS NULL AND epoch > 0
                 RETURNING j.run_id, j.step_id, j.blocked_on
             ), released AS (
                 UPDATE tidegate.limits SET held_until = NULL WHERE held_until IS NOT NULL
                 AND key IN (SELECT key FROM tidegate.held_steps JOIN woken USING (run_id, step_id) UNION SELECT blocked_on FROM woken)
             )
             SELECT count(*) FROM woken",
        );
        let steps: i64 = wake.bind(row.root_id).bind(run).fetch_one(&mut *families.store.tx).await?;
        self.record_by(&mut *families.store.tx, by, "run.wake", Some(run), json!({ "steps": steps })).await?;
        families.commit(&self.db).await?;
        self.db.hints().announce([Hint::Jobs]);
        Ok(())
    }

    async fn tell(
        &self,
        id: RunId,
        by: &str,
        action: &str,
        refusal: impl FnOnce(&RunRow) -> Option<String>,
        message: Message,
    ) -> Result<(), Error> {
        check_label("by", by)?;
        let (mut families, run) = self.lock(id).await?;
        if let Some(refusal) = refusal(&run) {
            return Err(Error::Conflict(format!("run {id} {refusal}")));
        }
        if let (Message::Retry { .. }, Some(thread)) = (&message, &run.thread)
            && !threads::take_turn_back(&mut families.store.tx, &self.tenant, thread, id).await?
        {
            return Err(Error::Conflict(format!(
                "run {id} has lost its turn to another run of the thread {thread:?}; submit it again, or fork it"
            )));
        }
        self.record_by(&mut *families.store.tx, by, action, Some(id), json!({})).await?;
        let may_free_a_budget = run.parent_id.is_some() && matches!(message, Message::Cancel { .. });
        families.send(id, message);
        families.commit(&self.db).await?;
        if may_free_a_budget { release_outdated_gates(&self.db).await } else { Ok(()) }
    }
}

pub(super) fn has_ended(run: &RunRow, verb: &str) -> Option<String> {
    run.finished_at
        .map(|_| format!("has already ended as {}, so it cannot be {verb}; fork it to run it again", run.status))
}
