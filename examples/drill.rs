//! A workflow that gets stuck in whichever way you ask, to rehearse `docs/troubleshooting.md`.
//!
//! ```sh
//! cargo run --example drill -- serve &
//! cargo run --example drill -- submit drill --input '{"trouble": "retrying"}'
//! cargo run --example drill -- stuck --older-than 0
//! ```

use std::time::Duration;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use tidegate_engine::{Child, Ctx, END, Gate, Next, Node, RetryPolicy, Signal, StepError, StepResult, Usage, Workflow};

#[derive(Serialize, Deserialize, JsonSchema)]
struct Drill {
    trouble: Trouble,
}

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Trouble {
    None,
    Decision,
    Signal,
    Child,
    Retrying,
    Failed,
    RateLimited,
    /// Spends 1,000 tokens; submit it with `--budget-tokens 10`.
    Costly,
    /// Holds its slot until its worker is killed.
    Hanging,
}

#[derive(Deserialize, JsonSchema)]
struct Verdict {
    action: Action,
}

#[derive(PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[schemars(inline)]
enum Action {
    Approve,
    Reject,
}

const HOUR: Duration = Duration::from_secs(3600);
const BEGIN: Node = Node::new("begin");
const REVIEW: Gate<String, Verdict> = Gate::new("review");
const GO: Signal<()> = Signal::new("go");
const HELPER: Child<Drill, bool> = Child::new("helper", "helped");

/// Only the first attempt goes wrong.
async fn begin(ctx: Ctx, drill: Drill) -> StepResult<Next<Drill, bool>> {
    match (&drill.trouble, ctx.attempt()) {
        (Trouble::Decision, _) => return Ok(Next::gate(REVIEW, "May the drill end?".to_owned(), drill)),
        (Trouble::Signal, _) => return Ok(Next::signal(GO, drill)),
        (Trouble::Child, _) => return Ok(Next::child(HELPER, Drill { trouble: Trouble::Decision }, drill)),
        (Trouble::Retrying, 1) => return Err(StepError::retryable("the service answered 503")),
        (Trouble::Failed, 1) => return Err(StepError::fatal("the service refused the key")),
        (Trouble::RateLimited, 1) => return Err(StepError::not_before(HOUR, "the service asked for an hour's pause")),
        (Trouble::Hanging, 1) => std::future::pending().await,
        (Trouble::Costly, _) => {
            let mut usage = Usage::of("drill");
            usage.input_tokens = 1000;
            ctx.reserve(&usage).await?.settle(usage).await?;
        }
        _ => {}
    }
    Ok(Next::end(true, drill))
}

#[rustfmt::skip]
fn main() {
    let workflow = Workflow::new("drill", 1, |drill: Drill| drill)
        .node(BEGIN, begin).retry(RetryPolicy::attempts(3).backoff(HOUR, HOUR)).to(REVIEW).to(GO).to(HELPER).to(END)
        .gate(REVIEW, async |_: Ctx, drill, verdict: Verdict| Ok(Next::end(verdict.action == Action::Approve, drill))).to(END)
        .signal(GO, async |_: Ctx, drill, ()| Ok(Next::end(true, drill))).to(END)
        .child(HELPER, "drill", async |_: Ctx, drill, helped| Ok(Next::end(helped?, drill))).to(END);
    tidegate::main_with(|_| Ok(vec![workflow.build()?]))
}
