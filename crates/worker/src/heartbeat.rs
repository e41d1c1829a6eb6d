//! Renews the worker's lease from a thread and a runtime of its own, so that steps which hog or
//! block the main runtime cannot make a live worker look dead.

use std::time::Duration;

use tidegate_engine::{
    Error,
    ops::WorkerId,
    queue::{LeaseKeeper, Renewal},
};
use tokio::{
    sync::{oneshot, watch},
    time::timeout,
};

use crate::pulse::Pulse;

/// What the lease thread watches for, and whom it tells.
pub(crate) struct Watch {
    pub pulse: Pulse,
    pub when_stalled: Box<dyn Fn() + Send + Sync>,
}

pub(crate) struct Heartbeat {
    renewals: watch::Receiver<WorkerId>,
    stop: oneshot::Sender<()>,
}

impl Heartbeat {
    /// Registers, then renews every `interval`. A renewal is abandoned after `patience`.
    pub async fn start(
        mut keeper: LeaseKeeper,
        watch: Watch,
        interval: Duration,
        patience: Duration,
    ) -> Result<Self, Error> {
        let (report_start, started) = oneshot::channel();
        let (stop, stop_requested) = oneshot::channel();
        let beat = async move {
            match keeper.register().await {
                Ok(id) => {
                    let (renewed, renewals) = watch::channel(id);
                    let _ = report_start.send(Ok(renewals));
                    tokio::select! {
                        _ = stop_requested => {}
                        () = keep_alive(&mut keeper, &renewed, &watch, interval, patience) => {}
                    }
                    let id = *renewed.borrow();
                    // A lease that cannot be ended now runs out by itself.
                    let _ = timeout(patience, keeper.leave(id)).await;
                }
                Err(error) => drop(report_start.send(Err(error))),
            }
        };
        let no_thread =
            |cause: &dyn std::fmt::Display| Error::Connect(format!("cannot start the lease thread: {cause}"));
        std::thread::Builder::new()
            .name("tidegate-lease".to_owned())
            .spawn(|| {
                tokio::runtime::Builder::new_current_thread().enable_all().build().map(|runtime| runtime.block_on(beat))
            })
            .map_err(|error| no_thread(&error))?;
        Ok(Self { renewals: started.await.map_err(|error| no_thread(&error))??, stop })
    }

    /// The worker's current id, marked as changed at each renewal.
    pub fn renewals(&self) -> watch::Receiver<WorkerId> {
        self.renewals.clone()
    }

    pub async fn stop(mut self) {
        drop(self.stop);
        while self.renewals.changed().await.is_ok() {}
    }
}

async fn keep_alive(
    keeper: &mut LeaseKeeper,
    renewed: &watch::Sender<WorkerId>,
    watch: &Watch,
    interval: Duration,
    patience: Duration,
) {
    loop {
        tokio::time::sleep(interval).await;
        if watch.pulse.has_stalled() {
            tracing::error!(
                "steps have blocked this worker's threads past their timeouts, so it leaves them to other workers; \
                 move blocking work to `tokio::task::spawn_blocking`"
            );
            (watch.when_stalled)();
            while watch.pulse.has_stalled() {
                tokio::time::sleep(interval).await;
            }
        }
        let id = *renewed.borrow();
        let renewal = async {
            match keeper.renew(id).await? {
                Renewal::Kept => Ok(id),
                Renewal::Lost => {
                    tracing::warn!(worker = %id, "this worker was taken for dead, and its steps were given to others");
                    keeper.register().await
                }
            }
        };
        match timeout(patience, renewal).await {
            Ok(Ok(id)) => drop(renewed.send_replace(id)),
            Ok(Err(error)) => tracing::warn!(%error, "cannot renew the lease"),
            Err(_) => tracing::warn!("cannot renew the lease: the database does not answer"),
        }
    }
}
