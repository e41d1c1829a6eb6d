//! Results that are recorded, so that the work behind them is not done again.

use serde::{Serialize, de::DeserializeOwned};
use serde_json::Value;

use crate::{
    model::{
        failure::{OrFatal, StepError, StepResult},
        json,
    },
    step::context::StepContext,
    store::{connection::outlast_outage, write::text},
};

const KEY_BYTES: usize = 1024;
/// The step that a whole run's records are kept under.
const WHOLE_RUN: i32 = 0;

impl StepContext {
    /// Does `work` and records its result under `key`. A later attempt at this step, on any worker,
    /// gets the recorded result and does not poll `work`. Errors are not recorded.
    ///
    /// Work that was in flight when a worker died was not recorded, and is done again.
    pub async fn once<T: Serialize + DeserializeOwned>(
        &self,
        key: &str,
        work: impl Future<Output = StepResult<T>>,
    ) -> StepResult<T> {
        self.once_under(self.step_id(), key, true, work).await
    }

    /// Like [`once`](Self::once), but every later step of the run gets the result too. Steps side by
    /// side may each do the work, and all go on with the first result that was recorded.
    pub async fn once_per_run<T: Serialize + DeserializeOwned>(
        &self,
        key: &str,
        work: impl Future<Output = StepResult<T>>,
    ) -> StepResult<T> {
        self.once_under(WHOLE_RUN, key, true, work).await
    }

    /// Like [`once`](Self::once) or [`once_per_run`](Self::once_per_run), for work that a backtest may do too.
    #[doc(hidden)]
    pub async fn once_harmless<T: Serialize + DeserializeOwned>(
        &self,
        key: &str,
        per_run: bool,
        work: impl Future<Output = StepResult<T>>,
    ) -> StepResult<T> {
        self.once_under(if per_run { WHOLE_RUN } else { self.step_id() }, key, false, work).await
    }

    /// Has all that [`once`](Self::once) recorded in this step deleted when it succeeds. A backtest cannot run such a step again.
    pub fn forget_records(&self) {
        self.pending().forgets_records = true;
    }

    /// Keeps an earlier attempt's wish to forget, since this one may not come by the code that made it.
    #[crate::model::compiled_once]
    pub(crate) async fn go_on_forgetting(&self) -> StepResult<()> {
        let read = || async {
            let query = sqlx::query_scalar(
                "SELECT EXISTS (SELECT FROM tidegate.once_results WHERE (run_id, step_id) = ($1, $2) AND is_to_forget)",
            );
            Ok(query.bind(self.run_id()).bind(self.step_id()).fetch_one(self.own_pool()).await?)
        };
        if outlast_outage(read).await? {
            self.forget_records();
        }
        Ok(())
    }

    /// What an earlier attempt at this step recorded under `key` with [`once`](Self::once), if anything.
    pub async fn recall<T: DeserializeOwned>(&self, key: &str) -> StepResult<Option<T>> {
        self.recorded(self.step_id(), key).await?.map(|value| json::decode(key, &value)).transpose().or_fatal()
    }

    /// `key` with a number that says how often this attempt has asked for it. With that as the key of
    /// [`once`](Self::once), the same question can be asked twice and each answer is recorded.
    pub fn numbered(&self, key: &str) -> String {
        let occurrence = *self.pending().occurrences.entry(key.to_owned()).and_modify(|count| *count += 1).or_insert(1);
        format!("{key}#{occurrence}")
    }

    /// Marks what was recorded under `keys` as useless. Further attempts still get it, but an
    /// operator's retry of the run does the work afresh.
    #[crate::model::compiled_once]
    pub async fn spoil(&self, keys: &[String]) -> StepResult<()> {
        let job = self.job();
        let mark = || async {
            let query = sqlx::query(
                "UPDATE tidegate.once_results SET spoilt = true WHERE run_id = $1 AND step_id IN ($5, $2) AND key = ANY($4)
                 AND EXISTS (SELECT FROM tidegate.job($1, $2) WHERE epoch = $3 AND worker_id IS NOT NULL)",
            );
            Ok(query
                .bind(job.run_id)
                .bind(job.step_id)
                .bind(job.epoch)
                .bind(keys)
                .bind(WHOLE_RUN)
                .execute(self.own_pool())
                .await?)
        };
        outlast_outage(mark).await?;
        Ok(())
    }

    async fn once_under<T: Serialize + DeserializeOwned>(
        &self,
        step: i32,
        key: &str,
        may_have_effects: bool,
        work: impl Future<Output = StepResult<T>>,
    ) -> StepResult<T> {
        if key.len() > KEY_BYTES || key.contains('\0') {
            return Err(StepError::fatal(format!(
                "a key of `once` has at most {KEY_BYTES} bytes and no NUL; use a hash of it"
            )));
        }
        let cell = self.pending().records.entry((step, key.to_owned())).or_default().clone();
        let value = cell
            .get_or_try_init(|| async {
                if let Some(recorded) = self.recorded(step, key).await? {
                    return Ok(recorded);
                }
                if let Some(sandbox) = self.sandbox().filter(|_| may_have_effects)
                    && let Some(original) =
                        sandbox.effect(self.own_pool(), (step == WHOLE_RUN).then_some(step), key).await?
                {
                    return Ok(original);
                }
                let value = serde_json::to_value(work.await?).or_fatal()?;
                self.record(step, key, value).await
            })
            .await?;
        json::decode(key, value).or_fatal()
    }

    #[crate::model::compiled_once]
    async fn recorded(&self, step: i32, key: &str) -> StepResult<Option<Value>> {
        if step != WHOLE_RUN && !self.is_resumed() {
            return Ok(None);
        }
        let read = || async {
            let query = sqlx::query_scalar(
                "SELECT value FROM tidegate.once_results WHERE (run_id, step_id, key) = ($1, $2, $3)",
            );
            Ok(query.bind(self.run_id()).bind(step).bind(key).fetch_optional(self.own_pool()).await?)
        };
        Ok(outlast_outage(read).await?)
    }

    /// Returns what is on record afterwards, so that every attempt goes on from the same value.
    #[crate::model::compiled_once]
    async fn record(&self, step: i32, key: &str, mut value: Value) -> StepResult<Value> {
        let what = format!("the result of once({key:?})");
        let size = self.limits().admit(&what, &mut value).or_fatal()?;
        self.limits().admit_output_size(&what, size).or_fatal()?;
        let (value, job, is_to_forget) = (text(&value)?, self.job(), self.pending().forgets_records);
        let insert = || async {
            let query = sqlx::query_scalar(
                "INSERT INTO tidegate.once_results AS o (run_id, step_id, key, value, is_to_forget)
                 SELECT run_id, $4, $5, $6::json, $7 FROM tidegate.jobs
                 WHERE (run_id, step_id, epoch) = ($1, $2, $3) AND seat IN ($2, tidegate.last_seat()) AND worker_id IS NOT NULL FOR SHARE
                 ON CONFLICT (run_id, step_id, key) DO UPDATE SET value = o.value RETURNING value",
            );
            Ok(query
                .bind(job.run_id)
                .bind(job.step_id)
                .bind(job.epoch)
                .bind(step)
                .bind(key)
                .bind(&value)
                .bind(is_to_forget)
                .fetch_optional(self.own_pool())
                .await?)
        };
        outlast_outage(insert).await?.ok_or_else(|| StepError::retryable("this worker no longer holds the step"))
    }
}
