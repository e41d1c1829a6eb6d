//! A decision starts its step on an idle worker of the same process, and only where a claim would have.

use std::time::Instant;

use serde_json::{Value, json};
use tidegate_engine::{
    Ctx, END, Engine, Gate, Next, RunId,
    queue::{Claim, Lease},
};
use tokio::sync::watch;

use crate::support::{
    by_hand::ByHand,
    latch::{Latch, with},
    *,
};

const REVIEW: Gate<(), u64> = Gate::new("review");

/// Ends with its state and the decision, once it has passed the latch.
fn gated(latch: &Latch) -> Flow {
    let act = with!(latch => |_ctx: Ctx, state: Doc, decision: u64| {
        latch.pass().await;
        Ok(Next::end(json!([state, decision]), state))
    });
    flow().node(FIRST, async |_, state| Ok(Next::gate(REVIEW, (), state))).to(REVIEW).gate(REVIEW, act).to(END)
}

fn open_latch() -> Latch {
    let latch = Latch::default();
    latch.open();
    latch
}

/// Two processes on one database. The first parks the runs, and so remembers them.
async fn processes(workflow: impl Fn() -> Flow) -> [Engine; 2] {
    let url = database().await;
    [engine_at(&url, workflow().build().unwrap()).await, engine_at(&url, workflow().build().unwrap()).await]
}

async fn decide(engine: &Engine, run: RunId) {
    let gate = engine.client().gates_of(run).await.unwrap().remove(0);
    engine.client().decide(gate.id, json!(7), "test").await.unwrap();
}

/// Decides while `worker` grants any request for a slot, and returns what it got to run.
async fn decide_beside(worker: &ByHand, until: Instant, engine: &Engine, run: RunId) -> Option<Claim> {
    let mut requests = engine.slot_requests(watch::channel(Lease { worker: worker.id, until }).1);
    let mut decision = std::pin::pin!(decide(engine, run));
    let loan = tokio::select! {
        biased;
        Some(request) = requests.recv() => request.grant(worker.queue.clone()),
        () = &mut decision => return None,
    };
    decision.await;
    loan.await
}

#[tokio::test]
async fn the_step_starts_in_the_decisions_commit_with_its_state_whatever_the_size() {
    let engines = processes(|| gated(&open_latch())).await;
    let parker = ByHand::join(&engines[0]).await;
    let noise: String = (0..20_000).map(|_| char::from(rand::random_range(b'a'..=b'z'))).collect();
    for engine in &engines {
        let worker = ByHand::join(engine).await;
        for state in [json!({}), json!({ "text": "Zażółć", "none": Value::Null }), json!({ "text": noise })] {
            let run = submit(engine, state.clone()).await;
            parker.finish_all().await;
            let claim = decide_beside(&worker, Instant::now() + DAY, engine, run).await.expect("the worker is idle");
            assert!(worker.claim_all().await.is_empty());
            worker.finish(claim).await;
            assert_eq!((output(engine, run).await, outcomes(engine, run, 2).await.len()), (json!([state, 7]), 1));
        }
    }
}

#[tokio::test]
async fn the_step_goes_to_the_queue_if_a_claim_of_that_worker_would_not_take_it() {
    for (case, decider) in
        ["no lease", "other queue", "other run", "paused"].into_iter().flat_map(|case| [(case, 0), (case, 1)])
    {
        let engines = processes(|| gated(&open_latch()).queue("reviews")).await;
        let (engine, mut until) = (&engines[decider], Instant::now() + DAY);
        let (run, other) = (submit(engine, json!({})).await, submit(engine, json!({})).await);
        let (anyone, mut neighbour) = (ByHand::join(&engines[0]).await, ByHand::join(engine).await);
        anyone.finish_all().await;
        match case {
            "no lease" if decider == 0 => until = Instant::now(),
            "no lease" => neighbour.backdate(3.0, 2.0).await,
            "other queue" => neighbour.queue = neighbour.queue.clone().only_queues(vec!["default".into()]).unwrap(),
            "other run" => neighbour.queue = neighbour.queue.clone().only_run(other),
            _ => engine.client().pause(run, "test").await.unwrap(),
        }
        assert!(decide_beside(&neighbour, until, engine, run).await.is_none(), "{case} {decider}");
        assert_eq!(count(engine, "tidegate.jobs WHERE worker_id IS NULL").await, 1, "{case} {decider}");
        if case == "paused" {
            engine.client().resume(run, "test").await.unwrap();
        }
        anyone.finish_all().await;
        assert_eq!(output(engine, run).await, json!([{}, 7]));
    }
}

#[tokio::test]
async fn a_worker_lends_a_free_slot_and_no_other() {
    let latch = Latch::default();
    let engine = engine(gated(&latch)).await;
    let _worker = patient_worker(&engine).concurrency(1).start().await.unwrap();
    let runs = [submit(&engine, json!({})).await, submit(&engine, json!({})).await];
    until("both wait", async || count(&engine, "tidegate.gates").await == 2).await;
    decide(&engine, runs[0]).await;
    latch.reached(1).await;
    decide(&engine, runs[1]).await;
    assert_eq!(count(&engine, "tidegate.jobs WHERE worker_id IS NOT NULL").await, 1);
    latch.open();

    // It refuses while a claim of its own is out, so one decision may well miss.
    let together = "tidegate.events d JOIN tidegate.events s USING (run_id)
                    WHERE (d.kind, s.kind) = ('gate_decided', 'stage_start') AND d.xmin = s.xmin";
    until("a step has begun with its decision", async || {
        let run = submit(&engine, json!({})).await;
        at_rest(&engine, run).await;
        decide(&engine, run).await;
        assert_eq!(output(&engine, run).await, json!([{}, 7]));
        count(&engine, together).await > 0
    })
    .await;
}
