use std::time::Duration;

use serde_json::json;
use tidegate_engine::{Ctx, RetryPolicy, StepError, runs::AttemptOutcome::*, testing::advance_clock};

use crate::support::{
    by_hand::ByHand,
    latch::{Latch, with},
    *,
};

const HOUR: Duration = Duration::from_secs(3600);

fn at_once(attempts: u32) -> RetryPolicy {
    RetryPolicy::attempts(attempts).backoff(Duration::ZERO, Duration::ZERO)
}

#[tokio::test]
async fn attempts_and_backoff_outlive_the_worker_and_the_last_error_ends_the_run() {
    let calls = Latch::default();
    let workflow = one_step(with!(calls => |_, _| Err(StepError::retryable(format!("failure {}", calls.tick())))));
    let engine = engine(workflow.retry(RetryPolicy::attempts(3).backoff(HOUR, HOUR * 100))).await;
    let run = submit(&engine, json!({})).await;

    // The waits are from a half to the whole of one hour, then of two.
    for (wait, calls_before) in [(HOUR, 1), (HOUR * 2, 2), (HOUR * 1000, 3)] {
        ByHand::join(&engine).await.finish_all().await;
        advance_clock(&engine, wait.mul_f64(0.4)).await.unwrap();
        ByHand::join(&engine).await.finish_all().await;
        assert_eq!(calls.count(), calls_before);
        advance_clock(&engine, wait.mul_f64(0.6)).await.unwrap();
    }
    assert_eq!(failure(&engine, run).await, "failure 3");
    assert_eq!(outcomes(&engine, run, 1).await, [Failed, Failed, Failed]);
}

#[tokio::test]
async fn a_fatal_error_is_not_retried() {
    let (engine, run) =
        run_once(one_step(async |_, _| Err(StepError::fatal("no such account"))).retry(at_once(5))).await;
    assert_eq!(
        (failure(&engine, run).await, outcomes(&engine, run, 1).await),
        ("no such account".into(), vec![Failed])
    );
}

#[tokio::test]
async fn not_before_waits_without_a_slot_and_uses_up_no_attempt() {
    let workflow = one_step(async |ctx: Ctx, _| match ctx.attempt() {
        1 | 2 => Err(StepError::not_before(HOUR, "rate limited")),
        _ => Ok(json!("done")),
    });
    let engine = engine(workflow.retry(at_once(1))).await;
    let (worker, run) = (ByHand::join(&engine).await, submit(&engine, json!({})).await);
    for expected in [&[Deferred][..], &[Deferred, Deferred], &[Deferred, Deferred, Succeeded]] {
        worker.finish_all().await;
        assert_eq!(outcomes(&engine, run, 1).await, expected);
        advance_clock(&engine, HOUR).await.unwrap();
    }
}

#[tokio::test]
async fn a_timeout_cancels_the_attempt_and_is_retried() {
    let cancelled = Latch::default();
    let workflow = one_step(with!(cancelled => |ctx: Ctx, _| {
        cancelled.on_cancel(&ctx);
        std::future::pending().await
    }));
    let (engine, run) = run_once(workflow.timeout(Duration::from_millis(50)).retry(at_once(2))).await;
    assert_mentions(&failure(&engine, run).await, &["timeout of 50ms"]);
    assert_eq!(outcomes(&engine, run, 1).await, [TimedOut, TimedOut]);
    cancelled.reached(2).await;
}

#[tokio::test]
async fn a_panic_is_a_failed_attempt_and_the_worker_lives_on() {
    let workflow = one_step(async |ctx: Ctx, _| {
        assert!(ctx.attempt() > 1, "planted panic");
        Ok(json!("recovered"))
    });
    let (engine, run) = run_once(workflow.retry(at_once(2))).await;
    assert_eq!(output(&engine, run).await, "recovered");
    let steps = engine.client().all_steps(run).await.unwrap();
    assert_mentions(steps[0].attempts[0].error.as_ref().unwrap(), &["panicked", "planted panic"]);
}

#[tokio::test]
async fn once_gives_a_retry_what_was_recorded_and_records_no_error() {
    let (paid, flaky) = (Latch::default(), Latch::default());
    let workflow = one_step(with!(paid, flaky => |ctx: Ctx, _| {
        let pay = || async { Ok(paid.tick()) };
        let (first, same) = tokio::try_join!(ctx.once("pay", pay()), ctx.once("pay", pay()))?;
        let each = [ctx.once(&ctx.numbered("again"), pay()).await?, ctx.once(&ctx.numbered("again"), pay()).await?];
        let works_third_time = async { if flaky.tick() < 3 { Err(StepError::retryable("down")) } else { Ok(()) } };
        ctx.once("flaky", works_third_time).await?;
        Ok(json!([first, same, each]))
    }));
    let (engine, run) = run_once(workflow.retry(at_once(3))).await;
    assert_eq!(output(&engine, run).await, json!([1, 1, [2, 3]]));
    assert_eq!((paid.count(), flaky.count()), (3, 3));
}
