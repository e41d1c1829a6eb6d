//! The `dbos` crate at its fastest: workflows run in the caller, and go through no queue.
//!
//! It takes a workload and the number of runs at a time, and prints JSON.

use std::{collections::BTreeMap, sync::Mutex, time::Instant};

use dbos::{Config, DBOS};
use futures::{StreamExt, TryStreamExt, future::try_join_all, stream};
use serde_json::json;

type Fault = Box<dyn std::error::Error>;

const STEPS: usize = 10;
const WIDTH: usize = 1000;
const POOL_SIZE: u32 = 20;

/// When each step began, by run.
static STARTS: Mutex<BTreeMap<usize, Vec<Instant>>> = Mutex::new(BTreeMap::new());

async fn work(run: usize, number: usize) -> dbos::Result<usize> {
    STARTS.lock().expect("no step panics").entry(run).or_default().push(Instant::now());
    Ok(number + 1)
}

async fn line(run: usize) -> dbos::Result<usize> {
    let mut number = 0;
    for _ in 0..STEPS {
        number = dbos::step("link", move || work(run, number)).await?;
    }
    Ok(number)
}

async fn wide(run: usize) -> dbos::Result<usize> {
    let joined = try_join_all((0..WIDTH).map(|item| dbos::step("branch", move || work(run, item)))).await?.len();
    dbos::step("join", move || work(run, joined)).await
}

/// Fails unless `runs` runs each began `steps` steps.
fn take_starts(runs: usize, steps: usize) -> Result<Vec<Vec<Instant>>, Fault> {
    let starts = Vec::from_iter(std::mem::take(&mut *STARTS.lock()?).into_values());
    let is_right = starts.len() == runs && starts.iter().all(|run| run.len() == steps);
    if is_right { Ok(starts) } else { Err("a step was lost or repeated".into()) }
}

#[tokio::main]
async fn main() -> Result<(), Fault> {
    let [_, workload, lanes] = &Vec::from_iter(std::env::args())[..] else {
        return Err("give a workload and the number of runs at a time".into());
    };
    let (lanes, mut config) = (lanes.parse()?, Config::new("peer", std::env::var("DATABASE_URL")?));
    (config.max_connections, config.app_version) = (POOL_SIZE, Some("1".to_owned()));
    let dbos = DBOS::new(config);
    let (line, wide) = (dbos.register_workflow("line", line)?, dbos.register_workflow("wide", wide)?);
    dbos.launch().await?;
    let chains = async |runs: usize, lanes: usize| {
        let ended = stream::iter(0..runs).map(|run| line.run(run).into_future()).buffer_unordered(lanes);
        ended.try_collect::<Vec<_>>().await?;
        take_starts(runs, STEPS)
    };

    chains(lanes, lanes).await?;
    let began = Instant::now();
    let figure = match workload.as_str() {
        "chain" => {
            chains(500, lanes).await?;
            json!({ "steps_per_s": (500 * STEPS) as f64 / began.elapsed().as_secs_f64() })
        }
        "latency" => {
            let starts = chains(100, 1).await?;
            let mut gaps = Vec::from_iter(starts.iter().flat_map(|run| run.windows(2)).map(|pair| pair[1] - pair[0]));
            gaps.sort();
            json!({ "step_p50_ms": gaps[gaps.len() / 2].as_secs_f64() * 1000.0 })
        }
        "fanout" => {
            wide.run(0).await?;
            take_starts(1, WIDTH + 1)?;
            json!({ "wall_s": began.elapsed().as_secs_f64() })
        }
        other => return Err(format!("there is no workload {other:?}").into()),
    };
    println!("{figure}");
    dbos.shutdown().await;
    Ok(())
}
