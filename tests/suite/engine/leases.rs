//! Takeover, and when there must be none.

use std::time::Duration;

use serde_json::json;
use tidegate_embedded::testing::TemporaryHome;
use tidegate_engine::{Ctx, Engine, RetryPolicy, queue::Renewal, runs::AttemptOutcome::*, runs::RunStatus};
use tidegate_worker::Worker;

use super::gates::reviewed;
use crate::support::{
    by_hand::ByHand,
    latch::{Latch, with},
    *,
};

const SHORT_LEASE: Duration = Duration::from_secs(2);

fn short_leased(engine: &Engine) -> Worker {
    Worker::new(engine.clone()).lease(SHORT_LEASE)
}

#[tokio::test]
async fn a_live_worker_takes_over_by_itself_and_a_crash_uses_up_no_attempt() {
    let engine = engine(one_step(async |_, _| Ok(json!("done"))).retry(RetryPolicy::attempts(1))).await;
    let run = submit(&engine, json!({})).await;
    ByHand::join(&engine).await.claim_one().await;
    execute(&engine, "UPDATE tidegate.workers SET lease = '0.1 s'").await;

    let _worker = short_leased(&engine).start().await.unwrap();
    assert_eq!(output(&engine, run).await, "done");
    assert_eq!(outcomes(&engine, run, 1).await, [Crashed, Succeeded]);
}

#[tokio::test(flavor = "multi_thread", worker_threads = 2)]
async fn a_step_of_five_lease_periods_runs_once_even_while_its_worker_drains() {
    let latch = Latch::default();
    let engine = engine(one_step(with!(latch => |_, _| Ok(json!(latch.pass().await))))).await;
    let (owner, run) = (short_leased(&engine).start().await.unwrap(), submit(&engine, json!({})).await);
    latch.reached(1).await;
    let _rival = short_leased(&engine).start().await.unwrap();

    let outlast = async {
        let veterans = "tidegate.workers WHERE renewed_at > started_at + 5 * lease";
        until("both have renewed for five leases", async || count(&engine, veterans).await == 2).await;
        latch.open();
    };
    tokio::join!(owner.stop(), outlast);
    assert_eq!((latch.count(), outcomes(&engine, run, 1).await), (1, vec![Succeeded]));
}

#[tokio::test]
async fn a_step_that_blocks_the_whole_runtime_keeps_its_lease() {
    let url = database().await;
    let watched = url.clone();
    // This test has one thread. The node blocks it until the lease has been renewed well past its length.
    let workflow = one_step(move |_, _| {
        let url = watched.clone();
        let watch = async move || {
            let engine = Engine::builder().connect(&url).await.unwrap();
            let renewed = "tidegate.workers w, tidegate.jobs j WHERE w.renewed_at > j.started_at + 2 * lease";
            until("the lease is renewed", async || count(&engine, renewed).await == 1).await;
        };
        async move {
            std::thread::spawn(move || tokio::runtime::Runtime::new().unwrap().block_on(watch())).join().unwrap();
            Ok(json!("done"))
        }
    });
    let engine = engine_at(&url, workflow.retry(RetryPolicy::attempts(1)).build().unwrap()).await;
    let (_worker, run) = (short_leased(&engine).start().await.unwrap(), submit(&engine, json!({})).await);
    assert_eq!(output(&engine, run).await, "done");
}

#[tokio::test]
async fn after_an_outage_an_owner_gets_one_lease_period_to_renew() {
    let engine = engine(one_step(async |_, _| Ok(json!("done")))).await;
    submit(&engine, json!({})).await;
    let (mut owner, mut rival) = (ByHand::join(&engine).await, ByHand::join(&engine).await);
    owner.claim_one().await;

    // Nobody has renewed for five lease periods, and the rival is back first.
    owner.backdate(9.0, 5.0).await;
    rival.backdate(9.0, 5.0).await;
    assert_eq!((rival.renew().await, rival.queue.recover_orphans().await.unwrap()), (Renewal::Kept, 0));
    rival.backdate(0.9, 0.0).await;
    assert_eq!((rival.renew().await, rival.queue.recover_orphans().await.unwrap()), (Renewal::Kept, 0));
    rival.backdate(1.1, 0.0).await;
    assert_eq!((rival.renew().await, rival.queue.recover_orphans().await.unwrap()), (Renewal::Kept, 1));
    assert_eq!(owner.renew().await, Renewal::Lost);
    assert!(owner.claim_all().await.is_empty());
}

#[tokio::test]
async fn a_worker_that_was_taken_for_dead_drops_its_step_and_works_on() {
    let (latch, dropped) = (Latch::default(), Latch::default());
    let engine = engine(one_step(with!(latch, dropped => |ctx: Ctx, _| {
        if ctx.attempt() == 1 {
            dropped.on_cancel(&ctx);
            latch.pass().await;
        }
        Ok(json!(ctx.attempt()))
    })))
    .await;
    let (_worker, run) = (short_leased(&engine).start().await.unwrap(), submit(&engine, json!({})).await);
    latch.reached(1).await;
    execute(&engine, "DELETE FROM tidegate.workers").await;
    dropped.reached(1).await;
    assert_eq!(output(&engine, run).await, 2);
}

#[tokio::test]
async fn a_step_that_keeps_killing_its_worker_fails_and_its_neighbours_do_not() {
    let engine = engine(one_step(async |_, _| Ok(json!("done")))).await;
    let mut runs = Vec::new();
    for _ in 0..4 {
        runs.push(submit(&engine, json!({})).await);
    }
    let killer = runs.remove(1);
    let mut rescuer = ByHand::join(&engine).await;

    // Each worker takes all that it may, and dies before any of it has finished if the killer is among it.
    while count(&engine, "tidegate.jobs").await > 0 {
        let victim = ByHand::join(&engine).await;
        let claims = victim.claim_all().await;
        if count(&engine, &format!("tidegate.jobs WHERE run_id = '{killer}' AND worker_id IS NOT NULL")).await == 1 {
            rescuer.take_over_from(&victim).await;
            continue;
        }
        for claim in claims {
            victim.finish(claim).await;
        }
    }
    assert_mentions(&failure(&engine, killer).await, &["died 5 times", "`first`"]);
    for run in runs {
        assert_eq!(outcomes(&engine, run, 1).await, [Crashed, Crashed, Succeeded]);
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn a_crash_of_postgres_in_the_middle_of_a_step_repeats_nothing() {
    let (home, latch) = (TemporaryHome::create().unwrap(), Latch::default());
    let workflow =
        one_step(with!(latch => |ctx: Ctx, _| ctx.once("call", async { Ok(json!(latch.pass().await)) }).await));
    let engine = engine_at(&home.postgres().start().await.unwrap(), workflow.build().unwrap()).await;
    let (_worker, run) = (worker(&engine).await, submit(&engine, json!({})).await);
    latch.reached(1).await;

    home.crash().await.unwrap();
    latch.open();
    home.postgres().start().await.unwrap();
    at_rest(&engine, run).await;
    assert_eq!((latch.count(), outcomes(&engine, run, 1).await), (1, vec![Succeeded]));
}

#[tokio::test]
async fn an_accepted_submit_and_decision_survive_a_crash_of_postgres() {
    let home = TemporaryHome::create().unwrap();
    let engine = engine_at(&home.postgres().start().await.unwrap(), reviewed().build().unwrap()).await;
    let decided = submit(&engine, json!({})).await;
    ByHand::join(&engine).await.finish_all().await;
    let gate = at_rest(&engine, decided).await.gates[0].id;
    engine.client().decide(gate, json!({ "approve": true }), "editor").await.unwrap();
    let submitted = submit(&engine, json!({})).await;

    home.crash().await.unwrap();
    home.postgres().start().await.unwrap();
    ByHand::join(&engine).await.finish_all().await;
    assert_eq!(output(&engine, decided).await, 1);
    assert_eq!(at_rest(&engine, submitted).await.status, RunStatus::Waiting);
}
