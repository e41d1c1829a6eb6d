use serde_json::json;
use tidegate_engine::{
    END, Engine, Error, Gate, Next, RunId,
    runs::{GateVisit, RunStatus},
};

use crate::support::{by_hand::ByHand, *};

#[derive(serde::Deserialize, schemars::JsonSchema)]
pub struct Verdict {
    approve: bool,
    #[serde(default)]
    note: String,
}

const REVIEW: Gate<u64, Verdict> = Gate::new("review");

/// Shows numbered drafts until one is approved. A rejection needs a note.
pub fn reviewed() -> Flow {
    flow()
        .node(FIRST, async |_, mut state| {
            let draft = state.get("draft").and_then(|draft| draft.as_u64()).unwrap_or(0) + 1;
            state.insert("draft".into(), draft.into());
            Ok(Next::gate(REVIEW, draft, state))
        })
        .to(REVIEW)
        .gate(REVIEW, async |_, state, verdict| {
            Ok(if verdict.approve { Next::end(state["draft"].clone(), state) } else { Next::node(FIRST, state) })
        })
        .to(FIRST)
        .to(END)
        .check_decision(REVIEW, async |_, draft, verdict| match verdict.approve || !verdict.note.is_empty() {
            true => Ok(()),
            false => Err(Error::invalid("decision.note", format!("say what is wrong with draft {draft}"))),
        })
}

async fn open_gate(engine: &Engine, run: RunId) -> GateVisit {
    at_rest(engine, run).await.gates.remove(0)
}

#[tokio::test]
async fn a_parked_run_holds_no_job_and_goes_on_under_any_later_worker() {
    let url = database().await;
    let engine = engine_at(&url, reviewed().build().unwrap()).await;
    let (first_worker, run) = (worker(&engine).await, submit(&engine, json!({})).await);
    let gate = open_gate(&engine, run).await;
    assert_eq!(count(&engine, "tidegate.jobs").await, 0);
    // A graceful stop waits for every task of a step, so it could not return if the run held one.
    first_worker.stop().await;
    drop(engine);

    let engine = engine_at(&url, reviewed().build().unwrap()).await;
    engine.client().decide(gate.id, json!({ "approve": true }), "editor").await.unwrap();
    let _worker = worker(&engine).await;
    assert_eq!(output(&engine, run).await, 1);
}

#[tokio::test]
async fn a_gate_takes_one_decision_and_keeps_who_made_it() {
    let (engine, run) = run_once(reviewed()).await;
    let (client, gate) = (engine.client(), open_gate(&engine, run).await);
    for (invalid, field) in
        [(json!({ "approve": "yes" }), "decision.approve"), (json!({ "approve": false }), "decision.note")]
    {
        let refusal = client.decide(gate.id, invalid, "editor").await.unwrap_err();
        assert!(matches!(&refusal, Error::Invalid { field: named, .. } if named == field), "{refusal}");
        assert_eq!(client.run(run).await.unwrap().status, RunStatus::Waiting);
    }

    client.decide(gate.id, json!({ "approve": true, "note": "fine" }), "editor").await.unwrap();
    client.decide(gate.id, json!({ "note": "fine", "approve": true }), "deputy").await.unwrap();
    let conflict = client.decide(gate.id, json!({ "approve": false, "note": "no" }), "deputy").await.unwrap_err();
    assert!(matches!(&conflict, Error::Conflict(message) if message.contains("editor")), "{conflict}");
    let decided = client.gate(gate.id).await.unwrap();
    assert!(decided.decided_by.as_deref() == Some("editor") && decided.decided_at.unwrap() >= decided.opened_at);
    assert_eq!(nodes(&engine, run).await, ["first", "review"]);
}

#[tokio::test]
async fn of_two_decisions_at_once_exactly_one_is_taken() {
    let (engine, run) = run_once(reviewed()).await;
    let (client, gate) = (engine.client(), open_gate(&engine, run).await);
    let approve = client.decide(gate.id, json!({ "approve": true }), "editor");
    let reject = client.decide(gate.id, json!({ "approve": false, "note": "no" }), "deputy");

    let winner = match race(&engine, run, 2, async { tokio::join!(approve, reject) }).await {
        (Ok(_), Err(Error::Conflict(_))) => "editor",
        (Err(Error::Conflict(_)), Ok(_)) => "deputy",
        other => panic!("{other:?}"),
    };
    assert_eq!(client.gate(gate.id).await.unwrap().decided_by.as_deref(), Some(winner));
    assert_eq!(nodes(&engine, run).await, ["first", "review"]);
}

#[tokio::test]
async fn an_approval_of_the_first_draft_cannot_land_on_the_second() {
    let (engine, run) = run_once(reviewed()).await;
    let (client, first) = (engine.client(), open_gate(&engine, run).await);
    client.decide(first.id, json!({ "approve": false, "note": "again" }), "editor").await.unwrap();
    ByHand::join(&engine).await.finish_all().await;

    let late = client.decide(first.id, json!({ "approve": true }), "deputy").await;
    assert!(matches!(late, Err(Error::Conflict(_))));
    let second = open_gate(&engine, run).await;
    assert!(second.id != first.id && second.payload == 2 && second.decision.is_none());
}

#[tokio::test]
async fn an_automatic_decision_is_recorded_as_one_and_refused_where_a_person_is_needed() {
    let kit =
        kit(reviewed().needs_person(REVIEW, |draft| (draft > 1).then(|| format!("draft {draft} is risky")))).await;
    let (run, client) = (kit.start("flow", json!({})).await.unwrap(), kit.client());
    client.decide_automatically(run.gates[0].id, json!({ "approve": false, "note": "Again" }), "cron").await.unwrap();
    let second = kit.drive(run.id).await.unwrap().gates.remove(0);
    let refusal = client.decide_automatically(second.id, json!({ "approve": true }), "cron").await.unwrap_err();
    assert!(
        matches!(&refusal, Error::Forbidden(why) if why == "`review` needs a person: draft 2 is risky"),
        "{refusal}"
    );
    assert_eq!(kit.answer(&second, json!({ "approve": true })).await.unwrap().output, Some(json!(2)));
    let gates = client.gates_of(run.id).await.unwrap();
    assert_eq!(
        (gates[0].decided_by.as_deref(), gates[0].is_automatic(), gates[1].is_automatic()),
        (Some("automatic (cron)"), true, false)
    );
}
