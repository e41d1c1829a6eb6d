//! Cancel, pause, retry, deadlines and the failure hook.

use std::time::Duration;

use serde_json::{Value, json};
use tidegate_engine::{
    BranchResult, Commit, Ctx, END, Error, Next, Node, RetryPolicy, RunError, StepError, StepResult, Submission,
    Workflow,
    runs::AttemptOutcome::*,
    runs::{GateStatus, RunStatus},
    testing::advance_clock,
};

use super::{
    children::{EACH, asking_child, family_at, family_kit, gather, items, parent, spread},
    gates::reviewed,
};
use crate::support::{
    by_hand::ByHand,
    latch::{Latch, with},
    *,
};

const CLEAN_UP: Node = Node::new("clean_up");
const HOUR: Duration = Duration::from_secs(3600);

/// Leaves what it was given in an artifact.
async fn note_failure(ctx: Ctx, state: Doc, error: RunError) -> StepResult<()> {
    ctx.artifact("hook.json", "application/json", json!([state, error.node, error.past_deadline]).to_string())
}

async fn noted(client: &tidegate_engine::Client, run: tidegate_engine::RunId) -> Value {
    serde_json::from_slice(&client.artifact(run, "hook.json").await.unwrap().content).unwrap()
}

#[tokio::test]
async fn a_cancel_reaches_the_running_step_of_a_child_on_another_worker() {
    let (url, running, stopped) = (database().await, Latch::default(), Latch::default());
    let child = || {
        let child: Flow = Workflow::new("child", 1, |input| input);
        let hang = with!(running, stopped => |ctx: Ctx, state| {
            stopped.on_cancel(&ctx);
            Ok(Next::end(json!(running.pass().await), state))
        });
        child.node(FIRST, hang).to(END).build().unwrap()
    };
    let hooked = || parent().on_failure(CLEAN_UP, note_failure);
    let (operator, elsewhere) = (family_at(&url, hooked(), child()).await, family_at(&url, hooked(), child()).await);
    let (_worker, run) = (worker(&elsewhere).await, submit(&operator, items(2)).await);
    running.reached(2).await;

    for _ in 0..2 {
        operator.client().cancel(run, "me").await.unwrap();
    }
    stopped.reached(2).await;
    assert_eq!(
        (count(&operator, "tidegate.runs WHERE status = 'cancelled'").await, count(&operator, "tidegate.jobs").await),
        (3, 0)
    );
    assert_eq!(nodes(&operator, run).await, ["first", "each", "each"]);
}

#[tokio::test]
async fn a_cancel_closes_the_gates_of_the_run_and_its_children() {
    let kit = family_kit(parent(), asking_child(&Latch::default())).await;
    let (client, run) = (kit.client(), kit.start("flow", items(3)).await.unwrap());
    // A child can be cancelled alone, and its parent goes on without it.
    client.cancel(run.gates[0].run_id, "me").await.unwrap();
    assert_eq!(kit.drive(run.id).await.unwrap().gates.len(), 2);

    client.cancel(run.id, "me").await.unwrap();
    assert!(client.open_gates(None, 10).await.unwrap().items.is_empty());
    assert_eq!(client.gate(run.gates[1].id).await.unwrap().status, GateStatus::Cancelled);
    assert!(matches!(kit.answer(&run.gates[1], "late").await, Err(Error::Conflict(_))));
}

#[tokio::test]
async fn of_a_cancel_and_a_completion_exactly_one_wins() {
    let engine =
        engine(one_step(async |ctx: Ctx, _| ctx.artifact("a.txt", "text/plain", "").map(|()| json!("done")))).await;
    let (client, worker) = (engine.client(), ByHand::join(&engine).await);
    for (cancel_is_first, status, attempt) in
        [(true, RunStatus::Cancelled, Cancelled), (false, RunStatus::Succeeded, Succeeded)]
    {
        let run = submit(&engine, json!({})).await;
        let reports = [worker.execute(worker.claim_one().await).await.unwrap()];
        let (cancelled, committed) =
            in_order(&engine, run, cancel_is_first, client.cancel(run, "me"), worker.commit(&reports)).await;
        assert_eq!((cancelled.is_ok(), committed.lost.len() == 1), (cancel_is_first, cancel_is_first));
        let ended = at_rest(&engine, run).await;
        assert_eq!(
            (ended.status, ended.artifacts.is_empty(), outcomes(&engine, run, 1).await),
            (status, cancel_is_first, vec![attempt])
        );
    }
}

#[tokio::test]
async fn a_pause_lets_the_running_step_end_and_starts_no_other() {
    let latch = Latch::default();
    let workflow =
        flow().node(FIRST, with!(latch => |_, state| (latch.pass().await, Ok(Next::node(SECOND, state))).1)).to(SECOND);
    let engine = engine(workflow.node(SECOND, async |_, state| Ok(Next::end(json!("done"), state))).to(END)).await;
    let (_worker, run) = (worker(&engine).await, submit(&engine, json!({})).await);
    latch.reached(1).await;
    engine.client().pause(run, "me").await.unwrap();
    latch.open();

    until("the first step has ended", async || count(&engine, "tidegate.steps").await == 1).await;
    assert!(ByHand::join(&engine).await.claim_all().await.is_empty());
    assert_eq!((at_rest(&engine, run).await.status, outcomes(&engine, run, 2).await), (RunStatus::Paused, vec![]));
    engine.client().resume(run, "me").await.unwrap();
    assert_eq!(output(&engine, run).await, "done");
}

#[tokio::test]
async fn a_paused_run_and_its_children_still_take_decisions() {
    let kit = family_kit(parent(), asking_child(&Latch::default())).await;
    let run = kit.start("flow", items(1)).await.unwrap();
    kit.client().pause(run.id, "me").await.unwrap();
    assert_eq!(kit.answer(&run.gates[0], "yes").await.unwrap().status, RunStatus::Paused);
    kit.client().resume(run.id, "me").await.unwrap();
    assert_eq!(kit.drive(run.id).await.unwrap().output, Some(json!(["yes"])));
}

#[tokio::test]
async fn a_retry_goes_on_from_the_failed_step_with_its_records_and_fresh_attempts() {
    let (earlier, paid) = (Latch::default(), Latch::default());
    let flaky = with!(paid => |ctx: Ctx, state| {
        let answer = ctx.once("call", async { Ok(json!(paid.tick())) }).await?;
        if ctx.attempt() < 4 { Err(StepError::retryable("down")) } else { Ok(Next::end(answer, state)) }
    });
    let workflow =
        flow().node(FIRST, with!(earlier => |_, state| (earlier.tick(), Ok(Next::node(SECOND, state))).1)).to(SECOND);
    let workflow =
        workflow.node(SECOND, flaky).retry(RetryPolicy::attempts(2).backoff(Duration::ZERO, Duration::ZERO)).to(END);
    let (engine, run) = run_once(workflow.on_failure(CLEAN_UP, note_failure)).await;
    assert_eq!(failure(&engine, run).await, "down");

    engine.client().retry(run, "me").await.unwrap();
    assert_mentions(&engine.client().retry(run, "me").await.unwrap_err().to_string(), &["has not failed", "running"]);
    ByHand::join(&engine).await.finish_all().await;
    let done = at_rest(&engine, run).await;
    assert_eq!((done.output, done.error.is_none(), earlier.count(), paid.count()), (Some(json!(1)), true, 1, 1));
    assert_eq!(outcomes(&engine, run, 2).await, [Failed, Failed, Failed, Succeeded]);
}

#[tokio::test]
async fn a_retry_of_a_join_first_takes_up_the_branches_that_failed() {
    let calls = Latch::default();
    let branch = with!(calls => |ctx: Ctx, item: Value| {
        calls.tick();
        if item["n"] == 2 && ctx.attempt() == 1 { Err(StepError::fatal("broke")) } else { Ok(item["n"].clone()) }
    });
    let strict = async |_, state, results: Vec<BranchResult<Value>>| {
        Ok(Next::end(results.into_iter().collect::<Result<_, _>>()?, state))
    };
    let kit =
        kit(flow().node(FIRST, spread).to(EACH).fan_out(EACH, branch, strict).retry(RetryPolicy::attempts(1)).to(END))
            .await;
    let run = kit.start("flow", items(3)).await.unwrap();
    assert_eq!(run.error.unwrap().node, "gather");
    kit.client().retry(run.id, "me").await.unwrap();
    assert_eq!((kit.drive(run.id).await.unwrap().output, calls.count()), (Some(json!([1, 2, 3])), 4));
}

#[tokio::test]
async fn a_step_that_is_retried_after_the_hook_can_fan_out_and_its_branches_can_be_forked() {
    let flaky = async |ctx: Ctx, state| {
        if ctx.attempt() == 1 { Err(StepError::fatal("broke")) } else { spread(ctx, state).await }
    };
    let workflow =
        flow().node(FIRST, flaky).to(EACH).fan_out(EACH, async |_, item| Ok(item["n"].clone()), gather).to(END);
    let kit = kit(workflow.on_failure(CLEAN_UP, note_failure)).await;
    let run = kit.start("flow", items(2)).await.unwrap();
    kit.client().retry(run.id, "me").await.unwrap();
    assert_eq!(kit.drive(run.id).await.unwrap().output, Some(json!([1, 2])));
    let fork = kit.client().fork(run.id, 3, None, "me").await.unwrap();
    assert_eq!(kit.drive(fork).await.unwrap().output, Some(json!([1, 2])));
}

#[tokio::test]
async fn a_deadline_by_the_clock_fails_a_parked_run_and_a_retry_asks_again() {
    let kit = kit(reviewed().on_failure(CLEAN_UP, note_failure).deadline(DAY)).await;
    let mut longer = Submission::new("flow", json!({}));
    longer.deadline_seconds = Some((DAY * 3).as_secs_f64());
    let (longer, run) = (kit.client().submit(longer).await.unwrap().id, kit.start("flow", json!({})).await.unwrap());
    kit.advance(DAY).await.unwrap();

    let late = kit.drive(run.id).await.unwrap();
    assert_mentions(&late.error.unwrap().message, &["deadline of 86400 s by the clock"]);
    assert_eq!((late.gates.len(), noted(&kit.client(), run.id).await), (0, json!([{ "draft": 1 }, "review", true])));
    assert_eq!(kit.drive(longer).await.unwrap().status, RunStatus::Waiting);

    kit.client().retry(run.id, "me").await.unwrap();
    kit.advance(HOUR).await.unwrap();
    let again = kit.drive(run.id).await.unwrap();
    assert_eq!(kit.answer(&again.gates[0], json!({ "approve": true })).await.unwrap().output, Some(json!(1)));
}

#[tokio::test]
async fn a_deadline_ends_a_paused_run_after_its_hook() {
    let kit = kit(reviewed().on_failure(CLEAN_UP, note_failure).deadline(DAY)).await;
    let run = kit.start("flow", json!({})).await.unwrap().id;
    kit.client().pause(run, "me").await.unwrap();
    kit.advance(DAY).await.unwrap();
    assert_eq!(kit.drive(run).await.unwrap().status, RunStatus::Failed);
    assert_eq!(noted(&kit.client(), run).await[2], true);
}

#[tokio::test]
async fn a_deadline_of_executing_time_counts_no_waiting_and_stops_a_running_step() {
    let (latch, stopped) = (Latch::default(), Latch::default());
    let slow = with!(latch, stopped => |ctx: Ctx, state| {
        stopped.on_cancel(&ctx);
        Ok(Next::end(json!(latch.pass().await), state))
    });
    let workflow = flow().node(FIRST, async |_, state| Ok(Next::sleep(DAY, SECOND, state))).to(SECOND);
    let engine = engine(workflow.node(SECOND, slow).to(END).execution_deadline(HOUR * 3)).await;
    let (run, by_hand) = (submit(&engine, json!({})).await, ByHand::join(&engine).await);

    // A day in the queue, two hours executing, and a day asleep.
    advance_clock(&engine, DAY).await.unwrap();
    let claim = by_hand.claim_one().await;
    advance_clock(&engine, HOUR * 2).await.unwrap();
    by_hand.finish(claim).await;
    let _worker = worker(&engine).await;
    advance_clock(&engine, DAY).await.unwrap();
    until("the step's start is stored", async || count(&engine, "tidegate.jobs WHERE notes > 0").await == 1).await;
    advance_clock(&engine, HOUR / 2).await.unwrap();
    by_hand.queue.do_chores().await.unwrap();
    assert_eq!(engine.client().run(run).await.unwrap().status, RunStatus::Running);

    advance_clock(&engine, HOUR / 2).await.unwrap();
    assert_mentions(&failure(&engine, run).await, &["of executing time"]);
    stopped.reached(1).await;
}

#[tokio::test]
async fn the_hook_runs_even_if_the_first_step_fails_and_cannot_hide_the_error() {
    let failing = || one_step(async |_, _| Err(StepError::fatal("the cause")));
    let noting = kit(failing().on_failure(CLEAN_UP, note_failure)).await;
    let run = noting.start("flow", json!({ "from": "input" })).await.unwrap();
    assert_eq!(
        (run.status, noted(&noting.client(), run.id).await),
        (RunStatus::Failed, json!([{ "from": "input" }, "first", false]))
    );

    let broken =
        async |_, _, _| Ok(Commit::<()>::with(|_| Box::pin(async { Err(StepError::fatal("the hook broke too")) })));
    let run = kit(failing().on_failure(CLEAN_UP, broken)).await.start("flow", json!({})).await.unwrap();
    assert_eq!((run.status, run.error.unwrap().message), (RunStatus::Failed, "the cause".to_owned()));
}
