//! How many steps of one process use its heavy models at once.

use std::{collections::VecDeque, sync::LazyLock};

use tidegate_engine::{RunId, SharedLimit, StepContext, StepResult};
use tokio::sync::Mutex;

/// These models use every core, so more steps would only wait for each other, towards their timeouts.
const STEPS_AT_ONCE: u32 = 5;
/// An attempt that is forgotten takes a second place, which is slower and no less right.
const REMEMBERED: usize = 256;

/// Each process has models of its own, and so a limit of its own.
static LIMIT: LazyLock<SharedLimit> = LazyLock::new(|| {
    SharedLimit::new("in-process models").at_once(STEPS_AT_ONCE).for_key(format!("{:08x}", rand::random::<u32>()))
});
/// The latest attempts that got a place.
static ADMITTED: Mutex<VecDeque<(RunId, i32, u32)>> = Mutex::const_new(VecDeque::new());

/// Gives the attempt one of a few places at the models that run in this process, until it ends. If there is none, the
/// error frees the step's slot and uses up neither an attempt nor its timeout; the step starts again in its turn.
///
/// The built-in chat model calls this itself. Call it before long work with a [`CrossEncoder`](crate::CrossEncoder).
#[tidegate_engine::compiled_once]
pub async fn take_turn(ctx: &StepContext) -> StepResult<()> {
    let (mut admitted, attempt) = (ADMITTED.lock().await, (ctx.run_id(), ctx.step_id(), ctx.attempt()));
    if !admitted.contains(&attempt) {
        ctx.acquire(&LIMIT).await?;
        admitted.truncate(REMEMBERED);
        admitted.push_front(attempt);
    }
    Ok(())
}
