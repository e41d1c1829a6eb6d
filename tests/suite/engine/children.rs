//! Child workflows, and fan-outs with a cap or that fail fast.

use serde_json::{Value, json};
use tidegate_engine::{
    BranchResult, Child, Ctx, Definition, END, Engine, Error, FanOut, Gate, Next, StepError, StepResult, Usage,
    Workflow,
    runs::{RunStatus, StepStatus, WaitKind},
    testing::TestKit,
};

use crate::support::{
    latch::{Latch, with},
    *,
};

pub const EACH: FanOut<Value, Value> = FanOut::new("each", "gather");
const ASK: Gate<Value, Value> = Gate::new("ask");

pub async fn spread(_: Ctx, state: Doc) -> StepResult<Then> {
    Ok(Next::fan_out(EACH, state["items"].as_array().unwrap().clone(), state))
}

pub async fn gather(_: Ctx, state: Doc, results: Vec<BranchResult<Value>>) -> StepResult<Then> {
    let results = results.into_iter().map(|result| result.unwrap_or_else(|error| json!({ "error": error.message })));
    Ok(Next::end(results.collect(), state))
}

pub fn parent() -> Flow {
    flow().node(FIRST, spread).to(EACH).fan_out_to(EACH, "child", gather).to(END)
}

/// Makes a paid call, asks at a gate, and ends with the answer; or fails if that is `"fail"`.
pub fn asking_child(calls: &Latch) -> Definition {
    let call = with!(calls => |ctx: Ctx, state: Doc| {
        ctx.once("call", async { ctx.record_usage(Usage::of("model")).await.map(|()| calls.tick()) }).await?;
        Ok(Next::gate(ASK, state["n"].clone(), state))
    });
    let answered = async |ctx: Ctx, state, answer| match answer == "fail" && ctx.attempt() == 1 {
        true => Err(StepError::fatal("told to fail")),
        false => Ok(Next::end(answer, state)),
    };
    let child: Flow = Workflow::new("child", 1, |input| input);
    child.node(FIRST, call).to(ASK).gate(ASK, answered).to(END).build().unwrap()
}

/// A child of `n` steps, which calls `on_last` in its last and ends with `n`.
fn counting_child<F>(on_last: impl Fn(u64) -> F + Send + Sync + 'static) -> Definition
where
    F: Future<Output = ()> + Send + 'static,
{
    let step = move |ctx: Ctx, state: Doc| {
        let length = state["n"].as_u64().unwrap();
        let last = (u64::try_from(ctx.step_id()) == Ok(length)).then(|| on_last(length));
        async move {
            let Some(last) = last else { return Ok(Next::node(FIRST, state)) };
            last.await;
            Ok(Next::end(json!(length), state))
        }
    };
    let child: Flow = Workflow::new("child", 1, |input| input);
    child.node(FIRST, step).to(FIRST).to(END).build().unwrap()
}

pub fn items(count: u64) -> Value {
    json!({ "items": (1..=count).map(|n| json!({ "n": n })).collect::<Value>() })
}

pub async fn family_at(url: &str, parent: Flow, child: Definition) -> Engine {
    Engine::builder().workflow(parent.build().unwrap()).workflow(child).connect(url).await.unwrap()
}

pub async fn family_kit(parent: Flow, child: Definition) -> TestKit {
    TestKit::new(family_at(&database().await, parent, child).await).await.unwrap()
}

#[tokio::test]
async fn branches_at_the_same_gate_each_get_their_own_id_and_their_own_answer() {
    let calls = Latch::default();
    let kit = family_kit(parent(), asking_child(&calls)).await;
    let run = kit.start("flow", items(2)).await.unwrap();
    assert_eq!((run.status, run.waiting_for.as_ref().unwrap().kind), (RunStatus::Waiting, WaitKind::Children));
    let gate_of = |n: u64| run.gates.iter().find(|gate| gate.payload == n).unwrap();
    assert!(run.gates.len() == 2 && gate_of(1).id != gate_of(2).id && run.usage.cost_usd.is_none());

    let child = kit.answer(gate_of(2), "approve").await.unwrap();
    assert_eq!((child.parent_id, child.status), (Some(run.id), RunStatus::Succeeded));
    let open = kit.client().open_gates(None, 10).await.unwrap().items;
    assert_eq!(Vec::from_iter(open.iter().map(|gate| gate.id)), [gate_of(1).id]);
    let steps = kit.client().all_steps(run.id).await.unwrap();
    let children: Vec<_> = steps[1..].iter().map(|step| (step.child_run, step.status)).collect();
    assert_eq!(children, [(Some(gate_of(1).run_id), StepStatus::Running), (Some(child.id), StepStatus::Succeeded)]);

    kit.answer(gate_of(1), "reject").await.unwrap();
    assert_eq!((kit.drive(run.id).await.unwrap().output, calls.count()), (Some(json!(["reject", "approve"])), 2));
}

#[tokio::test]
async fn a_child_is_a_step_whose_result_or_failure_the_next_one_gets() {
    const REVIEW: Child<Value, String> = Child::new("review", "reviewed");
    let workflow = flow()
        .node(FIRST, async |_, state| Ok(Next::child(REVIEW, state["child"].clone(), state)))
        .to(REVIEW)
        .child(REVIEW, "child", async |_, state, result| {
            Ok(Next::end(json!(result.unwrap_or_else(|error| error.message)), state))
        })
        .to(END);
    let kit = family_kit(workflow, asking_child(&Latch::default())).await;
    for (answer, expected) in [("fine", "fine"), ("fail", "of `child` failed in `ask`: told to fail")] {
        let run = kit.start("flow", json!({ "child": { "n": 1 } })).await.unwrap();
        kit.answer(&run.gates[0], answer).await.unwrap();
        assert_mentions(kit.drive(run.id).await.unwrap().output.unwrap().as_str().unwrap(), &[expected]);
    }
    let unreadable = kit.start("flow", json!({ "child": 7 })).await.unwrap();
    assert_mentions(unreadable.output.unwrap().as_str().unwrap(), &["input: ", "must be a JSON object"]);
}

#[tokio::test]
async fn a_child_that_is_not_registered_or_nests_for_ever_is_refused() {
    let alone = Engine::builder().workflow(parent().build().unwrap()).connect(&database().await).await;
    assert!(matches!(alone, Err(Error::Graph { fault, .. }) if fault.contains("`child`")));

    let again = flow().node(FIRST, async |_, state| Ok(Next::fan_out(EACH, [json!({})], state))).to(EACH);
    let (engine, run) = run_once(again.fan_out_to(EACH, "flow", gather).fail_fast().to(END)).await;
    assert_mentions(&failure(&engine, run).await, &["limits.child_depth"]);
    assert_eq!(count(&engine, "tidegate.runs WHERE status = 'failed'").await, 21);
}

#[tokio::test(flavor = "multi_thread")]
async fn branches_of_unequal_length_meet_at_their_join_once() {
    let (url, joins) = (database().await, Latch::default());
    let (mut engines, mut workers) = (Vec::new(), Vec::new());
    for _ in 0..4 {
        let join = with!(joins => |ctx, state, results| (joins.tick(), gather(ctx, state, results).await).1);
        let parent = flow().node(FIRST, spread).to(EACH).fan_out_to(EACH, "child", join).to(END);
        engines.push(family_at(&url, parent, counting_child(async |_| {})).await);
        workers.push(patient_worker(&engines[engines.len() - 1]).concurrency(4).start().await.unwrap());
    }
    let mut runs = Vec::new();
    for index in 0..200 {
        runs.push(submit(&engines[index % 4], json!({ "items": [{ "n": 2 }, { "n": 3 }] })).await);
    }
    for run in runs {
        assert_eq!(output(&engines[0], run).await, json!([2, 3]));
    }
    assert_eq!(joins.count(), 200);
}

#[tokio::test]
async fn two_last_children_that_end_at_once_start_the_join_once() {
    let engine = family_at(&database().await, parent(), counting_child(async |_| {})).await;
    let run = submit(&engine, json!({ "items": [{ "n": 1 }, { "n": 1 }] })).await;
    let worker = by_hand::ByHand::join(&engine).await;
    worker.finish(worker.claim_one().await).await;
    let first = [worker.execute(worker.claim_one().await).await.unwrap()];
    let second = [worker.execute(worker.claim_one().await).await.unwrap()];

    race(&engine, run, 2, async { tokio::join!(worker.commit(&first), worker.commit(&second)) }).await;
    worker.finish_all().await;
    assert_eq!(nodes(&engine, run).await, ["first", "each", "each", "gather"]);
}

#[tokio::test]
async fn a_branch_does_not_wait_for_a_slow_sibling() {
    let slow = Latch::default();
    let child = counting_child(with!(slow => |length| if length == 1 { slow.pass().await }));
    let engine = family_at(&database().await, parent(), child).await;
    let (_worker, run) = (worker(&engine).await, submit(&engine, items(2)).await);
    slow.reached(1).await;
    until("the longer branch has ended", async || count(&engine, "tidegate.runs WHERE output::text = '2'").await == 1)
        .await;
    slow.open();
    assert_eq!(output(&engine, run).await, json!([1, 2]));
}

#[tokio::test]
async fn whichever_of_two_ways_is_chosen_what_follows_both_runs_once() {
    let [a, b, c] = ["a", "b", "c"].map(tidegate_engine::Node::new);
    let to = |next| move |_, state| async move { Ok(Next::node(next, state)) };
    let workflow =
        flow().node(FIRST, to(a)).to(a).to(b).node(a, to(c)).to(c).node(b, to(c)).to(c).node(c, to(SECOND)).to(SECOND);
    let (engine, run) = run_once(workflow.node(SECOND, async |_, state| Ok(Next::end(json!(1), state))).to(END)).await;
    assert_eq!(nodes(&engine, run).await, ["first", "a", "c", "second"]);
}

#[tokio::test]
async fn a_cap_holds_across_workers_and_counts_parked_children() {
    let latch = Latch::default();
    let branch = with!(latch => |_, item: Value| (latch.pass().await, Ok(item["n"].clone())).1);
    let engine = engine(flow().node(FIRST, spread).to(EACH).fan_out(EACH, branch, gather).at_once(3).to(END)).await;
    let (_workers, run) = ([worker(&engine).await, worker(&engine).await], submit(&engine, items(8)).await);
    latch.reached(3).await;
    assert_eq!(count(&engine, "tidegate.jobs").await, 3);
    latch.open();
    assert_eq!(output(&engine, run).await, json!([1, 2, 3, 4, 5, 6, 7, 8]));

    let kit = family_kit(parent().at_once(2), asking_child(&Latch::default())).await;
    let mut run = kit.start("flow", items(3)).await.unwrap();
    for open in [2, 2, 1] {
        assert_eq!(run.gates.len(), open);
        kit.answer(&run.gates[0], &run.gates[0].payload).await.unwrap();
        run = kit.drive(run.id).await.unwrap();
    }
    assert_eq!(run.output, Some(json!([1, 2, 3])));
}

#[tokio::test]
async fn failing_fast_stops_running_branches_and_starts_no_more() {
    let (held, stopped) = (Latch::default(), Latch::default());
    let branch = with!(held, stopped => |ctx: Ctx, item: Value| {
        if item["n"] == 2 {
            held.reached(1).await;
            return Err(StepError::fatal("the second broke"));
        }
        stopped.on_cancel(&ctx);
        Ok(json!(held.pass().await))
    });
    let engine =
        engine(flow().node(FIRST, spread).to(EACH).fan_out(EACH, branch, gather).at_once(2).fail_fast().to(END)).await;
    let (_worker, run) = (worker(&engine).await, submit(&engine, items(5)).await);
    assert_eq!(failure(&engine, run).await, "the second broke");
    stopped.reached(1).await;
    let steps = engine.client().all_steps(run).await.unwrap();
    assert_eq!(
        Vec::from_iter(steps.iter().map(|step| step.status)),
        [StepStatus::Succeeded, StepStatus::Cancelled, StepStatus::Failed]
    );
}

#[tokio::test]
async fn a_retry_takes_up_the_failed_child_and_the_cancelled_one_and_keeps_the_finished_one() {
    let calls = Latch::default();
    let kit = family_kit(parent().fail_fast(), asking_child(&calls)).await;
    let run = kit.start("flow", items(3)).await.unwrap();
    let gate_of = |n: u64| run.gates.iter().find(|gate| gate.payload == n).unwrap();
    kit.answer(gate_of(1), "one").await.unwrap();
    let failed_child = kit.answer(gate_of(2), "fail").await.unwrap();
    let failed = kit.drive(run.id).await.unwrap();
    assert_eq!((failed.status, failed.gates.len()), (RunStatus::Failed, 0));
    assert!(
        matches!(kit.client().retry(failed_child.id, "me").await, Err(Error::Conflict(why)) if why.contains(&run.id.to_string()))
    );

    kit.client().retry(run.id, "me").await.unwrap();
    let retried = kit.drive(run.id).await.unwrap();
    let [gate] = &retried.gates[..] else { panic!("{retried:?}") };
    assert!(gate.run_id == gate_of(3).run_id && gate.id != gate_of(3).id && gate.payload == 3);
    kit.answer(gate, "three").await.unwrap();
    assert_eq!((kit.drive(run.id).await.unwrap().output, calls.count()), (Some(json!(["one", "fail", "three"])), 3));
}
