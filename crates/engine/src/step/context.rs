//! What a running node can do beside returning its result.

use std::{
    collections::HashMap,
    ops::Deref,
    sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError},
};

use serde_json::Value;
use sqlx::PgPool;
use tokio::sync::OnceCell;
use tokio_util::sync::CancellationToken;

use crate::{
    catalog::lookup::Catalog,
    machine::{
        report::{CRASHES_TO_SUSPECT, Note},
        rows::JobRow,
    },
    model::{
        artifact::Artifact,
        failure::{OrFatal, StepResult},
        graph::NodeKind,
        ids::RunId,
        json,
        limits::Limits,
        sandbox::BACKTEST,
    },
    step::sandbox::Sandbox,
    store::{connection::outlast_outage, db::Db},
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
    catalog: Catalog,
    job: JobRow,
    /// False when no earlier execution can have recorded anything, which saves `once` a query.
    resumed: bool,
    cancellation: CancellationToken,
    pending: Mutex<Pending>,
    sandbox: OnceLock<Box<Sandbox>>,
}

#[derive(Default)]
pub(crate) struct Pending {
    notes: Vec<Note>,
    streamed: String,
    artifacts: Vec<Artifact>,
    /// By step and key.
    pub records: HashMap<(i32, String), Arc<OnceCell<Value>>>,
    pub occurrences: HashMap<String, u32>,
    /// By the key of their limit, the oldest first.
    pub dropped_permits: HashMap<String, Vec<uuid::Uuid>>,
    has_used_a_limit: bool,
    pub forgets_records: bool,
}

impl StepContext {
    pub(crate) fn new(catalog: Catalog, job: JobRow, resumed: bool, cancellation: CancellationToken) -> Self {
        let notes = if job.notes == 0 { vec![Note::Started] } else { Vec::new() };
        let pending = Mutex::new(Pending { notes, ..Pending::default() });
        Self(Arc::new(Attempt { catalog, job, resumed, cancellation, pending, sandbox: OnceLock::new() }))
    }

    /// The run.
    pub fn run_id(&self) -> RunId {
        self.0.job.run_id
    }

    /// The step's number in its run. With the run id, it makes an idempotency key for outside services.
    pub fn step_id(&self) -> i32 {
        self.0.job.step_id
    }

    /// The name of its node.
    pub fn node(&self) -> &str {
        &self.0.job.node
    }

    /// The kind of its node.
    pub fn kind(&self) -> NodeKind {
        self.0.job.kind
    }

    /// The name and the version of the run's workflow.
    pub fn workflow(&self) -> (&str, i32) {
        (&self.0.job.workflow, self.0.job.version)
    }

    /// Whether the step was in enough crashes that it should share no process with another such step.
    pub fn is_suspect(&self) -> bool {
        self.0.job.crashes >= CRASHES_TO_SUSPECT
    }

    /// The thread that the run was submitted to, and the context that came with it or with its root.
    #[crate::model::compiled_once]
    pub async fn thread_and_context(&self) -> StepResult<(Option<String>, Option<Value>)> {
        let read = || async {
            let query = sqlx::query_as(
                "SELECT thread, (SELECT context FROM tidegate.runs WHERE id = r.root_id AND workflow <> $2) FROM tidegate.runs r WHERE id = $1",
            );
            Ok(query
                .bind(self.sandbox().and_then(|sandbox| sandbox.original).unwrap_or(self.run_id()))
                .bind(BACKTEST)
                .fetch_one(self.pool())
                .await?)
        };
        Ok(outlast_outage(read).await?)
    }

    /// How often this step has been started, this time included.
    pub fn attempt(&self) -> u32 {
        self.0.job.epoch.unsigned_abs()
    }

    /// How many earlier attempts have failed. Those that only waited for a limit, or whose worker died, do not count.
    pub fn failures(&self) -> u32 {
        self.0.job.failures.unsigned_abs()
    }

    /// The run's tenant.
    pub fn tenant(&self) -> &str {
        &self.0.job.tenant
    }

    /// The database, for reads. Writes that belong to the step go in a [`Commit`](crate::Commit).
    pub fn pool(&self) -> &PgPool {
        self.db_of_node().pool()
    }

    /// A pool that writes even in a sandbox, for what belongs to this run alone.
    #[doc(hidden)]
    pub fn own_pool(&self) -> &PgPool {
        self.db().pool()
    }

    /// Whether a backtest runs this step. Its [`pool`](Self::pool) then only reads, and its [`Commit`](crate::Commit) is rolled back.
    pub fn is_sandboxed(&self) -> bool {
        self.sandbox().is_some()
    }

    /// Its sandbox, if a backtest runs it.
    #[doc(hidden)]
    pub fn sandbox(&self) -> Option<&Sandbox> {
        self.0.sandbox.get().map(Box::as_ref)
    }

    pub(crate) fn enter_sandbox(&self, sandbox: Sandbox) -> &Sandbox {
        self.0.sandbox.get_or_init(|| Box::new(sandbox))
    }

    /// The database as a node may use it.
    pub(crate) fn db_of_node(&self) -> &Db {
        if self.is_sandboxed() { self.db().read_only() } else { self.db() }
    }

    /// The engine's limits.
    pub fn limits(&self) -> &Limits {
        self.db().limits()
    }

    /// Fires when the attempt is over, as it is when the run is cancelled. The node's future is then dropped; work on other threads
    /// must watch this to stop.
    pub fn cancellation(&self) -> &CancellationToken {
        &self.0.cancellation
    }

    /// Tells watchers what the step is doing.
    pub fn progress(&self, message: impl AsRef<str>) {
        self.pending().notes.push(Note::Progress(json::clean_text(message.as_ref()), None));
    }

    /// Like [`progress`](Self::progress), with a partial result that programs can read as the event's `data`.
    pub fn progress_with(&self, message: impl AsRef<str>, data: impl serde::Serialize) -> StepResult<()> {
        let mut data = serde_json::to_value(data).or_fatal()?;
        self.limits().admit_input("the data of an event", &mut data).or_fatal()?;
        self.pending().notes.push(Note::Progress(json::clean_text(message.as_ref()), Some(data)));
        Ok(())
    }

    /// Streams a piece of text to watchers. Pieces are merged into a few events a second.
    pub fn token(&self, text: &str) {
        let text = json::clean_text(text);
        let Pending { notes, streamed, .. } = &mut *self.pending();
        streamed.push_str(&text);
        match notes.last_mut() {
            Some(Note::Token(merged)) => merged.push_str(&text),
            _ if text.is_empty() => {}
            _ => notes.push(Note::Token(text)),
        }
    }

    /// Takes back the last `bytes` that were streamed, as when another model stands in halfway.
    /// Watchers get an `error` event with `reason`, and then again the text that still stands.
    pub fn retract_tokens(&self, bytes: usize, reason: &str) {
        let Pending { notes, streamed, .. } = &mut *self.pending();
        streamed.truncate(streamed.floor_char_boundary(streamed.len().saturating_sub(bytes)));
        notes.push(Note::Retracted(json::clean_text(reason)));
        notes.extend((!streamed.is_empty()).then(|| Note::Token(streamed.clone())));
    }

    /// Attaches a file to the run. It is stored when the step commits, and replaces any of that name.
    pub fn artifact(&self, name: &str, media_type: &str, content: impl Into<Vec<u8>>) -> StepResult<()> {
        let artifact = Artifact::new(name, media_type, content.into()).or_fatal()?;
        let artifacts = &mut self.pending().artifacts;
        artifacts.retain(|earlier| earlier.name != name);
        artifacts.push(artifact);
        Ok(())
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

    pub(crate) fn is_resumed(&self) -> bool {
        self.0.resumed
    }

    pub(crate) fn db(&self) -> &Db {
        self.0.catalog.db()
    }

    pub(crate) fn catalog(&self) -> &Catalog {
        &self.0.catalog
    }

    pub(crate) fn pending(&self) -> MutexGuard<'_, Pending> {
        self.0.pending.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
