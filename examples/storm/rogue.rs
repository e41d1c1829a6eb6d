//! A workflow that does whatever its input asks, however harmful or large.

use std::time::Duration;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use tidegate_engine::{Child, Ctx, Definition, END, Error, FanOut, Next, Node, RetryPolicy, StepResult, Workflow};

#[derive(Clone, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Deed {
    Behave,
    Panic,
    Hang,
    Block,
    Abort,
    Take(Value),
    WriteBytes(usize),
    Branch(u64),
    TakeSteps(u64),
    Nest(u64),
}

#[derive(Serialize, Deserialize)]
struct Rogue {
    deed: Deed,
}

type Then = Next<Rogue, String>;

const HARM: Node = Node::new("harm");
const STRAIN: Node = Node::new("strain");
const BRANCHES: FanOut<u64, ()> = FanOut::new("branch", "join");
const CHILD: Child<Deed, String> = Child::new("child", "returned");

/// A run that behaves is still in this step when one that was claimed with it does its harm.
async fn harm(_: Ctx, rogue: Rogue) -> StepResult<Then> {
    match rogue.deed {
        Deed::Panic => panic!("as asked"),
        Deed::Hang => std::future::pending().await,
        Deed::Block => std::thread::sleep(Duration::MAX),
        Deed::Abort => std::process::abort(),
        _ => tokio::time::sleep(Duration::from_millis(300)).await,
    }
    Ok(Next::end(String::new(), rogue))
}

async fn strain(_: Ctx, rogue: Rogue) -> StepResult<Then> {
    Ok(match rogue.deed {
        Deed::WriteBytes(bytes) => Next::end("x".repeat(bytes), rogue),
        Deed::Branch(branches) => Next::fan_out(BRANCHES, 0..branches, rogue),
        Deed::TakeSteps(steps @ 2..) => Next::node(STRAIN, Rogue { deed: Deed::TakeSteps(steps - 1) }),
        Deed::Nest(levels @ 1..) => Next::child(CHILD, Deed::Nest(levels - 1), rogue),
        _ => Next::end(String::new(), rogue),
    })
}

#[rustfmt::skip]
pub fn workflows() -> Result<[Definition; 2], Error> {
    let quickly = RetryPolicy::attempts(3).backoff(Duration::from_millis(10), Duration::from_millis(10));
    Ok([
        Workflow::new("harm", 1, |deed| Rogue { deed })
            .node(HARM, harm).retry(quickly).timeout(Duration::from_secs(2)).to(END)
            .build()?,
        Workflow::new("strain", 1, |deed| Rogue { deed })
            .node(STRAIN, strain).to(STRAIN).to(BRANCHES).to(CHILD).to(END)
            .fan_out(BRANCHES, async |_, _| Ok(()), async |_, rogue, all| Ok(Next::end(all.len().to_string(), rogue))).to(END)
            .child(CHILD, "strain", async |_, rogue, output| Ok(Next::end(output?, rogue))).to(END)
            .build()?,
    ])
}
