//! Creating, starting and stopping the server of one home folder.

use std::{
    fs::{self, DirBuilder},
    io::Write,
    os::unix::fs::DirBuilderExt,
    path::{Path, PathBuf},
    time::{Duration, Instant},
};

use sqlx::{Connection, PgConnection};

use crate::{
    account::Account,
    error::{AtPath, Error},
    install, lock, socket, stale,
};

/// Not `tidegate`: a role of that name would put its own tables in the engine's schema.
const USER: &str = "postgres";
const DATABASE: &str = "tidegate";
const LOG: &str = "server.log";
/// Long enough for recovery after a crash.
const START_TIMEOUT: Duration = Duration::from_secs(120);

const SETTINGS: &str = "
# Set by Tidegate. There is no network listener, and the socket is in this folder.
listen_addresses = ''
unix_socket_directories = '.'
unix_socket_permissions = 0700
max_connections = 400
jit = off
log_checkpoints = off
";

/// The server whose data is under one home folder. Every process that names that home shares it.
#[derive(Debug, Clone)]
pub struct Postgres {
    home: PathBuf,
    data: PathBuf,
}

/// What [`Postgres::status`] found.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Status {
    /// The home has no database yet.
    NotCreated,
    /// It has one, and the server does not answer.
    Stopped,
    /// The server answers.
    Running,
}

impl Postgres {
    /// The server under `home`. Nothing is created until [`start`](Self::start).
    pub fn in_home(home: impl AsRef<Path>) -> Result<Self, Error> {
        let home = std::path::absolute(home.as_ref()).at(home.as_ref())?;
        Ok(Self { data: home.join("postgres"), home })
    }

    /// The server under `TIDEGATE_HOME`, or else under `tidegate` in the user's data folder.
    pub fn in_default_home() -> Result<Self, Error> {
        let named = std::env::var_os("TIDEGATE_HOME").filter(|home| !home.is_empty()).map(PathBuf::from);
        let home = named.or_else(|| Some(dirs::data_local_dir()?.join("tidegate")));
        Self::in_home(home.ok_or_else(|| Error::Unsupported("neither TIDEGATE_HOME nor HOME is set".to_owned()))?)
    }

    /// The folder of Postgres's own files.
    pub fn data_folder(&self) -> &Path {
        &self.data
    }

    /// Returns the database's URL, after installing, creating and starting whatever is missing.
    ///
    /// Processes that call this at once take turns. The server outlives them, until [`stop`](Self::stop).
    pub async fn start(&self) -> Result<String, Error> {
        let url = self.url(DATABASE)?;
        if answers(&url).await {
            return Ok(url);
        }
        let programs = install::programs().await?;
        DirBuilder::new().recursive(true).mode(0o700).create(&self.home).at(&self.home)?;
        let _turn = self.take_turn().await?;
        if !self.data.exists() {
            self.create(&programs).await?;
        }
        let began = Instant::now();
        let mut admin = loop {
            stale::clear_locks(&self.data).await?;
            match PgConnection::connect(&self.url("postgres")?).await {
                Ok(admin) => break admin,
                Err(error) if began.elapsed() > START_TIMEOUT => return Err(self.failed(error)),
                // The process is there but does not take connections: it is recovering or shutting down.
                Err(_) if self.control(&programs, &["status"]).await.is_ok() => {
                    tokio::time::sleep(Duration::from_millis(100)).await
                }
                Err(_) => self.control(&programs, &["start", "--wait", "--timeout=120", "--log", LOG]).await?,
            }
        };
        if !answers(&url).await {
            sqlx::query("CREATE DATABASE tidegate").execute(&mut admin).await.map_err(|error| self.failed(error))?;
        }
        let _ = admin.close().await;
        Ok(url)
    }

    /// Stops the server, keeping its data. Returns whether it was running.
    pub async fn stop(&self) -> Result<bool, Error> {
        self.shut_down("--mode=fast").await
    }

    /// Looks at the server without starting it.
    pub async fn status(&self) -> Result<Status, Error> {
        Ok(match self.data.exists() {
            false => Status::NotCreated,
            true if answers(&self.url("postgres")?).await => Status::Running,
            true => Status::Stopped,
        })
    }

    pub(crate) async fn shut_down(&self, mode: &str) -> Result<bool, Error> {
        if !self.data.join("postmaster.pid").exists() {
            return Ok(false);
        }
        let programs = install::programs().await?;
        let _turn = self.take_turn().await?;
        stale::clear_locks(&self.data).await?;
        let is_running = self.control(&programs, &["status"]).await.is_ok();
        if is_running {
            self.control(&programs, &["stop", "--wait", mode]).await?;
        }
        Ok(is_running)
    }

    pub(crate) fn url(&self, database: &str) -> Result<String, Error> {
        socket::url(&self.data, USER, database)
    }

    pub(crate) fn failed(&self, cause: impl ToString) -> Error {
        Error::Server { data: self.data.clone(), cause: cause.to_string() }
    }

    async fn take_turn(&self) -> Result<fs::File, Error> {
        lock::exclusive(&self.home.join("postgres.lock")).await
    }

    /// Builds the cluster beside its place and then renames it, so that a half-made one is never used.
    async fn create(&self, programs: &Path) -> Result<(), Error> {
        let unfinished = self.home.join("postgres.new");
        let _ = fs::remove_dir_all(&unfinished);
        DirBuilder::new().mode(0o700).create(&unfinished).at(&unfinished)?;
        // With the plain C locale, `lower('ŻÓŁĆ')` would change nothing.
        let locale = ["--encoding=UTF8", "--locale=C", "--locale-provider=builtin", "--builtin-locale=C.UTF-8"];
        let access = ["--username", USER, "--auth-local=trust", "--auth-host=reject"];
        self.run(&programs.join("initdb"), &[locale, access].concat(), &unfinished).await?;
        let settings = unfinished.join("postgresql.conf");
        let file = fs::OpenOptions::new().append(true).open(&settings);
        file.and_then(|mut file| file.write_all(SETTINGS.as_bytes()).and_then(|()| file.sync_all())).at(&settings)?;
        fs::rename(&unfinished, &self.data).at(&self.data)
    }

    async fn control(&self, programs: &Path, arguments: &[&str]) -> Result<(), Error> {
        self.run(&programs.join("pg_ctl"), arguments, &self.data).await
    }

    async fn run(&self, program: &Path, arguments: &[&str], data: &Path) -> Result<(), Error> {
        let account = Account::for_data(data)?;
        account.own(data)?;
        let output = account.command(program, data)?.args(arguments).output().await.at(program)?;
        if output.status.success() {
            return Ok(());
        }
        let log = fs::read_to_string(data.join(LOG)).unwrap_or_default();
        let last_lines: Vec<&str> = log.lines().rev().take(4).collect();
        let said = String::from_utf8_lossy(&output.stderr);
        Err(self.failed(said.lines().chain(last_lines.into_iter().rev()).collect::<Vec<_>>().join("\n")))
    }
}

async fn answers(url: &str) -> bool {
    match PgConnection::connect(url).await {
        Ok(connection) => connection.close().await.is_ok(),
        Err(_) => false,
    }
}
