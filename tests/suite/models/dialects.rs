//! The ways of compatible servers: what they refuse, how they mark reasoning, and how they fail to end.

use std::convert::Infallible;

use axum::{Router, body::Body, http::StatusCode};
use serde_json::{Value, json};
use tidegate_engine::runs::AttemptOutcome::*;

use super::{asking, error_body, mocked, models, tools::conversing, watched, work};
use crate::support::{
    provider::{Call, KEY, Provider, delta, ending, frame, stream},
    receiver::{Receiver, serve},
    *,
};

const FACT: &str = r#"{"city": "Warsaw", "is_capital": true}"#;

fn said(delta: Value) -> String {
    frame(json!([{ "delta": delta }]), Value::Null)
}

#[tokio::test]
async fn what_an_endpoint_refused_once_is_not_sent_again() {
    let has = |field: &'static str| {
        Box::new(move |call: &Call| call.0.get(field).is_some()) as Box<dyn Fn(&Call) -> bool + Send + Sync>
    };
    let has_schema = || Box::new(|call: &Call| call.schema_name().is_some()) as Box<_>;
    let extra = json!({ "object": "error", "message": { "detail": [{ "type": "extra_forbidden", "loc": ["body", "stream_options"] }] } });
    let plain = |message: &str| error_body(message, Value::Null);
    for (provider_name, is_refused, status, body, then) in [
        ("openai", has("temperature"), 400, plain("Unsupported value: 'temperature' does not support 0.7"), json!({})),
        (
            "openrouter",
            has("temperature"),
            404,
            plain("No endpoints found that can handle the requested parameters."),
            json!({ "/response_format/type": "json_schema" }),
        ),
        (
            "deepseek",
            has_schema(),
            400,
            plain("This response_format type is unavailable now"),
            json!({ "/response_format/type": "json_object" }),
        ),
        (
            "groq",
            has_schema(),
            400,
            plain("This model does not support response format `json_schema`."),
            json!({ "/response_format/type": "json_object" }),
        ),
        ("openai", has("stream_options"), 422, extra.to_string(), json!({})),
        (
            "openai",
            has("max_tokens"),
            400,
            plain("Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens' instead."),
            json!({ "/max_completion_tokens": 500 }),
        ),
        (
            "ollama",
            has("reasoning_effort"),
            400,
            plain("\"m\" does not support thinking"),
            json!({ "/temperature": 0.7 }),
        ),
        (
            "vllm",
            Box::new(|call: &Call| !call.system().is_empty()),
            400,
            plain("System role not supported"),
            json!({ "/messages/0/role": "user" }),
        ),
    ] {
        let (mut provider, is_refused, model) =
            (Provider::start(|_, _| FACT.into()).await, std::sync::Arc::new(is_refused), format!("{provider_name}/m"));
        let is_meant = is_refused.clone();
        provider.next_call(move |call| is_meant(call)).with_status(status).with_body(&body).create_async().await;
        let choice = json!([{ "model": model, "effort": "low" }]);
        let settings =
            json!({ "roles": { "one": choice, "other": choice }, "known": { &model: { "max_output_tokens": 500 } } });
        let engine = asking(mocked(&provider, settings)).await;
        for role in ["one", "other"] {
            assert_eq!(
                outcomes(&engine, work(&engine, json!({ "typed": true, "role": role })).await, 1).await,
                [Succeeded],
                "{body}"
            );
        }
        let calls = provider.calls();
        assert_eq!(Vec::from_iter(calls.iter().map(|call| is_refused(call))), [true, false, false], "{body}");
        assert_mentions(&calls[2].0.to_string(), &["is_capital", "Be brief."]);
        for (field, value) in then.as_object().unwrap() {
            assert_eq!(calls[2].0.pointer(field), Some(value), "{body}");
        }
    }
}

#[tokio::test]
async fn a_refusal_that_only_quotes_a_word_teaches_nothing() {
    let mut provider = Provider::start(|_, _| "Fine.".into()).await;
    for has_one in [true, false] {
        let refusal = error_body("This input is not allowed: 'a temperature of 40 degrees'", Value::Null);
        provider
            .next_call(move |call| call.0.get("temperature").is_some() == has_one)
            .with_status(400)
            .with_body(refusal)
            .create_async()
            .await;
    }
    let engine = asking(mocked(&provider, json!({ "default": "vllm/m" }))).await;
    assert_mentions(&failure(&engine, work(&engine, json!({})).await).await, &["not allowed"]);
    work(&engine, json!({})).await;
    assert_eq!(
        provider.calls().iter().map(|call| call.0["temperature"].clone()).collect::<Value>(),
        json!([0.7, null, 0.7])
    );
}

#[tokio::test]
async fn reasoning_reaches_neither_the_answer_nor_watchers_however_it_is_marked() {
    let mut provider = Provider::start(|_, _| "Fine.".into()).await;
    let engine = asking(mocked(&provider, json!({ "default": "vllm/m" }))).await;
    let in_pieces = |text: &str| text.chars().map(|letter| delta(&letter.to_string())).collect::<String>();
    let thinking = json!({ "content": [{ "type": "thinking", "thinking": [{ "type": "text", "text": "Secret." }] }] });
    let about_marks = "Cut at `</think>`, or between <think> and </think> tags.";
    for (body, expected, is_ever_shown) in [
        (said(thinking) + &said(json!({ "content": [{ "type": "text", "text": "Paris" }] })), "Paris", false),
        (
            said(json!({ "reasoning_details": [{ "type": "reasoning.text", "text": "Secret." }] })) + &delta("Paris"),
            "Paris",
            false,
        ),
        (in_pieces("[THINK]Secret.[/THINK]Paris"), "Paris", false),
        (in_pieces("◁think▷Secret.◁/think▷\nParis ◁"), "Paris ◁", false),
        (in_pieces(about_marks), about_marks, false),
        // Nothing tells the first such answer from a plain one, so it is taken back. The next is held until its mark.
        (in_pieces("Secret.\n</think>\n\nParis"), "Paris", true),
        (in_pieces("Secret.\n</think>\n\nParis"), "Paris", false),
        (in_pieces("Paris"), "Paris", false),
    ] {
        provider.next_call(|_| true).with_body(body + &ending("stop")).create_async().await;
        let run = work(&engine, json!({ "preamble": "So: " })).await;
        assert_eq!(
            (&output(&engine, run).await["value"], watched(&engine, run).await),
            (&json!(expected), format!("So: {expected}"))
        );
        let ever: String = engine.client().events(run).await.unwrap().iter().map(|event| event.text("text")).collect();
        assert_eq!(ever.contains("Secret"), is_ever_shown, "{ever}");
    }
}

#[tokio::test]
async fn tool_calls_are_read_with_no_index_with_one_index_for_all_and_with_broken_arguments() {
    let call = |id: Value, index: Value, arguments: Value| {
        said(
            json!({ "tool_calls": [{ "id": id, "index": index, "function": { "name": "weather", "arguments": arguments } }] }),
        )
    };
    let (oslo, rome) = (json!(r#"{"city":"Oslo"}"#), json!(r#"{"city":"Rome"}"#));
    for (name, body, second) in [
        ("vllm", call(json!(""), Value::Null, oslo.clone()) + &call(json!(""), Value::Null, rome.clone()), "Rome"),
        ("ollama", call(json!("a"), json!(0), oslo.clone()) + &call(json!("b"), json!(0), rome.clone()), "Rome"),
        (
            "llamacpp",
            call(Value::Null, json!(0), json!({ "city": "Oslo" })) + &call(Value::Null, json!(0), rome.clone()),
            "Rome",
        ),
        (
            "mistral",
            call(json!("call_0"), json!(0), oslo.clone())
                + &call(json!("Ab3dEf6h9"), json!(1), json!("{\"city\": Rome")),
            "Error: arguments",
        ),
        (
            "deepseek",
            said(json!({ "reasoning_content": "Hm." }))
                + &call(json!("a"), json!(0), oslo)
                + &call(json!("b"), json!(1), rome),
            "Rome",
        ),
    ] {
        let mut provider = Provider::start(|_, _| "Rain.".into()).await;
        provider.next_call(|_| true).with_body(body + &ending("stop")).create_async().await;
        let engine = conversing(mocked(&provider, json!({ "default": format!("{name}/m") }))).await;
        assert_eq!(output(&engine, work(&engine, json!({})).await).await[4]["content"], "Rain.", "{name}");
        let messages = provider.calls().pop().unwrap().0["messages"].take();
        let ids = [0, 1].map(|place| messages[2]["tool_calls"][place]["id"].as_str().unwrap());
        assert!(
            ids[0] != ids[1] && messages[4]["tool_call_id"] == ids[0] && messages[3]["tool_call_id"] == ids[1],
            "{messages}"
        );
        assert_mentions(&format!("{}{}", messages[3], messages[4]), &[second, "Oslo"]);
        assert!(name != "mistral" || ids.iter().all(|id| id.len() == 9 && !id.contains('_')));
        assert_eq!(messages[2]["reasoning_content"] == "Hm.", name == "deepseek");
    }
}

#[tokio::test]
async fn ollama_behind_another_name_gets_a_cap_that_it_reads_and_cannot_drop_a_prompt_unseen() {
    let mut provider = Provider::start(|_, _| "Fine.".into()).await;
    let last = json!({ "system_fingerprint": "fp_ollama", "choices": [{ "finish_reason": "stop" }], "usage": { "prompt_tokens": 4096, "completion_tokens": 1 } });
    provider.next_call(|_| true).with_body(format!("{}data: {last}\n\n", delta("Fine."))).create_async().await;
    let engine = asking(mocked(
        &provider,
        json!({ "default": "qwen3", "known": { "openai/qwen3": { "max_output_tokens": 9 } } }),
    ))
    .await;
    let run = work(&engine, json!({ "prompt": "word ".repeat(5000) })).await;
    assert_mentions(&failure(&engine, run).await, &["only a part of the prompt", "OLLAMA_CONTEXT_LENGTH"]);
    assert_eq!(provider.calls()[0].0["max_tokens"], 9);
}

#[tokio::test]
async fn an_answer_or_an_error_that_never_ends_is_given_up() {
    let words = "word ".repeat(20_000);
    let arguments = said(json!({ "tool_calls": [{ "index": 0, "function": { "arguments": words } }] }));
    for (status, kind, piece, expected) in [
        (200, "text/event-stream", delta(&words), "did not end"),
        (200, "text/event-stream", said(json!({ "reasoning": words })), "did not end"),
        (200, "text/event-stream", arguments, "did not end"),
        (200, "text/event-stream", words.clone(), "cannot get an answer"),
        (200, "application/json", words.clone(), "cannot get an answer"),
        (502, "text/html", words.clone(), "HTTP 502: word word"),
    ] {
        let endless = async move || {
            let body = Body::from_stream(futures::stream::repeat(Ok::<_, Infallible>(piece)));
            (StatusCode::from_u16(status).unwrap(), [("content-type", kind)], body)
        };
        let providers = json!({ "vllm": { "base_url": serve(Router::new().fallback(endless)).await } });
        let engine = asking(models(
            json!({ "default": "vllm/m", "providers": providers, "timeout_seconds": PATIENCE.as_secs() }),
        ))
        .await;
        assert_mentions(&failure(&engine, work(&engine, json!({ "typed": true })).await).await, &[expected]);
    }
}

#[tokio::test]
async fn a_stream_may_begin_with_a_byte_order_mark_and_a_key_follows_no_redirect_to_another_host() {
    let mut provider = Provider::start(|_, _| String::new()).await;
    provider.next_call(|_| true).with_body(format!("\u{feff}{}", stream("Paris"))).create_async().await;
    let engine = asking(mocked(&provider, json!({ "default": "vllm/m" }))).await;
    assert_eq!(output(&engine, work(&engine, json!({})).await).await["value"], "Paris");

    let other = Receiver::start().await;
    let elsewhere = other.url.replace("127.0.0.1", "localhost");
    let url = serve(Router::new().fallback(async move || axum::response::Redirect::temporary(&elsewhere))).await;
    let engine = asking(models(json!({ "providers": { "anthropic": { "base_url": url, "api_key": KEY } } }))).await;
    assert_mentions(&failure(&engine, work(&engine, json!({})).await).await, &["another host"]);
    assert!(other.all().is_empty());
}
