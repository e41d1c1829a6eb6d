//! How soon a cancel reaches a running step, and how long a tenant waits behind another's backlog.

use std::time::{Duration, Instant};

use serde_json::json;
use tidegate_engine::{Ctx, END, Engine, Next, Node, Submission, Workflow};
use tidegate_worker::Worker;
use tokio::sync::mpsc;

type Fault = Box<dyn std::error::Error>;

const STEP: Node = Node::new("step");
const TRIALS: usize = 15;
const BACKLOG: usize = 10_000;
/// As long as a quick model call.
const STEP_MILLISECONDS: u64 = 200;

/// A workflow of one step, which takes its input in milliseconds. A step of a minute or more reports
/// when it starts and when it is stopped.
async fn connect(url: &str, reports: mpsc::UnboundedSender<()>) -> Result<Engine, Fault> {
    #[derive(serde::Serialize, serde::Deserialize)]
    struct State {
        milliseconds: u64,
    }
    let step = move |ctx: Ctx, state: State| {
        if state.milliseconds >= 60_000 {
            let reports = reports.clone();
            tokio::spawn(async move { (reports.send(()), ctx.cancellation().cancelled().await, reports.send(())) });
        }
        async move {
            tokio::time::sleep(Duration::from_millis(state.milliseconds)).await;
            Ok(Next::end((), state))
        }
    };
    let workflow = Workflow::new("wait", 1, |milliseconds| State { milliseconds }).node(STEP, step).to(END);
    Ok(Engine::builder().workflow(workflow.build()?).connect(url).await?)
}

/// Prints the median and the longest of the times that `trial` returns, and returns the median.
async fn measure(what: &str, mut trial: impl AsyncFnMut() -> Result<Duration, Fault>) -> Result<Duration, Fault> {
    let mut times = Vec::new();
    for _ in 0..TRIALS {
        times.push(trial().await?);
    }
    times.sort();
    println!("{what}: median {:.0?}, longest {:.0?}", times[TRIALS / 2], times[TRIALS - 1]);
    Ok(times[TRIALS / 2])
}

#[tokio::main]
async fn main() -> Result<(), Fault> {
    let (url, (reports, mut reported)) =
        (tidegate_embedded::testing::fresh_database().await?, mpsc::unbounded_channel());
    // Two engines share nothing but the database, as two processes would.
    let (operator, working) = (connect(&url, reports.clone()).await?, connect(&url, reports).await?);
    let (_worker, client) = (Worker::new(working).start().await?, operator.client());

    measure("from a cancel to the step's stop", async || {
        let run = client.submit(Submission::new("wait", 60_000)).await?.id;
        reported.recv().await;
        let began = Instant::now();
        client.cancel(run, "benchmark").await?;
        reported.recv().await;
        Ok(began.elapsed())
    })
    .await?;

    let one_run = async || {
        let began = Instant::now();
        client
            .wait(client.submit(Submission::new("wait", STEP_MILLISECONDS)).await?.id, Duration::from_secs(600))
            .await?;
        Ok(began.elapsed())
    };
    let alone = measure("one run, alone", one_run).await?;
    operator.tenant("big").submit_batch(vec![Submission::new("wait", json!(STEP_MILLISECONDS)); BACKLOG]).await?;
    let behind = measure("one run, beside another tenant's backlog", one_run).await?;
    println!("beside the backlog it takes {:.1} times as long", behind.div_duration_f64(alone));
    Ok(())
}
