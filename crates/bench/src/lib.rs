//! The workloads of `tidegate bench`. They use the public library with its default guarantees, on a
//! scratch database, and fail unless every step ran exactly once. This crate's API is no promise.

mod basic;
mod growth;
mod meter;
mod processes;
mod rig;
mod scratch;
mod waiting;
mod workflows;

use std::num::NonZeroUsize;

use clap::{Args, ValueEnum};
use serde_json::{Map, Value};

pub use processes::{Launcher, work_as_child};

use rig::Rig;
use scratch::Scratch;

/// Why a benchmark gave no figures.
pub type Fault = Box<dyn std::error::Error + Send + Sync>;

/// What to measure.
#[derive(Debug, Clone, Copy, PartialEq, Eq, ValueEnum)]
#[non_exhaustive]
pub enum Workload {
    /// 500 runs of ten empty steps
    Chain,
    /// 100 such runs, one after another
    Latency,
    /// One run with 1,000 branches and a join
    Fanout,
    /// One run with 1,000 child runs of one step
    Children,
    /// 2,000 runs of ten steps that each stream tokens for 200 ms, on 2,000 slots
    Tokens,
    /// A batch of 10,000 runs after 100 single ones, and reading it back
    Batch,
    /// From a decision to the next step, for 50 parked runs
    Resume,
    /// What 20 runs with 100 KB of state store
    Payload,
    /// The same. Here it makes no difference where in the state a value is
    PayloadNaive,
    /// 3 starts of a worker process, and its idle memory
    Startup,
    /// From the death of a worker to the takeover of its step
    Recover,
    /// `chain` before and after 1,000,000 finished runs, and a tenth as many parked and due later
    History,
    /// `chain` without a pause for 600 seconds
    Soak,
    /// The same, while an old transaction is held open
    SoakPinned,
    /// 8 worker processes against one, with steps that wait 200 ms
    Workers,
    /// 5,000 steps in flight in one worker
    InFlight,
    /// 2,000 event streams from one API server
    Streams,
}

impl Workload {
    fn default_count(self) -> usize {
        match self {
            Self::Chain => 500,
            Self::Latency => 100,
            Self::Fanout | Self::Children => 1000,
            Self::Tokens => 2000,
            Self::Batch => 10_000,
            Self::Resume => 50,
            Self::Payload | Self::PayloadNaive => 20,
            Self::Startup => 3,
            Self::Recover => 1,
            Self::History => 1_000_000,
            Self::Soak | Self::SoakPinned => 600,
            Self::Workers => 8,
            Self::InFlight => 5000,
            Self::Streams => 2000,
        }
    }

    fn default_concurrency(self, count: usize) -> usize {
        match self {
            Self::Workers => 32,
            Self::InFlight | Self::Tokens => count,
            _ => tidegate_worker::Worker::DEFAULT_CONCURRENCY,
        }
    }
}

/// The arguments of `tidegate bench`.
#[derive(Debug, Args)]
pub struct Options {
    workload: Workload,
    /// Replaces the workload's number of runs, branches, processes or seconds
    #[arg(long, value_name = "N")]
    count: Option<NonZeroUsize>,
    /// A worker's slots [default: one for each run in `tokens` and `in-flight`, 32 for `workers`, else 256]
    #[arg(long, value_name = "N")]
    concurrency: Option<NonZeroUsize>,
    /// Leave the scratch database, whose name begins with `tidegate_bench_`
    #[arg(long)]
    keep_database: bool,
}

/// Runs a workload in a new database on the server at `url`, and returns its figures by name. The
/// database is dropped afterwards, also if `stop` resolves first.
pub async fn run(
    options: &Options,
    url: &str,
    launcher: Launcher,
    stop: impl Future<Output = ()>,
) -> Result<Map<String, Value>, Fault> {
    let count = options.count.map_or(options.workload.default_count(), NonZeroUsize::get);
    let concurrency = options.concurrency.map_or(options.workload.default_concurrency(count), NonZeroUsize::get);
    let scratch = Scratch::create(url).await?;
    let measured = tokio::select! {
        measured = measure(options.workload, &scratch, count, concurrency, launcher) => measured,
        () = stop => Err("the benchmark was interrupted".into()),
    };
    if !options.keep_database {
        scratch.remove().await?;
    }
    measured
}

async fn measure(
    workload: Workload,
    scratch: &Scratch,
    count: usize,
    concurrency: usize,
    launcher: Launcher,
) -> Result<Map<String, Value>, Fault> {
    let mut rig = Rig::connect(scratch, count, concurrency).await?;
    match workload {
        Workload::Chain => basic::chain(&mut rig, "chain").await,
        Workload::Tokens => basic::chain(&mut rig, "tokens").await,
        Workload::Batch => basic::batch(&mut rig).await,
        Workload::Children => basic::fanout(&mut rig, "children").await,
        Workload::Latency => basic::latency(&mut rig).await,
        Workload::Fanout => basic::fanout(&mut rig, "fanout").await,
        Workload::Resume => basic::resume(&mut rig).await,
        Workload::Payload | Workload::PayloadNaive => basic::payload(&mut rig).await,
        Workload::Startup => processes::startup(&mut rig, &launcher).await,
        Workload::Recover => processes::recover(&mut rig, &launcher).await,
        Workload::Workers => processes::workers(&mut rig, &launcher).await,
        Workload::History => growth::history(&mut rig, &launcher).await,
        Workload::Soak => growth::soak(&mut rig).await,
        Workload::SoakPinned => growth::soak_pinned(&mut rig).await,
        Workload::InFlight => waiting::in_flight(&mut rig).await,
        Workload::Streams => waiting::streams(&mut rig).await,
    }?;
    let name = workload.to_possible_value().map(|value| value.get_name().to_owned());
    let head: [(&str, Value); 4] = [
        ("peer", "tidegate".into()),
        ("workload", name.into()),
        ("count", count.into()),
        ("concurrency", concurrency.into()),
    ];
    rig.report("load_1m", meter::load());
    Ok(head.into_iter().map(|(name, value)| (name.to_owned(), value)).chain(rig.into_figures()).collect())
}
