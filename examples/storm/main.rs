//! The workflow that the fault harness in `tests/suite/faults` runs. Each step leaves a trace outside
//! the engine, against which the harness checks what the engine says happened.

mod rogue;

use std::time::Duration;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use tidegate_engine::{Commit, Ctx, END, FanOut, Gate, Next, Node, RetryPolicy, StepError, StepResult, Workflow, sqlx};
use tidegate_models::Models;

#[derive(Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
struct Storm {
    name: String,
    /// `branches`, `children`, `gate` or `sleep`; any other goes straight on.
    shape: String,
    answers: Vec<String>,
    /// The process whose `pause` was committed.
    paused_in: u32,
    laps: u32,
    results: Vec<String>,
    decision: Option<u32>,
}

type Step = Ctx<Models>;
type Then = Next<Storm, Storm>;

const ASK: Node = Node::new("ask");
const PAUSE: Node = Node::new("pause");
const LAP: Node = Node::new("lap");
const BRANCHES: FanOut<String, String> = FanOut::new("branch", "join");
const CHILDREN: FanOut<Storm, Storm> = FanOut::new("child", "collect");
const REVIEW: Gate<(), u32> = Gate::new("review");
const BOOK: Node = Node::new("book");

/// The provider's seeing the second call proves that the first was recorded.
async fn ask(ctx: Step, mut storm: Storm) -> StepResult<Then> {
    for call in ["first", "second"] {
        storm.answers.push(ctx.services().role("storm").ask(format!("{call} {}", storm.name)).text(&ctx).await?);
    }
    Ok(Next::node(PAUSE, storm))
}

/// It needs no database between the answer and its commit, so a worker that wakes from a freeze goes straight to the fence.
async fn pause(_: Step, storm: Storm) -> StepResult<Then> {
    let (paused_in, base) = (std::process::id(), std::env::var("OPENAI_BASE_URL").map_err(StepError::fatal)?);
    let http = reqwest::Client::builder().tls_certs_only([]).build().map_err(StepError::fatal)?;
    http.post(format!("{base}/pause/{paused_in}/{}", storm.name)).send().await.map_err(StepError::retryable)?;
    Ok(Next::node(LAP, Storm { paused_in, ..storm }))
}

async fn lap(_: Step, mut storm: Storm) -> StepResult<Then> {
    storm.laps += 1;
    let part = |place: u32| format!("{}.{place}", storm.name);
    Ok(match storm.shape.as_str() {
        _ if storm.laps < 5 => Next::node(LAP, storm),
        "branches" => Next::fan_out(BRANCHES, [0, 1, 2].map(part), storm),
        "children" => {
            Next::fan_out(CHILDREN, [0, 1, 2].map(|place| Storm { name: part(place), ..Storm::default() }), storm)
        }
        "gate" => Next::gate(REVIEW, (), storm),
        "sleep" => Next::sleep(Duration::from_millis(200), BOOK, storm),
        _ => Next::node(BOOK, storm),
    })
}

async fn book(_: Step, storm: Storm) -> StepResult<Commit<Then>> {
    Ok(Commit::with(move |tx| {
        Box::pin(async move {
            sqlx::query("INSERT INTO bookings VALUES ($1)").bind(&storm.name).execute(tx).await?;
            Ok(Next::end(storm.clone(), storm))
        })
    }))
}

#[rustfmt::skip]
fn main() {
    let patient = RetryPolicy::attempts(20).backoff(Duration::from_millis(50), Duration::from_millis(500));
    tidegate::main_with(|resources| {
        let storm = Workflow::with_services("storm", 1, resources.models.clone(), |storm: Storm| storm)
            .node(ASK, ask).retry(patient).to(PAUSE)
            .node(PAUSE, pause).retry(patient).to(LAP)
            .node(LAP, lap).to(LAP).to(BRANCHES).to(CHILDREN).to(REVIEW).to(BOOK)
            .fan_out(BRANCHES, async |_, name| Ok(name), async |_, storm, names| {
                Ok(Next::node(BOOK, Storm { results: names.into_iter().collect::<Result<_, _>>()?, ..storm }))
            }).to(BOOK)
            .fan_out_to(CHILDREN, "storm", async |_, storm, children| {
                let results = children.into_iter().map(|child| child.map(|child| child.name)).collect::<Result<_, _>>()?;
                Ok(Next::node(BOOK, Storm { results, ..storm }))
            }).to(BOOK)
            .gate(REVIEW, async |_, storm, decision| Ok(Next::node(BOOK, Storm { decision: Some(decision), ..storm }))).to(BOOK)
            .node(BOOK, book).retry(patient).to(END)
            .build()?;
        Ok([storm].into_iter().chain(rogue::workflows()?).collect())
    })
}
