//! Every step of a backtest's case passes here, and is copied from the record, run in a sandbox, or stopped.

mod original;
mod waits;

use std::sync::{Arc, PoisonError};

use serde_json::Value;
use sqlx::types::Json;

use crate::{
    machine::rows::JobRow,
    model::{
        failure::{StepError, StepResult},
        graph::NodeKind,
        sandbox::{BACKTEST, NOT_SAFE, REHEARSAL, STOPPED, SandboxTerms, is_sandboxed},
        state::Fields,
    },
    step::{
        context::StepContext,
        sandbox::{Sandbox, stopped},
    },
    workflow::{
        commit::{Commit, Deferred},
        definition::{Definition, Given, Produced},
    },
};

/// Whether the job is a case's, or that of a run which a case has started.
pub(super) fn is_replay(job: &JobRow) -> bool {
    is_sandboxed(job.priority) && (job.workflow != BACKTEST || job.run_id != job.root_id)
}

/// The name and the version of the children that this step starts, where its graph names `workflow`.
#[crate::model::compiled_once]
pub(super) async fn child_to_start(ctx: &StepContext, workflow: &str) -> StepResult<(String, i32)> {
    if workflow == BACKTEST {
        let (terms, _) = terms_of(ctx).await?;
        return Ok((terms.workflow, terms.version));
    }
    Ok((workflow.to_owned(), ctx.catalog().find(workflow, None).await?.graph.version))
}

/// Also says whether the case is a rehearsal.
async fn terms_of(ctx: &StepContext) -> StepResult<(SandboxTerms, bool)> {
    let query = sqlx::query_as(
        "SELECT root.context, coalesce(top.parent_node = $3, false) FROM tidegate.runs r
         JOIN tidegate.runs root ON root.id = r.root_id JOIN tidegate.runs top ON top.id = coalesce(r.ancestors[2], r.id)
         WHERE r.id = $1 AND root.workflow = $2 AND $4",
    );
    let query = query.bind(ctx.run_id()).bind(BACKTEST).bind(REHEARSAL).bind(is_sandboxed(ctx.job().priority));
    let found = query.fetch_optional(ctx.own_pool()).await?;
    let (Json(terms), is_rehearsal) =
        found.ok_or_else(|| stopped("this run is no part of a backtest; start a new one"))?;
    Ok((terms, is_rehearsal))
}

/// Returns the state that the step began from, and its result.
#[crate::model::compiled_once]
pub(super) async fn step(
    ctx: StepContext,
    definition: &Definition,
    mut given: Given,
) -> StepResult<(Arc<Fields>, Commit<Produced>)> {
    if ctx.kind() == NodeKind::Hook {
        return Ok((given.state, Produced::returning(Value::Null).into()));
    }
    // A join would go on as if the branch had failed by itself.
    let mut errors = given.branch_results.iter().filter_map(|result| result.as_ref().err());
    if let Some((_, reason)) = errors.find_map(|error| error.message.split_once(STOPPED)) {
        return Err(stopped(reason));
    }
    waits::stop_if_undecided(ctx.kind(), &given.input)?;

    let ((terms, is_rehearsal), known, node) = (terms_of(&ctx).await?, &definition.known, ctx.node());
    let original = original::adopt(&ctx, &mut given).await?;
    let before = given.state.clone();
    let counterpart = original::counterpart(&ctx, known, original, &given).await?;
    let (same, is_trusted) =
        (counterpart.as_ref().filter(|step| step.is_same), terms.trusted.contains(&ctx.job().workflow));
    let to_copy = same.filter(|_| !terms.wants_played(node));
    if to_copy.is_none() && !is_trusted && !terms.calls_safe(node) {
        return Err(stopped(format_args!("`{node}` {NOT_SAFE}")));
    }
    let note = sqlx::query("INSERT INTO tidegate.replays VALUES ($1, $2, $3, $4, $5) ON CONFLICT DO NOTHING");
    let note = note.bind(ctx.run_id()).bind(ctx.step_id()).bind(original).bind(same.map(|step| step.id));
    note.bind(to_copy.is_none()).execute(ctx.own_pool()).await?;

    let sandbox = ctx.enter_sandbox(Sandbox {
        terms,
        is_rehearsal,
        original,
        counterpart: counterpart.as_ref().map(|step| (step.id, step.is_same)),
        is_trusted,
        stop: Default::default(),
        kept: Default::default(),
    });
    let mut produced = match to_copy {
        Some(step) => step.copy(&ctx, known).await?,
        None => {
            if given.run_input.is_some() {
                given.state = known.upgraded(&before).await?;
            }
            let played = play(&ctx, definition, given).await;
            sandbox.stop.get().cloned().map_or(played.map_err(|error| blame(node, error)), Err)?
        }
    };
    waits::answer(&ctx, known, original, &mut produced).await?;
    let kept = std::mem::take(&mut *sandbox.kept.lock().unwrap_or_else(PoisonError::into_inner));
    if kept.is_empty() {
        return Ok((before, produced.into()));
    }
    let commit = Commit::with(move |tx| {
        Box::pin(async move {
            for write in kept {
                write(tx).await?;
            }
            Ok(produced)
        })
    });
    Ok((before, commit))
}

/// Runs the node. Its writes give its result, so they are made, and then rolled back.
async fn play(ctx: &StepContext, definition: &Definition, given: Given) -> StepResult<Produced> {
    match definition.code.step(ctx.clone(), given).await?.0 {
        Deferred::Ready(produced) => Ok(produced),
        Deferred::InTransaction(write) => {
            let mut tx = ctx.own_pool().begin_with("BEGIN; SET LOCAL statement_timeout = '10s'").await?;
            let produced = write(&mut tx).await;
            tx.rollback().await?;
            produced
        }
    }
}

/// A write that the sandbox refused is no failure of the workflow, and no other attempt would be let through.
fn blame(node: &str, error: StepError) -> StepError {
    match error.message.contains("in a read-only transaction") {
        true => stopped(format_args!("`{node}` writes to the database outside its step's commit")),
        false => error,
    }
}
