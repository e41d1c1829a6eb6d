//! Moving runs to a newer version of their workflow.

use schemars::JsonSchema;
use serde::Serialize;
use serde_json::{Value, json};

use crate::{
    catalog::{captioning::recaption, fit::misfit, patch::patch_state, rewriting},
    client::handle::Client,
    machine::{batch::Store, hint::Hint},
    model::{
        error::Error,
        ids::RunId,
        limits::check_label,
        status::{EventKind, RunStatus},
    },
};

/// What came of [`Client::move_runs`].
#[derive(Debug, Default, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Moved {
    /// The runs that were moved.
    pub moved: Vec<RunId>,
    /// Those that stay where they were.
    pub unmoved: Vec<SkippedRun>,
}

/// A run that an action on many left as it was.
#[derive(Debug, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct SkippedRun {
    /// The run.
    pub id: RunId,
    /// Why, and what to do about it.
    pub reason: String,
}

impl Client {
    /// Moves a run to a higher `version` of its workflow. None of its steps may be running, and the
    /// new version must have every node that it is due at and must read its state, after its upgrades
    /// and the merge `patch`. A failed run can be moved too, so that a retry runs the mended version.
    pub async fn move_run(&self, run: RunId, version: i32, patch: Option<Value>, by: &str) -> Result<(), Error> {
        self.try_move(run, version, patch, by, false).await
    }

    /// Moves each unfinished run of a lower version of `workflow` that can be moved, one at a time.
    /// With `dry_run`, it only says which those are.
    pub async fn move_runs(
        &self,
        workflow: &str,
        version: i32,
        patch: Option<Value>,
        dry_run: bool,
        by: &str,
    ) -> Result<Moved, Error> {
        self.catalog.code_of(workflow, Some(version))?;
        let behind = sqlx::query_scalar(
            "SELECT id FROM tidegate.runs WHERE tenant = $1 AND workflow = $2 AND version < $3 AND finished_at IS NULL ORDER BY id",
        );
        let mut result = Moved::default();
        for id in behind.bind(&self.tenant).bind(workflow).bind(version).fetch_all(self.pool()).await? {
            match self.try_move(id, version, patch.clone(), by, dry_run).await {
                Ok(()) => result.moved.push(id),
                Err(error @ (Error::Database(_) | Error::Connect(_))) => return Err(error),
                Err(refusal) => result.unmoved.push(SkippedRun { id, reason: refusal.to_string() }),
            }
        }
        Ok(result)
    }

    /// Moves `run` to its successor, if it has one.
    pub(crate) async fn upgrade(&self, run: RunId) -> Result<(), Error> {
        let successor = async || {
            let run = self.run(run).await?;
            let successor = self.catalog.successor(&run.workflow, run.version).map(|successor| successor.graph.version);
            Ok::<_, Error>(successor.filter(|_| run.finished_at.is_none() || run.status == RunStatus::Failed))
        };
        let Some(version) = successor().await? else { return Ok(()) };
        match self.move_run(run, version, None, UPGRADE).await {
            // Another process was first.
            Err(Error::Conflict(_)) if successor().await?.is_none() => Ok(()),
            result => result,
        }
    }

    #[crate::model::compiled_once]
    async fn try_move(
        &self,
        id: RunId,
        version: i32,
        mut patch: Option<Value>,
        by: &str,
        dry_run: bool,
    ) -> Result<(), Error> {
        check_label("by", by)?;
        patch.iter_mut().try_for_each(|patch| self.db.limits().admit_input("patch", patch))?;
        let (mut families, run) = self.lock(id).await?;
        let definition = self.catalog.code_of(&run.workflow, Some(version))?;
        let jobs = families.store.live(&[id]).await?.remove(&id).unwrap_or_default().jobs;
        let refusal = match run.status {
            _ if version <= run.version => Some(format!("is on version {} already; give a higher one", run.version)),
            RunStatus::Succeeded | RunStatus::Cancelled => {
                Some(format!("has ended as {}; there is nothing to move", run.status))
            }
            _ if jobs.iter().any(|job| job.worker_id.is_some()) => {
                Some("has a running step; pause it, or wait until it is parked".to_owned())
            }
            _ => None,
        };
        if let Some(refusal) = refusal {
            return Err(Error::Conflict(format!("run {id} {refusal}")));
        }
        rewriting::rewrite(&mut families.store, definition, id, run.version).await?;
        let history = families.store.history(id).await?;
        if let Some(patch) = &patch {
            patch_state(&self.db, &mut families.store.tx, definition, (&self.tenant, id, history.last_step), patch)
                .await?;
        }
        let to_retry = history.later.iter().filter(|_| run.status == RunStatus::Failed);
        // A run that failed while it waited has no later step, and a retry follows its last route again.
        let to_follow =
            history.route.iter().filter(|_| run.status == RunStatus::Failed).flat_map(|route| route.nodes());
        let due = jobs
            .iter()
            .map(|job| (definition.present_name(&job.node), job.kind))
            .chain(to_retry.map(|step| (step.node.as_str(), step.kind)))
            .chain(to_follow);
        if let Some(misfit) = misfit(&mut families.store.tx, definition, &run, due.collect()).await? {
            return Err(Error::invalid(
                "version",
                format!("run {id} would break: {misfit}; give a patch, or let it end on version {}", run.version),
            ));
        }
        if dry_run {
            return Ok(());
        }
        sqlx::query(
            "WITH run AS (UPDATE tidegate.runs SET version = $2, hook_node = $3 WHERE id = $1)
             UPDATE tidegate.jobs SET version = $2, queue = coalesce(
                 (SELECT tidegate.queue_of(queues, node) FROM tidegate.workflows w WHERE (w.name, w.version) = ($4, $2)), 'default')
             WHERE run_id = $1",
        )
        .bind(id)
        .bind(version)
        .bind(definition.graph.hook())
        .bind(&run.workflow)
        .execute(&mut *families.store.tx)
        .await?;
        recaption(&mut families.store.tx, &definition.graph, id, patch.as_ref()).await?;
        families.apply(id, |moved| {
            moved.event(EventKind::RunMoved, json!({ "from": run.version, "to": version, "patch": patch, "by": by }))
        });
        let detail = json!({ "from": run.version, "to": version, "patched": patch.is_some() });
        self.record_by(&mut *families.store.tx, by, "run.move", Some(id), detail).await?;
        families.commit(&self.db).await?;
        self.db.hints().announce([Hint::Jobs]);
        Ok(())
    }
}

/// Who an automatic move is recorded under.
const UPGRADE: &str = "upgrade";
