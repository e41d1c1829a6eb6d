//! A process that holds no workflow, and processes that hold older ones.

use std::time::{Duration, SystemTime};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use tidegate_engine::{
    Ctx, Definition, END, Engine, Error, Gate, GateTerms, Next, Signal, Submission, Workflow,
    runs::{GateStatus, RunStatus},
    testing::TestKit,
};

use crate::support::*;

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Order {
    #[schemars(length(max = 3))]
    items: Vec<String>,
}

/// It has no `JsonSchema`, as a state need not.
#[derive(Serialize, Deserialize)]
struct State {
    order: Order,
    discount: u32,
}

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(tag = "action", rename_all = "snake_case")]
enum Verdict {
    Approve { discount: u32 },
    Reject,
}

const REVIEW: Gate<u32, Verdict> = Gate::new("review");
const PAID: Signal<u32> = Signal::new("paid");

fn shop() -> Workflow<Order, State, Value> {
    let refuse_if =
        |is_bad: bool, field: &str, why: &str| if is_bad { Err(Error::invalid(field, why)) } else { Ok(()) };
    Workflow::new("flow", 1, |order| State { order, discount: 0 })
        .check_input(move |_, order: Order| async move { refuse_if(order.items.is_empty(), "input.items", "is empty") })
        .check_state(
            move |_, state: State| async move { refuse_if(state.discount > 90, "state.discount", "is too high") },
        )
        .node(FIRST, async |_: Ctx, state| {
            Ok(Next::gate_with(REVIEW, 20, GateTerms::new().decide_after(DAY, Verdict::Reject), state))
        })
        .to(REVIEW)
        .gate(REVIEW, async |_, state, verdict| match verdict {
            Verdict::Approve { discount } => Ok(Next::signal(PAID, State { discount, ..state })),
            Verdict::Reject => Ok(Next::end(Value::Null, state)),
        })
        .to(PAID)
        .to(END)
        .check_decision(REVIEW, move |_, most, verdict| async move {
            refuse_if(
                matches!(verdict, Verdict::Approve { discount } if discount > most),
                "decision.discount",
                "is over the most",
            )
        })
        .needs_person(REVIEW, |_| None)
        .signal(PAID, async |_, state: State, sum| {
            Ok(Next::end(json!([state.order.items, state.discount, sum]), state))
        })
        .to(END)
}

/// A kit that holds the shop, and an engine that holds nothing.
async fn apart() -> (TestKit, Engine, Engine) {
    let url = database().await;
    let holder = engine_at(&url, shop().build().unwrap()).await;
    (TestKit::new(holder.clone()).await.unwrap(), holder, Engine::builder().connect(&url).await.unwrap())
}

#[track_caller]
fn field_of<T>(result: Result<T, Error>) -> String {
    match result.err() {
        Some(Error::Invalid { field, .. }) => field,
        other => panic!("not refused as invalid: {other:?}"),
    }
}

#[tokio::test]
async fn a_process_without_the_code_refuses_the_same_fields_and_takes_a_run_to_its_end() {
    let (kit, holder, stock) = apart().await;
    let run = kit.drive(submit(&stock, json!({ "items": ["tea"] })).await).await.unwrap();
    for client in [holder.client(), stock.client()] {
        for (input, field) in [
            (json!({}), "input.items"),
            (json!([["tea"]]), "input"),
            (json!({ "items": ["tea", 1] }), "input.items[1]"),
            (json!({ "items": ["a", "b", "c", "d"] }), "input.items"),
            (json!({ "items": ["tea"], "note": "" }), "input.note"),
        ] {
            assert_eq!(field_of(client.submit(Submission::new("flow", input)).await), field);
        }
        assert_mentions(
            &client.submit(Submission::new("flwo", json!({}))).await.unwrap_err().to_string(),
            &["did you mean `flow`"],
        );
        for (decision, field) in
            [(json!({ "action": "aprove" }), "decision.action"), (json!({ "action": "approve" }), "decision.discount")]
        {
            assert_eq!(field_of(client.decide(run.gates[0].id, decision, "me").await), field);
        }
        assert_eq!(field_of(client.signal(run.id, "paid", json!("much"), None, "me").await), "payload");
        for (step, patch, field) in [
            (1, json!({ "discuont": 1 }), "patch.discuont"),
            (1, json!({ "order": { "items": [1] } }), "patch.order.items[0]"),
        ] {
            assert_eq!(field_of(client.fork(run.id, step, Some(patch), "me").await), field);
        }
    }
    let client = stock.client();
    assert!(matches!(
        client.decide_automatically(run.gates[0].id, json!({ "action": "reject" }), "me").await,
        Err(Error::Forbidden(_))
    ));
    client.decide(run.gates[0].id, json!({ "action": "approve", "discount": 5 }), "me").await.unwrap();
    client.signal(run.id, "paid", json!(95), None, "me").await.unwrap();
    assert_eq!(kit.drive(run.id).await.unwrap().output.unwrap(), json!([["tea"], 5, 95]));
    assert_eq!(
        stock.manifest("flow", None).await.unwrap().to_mermaid(),
        holder.graph("flow", None).unwrap().to_mermaid()
    );
}

#[tokio::test]
async fn a_decision_that_the_code_refuses_later_opens_its_gate_again_with_the_reason() {
    let (kit, _, stock) = apart().await;
    let (client, too_much) = (stock.client(), json!({ "action": "approve", "discount": 50 }));
    let [first, second] = [
        kit.start("flow", json!({ "items": ["tea"] })).await.unwrap(),
        kit.start("flow", json!({ "items": ["jam"] })).await.unwrap(),
    ];
    for run in [&first, &second] {
        client.decide(run.gates[0].id, too_much.clone(), "ann").await.unwrap();
        let gate = kit.drive(run.id).await.unwrap().gates.remove(0);
        let refusal = gate.refusal.unwrap();
        assert_eq!(
            (gate.id, gate.status, gate.deadline_at, gate.decision),
            (run.gates[0].id, GateStatus::Open, run.gates[0].deadline_at, None)
        );
        assert_eq!(
            (refusal.decision, &*refusal.decided_by, &*refusal.reason),
            (too_much.clone(), "ann", "decision.discount: is over the most")
        );
    }
    client.decide(first.gates[0].id, json!({ "action": "approve", "discount": 20 }), "ann").await.unwrap();
    assert_eq!(kit.signal(first.id, "paid", 80).await.unwrap().output.unwrap(), json!([["tea"], 20, 80]));
    kit.advance(DAY).await.unwrap();
    assert_eq!(kit.drive(second.id).await.unwrap().status, RunStatus::Succeeded);
}

#[tokio::test]
async fn a_patch_meets_the_checks_of_an_input_at_once_or_before_the_next_step() {
    let (kit, holder, stock) = apart().await;
    let run = kit.start("flow", json!({ "items": ["tea"] })).await.unwrap();
    kit.answer(&run.gates[0], json!({ "action": "approve", "discount": 5 })).await.unwrap();
    kit.signal(run.id, "paid", 95).await.unwrap();
    let finish = async |fork| {
        if let Some(gate) = kit.drive(fork).await.unwrap().gates.first() {
            kit.answer(gate, json!({ "action": "approve", "discount": 5 })).await.unwrap();
        }
        drop(kit.signal(fork, "paid", 1).await);
        kit.drive(fork).await.unwrap()
    };
    for step in [1, 3] {
        for (patch, field) in
            [(json!({ "order": { "items": [] } }), "patch.order.items"), (json!({ "discount": 99 }), "patch.discount")]
        {
            assert_eq!(field_of(holder.client().fork(run.id, step, Some(patch.clone()), "me").await), field);
            let error =
                finish(stock.client().fork(run.id, step, Some(patch), "me").await.unwrap()).await.error.unwrap();
            assert!(error.step == step && error.message.starts_with(field), "{error:?}");
        }
        let fork =
            stock.client().fork(run.id, step, Some(json!({ "order": { "items": ["jam"] } })), "me").await.unwrap();
        assert_eq!(finish(fork).await.output.unwrap(), json!([["jam"], 5, 1]));
    }
    assert_mentions(
        &finish(submit(&stock, json!({ "items": [] })).await).await.error.unwrap().message,
        &["input.items: is empty"],
    );
}

fn written(workflow: Flow, days_ago: u32) -> Definition {
    workflow.build().unwrap().written_at(SystemTime::now() - DAY * days_ago - Duration::from_secs(60))
}

fn ending() -> Flow {
    one_step(async |_, _| Ok(Value::Null))
}

#[tokio::test]
async fn an_older_process_undoes_neither_the_manifest_nor_the_queue_of_a_newer_one() {
    let (url, in_gpu) = (database().await, "tidegate.jobs WHERE queue = 'gpu'");
    let old = engine_at(&url, ending().build().unwrap()).await;
    submit(&old, json!({})).await;
    engine_at(&url, ending().queue("gpu").build().unwrap()).await;
    // The same program again, and an older one that this database has never met.
    for older in [ending().build().unwrap(), written(ending().queue("cpu"), 3650)] {
        submit(&engine_at(&url, older).await, json!({})).await;
    }
    Engine::builder().workflow(written(ending().queue("laptop"), 0)).without_deploying().connect(&url).await.unwrap();
    assert_eq!(count(&old, in_gpu).await, 3);

    Engine::builder().workflow(ending().build().unwrap()).rolling_back().connect(&url).await.unwrap();
    assert_eq!(count(&old, in_gpu).await, 0);
    // Code that was changed back is new code.
    engine_at(&url, ending().queue("gpu").build().unwrap().written_at(SystemTime::now() + DAY)).await;
    assert_eq!(count(&old, in_gpu).await, 3);
}

#[tokio::test]
async fn a_manifest_that_conflicts_stops_its_worker_and_names_the_difference() {
    let longer = || {
        flow()
            .node(FIRST, async |_, state| Ok(Next::node(SECOND, state)))
            .to(SECOND)
            .node(SECOND, async |_, state| Ok(Next::end(json!(2), state)))
            .to(END)
    };
    let url = database().await;
    let new = engine_at(&url, written(longer(), 1)).await;
    let worker = worker(&new).await;

    let old = engine_at(&url, written(ending(), 2)).await;
    let refusal = patient_worker(&old).start().await.err().unwrap().to_string();
    assert_mentions(&refusal, &["a newer program", "lacks the node `second`", "--roll-back"]);
    assert_eq!(output(&old, submit(&old, json!({})).await).await, 2);

    let newest = || Engine::builder().workflow(written(ending(), 0)).connect(&url);
    assert_mentions(&newest().await.err().unwrap().to_string(), &["lacks the node `second`", "a live worker"]);
    worker.stop().await;
    newest().await.unwrap();
}

#[tokio::test]
async fn a_changed_state_type_under_an_unchanged_version_is_caught_at_start_up() {
    #[derive(Serialize, Deserialize, Default)]
    struct Before {
        count: u32,
    }
    #[derive(Serialize, Deserialize, Default)]
    struct After {
        count: String,
    }
    fn parking<S: Serialize + serde::de::DeserializeOwned + Default + Send + 'static>() -> Definition {
        let gate = || Gate::<(), ()>::new("review");
        let workflow = Workflow::new("flow", 1, |(): ()| S::default())
            .node(FIRST, move |_, state| async move { Ok(Next::gate(gate(), (), state)) });
        workflow.to(gate()).gate(gate(), async |_, state, ()| Ok(Next::end((), state))).to(END).build().unwrap()
    }
    let url = database().await;
    let run = TestKit::new(engine_at(&url, parking::<Before>()).await).await.unwrap().start("flow", ()).await.unwrap();
    let refusal = Engine::builder().workflow(parking::<After>()).connect(&url).await.err().unwrap().to_string();
    assert_mentions(&refusal, &["its state differs at `/properties/count/type`", &run.id.to_string(), "state.count"]);
}

#[tokio::test]
async fn a_function_is_applied_when_its_text_is_new_and_never_again() {
    let (url, marked) = (database().await, "pg_proc WHERE proname = 'queue_of' AND prosrc LIKE '%newer%'");
    let engine = Engine::builder().connect(&url).await.unwrap();
    execute(&engine, "CREATE OR REPLACE FUNCTION tidegate.queue_of(queues jsonb, node text) RETURNS text LANGUAGE sql AS $$ SELECT 'newer' $$").await;
    Engine::builder().connect(&url).await.unwrap();
    assert_eq!(count(&engine, marked).await, 1);
    execute(&engine, "UPDATE tidegate.functions SET checksum = 'another'").await;
    Engine::builder().connect(&url).await.unwrap();
    assert_eq!(count(&engine, marked).await, 0);
}
