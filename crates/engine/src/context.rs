//! What a running node can do beside returning its result.

use std::{
    collections::HashMap,
    ops::Deref,
    sync::{Arc, Mutex, MutexGuard, PoisonError},
};

use serde::{Serialize, de::DeserializeOwned};
use serde_json::Value;
use sqlx::PgPool;
use tokio::sync::OnceCell;
use tokio_util::sync::CancellationToken;
use uuid::Uuid;

use crate::{
    Artifact, Client, Engine, Limits, OrFatal, RunId, StepError, StepResult, json,
    store::{outlast_outage, rows::JobRow, write::text},
    transition::Note,
};

/// A node's first argument: the [`StepContext`], and the workflow's services `D`.
pub struct Ctx<D = ()> {
    step: StepContext,
    services: Arc<D>,
}

impl<D> Ctx<D> {
    pub(crate) fn new(step: StepContext, services: Arc<D>) -> Self {
        Self { step, services }
    }

    /// What was given to [`Workflow::with_services`](crate::Workflow::with_services).
    pub fn services(&self) -> &D {
        &self.services
    }
}

impl<D> Clone for Ctx<D> {
    fn clone(&self) -> Self {
        Self::new(self.step.clone(), self.services.clone())
    }
}

impl<D> Deref for Ctx<D> {
    type Target = StepContext;

    fn deref(&self) -> &StepContext {
        &self.step
    }
}

/// One attempt at one step.
#[derive(Clone)]
pub struct StepContext(Arc<Attempt>);

struct Attempt {
    engine: Engine,
    job: JobRow,
    /// False when no earlier execution can have recorded anything, which saves `once` a query.
    resumed: bool,
    cancellation: CancellationToken,
    pending: Mutex<Pending>,
}

#[derive(Default)]
struct Pending {
    notes: Vec<Note>,
    artifacts: Vec<Artifact>,
    records: HashMap<String, Arc<OnceCell<Value>>>,
    occurrences: HashMap<String, u32>,
    has_used_a_limit: bool,
}

/// What one call to a paid service used.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct Usage {
    /// Who was called, such as `openai/gpt-5`.
    pub service: String,
    /// Tokens sent.
    pub input_tokens: u32,
    /// Tokens received.
    pub output_tokens: u32,
    /// The price, if it is known.
    pub cost_usd: Option<f64>,
}

impl Usage {
    /// A call to `service`, with no tokens and an unknown price.
    pub fn of(service: impl Into<String>) -> Self {
        Self { service: service.into(), ..Self::default() }
    }
}

const KEY_BYTES: usize = 1024;

impl StepContext {
    pub(crate) fn new(engine: Engine, job: JobRow, resumed: bool, cancellation: CancellationToken) -> Self {
        let notes = if job.notes == 0 { vec![Note::Started] } else { Vec::new() };
        let pending = Mutex::new(Pending { notes, ..Pending::default() });
        Self(Arc::new(Attempt { engine, job, resumed, cancellation, pending }))
    }

    /// The run.
    pub fn run_id(&self) -> RunId {
        self.0.job.run_id
    }

    /// The step's number in its run. With the run id, it makes an idempotency key for outside services.
    pub fn step_id(&self) -> i32 {
        self.0.job.step_id
    }

    /// How often this step has been started, this time included.
    pub fn attempt(&self) -> u32 {
        self.0.job.epoch.unsigned_abs()
    }

    /// The run's tenant.
    pub fn tenant(&self) -> &str {
        &self.0.job.tenant
    }

    /// The database, for reads. Writes that belong to the step go in a [`Commit`](crate::Commit).
    pub fn pool(&self) -> &PgPool {
        self.0.engine.pool()
    }

    /// A client for the run's tenant.
    pub fn client(&self) -> Client {
        self.0.engine.tenant(self.tenant())
    }

    /// The engine's limits.
    pub fn limits(&self) -> &Limits {
        self.0.engine.limits()
    }

    /// Fires when the attempt is over, as it is when the run is cancelled. The node's future is then dropped; work on other threads
    /// must watch this to stop.
    pub fn cancellation(&self) -> &CancellationToken {
        &self.0.cancellation
    }

    /// Tells watchers what the step is doing.
    pub fn progress(&self, message: impl AsRef<str>) {
        self.pending().notes.push(Note::Progress(json::clean_text(message.as_ref())));
    }

    /// Streams a piece of text to watchers. Pieces are merged into a few events a second.
    pub fn token(&self, text: &str) {
        let text = json::clean_text(text);
        let notes = &mut self.pending().notes;
        match notes.last_mut() {
            Some(Note::Token(merged)) => merged.push_str(&text),
            _ if text.is_empty() => {}
            _ => notes.push(Note::Token(text)),
        }
    }

    /// Attaches a file to the run. It is stored when the step commits, and replaces any of that name.
    pub fn artifact(&self, name: &str, media_type: &str, content: impl Into<Vec<u8>>) -> StepResult<()> {
        let artifact = Artifact::new(name, media_type, content.into()).or_fatal()?;
        let artifacts = &mut self.pending().artifacts;
        artifacts.retain(|earlier| earlier.name != name);
        artifacts.push(artifact);
        Ok(())
    }

    /// Does `work` and records its result under `key`. A later attempt at this step, on any worker,
    /// gets the recorded result and does not poll `work`. Errors are not recorded.
    ///
    /// Work that was in flight when a worker died was not recorded, and is done again.
    pub async fn once<T>(&self, key: &str, work: impl Future<Output = StepResult<T>>) -> StepResult<T>
    where
        T: Serialize + DeserializeOwned,
    {
        if key.len() > KEY_BYTES || key.contains('\0') {
            return Err(StepError::fatal(format!(
                "a key of `once` has at most {KEY_BYTES} bytes and no NUL; use a hash of it"
            )));
        }
        let cell = self.pending().records.entry(key.to_owned()).or_default().clone();
        let value = cell
            .get_or_try_init(|| async {
                if let Some(recorded) = self.recorded(key).await? {
                    return Ok(recorded);
                }
                let value = serde_json::to_value(work.await?).or_fatal()?;
                self.record(key, value).await
            })
            .await?;
        json::decode(key, value).or_fatal()
    }

    /// Like [`once`](Self::once), but the second call with a key in one attempt does its work too,
    /// and is recorded apart from the first. For asking a model the same question twice.
    pub async fn once_each<T>(&self, key: &str, work: impl Future<Output = StepResult<T>>) -> StepResult<T>
    where
        T: Serialize + DeserializeOwned,
    {
        let occurrence = *self.pending().occurrences.entry(key.to_owned()).and_modify(|count| *count += 1).or_insert(1);
        self.once(&format!("{key}#{occurrence}"), work).await
    }

    /// Adds to the run's usage at once, whether or not the step goes on to commit.
    pub async fn record_usage(&self, usage: Usage) -> StepResult<()> {
        let (id, job) = (Uuid::now_v7(), &self.0.job);
        let insert = || async {
            let query = sqlx::query(
                "INSERT INTO tidegate.usage (run_id, id, step_id, attempt, service, input_tokens, output_tokens, cost_usd)
                 VALUES ($1, $2, $3, $4, $5, $6, $7, $8) ON CONFLICT DO NOTHING",
            )
            .bind(job.run_id)
            .bind(id)
            .bind(job.step_id)
            .bind(job.epoch)
            .bind(json::clean_text(&usage.service))
            .bind(i64::from(usage.input_tokens))
            .bind(i64::from(usage.output_tokens))
            .bind(usage.cost_usd.filter(|cost| cost.is_finite()));
            Ok(query.execute(self.pool()).await?)
        };
        outlast_outage(insert).await?;
        Ok(())
    }

    async fn recorded(&self, key: &str) -> StepResult<Option<Value>> {
        if !self.0.resumed {
            return Ok(None);
        }
        let read = || async {
            let query = sqlx::query_scalar(
                "SELECT value FROM tidegate.once_results WHERE (run_id, step_id, key) = ($1, $2, $3)",
            );
            Ok(query.bind(self.run_id()).bind(self.step_id()).bind(key).fetch_optional(self.pool()).await?)
        };
        Ok(outlast_outage(read).await?)
    }

    /// Returns what is on record afterwards, so that every attempt goes on from the same value.
    async fn record(&self, key: &str, mut value: Value) -> StepResult<Value> {
        let what = format!("the result of once({key:?})");
        let size = self.limits().admit(&what, &mut value).or_fatal()?;
        self.limits().admit_output_size(&what, size).or_fatal()?;
        let (value, job) = (text(&value)?, &self.0.job);
        let insert = || async {
            let query = sqlx::query_scalar(
                "INSERT INTO tidegate.once_results AS o (run_id, step_id, key, value)
                 SELECT run_id, step_id, $4, $5::json FROM tidegate.jobs
                 WHERE (run_id, step_id, epoch) = ($1, $2, $3) AND worker_id IS NOT NULL FOR SHARE
                 ON CONFLICT (run_id, step_id, key) DO UPDATE SET value = o.value RETURNING value",
            );
            Ok(query
                .bind(job.run_id)
                .bind(job.step_id)
                .bind(job.epoch)
                .bind(key)
                .bind(&value)
                .fetch_optional(self.pool())
                .await?)
        };
        outlast_outage(insert).await?.ok_or_else(|| StepError::retryable("this worker no longer holds the step"))
    }

    pub(crate) fn job(&self) -> &JobRow {
        &self.0.job
    }

    pub(crate) fn note_use_of_a_limit(&self) {
        self.pending().has_used_a_limit = true;
    }

    pub(crate) fn has_used_a_limit(&self) -> bool {
        self.pending().has_used_a_limit
    }

    pub(crate) fn take_notes(&self) -> Vec<Note> {
        std::mem::take(&mut self.pending().notes)
    }

    /// Puts back notes that could not be stored, ahead of any newer ones.
    pub(crate) fn restore_notes(&self, notes: Vec<Note>) {
        self.pending().notes.splice(0..0, notes);
    }

    pub(crate) fn take_artifacts(&self) -> Vec<Artifact> {
        std::mem::take(&mut self.pending().artifacts)
    }

    fn pending(&self) -> MutexGuard<'_, Pending> {
        self.0.pending.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
