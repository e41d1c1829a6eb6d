use serde_json::{Value, json};
use tidegate_engine::{BranchResult, Ctx, END, FanOut, Next, StepError, StepResult, runs::EventKind};

use crate::support::{
    by_hand::ByHand,
    latch::{Latch, with},
    *,
};

const DOUBLE: FanOut<i64, i64> = FanOut::new("double", "gather");

/// Runs `branch` for each of the input's `items`, and ends with every result.
fn fanning<F>(branch: impl Fn(Ctx, i64) -> F + Send + Sync + 'static) -> Flow
where
    F: Future<Output = StepResult<i64>> + Send + 'static,
{
    let gather = async |_, state, results: Vec<BranchResult<i64>>| {
        let results = results.into_iter().map(|result| result.map_or_else(|error| json!(error.message), Value::from));
        Ok(Next::end(results.collect(), state))
    };
    flow()
        .node(FIRST, async |_, state| {
            Ok(Next::fan_out(DOUBLE, serde_json::from_value::<Vec<i64>>(state["items"].clone())?, state))
        })
        .to(DOUBLE)
        .fan_out(DOUBLE, branch, gather)
        .to(END)
}

async fn double(_: Ctx, item: i64) -> StepResult<i64> {
    if item < 0 { Err(StepError::fatal("negative")) } else { Ok(item * 2) }
}

#[tokio::test]
async fn the_join_gets_results_and_failures_in_dispatch_order_however_they_finish() {
    let engine = engine(fanning(double)).await;
    let (worker, run) = (ByHand::join(&engine).await, submit(&engine, json!({ "items": [1, -1, 3] })).await);
    worker.finish(worker.claim_one().await).await;
    for branch in worker.claim_all().await.into_iter().rev() {
        worker.finish(branch).await;
    }
    worker.finish_all().await;
    assert_eq!(output(&engine, run).await, json!([2, "negative", 6]));
}

#[tokio::test]
async fn a_join_that_passes_a_failure_on_is_not_tried_again() {
    let workflow = flow().node(FIRST, async |_, state| Ok(Next::fan_out(DOUBLE, [-1], state))).to(DOUBLE);
    let gather = async |_, state, mut results: Vec<BranchResult<i64>>| Ok(Next::end(json!(results.remove(0)?), state));
    let (engine, run) = run_once(workflow.fan_out(DOUBLE, double, gather).to(END)).await;
    assert_eq!(at_rest(&engine, run).await.error.unwrap().message, "negative");
    assert_eq!(outcomes(&engine, run, 3).await, [tidegate_engine::runs::AttemptOutcome::Failed]);
}

#[tokio::test]
async fn a_fan_out_of_nothing_goes_straight_to_its_join() {
    let engine = engine(fanning(double)).await;
    let (_worker, run) = (worker(&engine).await, submit(&engine, json!({ "items": [] })).await);
    assert_eq!(output(&engine, run).await, json!([]));
}

#[tokio::test]
async fn branches_run_side_by_side_and_a_worker_holds_no_more_than_its_slots() {
    let latch = Latch::default();
    let engine = engine(fanning(with!(latch => |ctx, item| (latch.pass().await, double(ctx, item).await).1))).await;
    let run = submit(&engine, json!({ "items": [0, 1, 2, 3, 4, 5, 6] })).await;
    let _worker = patient_worker(&engine).concurrency(3).start().await.unwrap();
    latch.reached(3).await;
    assert_eq!(count(&engine, "tidegate.jobs WHERE worker_id IS NOT NULL").await, 3);
    latch.open();
    assert_eq!(output(&engine, run).await, json!([0, 2, 4, 6, 8, 10, 12]));
}

#[tokio::test]
async fn two_last_branches_that_commit_at_once_start_the_join_once() {
    let engine = engine(fanning(double)).await;
    let run = submit(&engine, json!({ "items": [1, 2] })).await;
    let (one, other) = (ByHand::join(&engine).await, ByHand::join(&engine).await);
    one.finish(one.claim_one().await).await;
    let first = [one.execute(one.claim_one().await).await.unwrap()];
    let second = [other.execute(other.claim_one().await).await.unwrap()];

    race(&engine, run, 2, async { tokio::join!(one.commit(&first), other.commit(&second)) }).await;
    one.finish_all().await;
    assert_eq!(nodes(&engine, run).await, ["first", "double", "double", "gather"]);
    assert_eq!(output(&engine, run).await, json!([2, 4]));
}

#[tokio::test(flavor = "multi_thread")]
async fn four_workers_run_each_step_of_many_runs_once_and_leave_no_gap_in_any_stream() {
    let (url, calls) = (database().await, Latch::default());
    let (mut engines, mut workers) = (Vec::new(), Vec::new());
    for _ in 0..4 {
        let branch = with!(calls => |ctx, item| (calls.tick(), double(ctx, item).await).1);
        engines.push(engine_at(&url, fanning(branch).build().unwrap()).await);
        workers.push(patient_worker(&engines[engines.len() - 1]).concurrency(4).start().await.unwrap());
    }
    let submits = (0..100).map(|index| submit(&engines[index % 4], json!({ "items": [1, 2, 3, 4, 5] })));
    for run in futures::future::join_all(submits).await {
        assert_eq!(output(&engines[0], run).await, json!([2, 4, 6, 8, 10]));
        let events = engines[0].client().events(run).await.unwrap();
        assert!(events.iter().map(|event| event.id).eq(1..=16), "{events:?}");
        assert_eq!(events.iter().filter(|event| event.kind == EventKind::StageFinish).count(), 7);
    }
    assert_eq!(calls.count(), 500);
}
