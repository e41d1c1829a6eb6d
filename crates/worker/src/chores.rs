//! Timers, schedules, shared limits and retention, beside the dispatcher so that they hold up no step.

use std::time::Duration;

use tidegate_engine::{Engine, queue::Queue};

/// Hints can come with every step. This much rest between passes bounds what they cost.
const REST: Duration = Duration::from_millis(10);
const PRUNE_EVERY: Duration = Duration::from_secs(60);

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
