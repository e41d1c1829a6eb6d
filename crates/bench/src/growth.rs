//! Whether the rate of `chain` lasts: beside a long history, and under steady load.

use std::time::{Duration, Instant};

use tidegate_engine::{Submission, sqlx};

use crate::{
    Fault, Launcher, processes,
    rig::{PATIENCE, Rig},
    workflows::STEPS,
};

const RUNS_PER_ROUND: usize = 500;
const ROUNDS: usize = 9;
/// A soak is measured in this many equal parts.
const PARTS: u32 = 10;

/// Copies the run `$1` `$2` times, with its job, its gates, its first step and its last event. Whole runs
/// of ten steps would be forty rows each, and take an hour to write.
const COPY: &str = "
    WITH copies AS MATERIALIZED (
        SELECT tidegate.new_id() AS id, tidegate.new_id() AS gate FROM generate_series(1, $2)
    ), runs AS (
        INSERT INTO tidegate.runs (id, tenant, workflow, version, priority, status, input, input_checked, output, ancestors,
                                   root_id, standing, last_event, wait, started_at, finished_at)
        SELECT c.id, tenant, workflow, version, priority, status, input, input_checked, output, ancestors,
               c.id, standing, last_event, replace(wait::text, wait ->> 'id', gate::text)::json, started_at, finished_at
        FROM tidegate.runs r, copies c WHERE r.id = $1
    ), jobs AS (
        INSERT INTO tidegate.jobs (run_id, step_id, root_id, tenant, workflow, version, queue, priority, node, kind, run_at)
        SELECT c.id, step_id, c.id, tenant, workflow, version, queue, priority, node, kind, run_at
        FROM tidegate.jobs, copies c WHERE run_id = $1
    ), steps AS (
        INSERT INTO tidegate.steps (run_id, step_id, node, kind, source_step, status, attempt, finished_at)
        SELECT c.id, step_id, node, kind, source_step, status, attempt, finished_at
        FROM tidegate.steps, copies c WHERE (run_id, step_id) = ($1, 1)
    ), events AS (
        INSERT INTO tidegate.events (run_id, id, kind, data, at)
        SELECT c.id, e.id, kind, data, at
        FROM (SELECT * FROM tidegate.events WHERE run_id = $1 ORDER BY id DESC LIMIT 1) e, copies c
    )
    INSERT INTO tidegate.gates (id, run_id, root_id, tenant, step_id, name, payload, groups, opened_at)
    SELECT gate, c.id, c.id, tenant, step_id, name, payload, groups, opened_at FROM tidegate.gates, copies c WHERE run_id = $1";

/// Runs one round of chains, and returns how long that took.
async fn round(rig: &Rig<'_>) -> Result<Duration, Fault> {
    let began = Instant::now();
    let runs = rig.run_all("chain", 0, RUNS_PER_ROUND).await?;
    let time = began.elapsed();
    rig.check(&runs, STEPS, STEPS).await?;
    Ok(time)
}

/// The median rate of `chain` in steps a second, and the megabytes of an idle worker.
async fn rate_and_memory(rig: &Rig<'_>, launcher: &Launcher) -> Result<(f64, Option<f64>), Fault> {
    let (worker, mut times) = (rig.warm_worker().await?, Vec::new());
    for _ in 0..ROUNDS {
        times.push(round(rig).await?);
    }
    worker.stop().await;
    times.sort();
    processes::start_once(rig, launcher).await?;
    let (_, memory) = processes::start_once(rig, launcher).await?;
    Ok(((RUNS_PER_ROUND * STEPS) as f64 / times[ROUNDS / 2].as_secs_f64(), memory))
}

pub(crate) async fn history(rig: &mut Rig<'_>, launcher: &Launcher) -> Result<(), Fault> {
    let (empty_rate, empty_memory) = rate_and_memory(rig, launcher).await?;
    let worker = rig.warm_worker().await?;
    let finished = rig.run_all("chain", 0, 1).await?[0];
    let parked = rig.client.wait(rig.client.submit(Submission::new("gated", 0)).await?.id, PATIENCE).await?;
    worker.stop().await;
    let mut later = Submission::new("chain", 0);
    later.start_at = Some(parked.created_at + Duration::from_secs(86_400));
    let later = rig.client.submit(later).await?.id;
    for (run, times) in [(finished, rig.count), (parked.id, rig.count / 10), (later, rig.count / 10)] {
        sqlx::query(COPY).bind(run).bind(i64::try_from(times)?).execute(rig.engine.pool()).await?;
    }
    // A history that grew over months has long been vacuumed.
    sqlx::raw_sql("VACUUM ANALYZE").execute(rig.engine.pool()).await?;
    let (rate, memory) = rate_and_memory(rig, launcher).await?;
    rig.report("empty_steps_per_s", empty_rate);
    rig.report("steps_per_s", rate);
    rig.report("rate_kept", rate / empty_rate);
    rig.report("empty_idle_rss_mb", empty_memory);
    rig.report("idle_rss_mb", memory);
    Ok(())
}

pub(crate) async fn soak(rig: &mut Rig<'_>) -> Result<(), Fault> {
    let (worker, part) = (rig.warm_worker().await?, Duration::from_secs(rig.count as u64) / PARTS);
    let (start, mut rates, mut sizes) = (rig.start().await?, Vec::new(), Vec::new());
    for _ in 0..PARTS {
        let (began, mut busy, mut steps) = (Instant::now(), Duration::ZERO, 0);
        while steps == 0 || began.elapsed() < part {
            busy += round(rig).await?;
            steps += RUNS_PER_ROUND * STEPS;
        }
        rates.push(steps as f64 / busy.as_secs_f64());
        let size = sqlx::query_scalar("SELECT pg_total_relation_size('tidegate.jobs')::float8 / 1e6");
        sizes.push(size.fetch_one(rig.engine.pool()).await?);
    }
    rig.stop(start).await?;
    worker.stop().await;
    rig.report_each("steps_per_s_by_tenth", &rates);
    rig.report_each("jobs_mb_by_tenth", &sizes);
    rig.report("rate_kept", rates.last().zip(rates.first()).map(|(last, first)| last / first));
    Ok(())
}

/// No row that dies after the old transaction began can be vacuumed.
pub(crate) async fn soak_pinned(rig: &mut Rig<'_>) -> Result<(), Fault> {
    let mut old = rig.engine.pool().begin_with("BEGIN ISOLATION LEVEL REPEATABLE READ").await?;
    sqlx::query("SELECT 1").execute(&mut *old).await?;
    soak(rig).await?;
    Ok(old.commit().await?)
}
