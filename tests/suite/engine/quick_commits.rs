//! A commit that trusts what its worker knows of a run never overwrites what happened meanwhile.

use serde_json::json;
use tidegate_engine::{
    END, Engine, Next, RunId, Submission,
    queue::{Claim, Handoff},
    runs::{EventKind, RunStatus},
    testing::advance_clock,
};

use crate::support::{by_hand::ByHand, *};

/// Counts `laps` down, and ends with the rest of its state.
async fn laps() -> Engine {
    let lap = async |_, mut state: Doc| {
        let left = state["laps"].as_i64().unwrap() - 1;
        state.insert("laps".to_owned(), left.into());
        Ok(if left > 0 { Next::node(FIRST, state) } else { Next::end(json!(state), state) })
    };
    engine(flow().node(FIRST, lap).to(FIRST).to(END)).await
}

/// Runs the step and commits it, with room for its successor.
async fn lap(worker: &ByHand, claim: Claim) -> Option<Claim> {
    let report = worker.execute(claim).await.unwrap();
    worker.queue.commit(&[report], Some(Handoff::new(worker.id, 1))).await.unwrap().handed_off.pop()
}

async fn kinds(engine: &Engine, run: RunId) -> Vec<EventKind> {
    engine.client().events(run).await.unwrap().into_iter().map(|event| event.kind).collect()
}

#[tokio::test]
async fn a_pause_or_a_cancel_between_two_steps_stands() {
    let engine = laps().await;
    let (worker, client, run) =
        (ByHand::join(&engine).await, engine.client(), submit(&engine, json!({ "laps": 9 })).await);
    let second = lap(&worker, worker.claim_one().await).await.unwrap();
    client.pause(run, "test").await.unwrap();
    assert!(lap(&worker, second).await.is_none());
    assert_eq!(client.run(run).await.unwrap().status, RunStatus::Paused);

    client.resume(run, "test").await.unwrap();
    let fourth = lap(&worker, worker.claim_one().await).await.unwrap();
    client.cancel(run, "test").await.unwrap();
    assert!(lap(&worker, fourth).await.is_none());
    assert_eq!(client.state(run, None).await.unwrap()["laps"], 6);
    assert_eq!(
        (kinds(&engine, run).await.pop(), count(&engine, "tidegate.jobs").await),
        (Some(EventKind::RunFinished), 0)
    );
}

#[tokio::test]
async fn one_changed_run_in_a_batch_loses_only_its_own_report() {
    let engine = laps().await;
    let runs = [submit(&engine, json!({ "laps": 1 })).await, submit(&engine, json!({ "laps": 1 })).await];
    let (worker, mut reports) = (ByHand::join(&engine).await, Vec::new());
    for claim in worker.claim_all().await {
        reports.extend(worker.execute(claim).await);
    }
    engine.client().cancel(runs[0], "test").await.unwrap();
    assert_eq!(worker.commit(&reports).await.lost.len(), 1);
    assert_eq!(worker.commit(&reports).await.lost.len(), 2, "a commit whose answer was lost is sent again");
    let ended = engine.client().runs_by_id(&runs).await.unwrap();
    assert_eq!([ended[0].status, ended[1].status], [RunStatus::Cancelled, RunStatus::Succeeded]);
}

#[tokio::test]
async fn times_follow_the_databases_clock_when_that_jumps() {
    let engine = laps().await;
    let (worker, run) = (ByHand::join(&engine).await, submit(&engine, json!({ "laps": 2 })).await);
    let second = lap(&worker, worker.claim_one().await).await.unwrap();
    advance_clock(&engine, DAY).await.unwrap();
    lap(&worker, second).await;
    let run = engine.client().run(run).await.unwrap();
    assert!(run.finished_at.unwrap() >= run.created_at + DAY);
}

#[tokio::test]
async fn a_claim_brings_or_leaves_the_state_whatever_its_size_and_the_runs_length() {
    let engine = laps().await;
    let worker = ByHand::join(&engine).await;
    let noise: String = (0..20_000).map(|_| char::from(rand::random_range(b'a'..=b'z'))).collect();
    for (laps, text) in [(3, json!(null)), (3, json!("x".repeat(20_000))), (3, json!(noise)), (110, json!("long"))] {
        let run = submit(&engine, json!({ "laps": laps, "text": text })).await;
        worker.finish_all().await;
        assert_eq!(output(&engine, run).await, json!({ "laps": 0, "text": text }));
    }
}

#[tokio::test]
async fn a_run_keeps_its_slot_for_one_turn_and_then_yields_to_one_that_has_waited() {
    let engine = laps().await;
    let worker = ByHand::join(&engine).await;
    engine.client().submit_batch(vec![Submission::new("flow", json!({ "laps": 9 })); 2]).await.unwrap();
    // The clock stands still between its moves, so that a slow machine uses up nobody's turn.
    let set_clock = async |minutes: u32| {
        let time = chrono::Utc::now() + chrono::TimeDelta::minutes(minutes.into());
        let clock = format!(
            "CREATE OR REPLACE FUNCTION tidegate.now() RETURNS timestamptz LANGUAGE sql STABLE AS $$ SELECT '{time}'::timestamptz $$"
        );
        execute(&engine, &clock).await;
    };
    set_clock(10).await;
    let second = lap(&worker, worker.claim_one().await).await.expect("its turn has just begun");
    set_clock(20).await;
    assert!(lap(&worker, second).await.is_none());
}
