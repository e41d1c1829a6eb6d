//! Each provider's errors and deviations, in chat completions.

use serde_json::{Value, json};
use tidegate_engine::{Engine, RunId, Submission, runs::AttemptOutcome::*};

use super::{asking, error_body, mocked, models, watched, work};
use crate::support::{
    by_hand::ByHand,
    http::Api,
    provider::{KEY, Provider, delta, ending, frame, stream},
    *,
};

const PROVIDERS: [&str; 10] =
    ["openai", "anthropic", "gemini", "openrouter", "mistral", "deepseek", "groq", "ollama", "llamacpp", "vllm"];

/// A role for each provider, under its name.
async fn every_provider(provider: &Provider) -> Engine {
    let roles: Value = PROVIDERS
        .map(|name| (name, json!([{ "model": format!("{name}/m"), "temperature": 1.5 }])))
        .into_iter()
        .collect();
    asking(mocked(provider, json!({ "roles": roles }))).await
}

fn event(data: impl std::fmt::Display) -> String {
    format!("data: {data}\n\n")
}

#[tokio::test]
async fn a_retry_gets_the_recorded_answer_and_watchers_get_it_again() {
    let provider = Provider::start(|_, _| "<think>Hm. Well. </think>One. Two.".into()).await;
    let engine = asking(mocked(&provider, json!({ "default": "openai/m" }))).await;
    let run = work(&engine, json!({ "stumble": true })).await;

    assert_eq!(
        (output(&engine, run).await, provider.calls().len()),
        (json!({ "value": "One. Two.", "model": "openai/m" }), 1)
    );
    assert_eq!(watched(&engine, run).await, "One. Two.");
    let usage = at_rest(&engine, run).await.usage;
    assert_eq!((usage.input_tokens, usage.output_tokens, usage.cost_usd), (11, 7, None));
}

#[tokio::test]
async fn an_answer_loses_a_real_key_but_keeps_a_word_that_stood_in_for_one() {
    let mut provider = mockito::Server::new_async().await;
    let answer = provider.mock("POST", "/chat/completions").with_header("content-type", "text/event-stream");
    answer.with_body(stream(&format!("Ask anything of {KEY}."))).create_async().await;
    for (key, expected) in [(KEY, "Ask anything of [key].".to_owned()), ("anything", format!("Ask anything of {KEY}."))]
    {
        let providers = json!({ "vllm": { "api_key": key, "base_url": provider.url() } });
        let engine = asking(models(json!({ "default": "vllm/m", "providers": providers }))).await;
        assert_eq!(output(&engine, work(&engine, json!({})).await).await["value"], expected);
    }
}

#[tokio::test]
async fn each_failure_is_retried_or_fatal_and_none_shows_the_key() {
    let mut provider = Provider::start(|_, _| "Fine.".into()).await;
    let engine = every_provider(&provider).await;
    let api = Api::serve(&engine).await;
    let coded = |code: &str| error_body(&format!("Said to {KEY}"), json!(code));
    let google = |code: u16, message: &str| {
        json!([{ "error": { "code": code, "message": message, "status": "STATUS" } }]).to_string()
    };
    let overflow =
        |code: u16| json!({ "error": { "code": code, "message": "Too long", "type": "exceed_context_size_error" } });
    let refusal = frame(json!([{ "index": 0, "delta": { "refusal": format!("I cannot, {KEY}") } }]), Value::Null);
    let (retried, fatal) = (&[Failed, Succeeded][..], &[Failed][..]);
    for (role, status, body, attempts, expected) in [
        ("openai", 400, coded("unsupported_parameter"), fatal, "HTTP 400: Said to [key]"),
        ("openai", 400, error_body("Bad value", Value::Null), fatal, "Bad value"),
        ("openai", 400, coded("context_length_exceeded"), fatal, "context_tokens"),
        ("openai", 401, coded("invalid_api_key"), fatal, "OPENAI_API_KEY"),
        ("openai", 404, coded("model_not_found"), fatal, "model's name"),
        ("openai", 429, coded("rate_limit_exceeded"), retried, "HTTP 429"),
        ("openai", 429, coded("slow_down"), retried, "HTTP 429"),
        (
            "openai",
            429,
            error_body("Request too large for m", json!("rate_limit_exceeded")),
            fatal,
            "higher token limit",
        ),
        (
            "openai",
            429,
            json!({ "error": { "message": "m", "type": "insufficient_quota" } }).to_string(),
            fatal,
            "Add credit",
        ),
        ("openai", 429, coded("credit_balance_exhausted"), fatal, "Add credit"),
        ("openai", 429, coded("billing_not_active"), fatal, "Add credit"),
        ("openai", 429, coded("project_spend_limit_exceeded"), fatal, "Add credit"),
        ("openai", 429, coded("organization_usage_limit_exceeded"), fatal, "Add credit"),
        ("openai", 408, String::new(), retried, "HTTP 408"),
        ("openai", 409, String::new(), retried, "HTTP 409"),
        ("openai", 502, format!("<html>Bad gateway {KEY}</html>"), retried, "HTTP 502"),
        ("openai", 200, delta("Half an ans"), retried, "broke off"),
        ("openai", 200, delta("Half an ans") + "data: [DONE]\n\n", retried, "broke off"),
        ("openai", 200, stream(" "), retried, "empty answer"),
        ("openai", 200, delta("Ha") + &event(coded("server_error")), retried, "Said to [key]"),
        ("openai", 200, delta("Ha") + &event(format!("not JSON {KEY}")), retried, "cannot get an answer"),
        ("openai", 200, refusal + &ending("stop"), fatal, "I cannot"),
        ("openai", 200, delta("Ha") + &ending("content_filter"), fatal, "content filter"),
        ("anthropic", 529, coded("overloaded_error"), retried, "HTTP 529"),
        ("gemini", 400, google(400, "Unknown name"), fatal, "HTTP 400: Unknown name"),
        ("gemini", 400, google(400, "API key not valid"), fatal, "GOOGLE_API_KEY"),
        ("gemini", 429, google(429, "Resource exhausted"), retried, "Resource exhausted"),
        (
            "ollama",
            200,
            delta("Ha") + &frame(json!([{ "index": 0, "delta": { "content": "" } }]), Value::Null),
            retried,
            "broke off",
        ),
        ("llamacpp", 400, overflow(400).to_string(), fatal, "context_tokens"),
        ("llamacpp", 500, overflow(500).to_string(), fatal, "context_tokens"),
        ("llamacpp", 200, event(overflow(400)), fatal, "context_tokens"),
        (
            "vllm",
            400,
            json!({ "object": "error", "message": "Unwrapped", "code": 400 }).to_string(),
            fatal,
            "HTTP 400: Unwrapped",
        ),
        (
            "vllm",
            200,
            delta("Ha") + &event(json!({ "object": "error", "message": "Engine died", "code": 500 })),
            retried,
            "Engine died",
        ),
        ("groq", 400, coded("json_validate_failed"), retried, "HTTP 400"),
        ("groq", 400, coded("model_decommissioned"), fatal, "model's name"),
        ("groq", 413, coded("rate_limit_exceeded"), fatal, "higher token limit"),
        ("groq", 498, coded("capacity_exceeded"), retried, "HTTP 498"),
        ("openrouter", 402, error_body("No credit", json!(402)), fatal, "Add credit"),
        ("openrouter", 429, error_body("Slow down", json!(429)), retried, "Slow down"),
        ("openrouter", 200, event(error_body("Moderated", json!(403))), fatal, "HTTP 403: Moderated"),
        ("openrouter", 200, delta("Ha") + &ending("error"), retried, "failed while answering"),
    ] {
        let calls_before = provider.calls().len();
        provider.next_call(|_| true).with_status(status).with_body(body).create_async().await;
        let run = work(&engine, json!({ "role": role })).await;
        assert_eq!(
            (&*outcomes(&engine, run, 1).await, provider.calls().len() - calls_before),
            (attempts, attempts.len()),
            "{expected}"
        );
        let trace = api.get(&format!("/v1/runs/{run}/trace")).await.text;
        assert!(trace.contains(expected) && !trace.contains(KEY), "{expected}: {trace}");
    }
}

#[tokio::test]
async fn each_way_to_ask_for_a_pause_is_kept_to_and_costs_no_attempt() {
    let mut provider = Provider::start(|_, _| "Fine.".into()).await;
    let engine = every_provider(&provider).await;
    let in_two_hours = (chrono::Utc::now() + chrono::TimeDelta::hours(2)).to_rfc2822();
    let daily = json!([{ "error": { "code": 429, "details": [{ "quotaId": "GenerateRequestsPerDayPerProject" }] } }])
        .to_string();
    for (role, headers, body, minutes) in [
        ("openai", &[("retry-after", "600")][..], "", 10),
        ("anthropic", &[("retry-after-ms", "1200000"), ("retry-after", "1")], "", 20),
        ("openrouter", &[("retry-after", &in_two_hours)], "", 120),
        ("gemini", &[], &daily, 60),
    ] {
        let refusal = provider.next_call(|_| true).with_status(429).with_body(body);
        headers.iter().fold(refusal, |refusal, (name, value)| refusal.with_header(*name, value)).create_async().await;
        let steps = engine.client().all_steps(work(&engine, json!({ "role": role })).await).await.unwrap();
        let wait = steps[0].run_at.unwrap() - steps[0].attempts[0].finished_at.unwrap();
        assert_eq!(
            (steps[0].attempts[0].outcome, (wait.as_seconds_f64() / 60.0).ceil()),
            (Deferred, f64::from(minutes)),
            "{role}"
        );
    }
    provider.next_call(|_| true).with_status(500).with_header("x-should-retry", "false").create_async().await;
    assert_eq!(outcomes(&engine, work(&engine, json!({ "role": "vllm" })).await, 1).await, [Failed]);
}

#[tokio::test]
async fn answers_in_each_providers_own_shape_are_read() {
    let mut provider = Provider::start(|_, _| "Fine.".into()).await;
    let engine = every_provider(&provider).await;
    let said = |delta: Value| event(json!({ "choices": [{ "delta": delta }] }));
    let stop = |usage: Value| event(json!({ "choices": [{ "delta": {}, "finish_reason": "stop" }], "usage": usage }));
    let (answer, echo) = (said(json!({ "content": "Paris" })), KEY.split_at(9));
    for (role, body, expected, output_tokens, cost) in [
        (
            "gemini",
            answer.clone() + &stop(json!({ "prompt_tokens": 5, "completion_tokens": 1, "total_tokens": 46 })),
            "Paris",
            41,
            None,
        ),
        ("ollama", said(json!({ "reasoning": "Hm." })) + &answer + &ending("stop"), "Paris", 7, None),
        (
            "llamacpp",
            said(json!({ "reasoning_content": "Hm.", "content": null })) + &answer + &ending("stop"),
            "Paris",
            7,
            None,
        ),
        ("vllm", ["<thi", "nk>Hm.</th", "ink>\n\nParis"].map(delta).concat() + &ending("stop"), "Paris", 7, None),
        (
            "openrouter",
            format!(": OPENROUTER PROCESSING\n\n{answer}") + &stop(json!({ "completion_tokens": 2, "cost": 0.25 })),
            "Paris",
            2,
            Some(0.25),
        ),
        (
            "groq",
            answer.clone()
                + &event(
                    json!({ "choices": [{ "finish_reason": "stop" }], "x_groq": { "usage": { "completion_tokens": 9 } } }),
                ),
            "Paris",
            9,
            None,
        ),
        ("openai", answer.clone() + &stop(Value::Null), "Paris", 2, None),
        (
            "openai",
            [echo.0, echo.1, " is yours, as is sk"].map(delta).concat() + &ending("stop"),
            "[key] is yours, as is sk",
            7,
            None,
        ),
    ] {
        provider.next_call(|_| true).with_body(body).create_async().await;
        let run = at_rest(&engine, work(&engine, json!({ "role": role })).await).await;
        assert_eq!(
            (&run.output.unwrap()["value"], &*watched(&engine, run.id).await),
            (&json!(expected), expected),
            "{role}"
        );
        assert_eq!((run.usage.output_tokens, run.usage.cost_usd), (output_tokens, cost), "{role}");
    }
    assert_eq!(count(&engine, &format!("tidegate.usage WHERE detail::text LIKE '%{KEY}%'")).await, 0);
}

#[tokio::test]
async fn one_json_document_under_200_is_an_error_or_a_whole_answer() {
    let mut server = provider::mock_server().await;
    let engine =
        asking(models(json!({ "default": "vllm/m", "providers": { "vllm": { "base_url": server.url() } } }))).await;
    let whole = json!({ "choices": [{ "message": { "content": "Paris" }, "finish_reason": "stop" }] });
    for body in [error_body("Upstream failed", json!(502)), whole.to_string()] {
        server
            .mock("POST", "/chat/completions")
            .with_header("content-type", "application/json")
            .with_body(body)
            .create_async()
            .await;
    }
    let run = work(&engine, json!({})).await;
    assert_eq!(
        (&output(&engine, run).await["value"], outcomes(&engine, run, 1).await),
        (&json!("Paris"), vec![Failed, Succeeded])
    );
}

#[tokio::test]
async fn each_provider_gets_the_request_in_the_form_that_it_takes() {
    let provider = Provider::start(|_, _| r#"{"city": "Warsaw", "is_capital": true}"#.into()).await;
    let engine = every_provider(&provider).await;
    for (role, extra_fields, temperature, has_schema_in_prompt) in [
        ("openai", "max_tokens response_format", 1.5, false),
        ("anthropic", "max_tokens", 1.5, true),
        ("gemini", "max_tokens response_format", 1.5, false),
        ("openrouter", "max_tokens provider response_format", 1.5, false),
        ("ollama", "max_tokens response_format", 1.5, true),
        ("llamacpp", "max_tokens response_format", 1.5, true),
        ("vllm", "max_tokens response_format", 1.5, true),
    ] {
        // Under a budget, every call has a cap.
        let request =
            json!({ "workflow": "flow", "input": { "role": role, "typed": true }, "budget": { "tokens": 100_000 } });
        let run: RunId =
            engine.client().submit(serde_json::from_value::<Submission>(request).unwrap()).await.unwrap().id;
        ByHand::join(&engine).await.finish_all().await;
        assert_eq!(output(&engine, run).await["city"], "Warsaw");

        let call = provider.calls().pop().unwrap();
        let common = ["model", "messages", "stream", "stream_options", "temperature"];
        let mut extra: Vec<&str> =
            call.0.as_object().unwrap().keys().map(String::as_str).filter(|field| !common.contains(field)).collect();
        extra.sort_unstable();
        assert_eq!((&*extra.join(" "), &call.0["temperature"]), (extra_fields, &json!(temperature)), "{role}");
        assert_eq!(
            (call.system().contains("is_capital"), call.0["messages"].as_array().unwrap().len()),
            (has_schema_in_prompt, 2),
            "{role}"
        );
    }
    let format = &provider.calls()[0].0["response_format"]["json_schema"];
    assert_eq!((&format["strict"], &format["schema"]["required"]), (&json!(true), &json!(["city", "is_capital"])));
}

#[tokio::test]
async fn an_invalid_answer_is_asked_for_again_twice_and_an_operators_retry_asks_afresh() {
    let fact = json!({ "city": "Warsaw", "is_capital": true });
    let good = format!("```json\n{fact}\n```");
    let provider = Provider::start(move |_, call| if call == 5 { good.clone() } else { r#"{"city": 1}"#.into() }).await;
    let engine = asking(mocked(&provider, json!({ "default": "anthropic/m" }))).await;
    let run = work(&engine, json!({ "typed": true })).await;
    assert_mentions(&failure(&engine, run).await, &["3 answers", "answer.city"]);
    assert_mentions(provider.calls()[2].prompt(), &["answer.city"]);

    engine.client().retry(run, "me").await.unwrap();
    ByHand::join(&engine).await.finish_all().await;
    assert_eq!((output(&engine, run).await, provider.calls().len()), (fact, 5));
}

/// Serve any chat model, as with `llama-server -m MODEL.gguf --port 8089`.
#[tokio::test]
#[ignore = "needs a llama-server at the address in TIDEGATE_TEST_LLAMA_SERVER"]
async fn a_real_llama_server_streams_an_answer_and_keeps_to_a_schema() {
    let url = std::env::var("TIDEGATE_TEST_LLAMA_SERVER").expect("set TIDEGATE_TEST_LLAMA_SERVER");
    let chain = json!([{ "model": "llamacpp/any", "temperature": 0 }]);
    let engine = asking(models(json!({ "default": chain, "providers": { "llamacpp": { "base_url": url } } }))).await;
    let run = work(&engine, json!({ "prompt": "What is the capital of France?" })).await;
    assert_mentions(&watched(&engine, run).await, &["Paris"]);
    assert_eq!(json!(engine.client().all_calls(run).await.unwrap()[0].state), "reported");

    let typed = work(&engine, json!({ "prompt": "Rome is a capital.", "typed": true })).await;
    assert!(output(&engine, typed).await["is_capital"].is_boolean());
    let too_long = work(&engine, json!({ "prompt": "word ".repeat(200_000) })).await;
    assert_mentions(&failure(&engine, too_long).await, &["context_tokens"]);
}
