//! What every workload does: start runs, time them, check them, and note figures.

use std::{
    collections::HashMap,
    sync::Arc,
    time::{Duration, Instant},
};

use serde_json::{Map, Value};
use tidegate_engine::{Client, Engine, EngineBuilder, RunId, Submission, runs::RunStatus, sqlx};
use tidegate_worker::{Worker, WorkerHandle};

use crate::{
    Fault, meter,
    scratch::Scratch,
    workflows::{self, Probe, STEPS},
};

/// A benchmark in which nothing moves for this long has failed.
pub(crate) const PATIENCE: Duration = Duration::from_secs(300);

pub(crate) struct Rig<'a> {
    pub scratch: &'a Scratch,
    pub count: usize,
    pub concurrency: usize,
    pub engine: Engine,
    pub client: Client,
    pub probe: Arc<Probe>,
    figures: Map<String, Value>,
}

fn rounded(figure: f64) -> f64 {
    (figure * 1000.0).round() / 1000.0
}

/// The clocks at the start of a measurement.
pub(crate) struct Start {
    backends: HashMap<i32, f64>,
    machine: Option<f64>,
    own: Option<f64>,
    time: Instant,
}

impl<'a> Rig<'a> {
    pub async fn connect(scratch: &'a Scratch, count: usize, concurrency: usize) -> Result<Self, Fault> {
        let probe = Arc::default();
        let builder = workflows::all(&probe)?.into_iter().fold(Engine::builder(), EngineBuilder::workflow);
        let engine = builder.connect(&scratch.url).await?;
        Ok(Self { scratch, count, concurrency, client: engine.client(), engine, probe, figures: Map::new() })
    }

    /// A worker that has already run as many chains as it has slots, up to the default.
    pub async fn warm_worker(&self) -> Result<WorkerHandle, Fault> {
        let worker = Worker::new(self.engine.clone()).concurrency(self.concurrency).start().await?;
        let runs = self.run_all("chain", 0, self.concurrency.min(Worker::DEFAULT_CONCURRENCY)).await?;
        self.check(&runs, STEPS, STEPS).await?;
        Ok(worker)
    }

    pub async fn submit_all(&self, workflow: &str, input: usize, count: usize) -> Result<Vec<RunId>, Fault> {
        let mut runs = Vec::new();
        while runs.len() < count {
            let batch = vec![Submission::new(workflow, input); (count - runs.len()).min(self.engine.limits().batch)];
            runs.extend(self.client.submit_batch(batch).await?.iter().map(|submitted| submitted.id));
        }
        Ok(runs)
    }

    /// Submits `count` runs, and returns once the database holds the end of each.
    pub async fn run_all(&self, workflow: &str, input: usize, count: usize) -> Result<Vec<RunId>, Fault> {
        let before = *self.probe.last_steps.borrow();
        let runs = self.submit_all(workflow, input, count).await?;
        self.until_last_steps(before + count).await?;
        self.until_ended(&runs).await?;
        Ok(runs)
    }

    pub async fn until_last_steps(&self, count: usize) -> Result<(), Fault> {
        let mut last_steps = self.probe.last_steps.subscribe();
        while *last_steps.borrow_and_update() < count {
            let moved = tokio::time::timeout(PATIENCE, last_steps.changed()).await;
            moved.map_err(|_| format!("no run reached its last step in {PATIENCE:?}"))??;
        }
        Ok(())
    }

    pub async fn until_ended(&self, runs: &[RunId]) -> Result<(), Fault> {
        let last_open =
            "SELECT id FROM tidegate.runs WHERE id = ANY($1) AND finished_at IS NULL ORDER BY id DESC LIMIT 1";
        while let Some(run) = sqlx::query_scalar(last_open).bind(runs).fetch_optional(self.engine.pool()).await? {
            let status = self.client.wait(run, PATIENCE).await?.status;
            if !status.is_finished() {
                return Err(format!("run {run} is still {status}").into());
            }
        }
        Ok(())
    }

    /// Fails unless each of `runs` gave `output` and began `steps` steps here. Returns when those began.
    pub async fn check(&self, runs: &[RunId], steps: usize, output: usize) -> Result<Vec<Vec<Instant>>, Fault> {
        let ended = self.client.runs_by_id(runs).await?;
        let is_right =
            |run: &&tidegate_engine::runs::Run| run.status == RunStatus::Succeeded && run.output == Some(output.into());
        let right = ended.iter().filter(is_right).count();
        if right != runs.len() {
            return Err(format!("only {right} of {} runs succeeded with the output {output}", runs.len()).into());
        }
        let mut starts = self.probe.starts();
        let starts_of = |run: &RunId| match starts.remove(run).unwrap_or_default() {
            starts if starts.len() == steps => Ok(starts),
            starts => Err(format!("run {run} executed {} steps, not {steps}", starts.len()).into()),
        };
        runs.iter().map(starts_of).collect()
    }

    pub async fn start(&self) -> Result<Start, Fault> {
        let (backends, own) = (self.backend_seconds().await?, meter::process_seconds(std::process::id()));
        Ok(Start { backends, machine: meter::machine_seconds(), own, time: Instant::now() })
    }

    /// Reports what was used since `start`, and returns the seconds that have passed.
    pub async fn stop(&mut self, start: Start) -> Result<f64, Fault> {
        let (wall, pid) = (start.time.elapsed().as_secs_f64(), std::process::id());
        let since = |before: Option<f64>, now: Option<f64>| Some(now? - before?);
        let (own, machine) =
            (since(start.own, meter::process_seconds(pid)), since(start.machine, meter::machine_seconds()));
        let backends = self.backend_seconds().await?.into_iter();
        let server = backends.map(|(pid, now)| now - start.backends.get(&pid).unwrap_or(&0.0)).reduce(|a, b| a + b);
        self.report("wall_s", wall);
        self.report("worker_cpu_s", own);
        self.report("server_cpu_s", server);
        self.report("machine_cpu_s", machine);
        self.report("worker_rss_mb", meter::resident_mb(pid));
        Ok(wall)
    }

    async fn backend_seconds(&self) -> Result<HashMap<i32, f64>, Fault> {
        let pids = self.scratch.backends().await?.into_iter();
        Ok(pids.filter_map(|pid| Some((pid, meter::process_seconds(pid.unsigned_abs())?))).collect())
    }

    pub fn report(&mut self, name: &str, figure: impl Into<Option<f64>>) {
        self.figures.insert(name.to_owned(), figure.into().map(rounded).into());
    }

    pub fn report_each(&mut self, name: &str, figures: &[f64]) {
        self.figures.insert(name.to_owned(), figures.iter().copied().map(rounded).collect());
    }

    pub fn report_whole(&mut self, name: &str, figure: usize) {
        self.figures.insert(name.to_owned(), figure.into());
    }

    pub fn report_percentiles(&mut self, name: &str, mut times: Vec<Duration>) {
        times.sort();
        for percent in [50, 99] {
            let time = times.get((times.len() * percent).div_ceil(100).saturating_sub(1));
            self.report(&format!("{name}_p{percent}_ms"), time.map(|time| time.as_secs_f64() * 1000.0));
        }
    }

    pub fn into_figures(self) -> Map<String, Value> {
        self.figures
    }
}
