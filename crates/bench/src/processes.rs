//! The workloads that need workers in processes of their own, and what such a process does.

use std::{
    path::PathBuf,
    process::Stdio,
    sync::Arc,
    time::{Duration, Instant},
};

use futures::future::try_join_all;
use tidegate_engine::{Definition, Engine, RunId, sqlx};
use tidegate_worker::Worker;
use tokio::{
    io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader, Lines},
    process::{ChildStdin, ChildStdout, Command},
    time::timeout,
};

use crate::{
    Fault, meter,
    rig::{PATIENCE, Rig},
    workflows::{self, Probe},
};

const TAKEOVER_PATIENCE: Duration = Duration::from_secs(45);
/// About as long as a quick model call.
const STEP_MILLISECONDS: usize = 200;
/// How many such steps each slot gets.
const ROUNDS: usize = 50;

/// The command that leads to [`work_as_child`]. The number of slots is added as its last argument, and
/// the scratch database is in its `DATABASE_URL`.
pub struct Launcher {
    program: PathBuf,
    arguments: Vec<String>,
}

impl Launcher {
    /// This program, with `arguments`.
    pub fn this_program(arguments: &[&str]) -> std::io::Result<Self> {
        let arguments = arguments.iter().map(ToString::to_string).collect();
        Ok(Self { program: std::env::current_exe()?, arguments })
    }

    fn spawn(&self, rig: &Rig<'_>) -> Result<Child, Fault> {
        let mut command = Command::new(&self.program);
        command.args(&self.arguments).arg(rig.concurrency.to_string()).env("DATABASE_URL", &rig.scratch.url);
        let mut process = command.stdin(Stdio::piped()).stdout(Stdio::piped()).kill_on_drop(true).spawn()?;
        let (input, output) = process.stdin.take().zip(process.stdout.take()).ok_or("a worker has no pipes")?;
        Ok(Child { process, input, lines: BufReader::new(output).lines() })
    }
}

/// Works until standard input ends. It prints a line when it is ready, one at its first step, and
/// at the end the number of steps that it began.
pub async fn work_as_child(
    slots: usize,
    connect: impl AsyncFnOnce(Vec<Definition>) -> Result<Engine, Fault>,
) -> Result<(), Fault> {
    let say = async |line: String| tokio::io::stdout().write_all(format!("{line}\n").as_bytes()).await;
    let probe = Arc::<Probe>::default();
    let worker = Worker::new(connect(workflows::all(&probe)?).await?).concurrency(slots).start().await?;
    say("ready".to_owned()).await?;
    let announce_first_step = async {
        probe.last_steps.subscribe().wait_for(|count| *count > 0).await.map(drop)?;
        say("started".to_owned()).await?;
        std::future::pending::<Result<(), Fault>>().await
    };
    let (mut input, mut ignored) = (tokio::io::stdin(), Vec::new());
    tokio::select! {
        failed = announce_first_step => failed?,
        _ = input.read_to_end(&mut ignored) => {}
    }
    worker.stop_now().await;
    println!("{}", probe.starts().values().map(Vec::len).sum::<usize>());
    Ok(())
}

struct Child {
    process: tokio::process::Child,
    input: ChildStdin,
    lines: Lines<BufReader<ChildStdout>>,
}

impl Child {
    async fn until(&mut self, word: &str) -> Result<(), Fault> {
        while let Some(line) = timeout(PATIENCE, self.lines.next_line()).await?? {
            if line == word {
                return Ok(());
            }
        }
        Err("a worker process ended too soon; its error is above".into())
    }

    /// Returns how many steps it began.
    async fn end(mut self) -> Result<usize, Fault> {
        drop(self.input);
        let mut last = String::new();
        while let Some(line) = self.lines.next_line().await? {
            last = line;
        }
        self.process.wait().await?;
        Ok(last.parse().map_err(|_| "a worker process did not say how many steps it ran")?)
    }
}

/// Starts a worker process with one step waiting for it. Returns the time to that step, and the
/// megabytes that the process holds half a second later.
pub(crate) async fn start_once(rig: &Rig<'_>, launcher: &Launcher) -> Result<(Duration, Option<f64>), Fault> {
    let (runs, began) = (rig.submit_all("wait", 0, 1).await?, Instant::now());
    let mut child = launcher.spawn(rig)?;
    child.until("started").await?;
    let time = began.elapsed();
    tokio::time::sleep(Duration::from_millis(500)).await;
    let memory = child.process.id().and_then(meter::resident_mb);
    check_elsewhere(rig, &runs, vec![child]).await?;
    Ok((time, memory))
}

pub(crate) async fn startup(rig: &mut Rig<'_>, launcher: &Launcher) -> Result<(), Fault> {
    // The first start also creates the tables of the pipelines.
    start_once(rig, launcher).await?;
    let (mut times, mut sizes) = (Vec::new(), Vec::new());
    for _ in 0..rig.count {
        let (time, memory) = start_once(rig, launcher).await?;
        times.push(time);
        sizes.extend(memory);
    }
    rig.report_percentiles("startup", times);
    rig.report("idle_rss_mb", sizes.into_iter().reduce(f64::max));
    Ok(())
}

pub(crate) async fn recover(rig: &mut Rig<'_>, launcher: &Launcher) -> Result<(), Fault> {
    let runs = rig.submit_all("hold", 0, 1).await?;
    let mut doomed = launcher.spawn(rig)?;
    doomed.until("started").await?;
    rig.probe.is_released.send_replace(true);
    let worker = Worker::new(rig.engine.clone()).start().await?;
    doomed.process.kill().await?;
    let killed = Instant::now();
    let mut takeover = None;
    if let Ok(ended) = timeout(TAKEOVER_PATIENCE, rig.until_ended(&runs)).await {
        ended?;
        takeover = Some(rig.check(&runs, 1, 1).await?[0][0].duration_since(killed).as_secs_f64());
    }
    worker.stop().await;
    rig.report("takeover_s", takeover);
    rig.report("patience_s", TAKEOVER_PATIENCE.as_secs_f64());
    Ok(())
}

pub(crate) async fn workers(rig: &mut Rig<'_>, launcher: &Launcher) -> Result<(), Fault> {
    let (one, all) = (rate_of(rig, launcher, 1).await?, rate_of(rig, launcher, rig.count).await?);
    rig.report("one_worker_steps_per_s", one);
    rig.report("steps_per_s", all);
    rig.report("speedup", all / one);
    Ok(())
}

async fn rate_of(rig: &Rig<'_>, launcher: &Launcher, processes: usize) -> Result<f64, Fault> {
    let mut children = (0..processes).map(|_| launcher.spawn(rig)).collect::<Result<Vec<_>, _>>()?;
    try_join_all(children.iter_mut().map(|child| child.until("ready"))).await?;
    let began = Instant::now();
    let runs = rig.submit_all("wait", STEP_MILLISECONDS, processes * rig.concurrency * ROUNDS).await?;
    rig.until_ended(&runs).await?;
    let rate = runs.len() as f64 / began.elapsed().as_secs_f64();
    check_elsewhere(rig, &runs, children).await?;
    Ok(rate)
}

/// Ends `children`, and fails unless they began the one step of each of `runs` once.
async fn check_elsewhere(rig: &Rig<'_>, runs: &[RunId], children: Vec<Child>) -> Result<(), Fault> {
    rig.until_ended(runs).await?;
    let begun: usize = try_join_all(children.into_iter().map(Child::end)).await?.into_iter().sum();
    let succeeded =
        sqlx::query_scalar("SELECT count(*) FROM tidegate.runs WHERE id = ANY($1) AND status = 'succeeded'");
    let succeeded: i64 = succeeded.bind(runs).fetch_one(rig.engine.pool()).await?;
    if begun != runs.len() || succeeded != runs.len() as i64 {
        return Err(format!("of {} steps, {begun} were begun and {succeeded} succeeded", runs.len()).into());
    }
    Ok(())
}
