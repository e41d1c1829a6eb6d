use std::time::Duration;

use serde_json::{Value, json};
use tidegate_engine::{
    Ctx, END, Engine, Error, Limits, Next, StepError, Submission, runs::EventKind::*, runs::RunStatus,
    testing::advance_clock,
};

use crate::support::{by_hand::ByHand, *};

/// Counts to `limit` in a loop, then drops the field `scratch`.
fn counter(limit: u64) -> Flow {
    flow()
        .node(FIRST, move |_, mut state: Doc| async move {
            let count = state.get("count").and_then(Value::as_u64).unwrap_or(0) + 1;
            state.insert("count".into(), count.into());
            Ok(Next::node(if count < limit { FIRST } else { SECOND }, state))
        })
        .to(FIRST)
        .to(SECOND)
        .node(SECOND, async |_, mut state| {
            state.remove("scratch");
            Ok(Next::end(state["count"].clone(), state))
        })
        .to(END)
}

async fn limited(workflow: Flow, limits: Value) -> Engine {
    let limits: Limits = serde_json::from_value(limits).unwrap();
    Engine::builder().limits(limits).workflow(workflow.build().unwrap()).connect(&database().await).await.unwrap()
}

#[tokio::test]
async fn a_step_stores_only_what_it_changed_and_any_steps_state_can_be_read() {
    // By hand every step reads its state back; a worker passes it on in memory.
    for by_hand in [true, false] {
        let engine = engine(counter(3)).await;
        let run = submit(&engine, json!({ "big": "x".repeat(1000), "scratch": 1, "nothing": null })).await;
        let _worker = if by_hand { None } else { Some(worker(&engine).await) };
        if by_hand {
            ByHand::join(&engine).await.finish_all().await;
        }
        assert_eq!(output(&engine, run).await, 3);

        let client = engine.client();
        let changed: Vec<String> =
            client.all_steps(run).await.unwrap().iter().map(|step| step.changed.join(" ")).collect();
        assert_eq!(changed, ["big count nothing scratch", "count", "count", "scratch"]);
        let state = async |step| Value::from(client.state(run, step).await.unwrap());
        assert_eq!(state(Some(2)).await, json!({ "big": "x".repeat(1000), "scratch": 1, "nothing": null, "count": 2 }));
        assert_eq!(state(None).await, json!({ "big": "x".repeat(1000), "nothing": null, "count": 3 }));
        assert!(matches!(client.state(run, Some(9)).await, Err(Error::NotFound(_))));
        assert_eq!(count(&engine, "tidegate.jobs").await, 0);
    }
}

#[tokio::test]
async fn events_are_numbered_from_one_and_tokens_are_merged() {
    let (engine, run) = run_once(one_step(async |ctx: Ctx, _| {
        ctx.progress("halfway");
        (0..1000).for_each(|_| ctx.token("a"));
        Ok(json!(null))
    }))
    .await;
    let events = engine.client().events(run).await.unwrap();
    assert!(events.iter().map(|event| event.id).eq(1..=events.len() as i64));
    let mut kinds: Vec<_> = events.iter().map(|event| event.kind).collect();
    kinds.dedup();
    assert_eq!(kinds, [RunStarted, StageStart, Progress, Token, StageFinish, RunFinished]);
    assert_eq!(events.iter().map(|event| event.text("text")).collect::<String>(), "a".repeat(1000));
    assert!(events.len() < 20, "{events:?}");
}

#[tokio::test]
async fn an_oversized_output_fails_at_once_naming_the_step_the_size_and_the_limit() {
    let engine = limited(one_step(async |_, _| Ok(json!("x".repeat(5000)))), json!({ "output_bytes": 1000 })).await;
    let (_worker, run) = (worker(&engine).await, submit(&engine, json!({})).await);
    assert_mentions(&failure(&engine, run).await, &["`first`", "5002", "1000", "limits.output_bytes"]);
    assert_eq!(outcomes(&engine, run, 1).await.len(), 1);
}

#[tokio::test]
async fn an_endless_loop_ends_at_the_limit_of_steps() {
    let engine = limited(counter(u64::MAX), json!({ "steps": 20 })).await;
    let (_worker, run) = (worker(&engine).await, submit(&engine, json!({})).await);
    assert_mentions(&failure(&engine, run).await, &["20 steps", "limits.steps"]);
    assert_eq!(count(&engine, "tidegate.steps WHERE status = 'succeeded'").await, 20);
}

#[tokio::test]
async fn an_input_past_a_limit_is_refused_and_nothing_is_written() {
    let engine = limited(counter(1), json!({ "input_bytes": 1000 })).await;
    let deep = (0..100).fold(json!(1), |inner, _| json!([inner]));
    for (input, limit) in
        [(json!({ "text": "x".repeat(1000) }), "input_bytes"), (json!({ "deep": deep }), "json_depth")]
    {
        let refusal = engine.client().submit(Submission::new("flow", input)).await.unwrap_err();
        assert_mentions(&refusal.to_string(), &[limit]);
    }
    assert_eq!(count(&engine, "tidegate.runs").await, 0);
}

#[tokio::test]
async fn nul_is_removed_from_all_that_is_stored() {
    let workflow = flow()
        .node(FIRST, async |ctx: Ctx, mut state| {
            ctx.progress("pro\0gress");
            let recorded: String = ctx.once("key", async { Ok("re\0corded".to_owned()) }).await?;
            state.insert("fi\0eld".into(), json!({ "ke\0y": [recorded, "va\0lue"] }));
            Ok(Next::node(SECOND, state))
        })
        .to(SECOND)
        .node(SECOND, async |_, _| Err::<Then, _>(StepError::fatal("er\0ror")))
        .to(END);
    let engine = engine(workflow).await;
    let (_worker, run) = (worker(&engine).await, submit(&engine, json!({ "in": "pu\0t" })).await);
    assert_eq!(failure(&engine, run).await, "error");
    let state = engine.client().state(run, None).await.unwrap();
    assert_eq!(Value::from(state), json!({ "in": "put", "field": { "key": ["recorded", "value"] } }));
}

#[tokio::test]
async fn urgent_runs_go_first_and_a_delayed_one_waits_for_its_time() {
    let engine = engine(one_step(async |_, _| Ok(json!(null)))).await;
    let submit = async |priority, start_at| {
        let mut submission = Submission::new("flow", json!({}));
        (submission.priority, submission.start_at) = (Some(priority), start_at);
        engine.client().submit(submission).await.unwrap().id
    };
    let tomorrow = chrono::Utc::now() + chrono::TimeDelta::days(1);
    let runs = [submit(0, None).await, submit(5, None).await, submit(9, Some(tomorrow)).await];
    let finished = async || {
        let runs = futures::future::join_all(runs.map(async |run| engine.client().run(run).await.unwrap())).await;
        runs.iter().map(|run| run.status == RunStatus::Succeeded).collect::<Vec<_>>()
    };

    let worker = ByHand::join(&engine).await;
    worker.finish(worker.claim_one().await).await;
    assert_eq!(finished().await, [false, true, false]);
    worker.finish_all().await;
    assert_eq!(finished().await, [true, true, false]);
    advance_clock(&engine, Duration::from_secs(86_400)).await.unwrap();
    worker.finish_all().await;
    assert_eq!(finished().await, [true, true, true]);
}

#[tokio::test]
async fn a_submit_in_the_callers_transaction_stands_or_falls_with_it() {
    let engine = engine(counter(1)).await;
    for (commits, runs) in [(false, 0), (true, 1)] {
        let mut tx = engine.pool().begin().await.unwrap();
        engine.client().submit_in(&mut tx, Submission::new("flow", json!({}))).await.unwrap();
        if commits { tx.commit().await } else { tx.rollback().await }.unwrap();
        assert_eq!((count(&engine, "tidegate.runs").await, count(&engine, "tidegate.jobs").await), (runs, runs));
    }
}
