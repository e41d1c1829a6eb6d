//! Models on the user's own machine are not asked by every slot at once.

use axum::{Router, routing::post};
use tidegate_models::take_turn;

use super::*;
use crate::support::{latch::Latch, provider::stream, receiver::serve};

const BLOCKED: &str = "tidegate.jobs WHERE blocked_on IS NOT NULL AND worker_id IS NULL";

#[tokio::test]
async fn five_steps_use_the_models_of_a_process_and_the_rest_wait_without_a_slot_or_an_attempt() {
    let (latch, models) = (Latch::default(), models(json!({})));
    let workflow = one_step(with!(latch, models => |ctx: Ctx, input: Doc| {
        if input.contains_key("chat") {
            models.role("any").ask("Question?").reply(&ctx).await?;
        }
        tokio::try_join!(take_turn(&ctx), take_turn(&ctx))?;
        latch.pass().await;
        Ok(json!("done"))
    }));
    let engine = engine(workflow.retry(RetryPolicy::attempts(1))).await;
    let (_worker, mut runs) = (worker(&engine).await, Vec::new());
    for _ in 0..8 {
        runs.push(submit(&engine, json!({})).await);
    }
    latch.reached(5).await;
    let chat = submit(&engine, json!({ "chat": true })).await;
    until("the rest wait", async || count(&engine, BLOCKED).await == 4).await;
    assert_eq!(latch.count(), 5);
    engine.client().cancel(chat, "test").await.unwrap();
    latch.open();
    for run in runs {
        assert_eq!(output(&engine, run).await, "done");
    }
}

#[tokio::test]
async fn a_small_server_gets_four_calls_at_once() {
    for provider in ["ollama", "llamacpp"] {
        let latch = Latch::default();
        let answer = with!(latch => |_: String| {
            latch.pass().await;
            ([("content-type", "text/event-stream")], stream("Yes."))
        });
        let url = serve(Router::new().route("/chat/completions", post(answer))).await;
        let settings =
            json!({ "default": format!("{provider}/small"), "providers": { provider: { "base_url": url } } });
        let engine = asking(models(settings)).await;
        let (_worker, mut runs) = (worker(&engine).await, Vec::new());
        for _ in 0..6 {
            runs.push(submit(&engine, json!({})).await);
        }
        latch.reached(4).await;
        until("the rest wait", async || count(&engine, BLOCKED).await == 2).await;
        assert_eq!(latch.count(), 4);
        latch.open();
        for run in runs {
            assert_eq!(output(&engine, run).await["value"], "Yes.");
        }
    }
}
