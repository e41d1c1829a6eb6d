//! Several gates that are open in one run at once.

use serde_json::{Value, json};
use tidegate_engine::{
    END, Engine, Error, GateTerms, Gates, Next,
    runs::{GateStatus, RunStatus},
    testing::TestKit,
};

use crate::support::*;

const SIGN: Gates<String, u32> = Gates::new("sign");

/// Asks each of the input's `teams`. Finance says 0 after a day, and sales sends the run elsewhere after two.
fn signing() -> Flow {
    let visit = |team: &Value| {
        let (team, terms) = (team.as_str().unwrap().to_owned(), GateTerms::new().group(team.as_str().unwrap()));
        let terms = match team.as_str() {
            "finance" => terms.decide_after(DAY, 0),
            "sales" => terms.reroute_after(DAY * 2, SECOND),
            _ => terms,
        };
        (team, terms)
    };
    flow()
        .node(FIRST, move |_, state: Doc| async move {
            Ok(Next::gates_with(SIGN, Vec::from_iter(state["teams"].as_array().unwrap().iter().map(visit)), state))
        })
        .to(SIGN)
        .gates(SIGN, async |_, state, sums| Ok(Next::end(json!(sums), state)))
        .to(END)
        .to(SECOND)
        .check_decision(
            SIGN,
            async |_, _, sum| if sum > 100 { Err(Error::invalid("decision", "is too much")) } else { Ok(()) },
        )
        .node(SECOND, async |_, state| Ok(Next::end(json!("late"), state)))
        .to(END)
}

#[tokio::test]
async fn a_run_goes_on_when_all_its_gates_are_decided_and_gets_the_decisions_in_order() {
    let kit = kit(signing()).await;
    let run = kit.start("flow", json!({ "teams": ["legal", "finance", "support"] })).await.unwrap();
    assert_eq!(
        json!(Vec::from_iter(run.gates.iter().map(|gate| (&gate.payload, &gate.groups)))),
        json!([["legal", ["legal"]], ["finance", ["finance"]], ["support", ["support"]]])
    );
    assert!(matches!(kit.answer(&run.gates[2], 101).await, Err(Error::Invalid { .. })));
    assert_eq!(kit.answer(&run.gates[2], 3).await.unwrap().gates.len(), 2);
    assert!(matches!(kit.answer(&run.gates[2], 4).await, Err(Error::Conflict(_))));
    assert_eq!(kit.answer(&run.gates[0], 1).await.unwrap().status, RunStatus::Waiting);
    kit.advance(DAY).await.unwrap();
    assert_eq!(kit.drive(run.id).await.unwrap().output.unwrap(), json!([1, 0, 3]));

    let fork = kit.drive(kit.client().fork(run.id, 2, None, "me").await.unwrap()).await.unwrap();
    assert_eq!(Vec::from_iter(fork.gates.iter().map(|gate| &gate.payload)), ["legal", "finance", "support"]);
    assert_eq!(kit.start("flow", json!({ "teams": [] })).await.unwrap().output.unwrap(), json!([]));
}

#[tokio::test]
async fn a_reroute_or_a_cancel_closes_every_gate_and_keeps_what_was_decided() {
    let kit = kit(signing()).await;
    let teams = json!({ "teams": ["legal", "sales", "support"] });
    let (late, cancelled) = (kit.start("flow", &teams).await.unwrap(), kit.start("flow", &teams).await.unwrap());
    for run in [&late, &cancelled] {
        kit.answer(&run.gates[0], 1).await.unwrap();
    }
    kit.client().cancel(cancelled.id, "me").await.unwrap();
    kit.advance(DAY * 2).await.unwrap();
    assert_eq!(kit.drive(late.id).await.unwrap().output.unwrap(), "late");
    for (run, rest) in [(late.id, GateStatus::Expired), (cancelled.id, GateStatus::Cancelled)] {
        let visits = kit.client().gates_of(run).await.unwrap();
        assert_eq!(Vec::from_iter(visits.iter().map(|gate| gate.status)), [GateStatus::Decided, rest, rest]);
    }
}

#[tokio::test]
async fn decisions_side_by_side_make_one_step_and_only_a_refused_one_is_asked_again() {
    let url = database().await;
    let holder = engine_at(&url, signing().build().unwrap()).await;
    let (kit, stock) =
        (TestKit::new(holder.clone()).await.unwrap(), Engine::builder().connect(&url).await.unwrap().client());
    let run = kit.start("flow", json!({ "teams": ["legal", "support"] })).await.unwrap();
    let decide = |place: usize, sum: u32| stock.decide(run.gates[place].id, json!(sum), "me");
    let (one, other) = in_order(&holder, run.id, true, decide(0, 500), decide(1, 2)).await;
    assert_eq!((one.unwrap(), other.unwrap()), (run.id, run.id));
    let again = kit.drive(run.id).await.unwrap().gates;
    assert_eq!(Vec::from_iter(again.iter().map(|gate| (gate.id, gate.refusal.is_some()))), [(run.gates[0].id, true)]);
    assert_eq!(kit.answer(&again[0], 1).await.unwrap().output.unwrap(), json!([1, 2]));
    assert_eq!(nodes(&holder, run.id).await, ["first", "sign"]);
}
