//! A workflow of your own: a fan-out, a gate, and the API. Run it with `cargo run --example announcement`.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use tidegate_engine::{BranchResult, Ctx, END, Engine, FanOut, Gate, Next, Node, Role, StepResult, Workflow};

#[derive(Serialize, Deserialize, JsonSchema)]
struct Announcement {
    text: String,
    teams: Vec<String>,
}

#[derive(Deserialize, JsonSchema)]
struct Verdict {
    send: bool,
}

const PLAN: Node = Node::new("plan");
const ADDRESS: FanOut<(String, String), String> = FanOut::new("address", "collect");
const REVIEW: Gate<Vec<String>, Verdict> = Gate::new("review");

async fn collect(
    _: Ctx,
    state: Announcement,
    letters: Vec<BranchResult<String>>,
) -> StepResult<Next<Announcement, bool>> {
    Ok(Next::gate(REVIEW, letters.into_iter().collect::<Result<_, _>>()?, state))
}

#[tokio::main]
async fn main() -> Result<(), Box<dyn std::error::Error>> {
    let workflow = Workflow::new("announcement", 1, |input: Announcement| input)
        .node(PLAN, async |_, state| {
            let items: Vec<_> = state.teams.iter().map(|team| (team.clone(), state.text.clone())).collect();
            Ok(Next::fan_out(ADDRESS, items, state))
        })
        .to(ADDRESS)
        .fan_out(ADDRESS, async |_, (team, text)| Ok(format!("Dear {team}: {text}")), collect)
        .to(REVIEW)
        .gate(REVIEW, async |_, state, verdict| Ok(Next::end(verdict.send, state)))
        .to(END);

    let url = match std::env::var("DATABASE_URL") {
        Ok(url) => url,
        Err(_) => tidegate_embedded::Postgres::in_default_home()?.start().await?,
    };
    let engine = Engine::builder().workflow(workflow.build()?).connect(&url).await?;
    let _worker = tidegate_worker::Worker::new(engine.clone()).start().await?;
    let listener = tokio::net::TcpListener::bind(std::env::args().nth(1).unwrap_or("127.0.0.1:8080".into())).await?;
    println!(
        "URL=http://{} KEY={}",
        listener.local_addr()?,
        engine.client().create_key("example", Role::Admin, &[]).await?.key
    );
    Ok(tidegate_api::serve(engine, listener, std::future::pending()).await?)
}
