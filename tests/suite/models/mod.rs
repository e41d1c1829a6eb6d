mod budgets;
mod builtin;
mod catalogue;
mod collections;
mod dialects;
mod embeddings;
mod fallback;
mod first_article;
mod hosted;
mod ledger;
mod prompts;
mod protocols;
mod tools;
mod turns;
mod witness;

use std::time::Duration;

use serde_json::{Value, json};
use tidegate_engine::{Ctx, Engine, RetryPolicy, RunId, StepError};
use tidegate_models::Models;

use crate::support::{
    by_hand::ByHand,
    latch::with,
    provider::{KEY, Provider},
    *,
};

fn models(settings: Value) -> Models {
    Models::new(&serde_json::from_value(settings).unwrap()).unwrap()
}

/// `settings`, with every provider at the mock's address and in its protocol, which is chat completions.
fn mocked(provider: &Provider, mut settings: Value) -> Models {
    for name in
        ["openai", "anthropic", "gemini", "openrouter", "mistral", "deepseek", "groq", "ollama", "llamacpp", "vllm"]
    {
        settings["providers"][name] = json!({ "api_key": KEY, "base_url": provider.url(), "protocol": "chat" });
    }
    models(settings)
}

#[derive(Debug, serde::Serialize, serde::Deserialize, schemars::JsonSchema)]
struct Fact {
    city: String,
    is_capital: bool,
}

/// A workflow that asks the input's `role` for text, or for a `Fact` if the input says `typed`. It has two attempts.
async fn asking(models: Models) -> Engine {
    let workflow = one_step(with!(models => |ctx: Ctx, input: Doc| {
        let text = |field: &str, default| input.get(field).and_then(Value::as_str).unwrap_or(default).to_owned();
        ctx.token(&text("preamble", ""));
        let chat = models.role(&text("role", "any")).ask(text("prompt", "Question?")).system("Be brief.").temperature(0.7);
        let answer = match input.contains_key("typed") {
            true => json!(chat.typed::<Fact>(&ctx).await?),
            false => json!(chat.documents(["notes/a.md"]).streamed().reply(&ctx).await?),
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

/// What a watcher is left with, who drops the tokens so far at each `error`.
async fn watched(engine: &Engine, run: RunId) -> String {
    let events = engine.client().events(run).await.unwrap();
    let standing = events.rsplit(|event| event.kind == tidegate_engine::runs::EventKind::Error).next().unwrap();
    standing.iter().map(|event| event.text("text")).collect()
}
