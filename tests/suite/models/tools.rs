//! Conversations, and the tools that a model calls in them.

use std::sync::{Arc, Mutex};

use rustix::process::Signal;
use serde_json::{Value, json};
use tidegate_engine::{Ctx, END, Engine, Next, RetryPolicy, RunId, testing::advance_clock};
use tidegate_models::{Message, Models, Tool};
use tokio::sync::mpsc;

use super::{models, protocols::Shape, work};
use crate::support::{
    host::{Fault, Host, Protocol, REASONING, SIGNATURE, Said, Sent},
    latch::with,
    process::{Shell, example},
    provider::KEY,
    *,
};

/// Gives the weather in a city.
#[derive(serde::Deserialize, schemars::JsonSchema)]
struct Weather {
    /// In English.
    city: String,
    #[allow(dead_code)]
    area: Option<Shape>,
}

/// Gives the time.
#[derive(schemars::JsonSchema)]
struct Clock {}

/// A step for each turn, so that the conversation goes through the database. Its output is the messages.
pub async fn conversing(models: Models) -> Engine {
    let turn = with!(models => |ctx: Ctx, state: Doc| {
        let mut state = state;
        let mut messages: Vec<Message> = serde_json::from_value(state.get("messages").cloned().unwrap_or(json!([Message::user("weather")])))?;
        let tools = [Tool::of::<Weather>("weather"), Tool::of::<Clock>("clock")];
        let said = models.role("any").converse(&messages).system("Be brief.").tools(tools).turn(&ctx).await?.value;
        let results = Vec::from_iter(said.tool_calls().iter().rev().map(|call| match call.arguments::<Weather>() {
            _ if call.name == "clock" => call.result("noon"),
            Ok(Weather { city, .. }) => call.result(json!({ "rain in": city })),
            Err(fault) => call.error(fault),
        }));
        let is_over = results.is_empty();
        messages.extend([said].into_iter().chain(results));
        state.insert("messages".to_owned(), json!(messages));
        Ok(if is_over { Next::end(json!(messages), state) } else { Next::node(FIRST, state) })
    });
    engine(flow().node(FIRST, turn).retry(RetryPolicy::attempts(1)).to(FIRST).to(END)).await
}

pub fn forecaster(sent: &Sent) -> Said {
    match sent.results() {
        0 => Said::calling([
            ("weather", json!({ "city": "Łódź: \"east\"" })),
            ("weather", json!({ "city": 7 })),
            ("clock", json!({})),
        ]),
        3 => Said { text: "One more.".to_owned(), ..Said::calling([("weather", json!({ "city": "Oslo" }))]) },
        _ => Said::text("Rain everywhere."),
    }
}

#[tokio::test]
async fn tool_calls_come_side_by_side_and_each_provider_gets_its_own_reasoning_back_from_storage() {
    let host = Host::start(forecaster).await;
    for protocol in Protocol::ALL {
        let engine = conversing(models(host.config(protocol))).await;
        let run = work(&engine, json!({})).await;
        let messages: Vec<Message> = serde_json::from_value(output(&engine, run).await).unwrap();
        let texts = Vec::from_iter(messages.iter().map(Message::text));
        assert_eq!(
            (texts[1], texts[2], texts[4], texts[5], texts[7]),
            ("", "noon", r#"{"rain in":"Łódź: \"east\""}"#, "One more.", "Rain everywhere.")
        );
        assert_mentions(texts[3], &["arguments.city"]);
        let ids =
            std::collections::BTreeSet::from_iter(messages.iter().flat_map(Message::tool_calls).map(|call| &call.id));
        assert_eq!(ids.len(), 4, "{protocol:?}");

        let last = host.take().pop().unwrap();
        let signatures = if protocol == Protocol::Chat { 0 } else { 2 };
        assert_eq!((last.results(), last.body.to_string().matches(SIGNATURE).count()), (4, signatures), "{protocol:?}");
        assert_mentions(&last.body["tools"].to_string(), &["Gives the weather in a city.", "In English."]);
        if protocol == Protocol::Gemini {
            let results =
                last.body["contents"][2]["parts"].as_array().unwrap().iter().map(|part| &part["functionResponse"]);
            let kinds = results.map(|result| json!([result["name"], result["response"]["error"].is_string()]));
            assert_eq!(kinds.collect::<Value>(), json!([["weather", false], ["weather", true], ["clock", false]]));
        }
        let calls = engine.client().all_calls(run).await.unwrap();
        assert_eq!((calls.len(), &calls[1].detail["tool_calls"][0]["arguments"]), (3, &json!({ "city": "Oslo" })));
        assert!(calls.iter().all(|call| call.cost_usd > Some(0.0)));
    }
}

/// The first provider answers the first turn, and the second all the others.
pub async fn handed_over(host: &Host, first: Protocol, second: Protocol) -> Engine {
    let mut config = json!({ "default": [format!("{}/fickle", first.provider()), "vllm/steady"] });
    config["providers"] = json!({ first.provider(): host.provider(first), "vllm": host.provider(second) });
    config["providers"]["vllm"]["protocol"] = json!(second);
    conversing(models(config)).await
}

pub fn fickle(sent: &Sent) -> Said {
    if sent.model() == "fickle" && sent.results() > 0 { Said::failing(Fault::Overloaded) } else { forecaster(sent) }
}

#[tokio::test]
async fn a_provider_that_stands_in_gets_the_calls_and_none_of_the_others_reasoning() {
    let host = Host::start(fickle).await;
    for (first, second) in Protocol::ALL.into_iter().zip(Protocol::ALL.into_iter().cycle().skip(1)) {
        let engine = handed_over(&host, first, second).await;
        assert_eq!(output(&engine, work(&engine, json!({})).await).await[7]["content"], "Rain everywhere.");
        let taken_over = host.take().into_iter().find(|sent| sent.model() == "steady").unwrap();
        let body = taken_over.body.to_string();
        assert!(
            taken_over.results() == 3
                && body.contains("Łódź")
                && !body.contains(SIGNATURE)
                && !body.contains(REASONING),
            "{body}"
        );
        assert_eq!(body.matches("thoughtSignature").count(), if second == Protocol::Gemini { 3 } else { 0 });
    }
}

#[tokio::test]
async fn a_call_without_its_result_is_refused_before_anything_is_sent() {
    let host = Host::start(forecaster).await;
    let engine = conversing(models(host.config(Protocol::Messages))).await;
    let calling =
        json!({ "role": "assistant", "content": "", "tool_calls": [{ "id": "1", "name": "clock", "arguments": {} }] });
    let run = work(&engine, json!({ "messages": [Message::user("When?"), calling, Message::user("Well?")] })).await;
    assert_mentions(&failure(&engine, run).await, &["`clock` has no result"]);
    assert!(host.take().is_empty());
}

#[tokio::test(flavor = "multi_thread")]
async fn the_support_agent_is_killed_at_each_point_and_repeats_no_recorded_turn_and_pays_once() {
    // Each request waits until the test lets it be answered.
    let (arrivals, mut arrived) = mpsc::unbounded_channel();
    let answered = Arc::new(Mutex::new(Vec::new()));
    let host = Host::waiting(with!(arrivals, answered => |sent: Sent| {
        let (release, released) = tokio::sync::oneshot::channel::<()>();
        arrivals.send(release).unwrap();
        if released.await.is_err() {
            std::future::pending::<()>().await;
        }
        answered.lock().unwrap().push(sent.results());
        match sent.results() {
            0 => Said::calling([("find_order", json!({ "order": "A-17" })), ("read_policy", json!({}))]),
            2 => Said::calling([("refund", json!({ "order": "A-17", "cents": 2000, "reason": "Broken" }))]),
            _ => Said::text("We have paid you $20."),
        }
    }))
    .await;
    let url = database().await;
    let engine = engine_at(&url, one_step(async |_, _| Ok(Value::Null)).build().unwrap()).await;
    let mut shell = Shell::on(&url);
    shell
        .set("ANTHROPIC_API_KEY", KEY)
        .set("TIDEGATE__MODELS__PROVIDERS__ANTHROPIC__BASE_URL", format!("{}/v1", host.url));
    let agent = |arguments: &[&str]| shell.spawn_program(&example("support_agent"), arguments);
    let submitted =
        agent(&["submit", "support", "--input", r#"{"message": "The kettle of A-17 came broken."}"#]).finish().await;
    let run: RunId = submitted.expect(0).parse().unwrap();
    let mut worker = agent(&["worker"]);
    let replace = async |worker: process::Process| {
        worker.signal(Signal::KILL);
        worker.finish().await;
        advance_clock(&engine, DAY / 24).await.unwrap();
        agent(&["worker"])
    };
    let blocked = "pg_stat_activity WHERE datname = current_database() AND wait_event_type = 'Lock'";
    let end_blocked = format!("SELECT pg_terminate_backend(pid) FROM {blocked}");

    let mut next_request = async || tokio::time::timeout(PATIENCE, arrived.recv()).await.unwrap().unwrap();

    for turn in 1..=3 {
        // While the call is in flight; and when its answer is on record, but the step has not committed.
        let in_flight = next_request().await;
        worker = replace(worker).await;
        drop(in_flight);
        let release = next_request().await;
        let mut lock = engine.pool().begin().await.unwrap();
        sqlx::query("SELECT FROM tidegate.runs FOR NO KEY UPDATE").execute(&mut *lock).await.unwrap();
        release.send(()).unwrap();
        let recorded = "tidegate.once_results JOIN tidegate.jobs USING (run_id, step_id) WHERE key LIKE 'chat:%'";
        until("the turn is on record", async || count(&engine, recorded).await == 1).await;
        worker.signal(Signal::STOP);
        execute(&engine, &end_blocked).await;
        lock.rollback().await.unwrap();
        worker = replace(worker).await;
        if turn == 2 {
            // With the payment under way. The next turn's first kill comes right after it.
            until("the gate is open", async || count(&engine, "tidegate.gates").await == 1).await;
            let mut lock = engine.pool().begin().await.unwrap();
            sqlx::query("LOCK shop_refunds IN SHARE MODE").execute(&mut *lock).await.unwrap();
            let gate = at_rest(&engine, run).await.gates[0].id.to_string();
            agent(&["decide", &gate, r#"{"pay": true}"#]).finish().await.expect(0);
            until("the payment waits", async || {
                count(&engine, &format!("{blocked} AND query LIKE '%INSERT INTO shop_refunds%'")).await == 1
            })
            .await;
            worker.signal(Signal::STOP);
            lock.rollback().await.unwrap();
            worker = replace(worker).await;
        }
    }
    assert_eq!(ended(&engine, run).await.output, Some(json!("We have paid you $20.")));
    assert_eq!(*answered.lock().unwrap(), [0, 2, 3]);
    assert_eq!(count(&engine, "shop_refunds WHERE cents = 2000").await, 1);
    assert_eq!(nodes(&engine, run).await.iter().filter(|node| *node == "look_up").count(), 2);
}
