//! Timers, schedules, shared limits, upgrades and retention, beside the dispatcher so that they hold up no step.

use std::{collections::HashSet, time::Duration};

use tidegate_engine::{
    Engine, Error, RunId,
    queue::{Lease, Queue},
};
use tokio::{sync::watch, time::Instant};

/// Hints can come with every step. This much rest between passes bounds what they cost.
const REST: Duration = Duration::from_millis(10);
const LONGEST_REST: Duration = Duration::from_secs(5);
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
pub(crate) async fn prune(engine: &Engine, of_runs: Option<Duration>, of_the_audit: Option<Duration>) {
    let tell = |what: &str, pruned| match pruned {
        Ok(0) => {}
        Ok(count) => tracing::info!(count, "pruned {what}"),
        Err::<_, Error>(error) => tracing::warn!(%error, "cannot prune {what}"),
    };
    loop {
        if let Some(age) = of_runs {
            tell("finished runs", engine.prune(age).await);
        }
        if let Some(age) = of_the_audit {
            tell("entries of the audit log", engine.prune_audit(age).await);
        }
        tokio::time::sleep(PRUNE_EVERY).await;
    }
}

/// Takes back the steps of dead workers, after each renewal of this one's lease. Never returns.
pub(crate) async fn recover(queue: &Queue, mut renewals: watch::Receiver<Lease>) {
    while renewals.changed().await.is_ok() {
        let began = Instant::now();
        match queue.recover_orphans().await {
            // Beside an old transaction the search is long, and may take a tenth of the time.
            Ok(0) => tokio::time::sleep((began.elapsed() * 10).min(LONGEST_REST)).await,
            Ok(steps) => tracing::warn!(steps, "took back the steps of a dead worker"),
            Err(error) => tracing::warn!(%error, "cannot look for the steps of dead workers"),
        }
    }
    std::future::pending().await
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
