//! Chains of models, and limits on them.

use std::time::Duration;

use serde_json::{Value, json};
use tidegate_engine::{runs::AttemptOutcome::*, runs::RunStatus, testing::advance_clock};

use super::{asking, error_body, mocked, watched, work};
use crate::support::{
    by_hand::ByHand,
    provider::{Call, Provider, delta},
    *,
};

const MINUTE: Duration = Duration::from_secs(60);

fn chain() -> Value {
    let tier = json!([{ "model": "gemini/second", "temperature": 0.1 }]);
    json!({ "roles": { "any": [{ "model": "openai/first", "timeout_seconds": 2 }, "cheap"] }, "tiers": { "cheap": tier } })
}

fn to_first(call: &Call) -> bool {
    call.0["model"] == "first"
}

fn models_called(provider: &Provider) -> Value {
    provider.calls().iter().map(|call| call.0["model"].clone()).collect()
}

#[tokio::test]
async fn the_next_model_answers_for_one_that_is_limited_away_or_retired_and_the_record_says_so() {
    let mut provider = Provider::start(|_, _| "Whole.".into()).await;
    let engine = asking(mocked(&provider, chain())).await;
    for (status, body) in [
        (429, String::new()),
        (503, String::new()),
        (404, error_body("Retired", json!("model_not_found"))),
        (200, delta("Half ")),
    ] {
        provider.next_call(to_first).with_status(status).with_body(body).create_async().await;
        let run = work(&engine, json!({ "preamble": "Earlier. " })).await;
        assert_eq!(
            (output(&engine, run).await, outcomes(&engine, run, 1).await),
            (json!({ "value": "Whole.", "model": "gemini/second" }), vec![Succeeded])
        );
        assert_eq!(watched(&engine, run).await, "Earlier. Whole.");
        let calls = engine.client().all_calls(run).await.unwrap();
        assert_eq!(
            Vec::from_iter(calls.iter().map(|call| (&*call.service, call.detail["error"].is_string()))),
            [("openai/first", true), ("gemini/second", false)]
        );
        assert_eq!(provider.calls().pop().unwrap().0["temperature"], 0.1);
    }

    provider.next_call(to_first).with_status(401).create_async().await;
    assert_mentions(&failure(&engine, work(&engine, json!({})).await).await, &["openai/first answered HTTP 401"]);
    assert!(to_first(&provider.calls().pop().unwrap()));
}

#[tokio::test]
async fn a_model_that_hangs_is_given_up_at_its_own_timeout() {
    let (mut hanging, other) =
        (Provider::start(|_, _| String::new()).await, Provider::start(|_, _| "Whole.".into()).await);
    let mut settings = chain();
    let at = |provider: &Provider| json!({ "api_key": provider::KEY, "base_url": provider.url(), "protocol": "chat" });
    settings["providers"] = json!({ "openai": at(&hanging), "gemini": at(&other) });
    let engine = asking(super::models(settings)).await;
    let (_, _release) = hanging.hang_next(to_first).await;
    let run = work(&engine, json!({})).await;
    assert_eq!(output(&engine, run).await["model"], "gemini/second");
    let first = &engine.client().all_calls(run).await.unwrap()[0];
    assert!(
        json!(first.state) == "estimated"
            && first.detail["error"].as_str().unwrap().contains("did not finish in 2 s; if it is always this slow, raise `timeout_seconds` under `[models]`, or where a role sets it")
    );
}

#[tokio::test]
async fn after_one_retry_after_no_worker_calls_that_model_until_the_time_has_passed() {
    let mut provider = Provider::start(|_, _| "Fine.".into()).await;
    let mut settings = chain();
    settings["roles"]["alone"] = json!("openai/first");
    let engine = asking(mocked(&provider, settings)).await;
    provider.next_call(to_first).with_status(429).with_header("retry-after", "600").create_async().await;

    let waiting = [work(&engine, json!({ "role": "alone" })).await, work(&engine, json!({ "role": "alone" })).await];
    advance_clock(&engine, MINUTE * 9).await.unwrap();
    assert_eq!(output(&engine, work(&engine, json!({})).await).await["model"], "gemini/second");
    assert_eq!(models_called(&provider), json!(["first", "second"]));

    advance_clock(&engine, MINUTE * 2).await.unwrap();
    ByHand::join(&engine).await.finish_all().await;
    for run in waiting {
        assert_eq!(outcomes(&engine, run, 1).await, [Deferred, Succeeded]);
    }
}

#[tokio::test]
async fn waking_a_run_ends_the_pause_that_it_met_and_no_other() {
    let mut provider = Provider::start(|_, _| "Fine.".into()).await;
    let engine =
        asking(mocked(&provider, json!({ "roles": { "one": "openai/first", "other": "openai/second" } }))).await;
    let mut runs = Vec::new();
    for role in ["one", "other"] {
        provider.next_call(|_| true).with_status(429).with_header("retry-after", "600").create_async().await;
        runs.push(work(&engine, json!({ "role": role })).await);
    }
    // This one never asked: it only met the pause.
    let turned_away = work(&engine, json!({ "role": "one" })).await;
    let worker = ByHand::join(&engine).await;
    worker.queue.do_chores().await.unwrap();
    engine.client().wake(turned_away, "me").await.unwrap();
    work(&engine, json!({ "role": "other" })).await;
    assert_eq!(outcomes(&engine, turned_away, 1).await, [Deferred, Succeeded]);
    assert_eq!(models_called(&provider), json!(["first", "second", "first"]));

    engine.client().wake(runs[1], "me").await.unwrap();
    worker.finish_all().await;
    assert_eq!(outcomes(&engine, runs[1], 1).await, [Deferred, Succeeded]);
    worker.queue.do_chores().await.unwrap();
    assert_eq!(count(&engine, "tidegate.held_steps").await, 0);
}

#[tokio::test]
async fn our_own_limits_make_a_call_wait_and_cause_no_fallback() {
    // A call sets aside its prompt and its cap, some 1,100 tokens, and then counts as the 18 that it used.
    for (limit, calls_in_a_minute) in
        [(json!({ "requests_per_minute": 2 }), 2), (json!({ "tokens_per_minute": 1150, "max_output_tokens": 1000 }), 3)]
    {
        let (provider, mut settings) = (Provider::start(|_, _| "Fine.".into()).await, chain());
        settings["known"] = json!({ "openai/first": limit });
        let engine = asking(mocked(&provider, settings)).await;
        for _ in 0..calls_in_a_minute {
            work(&engine, json!({})).await;
        }
        let last = work(&engine, json!({})).await;
        assert_eq!(
            (provider.calls().len(), engine.client().run(last).await.unwrap().status),
            (calls_in_a_minute, RunStatus::Running)
        );

        advance_clock(&engine, MINUTE * 2).await.unwrap();
        let _worker = worker(&engine).await;
        assert_eq!(
            (&output(&engine, last).await["model"], outcomes(&engine, last, 1).await),
            (&json!("openai/first"), vec![Deferred, Succeeded])
        );
    }
}

#[tokio::test]
async fn a_limit_on_calls_at_once_is_freed_when_the_call_ends() {
    let mut provider = Provider::start(|_, _| "Fine.".into()).await;
    let engine =
        asking(mocked(&provider, json!({ "default": "openai/m", "known": { "openai/m": { "at_once": 1 } } }))).await;
    let (hanging, release) = provider.hang_next(|_| true).await;
    let (_worker, first) = (worker(&engine).await, submit(&engine, json!({})).await);
    hanging.reached(1).await;
    let second = submit(&engine, json!({})).await;
    until("the second call waits", async || {
        count(&engine, "tidegate.jobs WHERE blocked_on = 'model/openai/m'").await == 1
    })
    .await;
    assert_eq!(provider.calls().len(), 1);
    drop(release);
    assert_eq!([&output(&engine, first).await["value"], &output(&engine, second).await["value"]], ["Fine."; 2]);
}
