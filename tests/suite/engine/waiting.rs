//! Sleeps, signals, and gates that do not wait for ever.

use std::time::Duration;

use serde_json::{Value, json};
use tidegate_engine::{
    Ctx, END, Error, Gate, GateTerms, Next, Role, Signal, StepResult,
    runs::{EventKind, GateStatus, RunStatus, WaitKind},
    testing::advance_clock,
};

use crate::support::{by_hand::ByHand, http::Api, *};

const PAID: Signal<u32> = Signal::new("paid");
const REVIEW: Gate<(), String> = Gate::new("review");

async fn give_up(_: Ctx, state: Doc) -> StepResult<Then> {
    Ok(Next::end(json!("gave up"), state))
}

/// Collects two payments, and gives up after a day without one.
pub fn collecting() -> Flow {
    let received = async |_, mut state: Doc, amount: u32| match state.insert("first".into(), amount.into()) {
        None => Ok(Next::signal_or(PAID, DAY, SECOND, state)),
        Some(first) => Ok(Next::end(json!([first, amount]), state)),
    };
    let workflow = flow().node(FIRST, async |_, state| Ok(Next::signal(PAID, state))).to(PAID);
    workflow.signal(PAID, received).to(PAID).to(SECOND).to(END).node(SECOND, give_up).to(END)
}

pub fn gated(terms: fn(GateTerms<String>) -> GateTerms<String>) -> Flow {
    flow()
        .node(FIRST, move |_, state| async move { Ok(Next::gate_with(REVIEW, (), terms(GateTerms::new()), state)) })
        .to(REVIEW)
        .gate(REVIEW, async |_, state, decision| Ok(Next::end(json!(decision), state)))
        .to(SECOND)
        .to(END)
        .node(SECOND, give_up)
        .to(END)
}

#[tokio::test]
async fn a_sleeping_run_holds_no_job_and_any_later_worker_wakes_it_on_time() {
    let workflow = flow().node(FIRST, async |_, state| Ok(Next::sleep(DAY * 7, SECOND, state))).to(SECOND);
    let (engine, run) = run_once(workflow.node(SECOND, give_up).to(END)).await;
    let asleep = at_rest(&engine, run).await;
    let waiting = asleep.waiting_for.unwrap();
    assert_eq!((waiting.kind, (waiting.until.unwrap() - asleep.created_at).num_days()), (WaitKind::Sleep, 7));

    advance_clock(&engine, DAY * 6).await.unwrap();
    ByHand::join(&engine).await.queue.do_chores().await.unwrap();
    assert_eq!(count(&engine, "tidegate.jobs").await, 0);
    let _worker = worker(&engine).await;
    advance_clock(&engine, DAY).await.unwrap();
    assert_eq!(ended(&engine, run).await.output, Some(json!("gave up")));
}

#[tokio::test]
async fn signals_that_come_early_are_kept_and_each_is_delivered_once_in_order() {
    let engine = engine(collecting()).await;
    let (client, run) = (engine.client(), submit(&engine, json!({})).await);
    for (amount, key) in [(10, "a"), (10, "a"), (20, "b"), (30, "c")] {
        client.signal(run, "paid", json!(amount), Some(key), "bank").await.unwrap();
    }
    assert!(matches!(client.signal(run, "paid", json!(11), Some("a"), "bank").await, Err(Error::Conflict(_))));
    ByHand::join(&engine).await.finish_all().await;
    assert_eq!(output(&engine, run).await, json!([10, 20]));

    client.signal(run, "paid", json!(20), Some("b"), "bank").await.unwrap();
    assert_mentions(
        &client.signal(run, "paid", json!(1), None, "bank").await.unwrap_err().to_string(),
        &["already ended"],
    );
}

#[tokio::test]
async fn a_signal_sent_just_as_the_wait_begins_is_not_missed() {
    let engine = engine(collecting()).await;
    for signal_is_first in [true, false] {
        let (client, run, worker) = (engine.client(), submit(&engine, json!({})).await, ByHand::join(&engine).await);
        let reports = [worker.execute(worker.claim_one().await).await.unwrap()];
        in_order(
            &engine,
            run,
            signal_is_first,
            client.signal(run, "paid", json!(5), None, "bank"),
            worker.commit(&reports),
        )
        .await
        .0
        .unwrap();
        worker.finish_all().await;
        assert_eq!(nodes(&engine, run).await, ["first", "paid"]);
    }
}

#[tokio::test]
async fn a_wait_for_a_signal_can_time_out() {
    let kit = kit(collecting()).await;
    let run = kit.start("flow", json!({})).await.unwrap();
    kit.advance(DAY * 365).await.unwrap();
    assert_eq!(kit.signal(run.id, "paid", 10).await.unwrap().current_stages, ["paid"]);
    kit.advance(DAY).await.unwrap();
    assert_eq!(kit.drive(run.id).await.unwrap().output, Some(json!("gave up")));
}

#[tokio::test]
async fn a_gate_reminds_escalates_and_then_takes_its_default() {
    let kit = kit(gated(|terms| {
        terms.remind_every(DAY * 2).escalate_after(DAY * 3, "leads").decide_after(DAY * 7, "default".into())
    }))
    .await;
    let run = kit.start("flow", json!({})).await.unwrap();
    kit.advance(DAY * 30).await.unwrap();

    let events = kit.client().events(run.id).await.unwrap();
    let of_gate = events.iter().filter(|event| event.data.contains_key("gate_id"));
    let days: Vec<String> =
        of_gate.map(|event| format!("{} {}", (event.at - run.created_at).num_days(), event.kind)).collect();
    assert_eq!(
        days,
        [
            "0 gate_opened",
            "2 gate_reminder",
            "3 gate_escalated",
            "4 gate_reminder",
            "6 gate_reminder",
            "7 gate_decided"
        ]
    );
    let gate = kit.client().gate(run.gates[0].id).await.unwrap();
    assert_eq!((gate.status, gate.decided_by.as_deref()), (GateStatus::Expired, Some("deadline")));
    assert_eq!(kit.drive(run.id).await.unwrap().output, Some(json!("default")));
    assert_mentions(&kit.answer(&gate, "default").await.unwrap_err().to_string(), &["deadline", "has passed"]);
}

#[tokio::test]
async fn a_gate_can_expire_into_another_route_which_must_be_declared() {
    let rerouting = kit(gated(|terms| terms.reroute_after(DAY, SECOND))).await;
    let run = rerouting.start("flow", json!({})).await.unwrap();
    rerouting.advance(DAY).await.unwrap();
    assert_eq!(rerouting.drive(run.id).await.unwrap().output, Some(json!("gave up")));
    let gate = rerouting.client().gate(run.gates[0].id).await.unwrap();
    assert_eq!((gate.status, gate.decision), (GateStatus::Expired, None));

    let run = kit(gated(|terms| terms.reroute_after(DAY, FIRST))).await.start("flow", json!({})).await.unwrap();
    assert_mentions(&run.error.unwrap().message, &["`review` went on to `first`"]);
}

#[tokio::test]
async fn only_the_gates_groups_decide_and_escalation_adds_one() {
    let engine = engine(gated(|terms| terms.group("editors").escalate_after(DAY, "leads"))).await;
    let (api, _worker) = (Api::serve(&engine).await, worker(&engine).await);
    let member_of = async |group: &str| {
        api.with_key(engine.client().create_key(group, Role::Reviewer, &[group.to_owned()]).await.unwrap().key)
    };
    let (editor, lead) = (member_of("editors").await, member_of("leads").await);
    let (first, second) = (api.submit("flow", json!({})).await, api.submit("flow", json!({})).await);
    assert_mentions(&lead.answer(&first, json!("yes")).await.problem(403), &["is for editors", "ask an admin"]);
    assert_eq!(editor.decide(&first, json!("yes")).await["output"], "yes");

    advance_clock(&engine, DAY).await.unwrap();
    api.events(&second, None).await.through("gate_escalated").await;
    assert_eq!(api.of_run(&second, "").await.expect(200)["gates"][0]["groups"], json!(["editors", "leads"]));
    member_of("interns").await.answer(&second, json!("yes")).await.problem(403);
    assert_eq!(lead.decide(&second, json!("late")).await["output"], "late");
}

#[tokio::test]
async fn of_a_decision_and_a_deadline_exactly_one_wins() {
    let engine = engine(gated(|terms| terms.decide_after(DAY, "default".into()))).await;
    let (client, worker) = (engine.client(), ByHand::join(&engine).await);
    for (was_sent_in_time, decision_is_first, expected) in
        [(true, true, "mine"), (false, true, "default"), (false, false, "default")]
    {
        let run = submit(&engine, json!({})).await;
        worker.finish_all().await;
        let gate = at_rest(&engine, run).await.gates[0].id;
        if !was_sent_in_time {
            advance_clock(&engine, DAY).await.unwrap();
        }
        let deadline = async {
            if was_sent_in_time {
                // The decision is already waiting for the lock. The deadline passes while it waits.
                advance_clock(&engine, DAY + Duration::from_secs(1)).await.unwrap();
            }
            worker.queue.do_chores().await
        };
        let (decided, fired) =
            in_order(&engine, run, decision_is_first, client.decide(gate, json!("mine"), "editor"), deadline).await;
        fired.unwrap();
        worker.finish_all().await;

        let taken: Value = output(&engine, run).await;
        assert_eq!((decided.is_ok(), &taken), (expected == "mine", &json!(expected)));
        let events = client.events(run).await.unwrap();
        assert_eq!(events.iter().filter(|event| event.kind == EventKind::GateDecided).count(), 1);
        assert_eq!(at_rest(&engine, run).await.status, RunStatus::Succeeded);
    }
}
