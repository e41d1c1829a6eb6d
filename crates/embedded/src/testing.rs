//! Real Postgres for tests.

use std::{
    path::{Path, PathBuf},
    process::{Child, Command, Stdio},
};

use sqlx::{AssertSqlSafe, Connection, PgConnection};
use tokio::sync::OnceCell;

use crate::{Error, Postgres, error::AtPath};

/// The URL of a new, empty database, on a server that this process's tests share.
/// The server and its data go when the process ends.
pub async fn fresh_database() -> Result<String, Error> {
    static SHARED: OnceCell<(TemporaryHome, String)> = OnceCell::const_new();
    let start = || async {
        let home = TemporaryHome::create()?;
        let url = home.postgres().start().await?;
        Ok::<_, Error>((home, url))
    };
    let (home, admin_url) = SHARED.get_or_try_init(start).await?;
    let name = format!("test_{}", uuid::Uuid::now_v7().simple());
    let create = async {
        let mut admin = PgConnection::connect(admin_url).await?;
        sqlx::query(AssertSqlSafe(format!("CREATE DATABASE {name}"))).execute(&mut admin).await?;
        admin.close().await
    };
    create.await.map_err(|error| home.postgres().failed(error))?;
    home.postgres().url(&name)
}

/// A home folder for a server of a test's own. When this is dropped, or the process ends in any
/// way, the server is stopped and the folder removed.
pub struct TemporaryHome {
    path: PathBuf,
    postgres: Postgres,
    janitor: Child,
}

/// Waits for its input to close, which also happens when this process is killed.
const JANITOR: &str = r#"
trap '' INT TERM HUP
read -r _
pid_file="$1/postgres/postmaster.pid"
if read -r pid < "$pid_file" && kill -QUIT "$pid"; then
    tries=0
    while [ -e "$pid_file" ] && [ $((tries += 1)) -le 200 ]; do sleep 0.05; done
fi
rm -rf "$1"
"#;

impl TemporaryHome {
    /// An empty home.
    pub fn create() -> Result<Self, Error> {
        let path = tempfile::Builder::new().prefix("tidegate-test-").tempdir().at(&std::env::temp_dir())?.keep();
        let mut janitor = Command::new("/bin/sh");
        janitor
            .args(["-c", JANITOR, "janitor"])
            .arg(&path)
            .stdin(Stdio::piped())
            .stdout(Stdio::null())
            .stderr(Stdio::null());
        Ok(Self { janitor: janitor.spawn().at(Path::new("/bin/sh"))?, postgres: Postgres::in_home(&path)?, path })
    }

    /// The folder, for `TIDEGATE_HOME`.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Its server, not yet started.
    pub fn postgres(&self) -> &Postgres {
        &self.postgres
    }

    /// Ends the server as a crash would: the next start has to recover.
    pub async fn crash(&self) -> Result<(), Error> {
        self.postgres.shut_down("--mode=immediate").await.map(drop)
    }
}

impl Drop for TemporaryHome {
    fn drop(&mut self) {
        // `wait` closes the janitor's input first.
        let _ = self.janitor.wait();
    }
}
