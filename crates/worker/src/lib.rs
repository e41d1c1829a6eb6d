//! Executes the jobs of a [`tidegate_engine::Engine`].
//!
//! apalis runs the steps. Its backend is fed by a dispatcher that claims from the engine's jobs
//! table and commits results in groups, while a thread of its own keeps the worker's lease.

mod backend;
mod backlog;
mod chores;
mod dispatcher;
mod heartbeat;
mod lane;
mod messages;
mod pulse;

use std::time::Duration;

use tidegate_engine::{
    Engine, Error, RunId,
    queue::{Member, Queue},
};
use tokio::{sync::mpsc, task::JoinSet};
use tokio_util::sync::{CancellationToken, DropGuard};

use dispatcher::Dispatcher;
use heartbeat::{Heartbeat, Watch};
use pulse::{Pulse, RENEWALS_PER_LEASE};

/// A worker's settings. [`start`](Self::start) puts it to work.
#[must_use]
pub struct Worker {
    engine: Engine,
    concurrency: usize,
    lease: Duration,
    poll_interval: Duration,
    only_run: Option<RunId>,
    queues: Option<Vec<String>>,
    retention: Option<Duration>,
    audit_retention: Option<Duration>,
    when_stalled: Box<dyn Fn() + Send + Sync>,
}

impl Worker {
    /// The default of [`concurrency`](Self::concurrency).
    pub const DEFAULT_CONCURRENCY: usize = 256;
    /// The default of [`lease`](Self::lease).
    pub const DEFAULT_LEASE: Duration = Duration::from_secs(10);
    /// The default of [`poll_interval`](Self::poll_interval).
    pub const DEFAULT_POLL_INTERVAL: Duration = Duration::from_millis(250);

    /// A worker for all of `engine`'s workflows.
    pub fn new(engine: Engine) -> Self {
        Self {
            engine,
            concurrency: Self::DEFAULT_CONCURRENCY,
            lease: Self::DEFAULT_LEASE,
            poll_interval: Self::DEFAULT_POLL_INTERVAL,
            only_run: None,
            queues: None,
            retention: None,
            audit_retention: None,
            when_stalled: Box::new(|| {}),
        }
    }

    /// How many steps it runs at once.
    pub fn concurrency(self, concurrency: usize) -> Self {
        Self { concurrency, ..self }
    }

    /// How long it may go without reaching the database before others take over its steps.
    pub fn lease(self, lease: Duration) -> Self {
        Self { lease, ..self }
    }

    /// How often it looks for due jobs and timers when nothing has told it of any.
    pub fn poll_interval(self, poll_interval: Duration) -> Self {
        Self { poll_interval, ..self }
    }

    /// Takes steps only from the named `queues`. A node that names no queue is in `default`.
    pub fn queues(self, queues: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self { queues: Some(queues.into_iter().map(Into::into).collect()), ..self }
    }

    /// Once a minute, [prunes](Engine::prune) the runs that ended more than `age` ago. By default none is.
    pub fn retention(self, age: Duration) -> Self {
        Self { retention: Some(age), ..self }
    }

    /// Likewise [prunes the audit log](Engine::prune_audit). By default it is kept whole.
    pub fn audit_retention(self, age: Duration) -> Self {
        Self { audit_retention: Some(age), ..self }
    }

    /// Works on `run` and its children alone, and starts no scheduled run.
    pub fn only_run(self, run: RunId) -> Self {
        Self { only_run: Some(run), ..self }
    }

    /// What to do once steps have blocked the runtime until all were past their timeouts. It is called on another thread.
    ///
    /// Such a worker lets its lease run out, so that others take its steps over. Only the end of the process frees
    /// its threads, so a supervised program should exit here.
    pub fn when_stalled(self, when_stalled: impl Fn() + Send + Sync + 'static) -> Self {
        Self { when_stalled: Box::new(when_stalled), ..self }
    }

    /// Takes out a lease and starts claiming jobs, in the background.
    #[tidegate_engine::compiled_once]
    pub async fn start(self) -> Result<WorkerHandle, Error> {
        if self.concurrency == 0 {
            return Err(Error::invalid("concurrency", "a worker needs at least 1 slot"));
        }
        if !(Duration::from_millis(100)..=Duration::from_secs(86_400)).contains(&self.lease) {
            return Err(Error::invalid("lease", "must be from 0.1 s to a day"));
        }
        if self.poll_interval.is_zero() {
            return Err(Error::invalid("poll interval", "must be more than zero"));
        }
        let queue = self.only_run.into_iter().fold(self.engine.queue()?.sparing(), Queue::only_run);
        let queue = self.queues.into_iter().try_fold(queue, Queue::only_queues)?;
        let name = format!("{}:{}", gethostname::gethostname().to_string_lossy(), std::process::id());
        let keeper = queue.lease_keeper(Member::new(name, self.concurrency, self.lease));
        let (pulse, interval) = (Pulse::of_this_runtime(), self.lease / RENEWALS_PER_LEASE);
        let watch = Watch { pulse: pulse.clone(), when_stalled: self.when_stalled };
        let heartbeat = Heartbeat::start(keeper, watch, self.lease).await?;

        let (drain, interrupt, stopped) =
            (CancellationToken::new(), CancellationToken::new(), CancellationToken::new());
        let (assign, assignments) = mpsc::unbounded_channel();
        let (post, inbox) = mpsc::unbounded_channel();
        let dispatcher = Dispatcher::new(
            queue.clone(),
            self.concurrency,
            heartbeat.renewals(),
            pulse.clone(),
            assign,
            drain.clone(),
            interrupt.clone(),
        );
        let signal_stopped = stopped.clone().drop_guard();
        let (engine, renewals, poll_interval) = (self.engine.clone(), heartbeat.renewals(), self.poll_interval);
        let requests = engine.slot_requests(heartbeat.renewals());
        let steps = backend::run(queue.clone(), assignments, post);
        // On a task of their own, they are not polled at every step.
        let mut chores = JoinSet::new();
        chores.spawn(async move {
            tokio::select! {
                () = chores::run(&queue, poll_interval) => {}
                () = chores::upgrade(&engine, self.only_run, poll_interval) => {}
                () = chores::prune(&engine, self.retention, self.audit_retention) => {}
                () = chores::recover(&queue, renewals) => {}
            }
        });
        tokio::spawn(async move {
            tokio::select! {
                _ = async { tokio::join!(dispatcher.run(inbox, requests, poll_interval), steps) } => {}
                () = pulse.beat(interval) => {}
                _ = chores.join_next() => tracing::error!("the worker's chores ended unexpectedly"),
            }
            chores.shutdown().await;
            heartbeat.stop().await;
            self.engine.flush().await;
            drop(signal_stopped);
        });
        Ok(WorkerHandle { _drain_on_drop: drain.clone().drop_guard(), drain, interrupt, stopped })
    }
}

/// A running worker. Dropping this stops it gracefully, in the background.
#[must_use = "the worker stops when its handle is dropped"]
pub struct WorkerHandle {
    drain: CancellationToken,
    interrupt: CancellationToken,
    stopped: CancellationToken,
    _drain_on_drop: DropGuard,
}

impl WorkerHandle {
    /// Claims nothing more, and returns once the running steps have ended. They keep their lease meanwhile.
    pub async fn stop(&self) {
        self.drain.cancel();
        self.stopped.cancelled().await;
    }

    /// Drops the running steps and gives them back to the queue. They lose no attempt, and keep
    /// what `once` recorded.
    pub async fn stop_now(&self) {
        self.drain.cancel();
        self.interrupt.cancel();
        self.stopped.cancelled().await;
    }
}
