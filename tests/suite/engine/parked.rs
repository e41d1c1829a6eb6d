//! A process decides a run that it has parked from memory, and to the same effect as if it had read it.

use serde_json::{Value, json};
use tidegate_engine::{Ctx, END, Engine, Error, Gate, GateId, Next, RunId, Workflow, testing::advance_clock};

use crate::support::{by_hand::ByHand, *};

const REVIEW: Gate<Value, u64> = Gate::new("review");

/// Shows its state's `shown`, and ends with its state and the decision.
fn gated(version: i32) -> Flow {
    let ask = async |_, state: Doc| Ok(Next::gate(REVIEW, state.get("shown").cloned().unwrap_or_default(), state));
    let act = async |_: Ctx, state: Doc, decision: u64| Ok(Next::end(json!([state, decision]), state));
    Workflow::new("flow", version, |input| input).node(FIRST, ask).to(REVIEW).gate(REVIEW, act).to(END)
}

async fn park(engine: &Engine, state: Value) -> (RunId, GateId) {
    let run = submit(engine, state).await;
    ByHand::join(engine).await.finish_all().await;
    (run, engine.client().gates_of(run).await.unwrap()[0].id)
}

#[tokio::test]
async fn only_the_last_small_gates_of_the_tenant_are_decided_without_a_read() {
    let engine = engine(gated(1)).await;
    let (_, forgotten) = park(&engine, json!({})).await;
    for _ in 0..100 {
        submit(&engine, json!({})).await;
    }
    let (run, recent) = park(&engine, json!({ "shown": "a draft" })).await;
    let (_, large) = park(&engine, json!({ "shown": "word ".repeat(4000) })).await;
    let refusal = engine.tenant("other").decide(recent, json!(7), "test").await.unwrap_err();
    assert!(matches!(refusal, Error::NotFound(_)), "{refusal}");

    execute(&engine, "ALTER FUNCTION tidegate.sight RENAME TO gone").await;
    for gate in [forgotten, large] {
        assert_mentions(&engine.client().decide(gate, json!(7), "test").await.unwrap_err().to_string(), &["sight"]);
    }
    engine.client().decide(recent, json!(7), "test").await.unwrap();
    ByHand::join(&engine).await.finish_all().await;
    assert_eq!(output(&engine, run).await, json!([{ "shown": "a draft" }, 7]));
}

#[tokio::test]
async fn what_another_process_did_meanwhile_stands() {
    let url = database().await;
    let (here, there) =
        (engine_at(&url, gated(1).build().unwrap()).await, engine_at(&url, gated(1).build().unwrap()).await);
    let (here, elsewhere, worker) = (&here, there.client(), ByHand::join(&there).await);
    for (meanwhile, decision, refusal) in [
        ("decided", json!(7), None),
        ("decided", json!(8), Some("already decided")),
        ("decided", json!("no number"), Some("already decided")),
        ("cancelled", json!(7), Some("was closed")),
        ("cancelled", json!("no number"), Some("was closed")),
        ("pruned", json!(7), Some("there is no gate")),
    ] {
        let (run, gate) = park(here, json!({})).await;
        match meanwhile {
            "decided" => drop(elsewhere.decide(gate, json!(7), "first").await.unwrap()),
            _ => elsewhere.cancel(run, "test").await.unwrap(),
        }
        if meanwhile == "pruned" {
            advance_clock(&there, DAY * 2).await.unwrap();
            there.prune(DAY).await.unwrap();
        }
        match (here.client().decide(gate, decision, "second").await, refusal) {
            (Err(error), Some(refusal)) => assert_mentions(&error.to_string(), &[refusal]),
            (result, _) => assert_eq!((result.unwrap(), refusal), (run, None)),
        }
        worker.finish_all().await;
        assert_eq!(count(here, "tidegate.gates WHERE decided_by = 'second'").await, 0, "{meanwhile}");
        if meanwhile == "decided" {
            assert_eq!((output(here, run).await, nodes(here, run).await.len()), (json!([{}, 7]), 2));
        }
    }
}

#[tokio::test]
async fn a_run_that_was_moved_meanwhile_goes_on_with_its_new_state_and_under_its_new_rules() {
    let url = database().await;
    let stricter = gated(2).needs_person(REVIEW, |_| Some("it is about money".to_owned()));
    let engine = Engine::builder().workflow(gated(1).build().unwrap()).workflow(stricter.build().unwrap());
    let (old, mut parked) = (engine_at(&url, gated(1).build().unwrap()).await, Vec::new());
    for _ in 0..2 {
        parked.push(submit(&old, json!({ "sum": 1 })).await);
    }
    let engine = engine.connect(&url).await.unwrap();
    let (client, _worker) = (engine.client(), worker(&engine).await);
    for (run, is_automatic) in parked.into_iter().zip([true, false]) {
        let gate = at_rest(&engine, run).await.gates[0].id;
        client.move_run(run, 2, Some(json!({ "sum": 2 })), "test").await.unwrap();
        if is_automatic {
            let refusal = client.decide_automatically(gate, json!(7), "test").await.unwrap_err();
            assert_mentions(&refusal.to_string(), &["needs a person", "about money"]);
        }
        client.decide(gate, json!(7), "test").await.unwrap();
        assert_eq!(output(&engine, run).await, json!([{ "sum": 2 }, 7]));
    }
}

#[tokio::test]
async fn the_workflows_code_sees_each_decision_once() {
    let (tell, mut seen) = tokio::sync::mpsc::unbounded_channel();
    let engine = engine(gated(1).check_decision(REVIEW, move |_, _, decision| {
        tell.send(decision).unwrap();
        std::future::ready(if decision < 10 { Ok(()) } else { Err(Error::invalid("decision", "is too much")) })
    }))
    .await;
    let ((_, first), (_, second)) = (park(&engine, json!({})).await, park(&engine, json!({})).await);
    for (gate, decision) in [(first, 50), (first, 5), (second, 6)] {
        assert_eq!(engine.client().decide(gate, json!(decision), "test").await.is_ok(), decision < 10);
    }
    assert_eq!(Vec::from_iter(std::iter::from_fn(|| seen.try_recv().ok())), [50, 5, 6]);
}
