//! Renews the worker's lease from a thread and a runtime of its own, so that steps which hog or
//! block the main runtime cannot make a live worker look dead.

use std::time::{Duration, Instant};

use tidegate_engine::{
    Error,
    queue::{Lease, LeaseKeeper, Renewal},
};
use tokio::{
    sync::{oneshot, watch},
    time::timeout,
};

use crate::pulse::{Pulse, RENEWALS_PER_LEASE};

/// What the lease thread watches for, and whom it tells.
pub(crate) struct Watch {
    pub pulse: Pulse,
    pub when_stalled: Box<dyn Fn() + Send + Sync>,
}

pub(crate) struct Heartbeat {
    renewals: watch::Receiver<Lease>,
    stop: oneshot::Sender<()>,
}

impl Heartbeat {
    /// Takes out a lease of `length`, and keeps renewing it.
    pub async fn start(mut keeper: LeaseKeeper, watch: Watch, length: Duration) -> Result<Self, Error> {
        let (report_start, started) = oneshot::channel();
        let (stop, stop_requested) = oneshot::channel();
        let beat = async move {
            let until = Instant::now() + length;
            match keeper.register().await {
                Ok(worker) => {
                    let (renewed, renewals) = watch::channel(Lease { worker, until });
                    let _ = report_start.send(Ok(renewals));
                    tokio::select! {
                        _ = stop_requested => {}
                        () = keep_alive(&mut keeper, &renewed, &watch, length) => {}
                    }
                    let id = renewed.borrow().worker;
                    // A lease that cannot be ended now runs out by itself.
                    let _ = timeout(length / 2, keeper.leave(id)).await;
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

    /// The worker's lease, marked as changed at each renewal.
    pub fn renewals(&self) -> watch::Receiver<Lease> {
        self.renewals.clone()
    }

    pub async fn stop(mut self) {
        drop(self.stop);
        while self.renewals.changed().await.is_ok() {}
    }
}

async fn keep_alive(keeper: &mut LeaseKeeper, renewed: &watch::Sender<Lease>, watch: &Watch, length: Duration) {
    let interval = length / RENEWALS_PER_LEASE;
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
        let (id, until) = (renewed.borrow().worker, Instant::now() + length);
        let renewal = async {
            match keeper.renew(id).await? {
                Renewal::Kept => Ok(id),
                Renewal::Lost => {
                    tracing::warn!(worker = %id, "this worker was taken for dead, and its steps were given to others");
                    keeper.register().await
                }
            }
        };
        match timeout(length / 2, renewal).await {
            Ok(Ok(worker)) => drop(renewed.send_replace(Lease { worker, until })),
            Ok(Err(error)) => tracing::warn!(%error, "cannot renew the lease"),
            Err(_) => tracing::warn!("cannot renew the lease: the database does not answer"),
        }
    }
}
