use serde_json::json;
use tidegate_engine::{Ctx, END, Next, RetryPolicy, runs::AttemptOutcome::*};

use crate::support::{
    latch::{Latch, with},
    *,
};

#[tokio::test]
async fn a_graceful_stop_finishes_running_steps_and_starts_no_other() {
    let latch = Latch::default();
    let workflow = flow()
        .node(FIRST, with!(latch => |_, state| (latch.pass().await, Ok(Next::node(SECOND, state))).1))
        .to(SECOND)
        .node(SECOND, async |_, state| Ok(Next::end(json!(null), state)))
        .to(END);
    let engine = engine(workflow).await;
    let runs = futures::future::join_all((0..10).map(|_| submit(&engine, json!({})))).await;
    let stopping = patient_worker(&engine).concurrency(3).start().await.unwrap();
    latch.reached(3).await;

    tokio::join!(biased; stopping.stop(), async { latch.open() });
    assert_eq!(count(&engine, "tidegate.steps").await, 3);
    assert_eq!(
        (count(&engine, "tidegate.jobs WHERE epoch = 0").await, count(&engine, "tidegate.workers").await),
        (10, 0)
    );

    // The next worker waits for no lease, and no step has lost an attempt.
    let _worker = worker(&engine).await;
    for run in runs {
        at_rest(&engine, run).await;
        assert_eq!([outcomes(&engine, run, 1).await, outcomes(&engine, run, 2).await], [[Succeeded], [Succeeded]]);
    }
}

#[tokio::test]
async fn stopping_at_once_gives_the_step_back_with_its_records_and_its_attempts() {
    let (paid, latch) = (Latch::default(), Latch::default());
    let workflow = one_step(with!(paid, latch => |ctx: Ctx, _| {
        let answer = ctx.once("call", async { Ok(json!(paid.tick())) }).await?;
        latch.pass().await;
        Ok(answer)
    }));
    let engine = engine(workflow.retry(RetryPolicy::attempts(1))).await;
    let (stopping, run) = (worker(&engine).await, submit(&engine, json!({})).await);
    latch.reached(1).await;
    stopping.stop_now().await;

    latch.open();
    let _worker = worker(&engine).await;
    assert_eq!(output(&engine, run).await, 1);
    assert_eq!(outcomes(&engine, run, 1).await, [Interrupted, Succeeded]);
}
