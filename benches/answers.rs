//! What a long streamed answer costs in processor time, and an endless one in memory. Linux only, since it reads /proc.

use std::{convert::Infallible, fs};

use axum::{Json, Router, body::Body, http::StatusCode};
use futures::stream;
use serde_json::{Value, json};
use tidegate_engine::{Ctx, END, Engine, Next, Node, RetryPolicy, Workflow, testing::TestKit};
use tidegate_models::Models;

type Fault = Box<dyn std::error::Error>;

const ASK: Node = Node::new("ask");
const ROUNDS: u32 = 3;

#[derive(serde::Serialize, serde::Deserialize)]
struct State {
    prompt: String,
}

/// The prompt is a number of five-byte tokens, or names a way never to end.
async fn answer(Json(request): Json<Value>) -> (StatusCode, Body) {
    let event = |delta: &str, reason: Value| {
        format!(
            "data: {}\n\n",
            json!({ "choices": [{ "index": 0, "delta": { "content": delta }, "finish_reason": reason }] })
        )
    };
    let endless = |piece: String| Body::from_stream(stream::repeat(Ok::<_, Infallible>(piece)));
    match request["messages"][0]["content"].as_str().unwrap_or_default() {
        "stream" => (StatusCode::OK, endless(event(&"word ".repeat(200), Value::Null))),
        "line" => (StatusCode::OK, endless("word ".repeat(200))),
        "error body" => (StatusCode::BAD_GATEWAY, endless("word ".repeat(200))),
        tokens => {
            let body = event("word ", Value::Null).repeat(tokens.parse().unwrap_or(1)) + &event("", "stop".into());
            (StatusCode::OK, body.into())
        }
    }
}

/// Of this process, which holds the mock too but not Postgres.
fn processor_seconds() -> Result<f64, Fault> {
    let stat = fs::read_to_string("/proc/self/stat")?;
    let ticks = stat.rsplit(") ").next().unwrap_or_default().split(' ').skip(11).take(2).map(str::parse::<f64>);
    Ok(ticks.sum::<Result<f64, _>>()? / 100.0)
}

fn peak_memory() -> Result<String, Fault> {
    let status = fs::read_to_string("/proc/self/status")?;
    Ok(status.lines().find_map(|line| line.strip_prefix("VmHWM:")).unwrap_or_default().trim().to_owned())
}

#[tokio::main]
async fn main() -> Result<(), Fault> {
    let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await?;
    let provider =
        json!({ "base_url": format!("http://{}", listener.local_addr()?), "api_key": "sk-0123456789abcdef" });
    tokio::spawn(async { axum::serve(listener, Router::new().fallback(answer)).await });
    let models =
        Models::new(&serde_json::from_value(json!({ "default": "vllm/m", "providers": { "vllm": provider } }))?)?;
    let workflow = Workflow::with_services("ask", 1, models, |prompt| State { prompt })
        .node(ASK, async |ctx: Ctx<Models>, state: State| {
            Ok(Next::end(ctx.services().role("any").ask(&state.prompt).streamed().text(&ctx).await?.len(), state))
        })
        .retry(RetryPolicy::attempts(1))
        .to(END);
    let url = tidegate_embedded::testing::fresh_database().await?;
    let kit = TestKit::new(Engine::builder().workflow(workflow.build()?).connect(&url).await?).await?;

    kit.start("ask", "1").await?;
    println!("after a short answer, the peak of memory is {}", peak_memory()?);
    for kind in ["error body", "line", "stream"] {
        let error = kit.start("ask", kind).await?.error.ok_or("an endless answer was taken")?;
        println!("after an endless {kind}, {}: {:.90}", peak_memory()?, error.message);
    }
    let mut times = Vec::new();
    for tokens in [12_000, 120_000] {
        let before = processor_seconds()?;
        for _ in 0..ROUNDS {
            kit.start("ask", tokens.to_string()).await?.output.ok_or("a long answer was not taken")?;
        }
        let time = times.push_mut((processor_seconds()? - before) / f64::from(ROUNDS));
        println!("an answer of {} KB takes {time:.3} s of processor time", tokens / 200);
    }
    println!("ten times the answer takes {:.1} times as long", times[1] / times[0]);
    Ok(())
}
