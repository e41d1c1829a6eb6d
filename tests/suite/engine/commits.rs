//! A step commits whole, and once.

use serde_json::json;
use tidegate_engine::{Commit, Ctx, END, Engine, Next, RetryPolicy, StepError, Usage, runs::AttemptOutcome::*};

use crate::support::{
    by_hand::ByHand,
    latch::{Latch, with},
    *,
};

/// The first step attaches a file, changes the state and inserts its attempt's number in `ledger`.
async fn writing_engine() -> Engine {
    let workflow = flow()
        .node(FIRST, async |ctx: Ctx, mut state: Doc| {
            ctx.artifact("note.txt", "text/plain", "kept")?;
            Ok(Commit::with(move |tx| {
                Box::pin(async move {
                    let insert = sqlx::query_scalar::<_, i64>("INSERT INTO ledger VALUES ($1) RETURNING attempt");
                    state.insert("row".into(), insert.bind(i64::from(ctx.attempt())).fetch_one(tx).await?.into());
                    if state.contains_key("fail") {
                        return Err(StepError::fatal("failed after writing"));
                    }
                    Ok(Next::node(SECOND, state))
                })
            }))
        })
        .retry(RetryPolicy::attempts(1))
        .to(SECOND)
        .node(SECOND, async |_, state| Ok(Next::end(state["row"].clone(), state)))
        .to(END);
    let engine = engine(workflow).await;
    execute(&engine, "CREATE TABLE ledger (attempt bigint)").await;
    engine
}

async fn stored(engine: &Engine) -> [i64; 4] {
    [
        count(engine, "ledger").await,
        count(engine, "tidegate.artifacts").await,
        count(engine, "tidegate.state_fields").await,
        count(engine, "tidegate.events WHERE kind = 'stage_finish'").await,
    ]
}

/// Makes the database refuse, at commit, any state field named `field`.
async fn refuse_field(engine: &Engine, field: &str) {
    let trigger = format!(
        "CREATE FUNCTION refuse() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN RAISE ''planted refusal''; END';
         CREATE CONSTRAINT TRIGGER refuse AFTER INSERT ON tidegate.state_fields INITIALLY DEFERRED
         FOR EACH ROW WHEN (NEW.field = '{field}') EXECUTE FUNCTION refuse()"
    );
    execute(engine, &trigger).await;
}

#[tokio::test]
async fn a_steps_own_writes_commit_with_it_and_shape_its_result() {
    let engine = writing_engine().await;
    let (_worker, run) = (worker(&engine).await, submit(&engine, json!({})).await);
    assert_eq!(output(&engine, run).await, 1);
    assert_eq!(stored(&engine).await, [1, 1, 1, 2]);
    assert_eq!(engine.client().artifact(run, "note.txt").await.unwrap().content, b"kept");
}

#[tokio::test]
async fn nothing_of_a_step_is_kept_if_its_closure_or_its_commit_fails() {
    let engine = writing_engine().await;
    refuse_field(&engine, "poison").await;
    let _worker = worker(&engine).await;
    for (field, cause) in [("fail", "failed after writing"), ("poison", "planted refusal")] {
        let run = submit(&engine, json!({ field: true })).await;
        assert_mentions(&failure(&engine, run).await, &[cause]);
        assert_eq!((stored(&engine).await, nodes(&engine, run).await), ([0; 4], vec!["first".to_owned()]));
    }
}

#[tokio::test]
async fn a_result_that_the_database_refuses_fails_alone_not_with_its_batch() {
    let latch = Latch::default();
    let engine = engine(one_step(with!(latch => |_, _| Ok(json!(latch.pass().await))))).await;
    refuse_field(&engine, "poison").await;
    let mut runs = Vec::new();
    for field in ["a", "b", "poison", "c", "d"] {
        runs.push(submit(&engine, json!({ field: true })).await);
    }
    let _worker = worker(&engine).await;
    latch.reached(5).await;
    latch.open();

    assert_mentions(&failure(&engine, runs.remove(2)).await, &["cannot be stored", "planted refusal"]);
    for run in runs {
        at_rest(&engine, run).await;
        assert_eq!(outcomes(&engine, run, 1).await, [Succeeded]);
    }
}

#[tokio::test]
async fn a_worker_that_lost_its_lease_cannot_write_its_own_tables() {
    let engine = writing_engine().await;
    let run = submit(&engine, json!({})).await;
    let (frozen, mut rescuer) = (ByHand::join(&engine).await, ByHand::join(&engine).await);
    let stale = frozen.claim_one().await;
    assert_eq!(rescuer.take_over_from(&frozen).await, 1);
    let fresh = rescuer.claim_one().await;

    assert!(frozen.execute(stale).await.is_none());
    assert_eq!(stored(&engine).await, [0; 4]);
    rescuer.finish(fresh).await;
    rescuer.finish_all().await;
    assert_eq!((output(&engine, run).await, stored(&engine).await), (json!(2), [1, 1, 1, 2]));
}

#[tokio::test]
async fn a_worker_that_lost_its_lease_can_record_only_what_it_spent() {
    let engine = engine(one_step(async |ctx: Ctx, _| {
        ctx.progress(format!("attempt {}", ctx.attempt()));
        ctx.record_usage(Usage::of("search")).await?;
        ctx.once("answer", async { Ok(json!(ctx.attempt())) }).await
    }))
    .await;
    let run = submit(&engine, json!({})).await;
    let (frozen, mut rescuer) = (ByHand::join(&engine).await, ByHand::join(&engine).await);
    let stale = frozen.claim_one().await;
    rescuer.take_over_from(&frozen).await;
    let fresh = rescuer.claim_one().await;
    let events_before = count(&engine, "tidegate.events").await;

    let report = frozen.execute(stale.clone()).await.unwrap();
    assert_eq!(frozen.commit(&[report]).await.lost, [stale.id()]);
    assert_eq!(count(&engine, "tidegate.events").await, events_before);
    assert_eq!((count(&engine, "tidegate.once_results").await, count(&engine, "tidegate.usage").await), (0, 1));
    rescuer.finish(fresh).await;
    assert_eq!((output(&engine, run).await, outcomes(&engine, run, 1).await), (json!(2), vec![Crashed, Succeeded]));
}

#[tokio::test]
async fn a_commit_that_is_sent_twice_takes_effect_once() {
    let workflow = flow().node(FIRST, async |_, state| Ok(Next::node(SECOND, state))).to(SECOND);
    let engine = engine(workflow.node(SECOND, async |_, state| Ok(Next::end(json!(null), state))).to(END)).await;
    let (worker, run) = (ByHand::join(&engine).await, submit(&engine, json!({})).await);
    let reports = [worker.execute(worker.claim_one().await).await.unwrap()];

    let (one, other) =
        race(&engine, run, 2, async { tokio::join!(worker.commit(&reports), worker.commit(&reports)) }).await;
    assert_eq!(one.lost.len() + other.lost.len(), 1);
    assert_eq!(nodes(&engine, run).await, ["first", "second"]);
}

#[tokio::test]
async fn a_step_that_finishes_while_it_is_being_rescued_has_one_outcome() {
    let engine = engine(one_step(async |_, _| Ok(json!("done")))).await;
    for (owner_is_first, expected) in [(true, vec![Succeeded]), (false, vec![Crashed, Succeeded])] {
        let run = submit(&engine, json!({})).await;
        let (owner, mut rescuer) = (ByHand::join(&engine).await, ByHand::join(&engine).await);
        let reports = [owner.execute(owner.claim_one().await).await.unwrap()];
        in_order(&engine, run, owner_is_first, owner.commit(&reports), rescuer.take_over_from(&owner)).await;
        rescuer.finish_all().await;
        assert_eq!(outcomes(&engine, run, 1).await, expected);
    }
}
