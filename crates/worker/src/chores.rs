//! Timers, schedules, shared limits, upgrades and retention, beside the dispatcher so that they hold up no step.

use std::{collections::HashSet, time::Duration};

use tidegate_engine::{Engine, RunId, queue::Queue};

/// Hints can come with every step. This much rest between passes bounds what they cost.
const REST: Duration = Duration::from_millis(10);
const PRUNE_EVERY: Duration = Duration::from_secs(60);
/// Runs of an old version can still appear: from an old worker, or as the children of an old run.
const UPGRADE_AT_LEAST_EVERY: Duration = Duration::from_secs(30);

/// Never returns.
pub(crate) async fn run(queue: &Queue, poll_interval: Duration) {
    let mut alerts = queue.chore_alerts();
    loop {
        if let Err(error) = queue.do_chores().await {
            tracing::warn!(%error, "cannot see to timers, schedules and limits");
        }
        tokio::time::sleep(REST).await;
        alerts.wait(poll_interval).await;
    }
}

/// Never returns.
pub(crate) async fn prune(engine: &Engine, retention: Option<Duration>) {
    let Some(age) = retention else {
        return std::future::pending().await;
    };
    loop {
        match engine.prune(age).await {
            Ok(0) => {}
            Ok(runs) => tracing::info!(runs, "pruned finished runs"),
            Err(error) => tracing::warn!(%error, "cannot prune finished runs"),
        }
        tokio::time::sleep(PRUNE_EVERY).await;
    }
}

/// Never returns. It looks again soon after it has found runs to move, and ever more seldom after that.
pub(crate) async fn upgrade(engine: &Engine, family: Option<RunId>, poll_interval: Duration) {
    let (mut pause, mut told) = (poll_interval, HashSet::new());
    loop {
        pause = (pause * 2).min(UPGRADE_AT_LEAST_EVERY);
        match engine.upgrade_runs(family).await {
            Ok(result) => {
                if !result.moved.is_empty() {
                    tracing::info!(runs = result.moved.len(), "moved runs to the new version of their workflow");
                    pause = poll_interval;
                }
                for run in result.unmoved.into_iter().filter(|run| told.insert(run.id)) {
                    tracing::warn!(run = %run.id, reason = run.reason, "cannot move a run to its new version yet");
                }
            }
            Err(error) => tracing::warn!(%error, "cannot move runs to the new version of their workflow"),
        }
        tokio::time::sleep(pause).await;
    }
}
