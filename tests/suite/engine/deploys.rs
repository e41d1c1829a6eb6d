//! Changed graphs, moves, and retention.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;
use tidegate_engine::{
    Definition, END, Engine, Error, Gate, Next, StepError, Workflow,
    runs::RunStatus,
    testing::{TestKit, advance_clock},
};

use super::{
    children::{asking_child, family_at, items, parent},
    gates::reviewed,
};
use crate::support::{by_hand::ByHand, latch::Latch, *};

#[derive(Serialize, Deserialize, JsonSchema)]
struct Old {
    name: String,
}

#[derive(Serialize, Deserialize, JsonSchema)]
struct New {
    name: String,
    language: String,
}

/// Parks at `gate`, and then ends with its version; version 1 fails if the decision is `false`.
fn parking<S>(version: i32, gate: &'static str) -> Workflow<S, S, i32>
where
    S: Serialize + serde::de::DeserializeOwned + JsonSchema + Send + 'static,
{
    let gate = move || Gate::<(), bool>::new(gate);
    Workflow::new("flow", version, |input: S| input)
        .node(FIRST, move |_, state| async move { Ok(Next::gate(gate(), (), state)) })
        .to(gate())
        .gate(gate(), move |_, state, works| async move {
            if works || version > 1 { Ok(Next::end(version, state)) } else { Err(StepError::fatal("a bug")) }
        })
        .to(END)
}

async fn connect(url: &str, definitions: impl IntoIterator<Item = Definition>) -> Result<Engine, Error> {
    definitions
        .into_iter()
        .fold(Engine::builder(), |builder, definition| builder.workflow(definition))
        .connect(url)
        .await
}

async fn parked(engine: &Engine) -> tidegate_engine::runs::Run {
    let run = submit(engine, json!({ "name": "acme" })).await;
    ByHand::join(engine).await.finish_all().await;
    at_rest(engine, run).await
}

#[tokio::test]
async fn a_changed_graph_under_the_same_version_is_refused_only_while_a_run_would_break() {
    let url = database().await;
    let old = connect(&url, parking::<Old>(1, "review").build()).await.unwrap();
    let run = parked(&old).await;
    let breaking = || {
        [
            (parking::<Old>(1, "approval").build(), "the gate `review`, which is gone"),
            (parking::<New>(1, "review").build(), "state.language"),
        ]
    };
    for (changed, expected) in breaking() {
        let refusal = connect(&url, changed).await.err().unwrap().to_string();
        assert_mentions(&refusal, &[&run.id.to_string(), expected, "higher version"]);
    }
    assert_eq!(at_rest(&old, run.id).await.gates[0].decision_schema, run.gates[0].decision_schema);

    connect(&url, parking::<Old>(1, "review").queue("slow").deadline(DAY).build()).await.unwrap();
    old.client().cancel(run.id, "me").await.unwrap();
    execute(&old, "DELETE FROM tidegate.workers").await;
    for (changed, _) in breaking() {
        connect(&url, changed).await.unwrap();
    }
}

#[tokio::test]
async fn parked_runs_move_to_a_newer_version_that_fits_them() {
    let url = database().await;
    let old = connect(&url, parking::<Old>(1, "review").build()).await.unwrap();
    let (run, queued) = (parked(&old).await, submit(&old, json!({ "name": "late", "language": "en" })).await);
    let (by_hand, busy) = (ByHand::join(&old).await, submit(&old, json!({ "name": "busy" })).await);
    old.client().pause(queued, "me").await.unwrap();
    by_hand.claim_one().await;
    let new =
        connect(&url, [parking::<New>(2, "review").build().unwrap(), parking::<Old>(3, "approval").build().unwrap()])
            .await
            .unwrap();
    let (client, patch) = (new.client(), Some(json!({ "language": "pl" })));

    for (version, patch, expected) in [
        (2, None, "state.language"),
        (3, None, "`review`, which is gone"),
        (4, None, "holds: 2, 3"),
        (2, Some(json!({ "language": 1 })), "patch.language"),
        (2, Some(json!({ "language": "pl", "a.b": 1 })), "patch.a.b"),
    ] {
        assert_mentions(&client.move_run(run.id, version, patch, "me").await.unwrap_err().to_string(), &[expected]);
    }
    for dry_run in [true, false] {
        assert_eq!(client.run(run.id).await.unwrap().version, 1);
        let result = client.move_runs("flow", 2, patch.clone(), dry_run, "me").await.unwrap();
        assert_eq!((result.moved, result.unmoved.len(), result.unmoved[0].id), (vec![run.id, queued], 1, busy));
        assert_mentions(&result.unmoved[0].reason, &["running step"]);
    }

    client.decide(run.gates[0].id, json!(true), "editor").await.unwrap();
    client.resume(queued, "me").await.unwrap();
    assert!(by_hand.claim_all().await.is_empty());
    ByHand::join(&new).await.finish_all().await;
    assert_eq!(output(&new, run.id).await, 2);
    assert_eq!(json!(client.state(queued, None).await.unwrap()), json!({ "name": "late", "language": "pl" }));
}

#[tokio::test]
async fn a_run_that_failed_on_a_bug_is_moved_and_retried_on_the_mended_version() {
    let url = database().await;
    let old = connect(&url, parking::<Old>(1, "review").build()).await.unwrap();
    let run = parked(&old).await;
    old.client().decide(run.gates[0].id, json!(false), "editor").await.unwrap();
    ByHand::join(&old).await.finish_all().await;
    assert_eq!(failure(&old, run.id).await, "a bug");

    let new = connect(&url, parking::<Old>(2, "review").build()).await.unwrap();
    new.client().move_run(run.id, 2, None, "me").await.unwrap();
    new.client().retry(run.id, "me").await.unwrap();
    ByHand::join(&new).await.finish_all().await;
    assert_eq!(output(&new, run.id).await, 2);
}

#[tokio::test]
async fn a_run_that_failed_at_a_gate_moves_only_to_a_version_with_that_gate() {
    let url = database().await;
    let kit =
        TestKit::new(connect(&url, parking::<Old>(1, "review").deadline(DAY).build()).await.unwrap()).await.unwrap();
    let run = kit.start("flow", json!({ "name": "late" })).await.unwrap().id;
    kit.advance(DAY).await.unwrap();
    assert!(kit.drive(run).await.unwrap().error.unwrap().past_deadline);

    let new = connect(&url, parking::<Old>(2, "approval").build()).await.unwrap();
    assert_mentions(
        &new.client().move_run(run, 2, None, "me").await.unwrap_err().to_string(),
        &["`review`, which is gone"],
    );
}

#[tokio::test]
async fn pruning_takes_whole_finished_families_and_never_an_unfinished_one() {
    let engine = family_at(&database().await, parent(), asking_child(&Latch::default())).await;
    let (client, by_hand) = (engine.client(), ByHand::join(&engine).await);
    let (finished, half_done) = (submit(&engine, items(1)).await, submit(&engine, items(2)).await);
    by_hand.finish_all().await;
    for run in [finished, half_done] {
        client.decide(at_rest(&engine, run).await.gates[0].id, json!("yes"), "editor").await.unwrap();
    }
    by_hand.finish_all().await;
    advance_clock(&engine, DAY * 31).await.unwrap();
    let recent = submit(&engine, items(0)).await;
    by_hand.finish_all().await;
    assert_eq!(engine.tenant("other").prune(DAY * 30).await.unwrap(), 0);

    let _worker = patient_worker(&engine).retention(DAY * 30).start().await.unwrap();
    until("the old run is gone", async || matches!(client.run(finished).await, Err(Error::NotFound(_)))).await;
    assert_eq!(
        (count(&engine, "tidegate.runs").await, at_rest(&engine, recent).await.status),
        (4, RunStatus::Succeeded)
    );
    client.decide(at_rest(&engine, half_done).await.gates[0].id, json!("no"), "editor").await.unwrap();
    assert_eq!(ended(&engine, half_done).await.output.unwrap().as_array().unwrap().len(), 2);
}

#[tokio::test]
async fn pruning_goes_on_batch_after_batch() {
    let engine = engine(reviewed()).await;
    engine.client().submit_batch(vec![tidegate_engine::Submission::new("flow", json!({})); 450]).await.unwrap();
    execute(&engine, "UPDATE tidegate.runs SET status = 'cancelled', finished_at = now() - interval '2 days'").await;
    assert_eq!((engine.prune(DAY).await.unwrap(), count(&engine, "tidegate.jobs").await), (450, 0));
}
