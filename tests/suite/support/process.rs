//! The real `tidegate` binary, in a folder and an environment of the test's own.

use std::{
    collections::BTreeMap,
    ffi::OsString,
    path::{Path, PathBuf},
    process::Stdio,
};

use rustix::process::{Pid, Signal, kill_process};
use serde_json::Value;
use tempfile::TempDir;
use tokio::{
    io::{AsyncBufReadExt, BufReader},
    process::{Child, Command},
    sync::watch,
};

use super::PATIENCE;

/// What the binary needs to find its caches and to download. All else could configure it.
const INHERITED: [&str; 9] =
    ["PATH", "HOME", "XDG_", "HF_", "SSL_", "RATTLER_", "HTTPS_PROXY", "https_proxy", "TMPDIR"];

pub struct Shell {
    folder: TempDir,
    variables: BTreeMap<OsString, OsString>,
}

#[derive(Debug)]
pub struct Finished {
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl Finished {
    #[track_caller]
    pub fn expect(&self, code: i32) -> &str {
        assert_eq!(self.code, Some(code), "{}\n{}", self.stdout, self.stderr);
        self.stdout.trim_end()
    }

    #[track_caller]
    pub fn json(&self, code: i32) -> Value {
        serde_json::from_str(self.expect(code)).unwrap()
    }

    /// Checks that there is one error message and no result, and returns the message.
    #[track_caller]
    pub fn refusal(&self, code: i32) -> &str {
        assert_eq!(self.expect(code), "");
        let errors = self.stderr.lines().filter(|line| line.starts_with("error:"));
        assert!(errors.count() == 1 && !self.stderr.contains("panicked"), "{}", self.stderr);
        &self.stderr[self.stderr.find("error:").unwrap()..]
    }
}

impl Shell {
    pub fn new() -> Self {
        let is_inherited = |name: &OsString| INHERITED.iter().any(|start| name.to_string_lossy().starts_with(start));
        let variables = std::env::vars_os().filter(|(name, _)| is_inherited(name)).collect();
        let mut shell = Self { folder: tempfile::tempdir().unwrap(), variables };
        shell.set("TIDEGATE_HOME", shell.path("home"));
        // The feeds in tests link to hosts that no test started.
        shell.set("TIDEGATE__DIGEST__FOLLOW_LINKS", "false");
        shell
    }

    pub fn on(database_url: &str) -> Self {
        let mut shell = Self::new();
        shell.set("DATABASE_URL", database_url);
        shell
    }

    pub fn set(&mut self, name: &str, value: impl Into<OsString>) -> &mut Self {
        self.variables.insert(name.into(), value.into());
        self
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        std::fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        std::fs::write(self.path(name), content).unwrap();
    }

    pub async fn run(&self, arguments: &[&str]) -> Finished {
        self.spawn(arguments).finish().await
    }

    pub fn spawn(&self, arguments: &[&str]) -> Process {
        self.spawn_program(Path::new(env!("CARGO_BIN_EXE_tidegate")), arguments)
    }

    pub fn spawn_program(&self, program: &Path, arguments: &[&str]) -> Process {
        let mut command = Command::new(program);
        command.args(arguments).current_dir(&self.folder).env_clear().envs(&self.variables).kill_on_drop(true);
        let mut child = command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        Process { stdout: collect(child.stdout.take().unwrap()), stderr: collect(child.stderr.take().unwrap()), child }
    }
}

pub fn example(name: &str) -> PathBuf {
    let program = Path::new(env!("CARGO_BIN_EXE_tidegate")).with_file_name("examples").join(name);
    assert!(program.exists(), "the examples are not built; run `cargo test` with no target selected");
    program
}

fn collect(pipe: impl tokio::io::AsyncRead + Send + Unpin + 'static) -> watch::Receiver<String> {
    let (sender, text) = watch::channel(String::new());
    tokio::spawn(async move {
        let mut lines = BufReader::new(pipe).lines();
        while let Ok(Some(line)) = lines.next_line().await {
            sender.send_modify(|text| *text += &format!("{line}\n"));
        }
    });
    text
}

/// It is killed when dropped.
pub struct Process {
    child: Child,
    stdout: watch::Receiver<String>,
    stderr: watch::Receiver<String>,
}

impl Process {
    pub fn id(&self) -> u32 {
        self.child.id().unwrap()
    }

    pub fn signal(&self, signal: Signal) {
        kill_process(Pid::from_raw(self.id().try_into().unwrap()).unwrap(), signal).unwrap();
    }

    /// Waits until the process has logged `mark`, and returns the rest of that line.
    pub async fn logged(&self, mark: &str) -> String {
        self.rest_of_line(self.stderr.clone(), mark).await
    }

    pub async fn printed(&self, mark: &str) -> String {
        self.rest_of_line(self.stdout.clone(), mark).await
    }

    async fn rest_of_line(&self, mut output: watch::Receiver<String>, mark: &str) -> String {
        let _ = tokio::time::timeout(PATIENCE, output.wait_for(|text| text.contains(mark))).await;
        let text = output.borrow().clone();
        let (_, rest) = text.split_once(mark).unwrap_or_else(|| panic!("no {mark:?} in:\n{}", *self.stderr.borrow()));
        rest.lines().next().unwrap().to_owned()
    }

    pub async fn finish(mut self) -> Finished {
        let status = tokio::time::timeout(PATIENCE * 3, self.child.wait()).await;
        let status = status.unwrap_or_else(|_| panic!("it never ended:\n{}", *self.stderr.borrow())).unwrap();
        for output in [&mut self.stdout, &mut self.stderr] {
            while output.changed().await.is_ok() {}
        }
        Finished { code: status.code(), stdout: self.stdout.borrow().clone(), stderr: self.stderr.borrow().clone() }
    }
}
