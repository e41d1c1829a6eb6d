//! Batches, and the SQL function.

use serde_json::{Value, json};
use sqlx::AssertSqlSafe;
use tidegate_engine::{Engine, Error, RunId, Submission};

use super::forks::summing;
use crate::support::{by_hand::ByHand, latch::Latch, *};

async fn by_sql(engine: &Engine, arguments: &str) -> Result<RunId, String> {
    let call = sqlx::query_scalar(AssertSqlSafe(format!("SELECT tidegate.submit({arguments})")));
    call.fetch_one(engine.pool()).await.map_err(|error| error.to_string())
}

fn keyed(key: &str, input: Value) -> Submission {
    let mut submission = Submission::new("flow", input);
    submission.idempotency_key = Some(key.to_owned());
    submission
}

#[tokio::test]
async fn a_batch_is_stored_whole_or_not_at_all() {
    let engine = engine_at(&database().await, summing(1, &Latch::default())).await;
    let (client, base) = (engine.client(), |base: u32| json!({ "base": base }));
    let first = client.submit_batch(vec![keyed("b", base(1)), keyed("a", base(2)), keyed("b", base(1))]).await.unwrap();
    assert_eq!(
        (first[0].id, Vec::from_iter(first.iter().map(|run| run.created))),
        (first[2].id, vec![true, true, false])
    );

    let invalid = client.submit_batch(vec![keyed("c", base(3)), keyed("d", json!({ "base": "x" }))]).await.unwrap_err();
    assert!(matches!(&invalid, Error::Invalid { field, .. } if field == "items[1].input.base"), "{invalid}");
    let conflict = client.submit_batch(vec![keyed("c", base(3)), keyed("a", base(9))]).await.unwrap_err();
    assert!(matches!(conflict, Error::Conflict(_)));
    assert_eq!((count(&engine, "tidegate.runs").await, count(&engine, "tidegate.jobs").await), (2, 2));
}

#[tokio::test]
async fn sql_submits_with_any_kind_of_json_and_shares_its_keys_with_rust() {
    let engine = engine(one_step(async |ctx: tidegate_engine::Ctx, state| Ok(json!([ctx.tenant(), state])))).await;
    let run = by_sql(&engine, r#"'flow', '{"b": 2, "a": 1}', 'key'"#).await.unwrap();
    for input in ["json_build_object('a', 1, 'b', 2)", "jsonb_build_object('a', 1, 'b', 2)"] {
        assert_eq!(by_sql(&engine, &format!("'flow', {input}, 'key', 'default'")).await, Ok(run));
    }
    assert_eq!(engine.client().submit(keyed("key", json!({ "b": 2, "a": 1 }))).await.unwrap().id, run);
    let other = by_sql(&engine, "workflow => 'flow', input => '{}', tenant => 'other', key => 'key'").await.unwrap();

    let _worker = worker(&engine).await;
    assert_eq!(output(&engine, run).await, json!(["default", { "a": 1, "b": 2 }]));
    assert_eq!(engine.tenant("other").wait(other, PATIENCE).await.unwrap().output, Some(json!(["other", {}])));
    // Its ids are of the same kind as Rust's, so they sort with them by time.
    let later = submit(&engine, json!({})).await;
    assert!(run.to_string().as_bytes()[14] == b'7' && run < later);
}

#[tokio::test]
async fn input_that_sql_let_through_fails_its_run_and_names_the_field() {
    let url = database().await;
    let typed = engine_at(&url, summing(1, &Latch::default())).await;
    let run = by_sql(&typed, r#"'flow', '{"base": "x"}'"#).await.unwrap();
    ByHand::join(&typed).await.finish_all().await;
    assert_mentions(&failure(&typed, run).await, &["input.base"]);
    assert_eq!(outcomes(&typed, run, 1).await.len(), 1);
    let listed = by_sql(&typed, "'flow', '[1]'").await.unwrap();
    ByHand::join(&typed).await.finish_all().await;
    assert_mentions(&failure(&typed, listed).await, &["must be a JSON object"]);

    let checked = engine(
        one_step(async |_, _| Ok(json!(1))).check_input(async |_, _| Err(Error::invalid("input.topic", "is blank"))),
    )
    .await;
    let run = by_sql(&checked, "'flow', '{}'").await.unwrap();
    ByHand::join(&checked).await.finish_all().await;
    assert_eq!(failure(&checked, run).await, "input.topic: is blank");
}

#[tokio::test]
async fn sql_refuses_what_no_client_could_read_back() {
    let engine = engine(one_step(async |_, _| Ok(json!(1)))).await;
    let nested = |levels: usize| format!("'flow', '{}1{}'", "[".repeat(levels), "]".repeat(levels));
    by_sql(&engine, &format!("{}, 'key'", nested(100))).await.unwrap();
    for (arguments, expected) in [
        ("'flwo', '{}'", "no workflow \"flwo\""),
        ("'flow', '{'", "invalid input syntax"),
        ("'flow', '{}', ' '", "1 to 255 bytes"),
        ("'flow', '{}', NULL, NULL", "1 to 255 bytes"),
        ("'flow', '{}', 'key'", "a different request"),
        ("'flow', to_json(repeat('x', 5000000))", "over the limit"),
        ("'flow', '[1e999]'", "above 1e308"),
        (&nested(101), "100 levels"),
        (r#"'flow', '[1, {"a": {"$serde_json::private::RawValue": 1}}]'"#, "reserved"),
    ] {
        assert_mentions(&by_sql(&engine, arguments).await.unwrap_err(), &[expected]);
    }
    submit(&engine, json!({ "$serde_json::private::RawValue": 1 })).await;
    let stored = engine.client().runs(&Default::default()).await.unwrap().items;
    assert_eq!((stored.len(), &stored[0].input), (2, &json!({ "_$serde_json::private::RawValue": 1 })));
}
