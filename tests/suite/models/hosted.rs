use std::time::Duration;

use serde_json::{Value, json};
use tidegate_engine::{AttemptOutcome::*, Ctx, Engine, EventKind, RetryPolicy, RunId, StepError};

use super::{Fact, models};
use crate::support::{
    by_hand::ByHand,
    latch::with,
    provider::{KEY, Provider, delta, ending, stream},
    *,
};

/// A workflow that asks `model` for text, or for a `Fact` if its input says `typed`. A retry is at once.
async fn asking(provider: &Provider, model: &str) -> Engine {
    let endpoint = json!({ "api_key": KEY, "base_url": provider.url() });
    let models = models(json!({ "default": model, "providers": { "openai": endpoint, "anthropic": endpoint } }));
    let workflow = one_step(with!(models => |ctx: Ctx, input: Doc| {
        let chat = models.role("any").ask("Question?").system("Be brief.").temperature(0.7);
        let answer = match input.contains_key("typed") {
            true => json!(chat.typed::<Fact>(&ctx).await?),
            false => json!(chat.streamed().text(&ctx).await?),
        };
        if input.contains_key("stumble") && ctx.attempt() == 1 {
            return Err(StepError::retryable("stumbled after the call"));
        }
        Ok(answer)
    }));
    engine(workflow.retry(RetryPolicy::attempts(2).backoff(Duration::ZERO, Duration::ZERO))).await
}

async fn work(engine: &Engine, input: Value) -> RunId {
    let run = submit(engine, input).await;
    ByHand::join(engine).await.finish_all().await;
    run
}

fn error_body(message: &str, code: Value) -> String {
    json!({ "error": { "message": message, "type": "error", "param": null, "code": code } }).to_string()
}

#[tokio::test]
async fn a_retry_gets_the_recorded_answer_and_watchers_get_it_again() {
    let provider = Provider::start(|_, _| "<think>Hm. Well. </think>One. Two.".into()).await;
    let engine = asking(&provider, "openai/m").await;
    let run = work(&engine, json!({ "stumble": true })).await;

    assert_eq!((output(&engine, run).await, provider.calls().len()), (json!("One. Two."), 1));
    let events = engine.client().events(run).await.unwrap();
    let streamed: Vec<String> = events
        .split(|event| event.kind == EventKind::Error)
        .map(|attempt| attempt.iter().map(|event| event.text("text")).collect())
        .collect();
    assert_eq!(streamed, ["One. Two.", "One. Two."]);
    let usage = at_rest(&engine, run).await.usage;
    assert_eq!((usage.input_tokens, usage.output_tokens, usage.cost_usd), (11, 7, None));
}

#[tokio::test]
async fn each_kind_of_failure_is_retried_deferred_or_fatal_and_none_shows_the_key() {
    let mut provider = Provider::start(|_, _| "Fine.".into()).await;
    let engine = asking(&provider, "openai/m").await;
    let refusal = provider::frame(json!([{ "index": 0, "delta": { "refusal": "I cannot." } }]), Value::Null);
    let (retried, fatal) = (&[Failed, Succeeded][..], &[Failed][..]);
    for (status, body, attempts, expected) in [
        (
            401,
            error_body(&format!("Incorrect API key provided: {KEY}"), json!("invalid_api_key")),
            fatal,
            "OPENAI_API_KEY",
        ),
        (404, error_body("No such model", json!("model_not_found")), fatal, "model's name"),
        (400, error_body("Too long", json!("context_length_exceeded")), fatal, "Too long"),
        (429, error_body("Over quota", json!("insufficient_quota")), fatal, "Add credit"),
        (429, error_body("Slow down", json!(429)), retried, "Slow down"),
        (502, "<html>Bad gateway</html>".to_owned(), retried, "HTTP 502"),
        (200, delta("Half an ans"), retried, "broke off"),
        (200, delta("Half an ans") + &ending("length"), retried, "cut off"),
        (200, stream(" "), retried, "empty answer"),
        (200, format!("{}data: {}\n\n", delta("Ha"), error_body("Overloaded", json!(null))), retried, "Overloaded"),
        (200, refusal + &ending("stop"), fatal, "I cannot."),
        (200, delta("Ha") + &ending("content_filter"), fatal, "content filter"),
    ] {
        let calls_before = provider.calls().len();
        provider.next_call(|_| true).with_status(status).with_body(body).create_async().await;
        let run = work(&engine, json!({})).await;
        assert_eq!(
            (&*outcomes(&engine, run, 1).await, provider.calls().len() - calls_before),
            (attempts, attempts.len()),
            "{expected}"
        );
        let events = serde_json::to_string(&engine.client().events(run).await.unwrap()).unwrap();
        assert!(events.contains(expected) && !events.contains(KEY), "{events}");
    }

    provider.next_call(|_| true).with_status(429).with_header("retry-after", "3600").create_async().await;
    assert_eq!(outcomes(&engine, work(&engine, json!({})).await, 1).await, [Deferred]);
}

#[tokio::test]
async fn a_model_that_takes_no_temperature_is_asked_without_one() {
    let mut provider = Provider::start(|_, _| "Fine.".into()).await;
    let refusal = error_body("Unsupported value: 'temperature'", json!("unsupported_value"));
    provider.next_call(|_| true).with_status(400).with_body(refusal).create_async().await;
    let engine = asking(&provider, "openai/m").await;
    assert_eq!(outcomes(&engine, work(&engine, json!({})).await, 1).await, [Succeeded]);
    let temperatures: Value = provider.calls().iter().map(|call| call.0["temperature"].clone()).collect();
    assert_eq!(temperatures, json!([0.7, null]));
}

#[tokio::test]
async fn a_typed_answer_is_held_to_its_schema_and_a_misfit_is_asked_for_again() {
    let fact = json!({ "city": "Warsaw", "is_capital": true });
    let good = format!("```json\n{fact}\n```");
    let provider = Provider::start(move |_, call| if call == 2 { good.clone() } else { r#"{"city": 1}"#.into() }).await;
    let engine = asking(&provider, "openai/m").await;
    assert_eq!(output(&engine, work(&engine, json!({ "typed": true })).await).await, fact);
    let calls = provider.calls();
    let format = &calls[0].0["response_format"]["json_schema"];
    assert_eq!((&format["strict"], &format["schema"]["required"]), (&json!(true), &json!(["city", "is_capital"])));
    assert_mentions(calls[1].prompt(), &["answer.city"]);

    // This provider ignores `response_format`.
    let engine = asking(&provider, "anthropic/m").await;
    assert_mentions(
        &failure(&engine, work(&engine, json!({ "typed": true })).await).await,
        &["3 answers", "answer.city"],
    );
    let calls = provider.calls().split_off(2);
    assert!(
        calls.len() == 3
            && calls[0].schema_name().is_none()
            && calls[0].0["messages"].to_string().contains("is_capital")
    );
}
