//! A new run that begins with another's past.

use serde_json::{Value, json};

use crate::{
    catalog::{captioning::recaption, patch::patch_state, rewriting},
    client::{handle::Client, runs::Run, steps::Step},
    machine::{batch::Store, rows::RunRow},
    model::{error::Error, graph::NodeKind, ids::RunId, limits::check_label, state::Fields, status::EventKind},
    store::{
        family::Families,
        start::{RunRequest, Submitted, start_one},
        state,
        state::FROM_THE_THREAD,
    },
};

/// Copies into run `$2` all that run `$1` did before step `$3`. If that is a branch of the fan-out
/// whose ids follow `$4`, the other branches that succeeded are copied too. Returns how many main steps.
const COPY: &str = "
WITH span AS (
    SELECT coalesce((SELECT $4 + (route ->> 'count')::int FROM tidegate.steps
                     WHERE run_id = $1 AND (route ->> 'after')::int = $4), $3) AS last
), kept AS (
    INSERT INTO tidegate.steps (run_id, step_id, node, kind, source_step, status, attempt, worker_id, started_at,
                                finished_at, child_run, route, result, error)
    SELECT $2, step_id, node, kind, source_step, status, attempt, worker_id, started_at, finished_at, child_run, route, result, error
    FROM tidegate.steps, span WHERE run_id = $1 AND step_id <= last AND step_id <> $3 AND kind <> 'hook'
    AND NOT (status <> 'succeeded' AND step_id > coalesce($4, $3))
    RETURNING step_id, kind
), attempts AS (
    INSERT INTO tidegate.attempts (run_id, step_id, attempt, worker_id, started_at, finished_at, outcome, error)
    SELECT $2, step_id, attempt, worker_id, started_at, finished_at, outcome, error
    FROM tidegate.attempts JOIN kept USING (step_id) WHERE run_id = $1
), inputs AS (
    INSERT INTO tidegate.step_inputs (run_id, step_id, input)
    SELECT $2, step_id, input FROM tidegate.step_inputs, span WHERE run_id = $1 AND (step_id < $3 OR step_id <= last AND $4 IS NOT NULL)
), fields AS (
    INSERT INTO tidegate.state_fields (run_id, field, step_id, value, appended)
    SELECT $2, field, step_id, value, appended FROM tidegate.state_fields WHERE run_id = $1 AND step_id BETWEEN 0 AND $3 - 1
), blobs AS (
    INSERT INTO tidegate.blobs (tenant, owner, key, place, step_id, content)
    SELECT b.tenant, $2::text, key, 0, CASE WHEN place = coalesce(r.thread_place, 0) THEN step_id ELSE 0 END, content
    FROM tidegate.runs r JOIN tidegate.blobs b ON (b.tenant, b.owner) = (r.tenant, coalesce(r.thread, r.id::text))
    WHERE r.id = $1 AND (place, step_id) < (coalesce(r.thread_place, 0), $3)
), artifacts AS (
    INSERT INTO tidegate.artifacts (run_id, name, step_id, media_type, content)
    SELECT $2, name, step_id, media_type, content FROM tidegate.artifacts JOIN kept USING (step_id) WHERE run_id = $1
), gates AS (
    INSERT INTO tidegate.gates (id, run_id, root_id, tenant, step_id, place, name, payload, decision_schema, groups, opened_at, deadline_at,
                                status, decision, decided_by, decided_by_key, four_eyes, approvals, closed_at)
    SELECT tidegate.new_id(), $2, $2, tenant, step_id, place, name, payload, decision_schema, groups, opened_at, deadline_at,
           status, decision, decided_by, decided_by_key, four_eyes, approvals, closed_at
    FROM tidegate.gates JOIN kept USING (step_id) WHERE run_id = $1
)
SELECT count(*)::int FROM kept WHERE kind NOT IN ('branch', 'child')";

impl Client {
    /// Starts a new run that takes over all that `run` did before `step`, and does that step anew.
    /// A gate is asked again, and a signal is waited for again. `run` itself does not change, and the fork is in no thread.
    ///
    /// `patch` is a JSON merge patch (RFC 7386) to the state that the step starts from.
    pub async fn fork(&self, run: RunId, step: i32, patch: Option<Value>, by: &str) -> Result<RunId, Error> {
        Ok(self.fork_once(run, step, patch, None, by).await?.id)
    }

    /// Like [`fork`](Self::fork). Forking again with the same idempotency `key` gives the same run.
    #[crate::model::compiled_once]
    pub async fn fork_once(
        &self,
        run: RunId,
        step: i32,
        mut patch: Option<Value>,
        key: Option<&str>,
        by: &str,
    ) -> Result<Submitted, Error> {
        key.iter().try_for_each(|key| check_label("idempotency_key", key))?;
        check_label("by", by)?;
        patch.iter_mut().try_for_each(|patch| self.db.limits().admit_input("patch", patch))?;
        let step = self.step_to_fork(run, step).await?;
        let Run { workflow, version, .. } = self.run(run).await?;
        let known = self.catalog.for_run(&workflow, version).await?;
        let (mut families, mut original) = self.lock(run).await?;
        original.version = known.graph.version;
        let started = self.copy_past(&mut families, &original, &step, key, by).await?;
        let fork = started.id;
        if !started.created {
            drop(families);
            return self.check_same_patch(fork, patch).await.map(|()| started);
        }
        // The past that was copied may be from before a move.
        rewriting::rewrite(&mut families.store, &known, fork, 1).await?;
        let node = known.present_name(&step.node);
        if known.graph.node_for(node, step.kind).is_none() {
            let fault =
                format!("is at `{node}`, which version {} no longer has; give an earlier step", original.version);
            return Err(Error::invalid("step", fault));
        }
        let history = families.store.history(fork).await?;
        if let Some(patch) = &patch {
            patch_state(&self.db, &mut families.store.tx, &known, (&self.tenant, fork, history.last_step), patch)
                .await?;
        }
        recaption(&mut families.store.tx, &known.graph, fork, patch.as_ref()).await?;
        families.apply(fork, |fork| {
            fork.event(EventKind::RunForked, json!({ "from": run, "step": step.id, "patch": patch, "by": by }));
            fork.begin_after(history, node, step.kind);
        });
        let detail = json!({ "fork": fork, "step": step.id, "patched": patch.is_some() });
        self.record_by(&mut *families.store.tx, by, "run.fork", Some(run), detail).await?;
        families.commit(&self.db).await?;
        Ok(started)
    }

    async fn step_to_fork(&self, run: RunId, id: i32) -> Result<Step, Error> {
        let mut page = self.steps(run, Some(&id.saturating_sub(1).to_string()), 1).await?;
        match page.items.pop().filter(|step| step.id == id) {
            None => {
                Err(Error::invalid("step", format!("run {run} has no step {id}; give the `id` of one of its steps")))
            }
            Some(step) if step.kind == NodeKind::Hook => {
                Err(Error::invalid("step", "is the failure hook; give the step that failed"))
            }
            Some(step) => Ok(step),
        }
    }

    /// Creates the fork with its past and no job, and puts it among `families`; unless `key` is known.
    async fn copy_past(
        &self,
        families: &mut Families,
        original: &RunRow,
        step: &Step,
        key: Option<&str>,
        by: &str,
    ) -> Result<Submitted, Error> {
        // A child spends under the budget of its root.
        let budget = families.run(original.root_id).and_then(|root| root.budget);
        let tx = &mut families.store.tx;
        let submitted = sqlx::query_as(
            "SELECT input, input_checked, project, (SELECT context FROM tidegate.runs root WHERE root.id = runs.root_id)
             FROM tidegate.runs WHERE id = $1",
        );
        let (input, input_checked, project, context) = submitted.bind(original.id).fetch_one(&mut **tx).await?;
        let request = RunRequest {
            input_checked,
            project,
            context,
            priority: Some(original.priority),
            deadline_seconds: original.deadline_seconds,
            execution_seconds: original.execution_seconds,
            budget,
            submitted_by: Some(self.person(by)),
            idempotency_key: key.map(str::to_owned),
            forked_from: Some(original.id),
            forked_step: Some(step.id),
            ..RunRequest::new(&self.tenant, &original.workflow, original.version, input)
        };
        let started = start_one(tx, request).await?;
        let Submitted { id: fork, created: true } = started else { return Ok(started) };
        sqlx::query("DELETE FROM tidegate.jobs WHERE run_id = $1").bind(fork).execute(&mut **tx).await?;
        // The original's submitters may not approve a fork either. They are copied, since the original may be pruned.
        let inherit = sqlx::query(
            "UPDATE tidegate.runs SET submitted_by = (tidegate.submitters($1)::jsonb || submitted_by::jsonb)::json WHERE id = $2",
        );
        inherit.bind(original.root_id).bind(fork).execute(&mut **tx).await?;
        let fan_out = step.branch.map(|branch| step.id - branch - 1);
        let copy = sqlx::query_scalar(COPY).bind(original.id).bind(fork).bind(step.id).bind(fan_out);
        let main_steps: i32 = copy.fetch_one(&mut **tx).await?;
        let of_its_thread = state::read(&mut **tx, original.id, FROM_THE_THREAD).await?;
        state::amend(tx, fork, FROM_THE_THREAD, &Fields::new(), &of_its_thread).await?;
        families.load([fork]).await?;
        families.apply(fork, |fork| (fork.run.last_step, fork.run.main_steps) = (step.id - 1, main_steps));
        Ok(started)
    }
}
