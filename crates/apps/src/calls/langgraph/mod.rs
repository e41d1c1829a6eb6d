//! What a LangGraph app asks for: its thread's checkpoints, and the store.

mod checkpoints;
mod store;

use sqlx::PgTransaction;
use tidegate_engine::{StepContext, StepError, StepResult};

use super::{Answer, Args, answer};

pub(super) async fn call(ctx: &StepContext, method: &str, args: Args<'_>, blobs: Vec<Vec<u8>>) -> StepResult<Answer> {
    match method {
        "run" => answer(checkpoints::run(ctx).await?),
        "read" => checkpoints::read(ctx, args.read()?).await,
        "write" => answer(checkpoints::write(ctx, args.read()?, blobs).await?),
        "delete" => answer(checkpoints::delete(ctx, args.read()?).await?),
        "store" => answer(store::apply(ctx, args.read()?).await?),
        _ => Err(StepError::fatal(format!("the worker has no call `{}`; use a package of its version", args.method))),
    }
}

/// A transaction during which no other worker can take the step.
async fn fenced(ctx: &StepContext) -> StepResult<PgTransaction<'static>> {
    let mut tx = ctx.own_pool().begin().await?;
    let hold = sqlx::query(
        "SELECT FROM tidegate.jobs
         WHERE (run_id, step_id, epoch) = ($1, $2, $3) AND seat IN ($2, tidegate.last_seat()) AND worker_id IS NOT NULL FOR SHARE",
    );
    let held = hold.bind(ctx.run_id()).bind(ctx.step_id()).bind(i64::from(ctx.attempt())).fetch_optional(&mut *tx);
    match held.await? {
        Some(_) => Ok(tx),
        None => Err(StepError::retryable("this worker no longer holds the step")),
    }
}
