//! The workloads in which a client and a worker share one process.

use std::time::{Duration, Instant};

use tidegate_engine::Submission;

use crate::{
    Fault,
    rig::{PATIENCE, Rig},
    workflows::STEPS,
};

pub(crate) async fn chain(rig: &mut Rig<'_>, workflow: &str) -> Result<(), Fault> {
    let (worker, bytes) = (rig.warm_worker().await?, rig.scratch.bytes().await?);
    let start = rig.start().await?;
    let runs = rig.run_all(workflow, 0, rig.count).await?;
    let wall = rig.stop(start).await?;
    worker.stop().await;
    rig.check(&runs, STEPS, STEPS).await?;
    rig.report("steps_per_s", (rig.count * STEPS) as f64 / wall);
    report_growth(rig, bytes).await
}

pub(crate) async fn latency(rig: &mut Rig<'_>) -> Result<(), Fault> {
    let (worker, start) = (rig.warm_worker().await?, rig.start().await?);
    let (mut runs, mut submits, mut whole) = (Vec::new(), Vec::new(), Vec::new());
    for _ in 0..rig.count {
        let submit = Instant::now();
        runs.push(rig.client.wait(rig.client.submit(Submission::new("chain", 0)).await?.id, PATIENCE).await?.id);
        whole.push(submit.elapsed());
        submits.push(submit);
    }
    rig.stop(start).await?;
    worker.stop().await;
    let starts = rig.check(&runs, STEPS, STEPS).await?;
    let gaps = starts.iter().flat_map(|run| run.windows(2)).map(|pair| pair[1] - pair[0]);
    rig.report_percentiles("step", gaps.collect());
    rig.report_percentiles("first_step", starts.iter().zip(submits).map(|(run, submit)| run[0] - submit).collect());
    rig.report_percentiles("run", whole);
    Ok(())
}

pub(crate) async fn fanout(rig: &mut Rig<'_>, workflow: &str) -> Result<(), Fault> {
    let (worker, start) = (rig.warm_worker().await?, rig.start().await?);
    let run = rig.client.wait(rig.client.submit(Submission::new(workflow, rig.count)).await?.id, PATIENCE).await?;
    let wall = rig.stop(start).await?;
    worker.stop().await;
    if let Some(error) = run.error {
        return Err(error.message.into());
    }
    rig.check(&[run.id], if workflow == "children" { 1 } else { rig.count + 1 }, rig.count).await?;
    rig.report("branch_ms", wall * 1000.0 / rig.count as f64);
    Ok(())
}

/// Single submits come first, so that Postgres has settled on plans for one run.
pub(crate) async fn batch(rig: &mut Rig<'_>) -> Result<(), Fault> {
    for _ in 0..100 {
        let run = rig.client.submit(Submission::new("chain", 0)).await?.id;
        rig.client.runs_by_id(&[run]).await?;
    }
    let start = rig.start().await?;
    let runs = rig.submit_all("chain", 0, rig.count).await?;
    rig.stop(start).await?;
    let reading = Instant::now();
    if rig.client.runs_by_id(&runs).await?.len() != rig.count {
        return Err("not every run of the batch was found".into());
    }
    rig.report("read_s", reading.elapsed().as_secs_f64());
    Ok(())
}

pub(crate) async fn resume(rig: &mut Rig<'_>) -> Result<(), Fault> {
    let (worker, start) = (rig.warm_worker().await?, rig.start().await?);
    let (mut runs, mut decisions) = (Vec::new(), Vec::new());
    for _ in 0..rig.count {
        let run = rig.client.wait(rig.client.submit(Submission::new("gated", 0)).await?.id, PATIENCE).await?;
        let gate = run.gates.first().ok_or("a run did not reach its gate")?;
        // The peers' decisions come after such a pause too, when the processor's caches have gone cold.
        tokio::time::sleep(Duration::from_millis(rand::random_range(60..100))).await;
        decisions.push(Instant::now());
        rig.client.decide(gate.id, true.into(), "bench").await?;
        runs.push(rig.client.wait(run.id, PATIENCE).await?.id);
    }
    rig.stop(start).await?;
    worker.stop().await;
    let starts = rig.check(&runs, 2, 2).await?;
    rig.report_percentiles("resume", starts.iter().zip(decisions).map(|(run, decision)| run[1] - decision).collect());
    Ok(())
}

pub(crate) async fn payload(rig: &mut Rig<'_>) -> Result<(), Fault> {
    let (worker, bytes) = (rig.warm_worker().await?, rig.scratch.bytes().await?);
    let (start, mut runs) = (rig.start().await?, Vec::new());
    for _ in 0..rig.count {
        runs.extend(rig.run_all("payload", 0, 1).await?);
    }
    rig.stop(start).await?;
    worker.stop().await;
    rig.check(&runs, STEPS, STEPS).await?;
    report_growth(rig, bytes).await
}

async fn report_growth(rig: &mut Rig<'_>, bytes_before: f64) -> Result<(), Fault> {
    let grown = rig.scratch.bytes().await? - bytes_before;
    rig.report_whole("bytes_per_run", grown as usize / rig.count);
    Ok(())
}
