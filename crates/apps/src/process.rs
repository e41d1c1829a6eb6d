//! One interpreter, from its start to its end.

use std::{
    env, io,
    os::{fd::OwnedFd, unix::net::UnixStream as BlockingStream},
    path::{Path, PathBuf},
    process::Stdio,
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
    },
    time::Duration,
};

use futures::{
    FutureExt,
    future::{BoxFuture, Shared},
};
use tokio::{
    net::UnixStream,
    process::{Child, Command},
    sync::watch,
    time::timeout,
};
use tokio_util::sync::CancellationToken;

use crate::{Error, Launch, hello::Hello, link::Link};

/// Leads the app's process group, and kills it once its input has closed, as it also does when the worker is killed.
const JANITOR: &str = "trap '' INT TERM HUP; read -r _; sleep 1; kill -KILL 0";
/// For what an app wrote before it died to be read. A process that it forked may hold the socket open.
const LAST_WORDS: Duration = Duration::from_millis(100);

pub struct Process {
    pub link: Arc<Link>,
    /// How many attempts wait for it.
    pub load: watch::Sender<usize>,
    /// It gets no more steps, and ends with its last.
    is_retired: AtomicBool,
    kill: CancellationToken,
    /// How it ended.
    pub ended: Shared<BoxFuture<'static, String>>,
}

impl Process {
    pub async fn start(launch: &Launch) -> Result<(Arc<Self>, Hello), Error> {
        let python = interpreter();
        let remedy =
            "activate the environment in which `pip install tidegate` ran, or name its interpreter in TIDEGATE_PYTHON";
        let (socket, app, janitor) = spawn(&python, launch)
            .map_err(|error| Error(format!("cannot start {}: {error}; {remedy}", python.display())))?;
        let ((link, mut greeting), kill) = (Link::new(socket), CancellationToken::new());
        let ended = tokio::spawn(supervise(app, janitor, link.clone(), kill.clone())).map(Result::unwrap_or_default);
        let process = Self::new(link, kill, ended.boxed());
        match greeting.next().await {
            Some(frame) => Ok((process, Hello::read(&frame)?)),
            None => Err(Error(format!(
                "{} ended ({}) before it had loaded the app; see what it printed, and if it lacks the package, {remedy}",
                python.display(),
                process.ended.clone().await
            ))),
        }
    }

    /// One that started this process, and so is not ours to end.
    pub fn attached(link: Arc<Link>) -> Arc<Self> {
        Self::new(link, CancellationToken::new(), async { "it hung up".to_owned() }.boxed())
    }

    fn new(link: Arc<Link>, kill: CancellationToken, ended: BoxFuture<'static, String>) -> Arc<Self> {
        Arc::new(Self { link, load: watch::Sender::new(0), is_retired: false.into(), kill, ended: ended.shared() })
    }

    pub fn takes_steps(&self) -> bool {
        !self.is_retired.load(Ordering::Relaxed) && !self.link.closed.is_cancelled()
    }

    pub fn retire(&self) {
        self.is_retired.store(true, Ordering::Relaxed);
    }

    pub fn kill(&self) {
        self.kill.cancel();
    }

    pub fn was_killed(&self) -> bool {
        self.kill.is_cancelled()
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        self.link.closed.cancel();
    }
}

/// `TIDEGATE_PYTHON`, or else the active environment's, or else that of the environment which holds this program.
pub fn interpreter() -> PathBuf {
    let variable = |name| env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from);
    let active = variable("VIRTUAL_ENV").map(|root| root.join("bin/python"));
    let own = env::current_exe().ok().filter(|program| program.with_file_name("../pyvenv.cfg").is_file());
    let own = own.map(|program| program.with_file_name("python"));
    variable("TIDEGATE_PYTHON").or(active).or(own).unwrap_or_else(|| "python3".into())
}

/// In a group of its own, the app does not get the Ctrl-C that tells the worker to finish its steps.
fn spawn(python: &Path, launch: &Launch) -> io::Result<(UnixStream, Child, Child)> {
    let mut janitor = Command::new("/bin/sh");
    janitor.args(["-c", JANITOR]).stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null());
    let janitor = janitor.process_group(0).spawn()?;
    let group = janitor.id().and_then(|id| i32::try_from(id).ok()).ok_or(io::ErrorKind::NotFound)?;
    let (ours, theirs) = BlockingStream::pair()?;
    let mut app = Command::new(python);
    app.args(["-u", "-m", "tidegate"]).args(&launch.names).stdin(OwnedFd::from(theirs)).process_group(group);
    app.env("LANGGRAPH_ON_TIDEGATE", serde_json::to_string(&launch.langgraph)?);
    if launch.prints_to_stderr {
        app.stdout(io::stderr());
    }
    ours.set_nonblocking(true)?;
    Ok((UnixStream::from_std(ours)?, app.spawn()?, janitor))
}

async fn supervise(mut app: Child, mut janitor: Child, link: Arc<Link>, kill: CancellationToken) -> String {
    tokio::select! {
        _ = app.wait() => drop(timeout(LAST_WORDS, link.closed.cancelled()).await),
        () = kill.cancelled() => drop(app.start_kill()),
        () = link.closed.cancelled() => {}
    }
    link.closed.cancel();
    // `wait` closes its input first.
    tokio::spawn(async move { janitor.wait().await });
    app.wait().await.map_or_else(|error| error.to_string(), |status| status.to_string())
}
