//! Which process gets a step, and what becomes of one whose step will not stop.

use std::{
    hash::{BuildHasher, BuildHasherDefault, DefaultHasher},
    sync::{Arc, Mutex, OnceLock},
    time::Duration,
};

use futures::{
    FutureExt,
    future::{self, BoxFuture, Shared, try_join_all},
};
use tidegate_engine::RunId;
use tokio::time::{sleep, timeout};
use tracing::Instrument;

use crate::{Error, Launch, hello::Hello, link::Job, lock, process::Process, wire};

/// How long a step has to stop, and a ping to be answered.
const GRACE: Duration = Duration::from_secs(2);
/// How long the steps beside one that will not stop have to finish.
const DRAIN: Duration = Duration::from_secs(30);

/// On a task of its own, so that a start outlasts the step that first waited for it.
type Starting = Shared<BoxFuture<'static, Result<Arc<Process>, Error>>>;

pub struct Pool {
    /// None for an app that is attached.
    launch: Option<Launch>,
    slots: Vec<Mutex<Starting>>,
    /// For suspects, of which a worker runs one at a time. It starts at the first.
    quarantine: OnceLock<Mutex<Starting>>,
    pub hello: Arc<Hello>,
}

/// A job in a process. Dropping it before the app has ended it cancels it.
pub struct Attempt {
    pool: Arc<Pool>,
    pub process: Arc<Process>,
    /// None once the app has ended it.
    job: Option<Job>,
}

impl Pool {
    pub async fn start(launch: Launch) -> Result<Arc<Self>, Error> {
        // One first, so that a broken app is reported once.
        let (first, hello) = Process::start(&launch).await?;
        let others = try_join_all((1..launch.processes).map(|_| Process::start(&launch))).await?;
        Ok(Self::new(Some(launch), others.into_iter().map(|(process, _)| process).chain([first]), hello))
    }

    pub fn new(launch: Option<Launch>, processes: impl IntoIterator<Item = Arc<Process>>, hello: Hello) -> Arc<Self> {
        let slots = processes.into_iter().map(|process| Mutex::new(future::ok(process).boxed().shared())).collect();
        Arc::new(Self { launch, slots, quarantine: OnceLock::new(), hello: hello.into() })
    }

    /// Always the same one for a `run`, or else the one with the least to do.
    pub async fn shared(&self, run: Option<RunId>) -> Result<Arc<Process>, Error> {
        let load = |slot: &&Mutex<Starting>| match self.current(slot).now_or_never() {
            Some(Ok(process)) => *process.load.borrow(),
            _ => usize::MAX,
        };
        let slot = match run {
            _ if self.slots.len() == 1 => &self.slots[0],
            Some(run) => {
                &self.slots[BuildHasherDefault::<DefaultHasher>::new().hash_one(run) as usize % self.slots.len()]
            }
            None => self.slots.iter().min_by_key(load).unwrap_or(&self.slots[0]),
        };
        self.current(slot).await
    }

    /// One that runs no other step meanwhile.
    pub async fn apart(&self) -> Result<Arc<Process>, Error> {
        match &self.launch {
            Some(launch) => self.current(self.quarantine.get_or_init(|| Mutex::new(self.another(launch)))).await,
            None => self.shared(None).await,
        }
    }

    fn current(&self, slot: &Mutex<Starting>) -> Starting {
        let mut slot = lock(slot);
        let is_gone = slot.peek().is_some_and(|started| !started.as_ref().is_ok_and(|process| process.takes_steps()));
        if let Some(launch) = self.launch.as_ref().filter(|_| is_gone) {
            *slot = self.another(launch);
        }
        slot.clone()
    }

    fn another(&self, launch: &Launch) -> Starting {
        let (launch, first) = (launch.clone(), self.hello.clone());
        let start = async move {
            let started = Process::start(&launch).await.and_then(|(process, hello)| {
                let changed = || Error("the app's workflows have changed on disk; restart the worker".to_owned());
                hello.holds_all_of(&first).then_some(process).ok_or_else(changed)
            });
            started.inspect_err(|error| tracing::error!("{error}"))
        };
        let starting = start.boxed().shared();
        tokio::spawn(starting.clone());
        starting
    }

    /// Kills the process unless `job` stops, but first lets the steps beside it finish if they can.
    async fn see_stopped(self: Arc<Self>, process: Arc<Process>, mut job: Job) {
        if job.send(wire::CANCEL, &(), &[]).is_err()
            || timeout(GRACE, job.ending()).await.is_ok()
            || self.launch.is_none()
        {
            return;
        }
        tracing::warn!("the node has not stopped, so its process is replaced, and will be killed");
        process.retire();
        self.slots.iter().for_each(|slot| drop(self.current(slot)));
        let mut load = process.load.subscribe();
        tokio::select! {
            _ = job.ending() => return,
            _ = load.wait_for(|load| *load == 0).map(drop) => {}
            () = until_blocked(&process) => {}
            () = sleep(DRAIN) => {}
        }
        process.kill();
    }
}

async fn until_blocked(process: &Process) {
    loop {
        let mut ping = process.link.job();
        if ping.send(wire::PING, &(), &[]).is_err() || timeout(GRACE, ping.ending()).await.is_err() {
            return;
        }
        sleep(GRACE).await;
    }
}

impl Attempt {
    pub fn new(pool: Arc<Pool>, process: Arc<Process>) -> Self {
        process.load.send_modify(|load| *load += 1);
        Self { job: Some(process.link.job()), pool, process }
    }

    pub fn job(&mut self) -> &mut Job {
        self.job.get_or_insert_with(|| self.process.link.job())
    }

    pub fn mark_as_ended(&mut self) {
        self.job = None;
    }
}

impl Drop for Attempt {
    fn drop(&mut self) {
        self.process.load.send_modify(|load| *load -= 1);
        if let (Some(job), Ok(runtime)) = (self.job.take(), tokio::runtime::Handle::try_current()) {
            runtime.spawn(self.pool.clone().see_stopped(self.process.clone(), job).in_current_span());
        }
    }
}
