//! Queues, shared limits and fairness.

use std::{
    sync::{
        Arc,
        atomic::{AtomicUsize, Ordering::SeqCst},
    },
    time::Duration,
};

use serde_json::json;
use tidegate_engine::{
    Ctx, END, Next, RetryPolicy, SharedLimit, Submission, queue::Handoff, runs::AttemptOutcome::*, runs::RunStatus,
};

use crate::support::{
    by_hand::ByHand,
    latch::{Latch, with},
    *,
};

const MINUTE: Duration = Duration::from_secs(60);
const THREE_AT_ONCE: SharedLimit = SharedLimit::new("crm").at_once(3);

fn two_steps() -> Flow {
    let workflow = flow().node(FIRST, async |_, state| Ok(Next::node(SECOND, state))).to(SECOND);
    workflow.node(SECOND, async |_, state| Ok(Next::end(json!("done"), state))).to(END)
}

fn many(runs: usize) -> Vec<Submission> {
    vec![Submission::new("flow", json!({})); runs]
}

#[tokio::test]
async fn a_worker_takes_steps_only_from_its_queues() {
    let engine = engine(two_steps().queue("gpu")).await;
    let refusal = patient_worker(&engine).queues(["gup"]).start().await.err().unwrap();
    assert_mentions(&refusal.to_string(), &["gup", "default, gpu"]);

    let run = submit(&engine, json!({})).await;
    let plain = patient_worker(&engine).queues(["default"]).start().await.unwrap();
    until("the first step has ended", async || count(&engine, "tidegate.steps").await >= 1).await;
    plain.stop().await;
    assert_eq!(count(&engine, "tidegate.jobs WHERE queue = 'gpu' AND epoch = 0").await, 1);
    let _gpu = patient_worker(&engine).queues(["gpu"]).start().await.unwrap();
    assert_eq!(output(&engine, run).await, "done");
}

#[tokio::test]
async fn a_step_that_waits_for_a_forgotten_limit_asks_again() {
    let once_a_day = SharedLimit::new("crm").rate(1, DAY);
    let engine =
        engine(one_step(with!(once_a_day => |ctx: Ctx, _| ctx.acquire(&once_a_day).await.map(|()| json!("done")))))
            .await;
    let _worker = worker(&engine).await;
    output(&engine, submit(&engine, json!({})).await).await;
    let waiting = submit(&engine, json!({})).await;
    until("it waits", async || count(&engine, "tidegate.jobs WHERE blocked_on = 'crm'").await == 1).await;
    sqlx::raw_sql("DELETE FROM tidegate.limit_uses; DELETE FROM tidegate.limits").execute(engine.pool()).await.unwrap();
    assert_eq!(output(&engine, waiting).await, "done");
}

#[tokio::test(flavor = "multi_thread")]
async fn a_limit_on_concurrency_holds_across_workers_and_is_counted_by_key() {
    let (url, latch) = (database().await, Latch::default());
    let (inside, most) = (Arc::new(AtomicUsize::new(0)), Arc::new(AtomicUsize::new(0)));
    let (mut engines, mut workers) = (Vec::new(), Vec::new());
    for _ in 0..3 {
        let workflow = one_step(with!(latch, inside, most => |ctx: Ctx, _| {
            ctx.acquire(&THREE_AT_ONCE.for_key(ctx.tenant())).await?;
            if ctx.tenant() == "default" {
                most.fetch_max(inside.fetch_add(1, SeqCst) + 1, SeqCst);
                latch.pass().await;
                ctx.once("some work", async { Ok(()) }).await?;
                inside.fetch_sub(1, SeqCst);
            }
            Ok(json!("done"))
        }));
        engines.push(engine_at(&url, workflow.retry(RetryPolicy::attempts(1)).build().unwrap()).await);
        workers.push(patient_worker(&engines[engines.len() - 1]).concurrency(4).start().await.unwrap());
    }
    let engine = &engines[0];
    let runs = engine.client().submit_batch(many(40)).await.unwrap();
    let blocked = "tidegate.jobs WHERE blocked_on = 'crm/default' AND worker_id IS NULL";
    until("all others wait, without a slot", async || count(engine, blocked).await == 37).await;
    let other = engine.tenant("other");
    let passing = other.submit(Submission::new("flow", json!({}))).await.unwrap().id;
    assert_eq!(other.wait(passing, PATIENCE).await.unwrap().status, RunStatus::Succeeded);

    latch.open();
    for run in runs {
        assert_eq!(output(engine, run.id).await, "done");
    }
    assert_eq!(most.load(SeqCst), 3);
}

#[tokio::test]
async fn after_a_kill_a_cancel_and_a_deadline_a_limit_has_all_its_places_again() {
    let (early, late) = (Latch::default(), Latch::default());
    let workflow = one_step(with!(early, late => |ctx: Ctx, input: Doc| {
        ctx.acquire(&THREE_AT_ONCE).await?;
        Ok(json!(if input.contains_key("late") || ctx.attempt() > 1 { late.tick() } else { early.pass().await; 0 }))
    }));
    let engine = engine(workflow.retry(RetryPolicy::attempts(1))).await;
    let (doomed, mut rescuer, client) = (ByHand::join(&engine).await, ByHand::join(&engine).await, engine.client());
    let (mut runs, mut holders) = (Vec::new(), Vec::new());
    for (worker, deadline) in [(&doomed, None), (&rescuer, None), (&rescuer, Some(3600.0))] {
        let mut submission = Submission::new("flow", json!({}));
        submission.deadline_seconds = deadline;
        runs.push(client.submit(submission).await.unwrap());
        holders.push(worker.claim_one().await);
    }
    for claim in holders {
        let queue = rescuer.queue.clone();
        tokio::spawn(async move { queue.execute(claim, Default::default(), |_| async {}).await });
    }
    early.reached(3).await;
    client.submit_batch(vec![Submission::new("flow", json!({ "late": true })); 2]).await.unwrap();
    rescuer.finish_all().await;
    assert_eq!((late.count(), count(&engine, "tidegate.jobs WHERE blocked_on = 'crm'").await), (0, 2));

    rescuer.take_over_from(&doomed).await;
    client.cancel(runs[1].id, "me").await.unwrap();
    tidegate_engine::testing::advance_clock(&engine, DAY).await.unwrap();
    rescuer.queue.do_chores().await.unwrap();

    // All three hold it at once, since none of them is committed.
    let mut claims = rescuer.claim_all().await;
    assert_eq!(claims.len(), 3);
    while let Some(claim) = claims.pop() {
        rescuer.execute(claim).await;
    }
    assert_eq!(late.count(), 3);
}

#[tokio::test]
async fn a_step_that_times_out_gives_its_place_back() {
    let workflow = one_step(async |ctx: Ctx, _| {
        ctx.acquire(&SharedLimit::new("one").at_once(1)).await?;
        if ctx.attempt() == 1 { std::future::pending().await } else { Ok(json!("done")) }
    });
    let (engine, run) = run_once(workflow.timeout(Duration::from_secs(2))).await;
    assert_eq!(outcomes(&engine, run, 1).await, [TimedOut, Succeeded]);
}

#[tokio::test]
async fn a_limit_with_two_windows_is_refused() {
    const UNEVEN: SharedLimit = SharedLimit::new("api").rate(5, MINUTE).volume(1000, DAY);
    let (engine, run) =
        run_once(one_step(async |ctx: Ctx, _| ctx.acquire(&UNEVEN).await.map(|()| json!("done")))).await;
    assert_mentions(&at_rest(&engine, run).await.error.unwrap().message, &["`api`", "two windows"]);
}

#[tokio::test]
async fn a_rate_is_never_passed_in_any_window_and_costs_no_attempt() {
    let workflow = one_step(async |ctx: Ctx, _| {
        ctx.acquire(&SharedLimit::new("api").rate(5, MINUTE * 60)).await?;
        Ok(json!("done"))
    });
    let kit = kit(workflow.retry(RetryPolicy::attempts(1))).await;
    let succeeded = async || {
        kit.client().runs(&serde_json::from_value(json!({ "status": "succeeded" })).unwrap()).await.unwrap().items.len()
    };
    kit.client().submit_batch(many(2)).await.unwrap();
    kit.advance(MINUTE * 30).await.unwrap();
    kit.client().submit_batch(many(10)).await.unwrap();
    // The window slides: the first two places come free half an hour before the next three.
    for (minutes, expected) in [(29, 5), (2, 7), (28, 7), (2, 10), (30, 12)] {
        kit.advance(MINUTE * minutes).await.unwrap();
        assert_eq!(succeeded().await, expected);
    }
}

#[tokio::test]
async fn one_tenants_ten_thousand_runs_let_anothers_one_have_the_next_turn() {
    let engine = engine(two_steps()).await;
    let mut urgent = many(10_000);
    urgent.iter_mut().for_each(|run| run.priority = Some(100));
    engine.tenant("big").submit_batch(urgent).await.unwrap();
    let worker = ByHand::join(&engine).await;
    worker.finish(worker.claim_one().await).await;
    let small = engine.tenant("small");
    let run = small.submit(Submission::new("flow", json!({}))).await.unwrap().id;

    // A worker with one slot, which starts a successor itself whenever it may.
    let (mut served, mut next) = (Vec::new(), None);
    while !small.run(run).await.unwrap().status.is_finished() {
        let claim = match next {
            Some(handed_off) => handed_off,
            None => worker.claim_one().await,
        };
        served.push(claim.tenant().to_owned());
        let reports = [worker.execute(claim).await.unwrap()];
        next = worker.queue.commit(&reports, Some(Handoff::new(worker.id, 1))).await.unwrap().handed_off.pop();
        assert!(served.len() < 10, "{served:?}");
    }
    assert_eq!(served, ["small", "big", "small"]);
}

#[tokio::test]
async fn a_share_that_one_tenant_cannot_use_goes_to_another() {
    let latch = Latch::default();
    let engine = engine(one_step(with!(latch => |_, _| Ok(json!(latch.pass().await))))).await;
    engine.tenant("big").submit_batch(many(50)).await.unwrap();
    engine.tenant("small").submit_batch(many(1)).await.unwrap();
    let _worker = patient_worker(&engine).concurrency(10).poll_interval(PATIENCE * 2).start().await.unwrap();
    latch.reached(10).await;
    assert_eq!(count(&engine, "tidegate.jobs WHERE worker_id IS NOT NULL AND tenant = 'small'").await, 1);
}
