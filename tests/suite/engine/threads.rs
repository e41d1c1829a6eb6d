//! Runs that go one at a time, and remember.

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use tidegate_engine::{
    Client, END, Engine, Error, Gate, IfBusy, Next, RunId, StepError, Submission, Workflow,
    ops::StuckReason,
    runs::{RunStatus, WaitKind},
    testing::TestKit,
};

use crate::support::*;

#[derive(Serialize, Deserialize)]
struct Chat {
    messages: Vec<String>,
    turns: u32,
}

const HOLD: Gate<(), ()> = Gate::new("hold");

/// Answers each message with its reverse, and ends with what it has counted. `wait` parks, and `fail` fails.
async fn chat() -> (TestKit, Engine) {
    let answer = |mut chat: Chat| {
        chat.messages.push(chat.messages.last().unwrap().chars().rev().collect());
        Next::end(json!([chat.turns, chat.messages.len()]), chat)
    };
    let workflow = Workflow::new("flow", 1, |message: String| Chat { messages: vec![message], turns: 1 })
        .remember(|last, message| Chat { messages: [last.messages, vec![message]].concat(), turns: last.turns + 1 })
        .node(FIRST, async |_, chat: Chat| match chat.messages.last().unwrap().as_str() {
            "wait" => Ok(Next::gate(HOLD, (), chat)),
            _ => Ok(Next::node(SECOND, chat)),
        })
        .to(HOLD)
        .to(SECOND)
        .gate(HOLD, move |_, chat, ()| async move { Ok(answer(chat)) })
        .to(END)
        .node(SECOND, move |_, chat: Chat| async move {
            if chat.messages.last().unwrap() == "fail" { Err(StepError::fatal("no")) } else { Ok(answer(chat)) }
        })
        .to(END);
    let engine = engine_at(&database().await, workflow.build().unwrap()).await;
    (TestKit::new(engine.clone()).await.unwrap(), engine)
}

fn turn(message: &str, if_busy: IfBusy) -> Submission {
    let mut submission = Submission::new("flow", message);
    (submission.thread, submission.if_busy) = (Some("ticket-42".to_owned()), Some(if_busy));
    submission
}

async fn say(client: &Client, message: &str) -> RunId {
    client.submit(turn(message, IfBusy::Enqueue)).await.unwrap().id
}

async fn messages(engine: &Engine, run: RunId) -> Value {
    engine.client().state(run, None).await.unwrap()["messages"].take()
}

#[tokio::test]
async fn runs_of_a_thread_go_in_order_and_begin_from_the_last_that_succeeded() {
    let (kit, engine) = chat().await;
    let client = engine.client();
    let [first, failed, cancelled, last] =
        [say(&client, "wait").await, say(&client, "fail").await, say(&client, "no").await, say(&client, "ab").await];
    let other_tenant = say(&engine.tenant("other"), "hi").await;
    for steer in [
        client.pause(last, "me").await,
        client.resume(last, "me").await,
        client.wake(last, "me").await,
        client.cancel(cancelled, "me").await,
    ] {
        steer.unwrap();
    }
    let waiting = kit.drive(last).await.unwrap();
    assert_eq!((waiting.status, waiting.waiting_for.unwrap().kind), (RunStatus::Queued, WaitKind::Thread));
    assert_eq!(engine.tenant("other").run(other_tenant).await.unwrap().output.unwrap(), json!([1, 2]));
    let stuck = client.why_stuck(last).await.unwrap().unwrap();
    assert_eq!((stuck.reason, stuck.child_run_id), (StuckReason::WaitingForRun, Some(first)));

    kit.answer(&at_rest(&engine, first).await.gates[0], ()).await.unwrap();
    assert_eq!(messages(&engine, last).await, json!(["wait", "tiaw", "ab", "ba"]));
    assert_eq!(messages(&engine, first).await, json!(["wait", "tiaw"]));
    assert_mentions(&client.retry(failed, "me").await.unwrap_err().to_string(), &["lost its turn"]);

    // A fork has the thread's past, and adds nothing to it.
    for step in [1, 2] {
        let fork = kit.drive(client.fork(last, step, Some(json!({ "turns": 7 })), "me").await.unwrap()).await.unwrap();
        assert_eq!((fork.output.unwrap(), fork.thread), (json!([7, 4]), None));
    }
    let failed = kit.drive(say(&client, "fail").await).await.unwrap().id;
    client.retry(failed, "me").await.unwrap();
    let behind = say(&client, "cd").await;
    assert!(client.run(behind).await.unwrap().waiting_for.is_some());
    assert_eq!(kit.drive(behind).await.unwrap().output.unwrap(), json!([3, 6]));
}

#[tokio::test]
async fn a_busy_thread_rejects_a_run_or_is_replaced_by_it() {
    let (kit, engine) = chat().await;
    let client = engine.client();
    let mut keyed = turn("wait", IfBusy::Reject);
    keyed.idempotency_key = Some("once".to_owned());
    let parked = kit.drive(client.submit(keyed.clone()).await.unwrap().id).await.unwrap().id;
    let queued = say(&client, "next").await;
    assert_eq!(client.submit(keyed.clone()).await.unwrap().id, parked);
    keyed.thread = Some("another".to_owned());
    assert_mentions(&client.submit(keyed).await.unwrap_err().to_string(), &["different request"]);
    assert_mentions(
        &client.submit(turn("no", IfBusy::Reject)).await.unwrap_err().to_string(),
        &["is busy", &parked.to_string()],
    );
    assert_eq!(count(&engine, "tidegate.runs").await, 2);

    let last = client.submit(turn("ab", IfBusy::Replace)).await.unwrap().id;
    for run in [parked, queued] {
        assert_eq!(client.run(run).await.unwrap().status, RunStatus::Cancelled);
    }
    assert_eq!(kit.drive(last).await.unwrap().output.unwrap(), json!([1, 2]));
}

#[tokio::test]
async fn turns_that_are_submitted_side_by_side_each_see_all_before_them() {
    let (_, engine) = chat().await;
    let (_workers, client) = ([worker(&engine).await, worker(&engine).await], engine.client());
    let mut counted = Vec::new();
    for run in futures::future::join_all((0..20).map(|_| say(&client, "hi"))).await {
        counted.push(output(&engine, run).await[0].as_u64().unwrap());
    }
    counted.sort_unstable();
    assert!(counted.into_iter().eq(1..=20));
}

#[tokio::test]
async fn two_hundred_turns_of_two_kilobytes_store_under_a_megabyte_and_outlive_pruning() {
    let (kit, engine) = chat().await;
    let client = engine.client();
    // Random text, which Postgres cannot compress: a kilobyte asked, and one answered.
    let texts = Vec::from_iter((0..200).map(|_| String::from_iter((0..1024).map(|_| rand::random_range('a'..='z')))));
    let runs = client.submit_batch(texts.iter().map(|text| turn(text, IfBusy::Enqueue)).collect()).await.unwrap();
    assert_eq!(kit.drive(runs[199].id).await.unwrap().output.unwrap(), json!([200, 400]));
    let stored = "SELECT pg_total_relation_size('tidegate.state_fields') + pg_total_relation_size('tidegate.turns')";
    let stored: i64 = sqlx::query_scalar(stored).fetch_one(engine.pool()).await.unwrap();
    println!("the state takes {stored} bytes");
    assert!(stored < 1_000_000, "{stored}");

    kit.advance(DAY * 2).await.unwrap();
    let recent = kit.drive(say(&client, "ab").await).await.unwrap().id;
    let whole = messages(&engine, recent).await;
    assert!(whole.as_array().unwrap().iter().step_by(2).take(200).eq(&texts));
    assert_eq!((engine.prune(DAY).await.unwrap(), messages(&engine, recent).await), (200, whole));
    kit.advance(DAY * 2).await.unwrap();
    assert_eq!(
        (engine.prune(DAY).await.unwrap(), count(&engine, "tidegate.state_fields WHERE field = 'turns'").await),
        (1, 1)
    );
    assert_eq!(kit.drive(say(&client, "cd").await).await.unwrap().output.unwrap(), json!([202, 404]));
}

#[tokio::test]
async fn a_list_that_grows_in_one_run_is_stored_by_its_new_items_and_read_as_of_any_step() {
    let grow = async |_, mut state: Doc| {
        let list = state["list"].as_array_mut().unwrap();
        list.push(json!(list.len()));
        Ok(if list.len() < 5 { Next::sleep(DAY, FIRST, state) } else { Next::end(state["list"].clone(), state) })
    };
    let engine = engine(flow().node(FIRST, grow).to(FIRST).to(END)).await;
    let (kit, client) = (TestKit::new(engine.clone()).await.unwrap(), engine.client());
    let run = kit.start("flow", json!({ "list": [] })).await.unwrap().id;
    kit.advance(DAY * 5).await.unwrap();
    assert_eq!(count(&engine, "tidegate.state_fields WHERE json_array_length(value) = 1").await, 5);
    assert_eq!(client.state(run, Some(3)).await.unwrap()["list"], json!([0, 1, 2]));
    let forks = [
        client.fork(run, 4, None, "me").await.unwrap(),
        client.fork(run, 4, Some(json!({ "list": [0, 1, 2, 9] })), "me").await.unwrap(),
    ];
    kit.advance(DAY * 5).await.unwrap();
    for (run, list) in [(run, [0, 1, 2, 3, 4]), (forks[0], [0, 1, 2, 3, 4]), (forks[1], [0, 1, 2, 9, 4])] {
        assert_eq!(output(&engine, run).await, json!(list));
    }
    let mut alone = Submission::new("flow", json!({}));
    alone.if_busy = Some(IfBusy::Reject);
    assert!(matches!(client.submit(alone).await, Err(Error::Invalid { .. })));
}
