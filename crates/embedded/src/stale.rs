//! What a server leaves behind when its machine loses power.
//!
//! Postgres trusts a lock file whose process id is in use, and refuses an empty one. After a reboot that id can be anyone's.

use std::{
    fs,
    io::ErrorKind::{ConnectionRefused, NotFound},
    path::Path,
    time::Duration,
};

use tokio::net::UnixStream;

use crate::{
    error::{AtPath, Error},
    socket,
};

const LOCK_FILES: [&str; 2] = ["postmaster.pid", ".s.PGSQL.5432.lock"];
/// A server that starts writes its lock files a moment before it listens.
const TIME_TO_LISTEN: Duration = Duration::from_secs(10);

/// Removes the lock files in `data` if no server is behind them. One that recovers or shuts down still listens.
pub(crate) async fn clear_locks(data: &Path) -> Result<(), Error> {
    let connected = UnixStream::connect(socket::path(data)?).await;
    if !connected.is_err_and(|error| matches!(error.kind(), ConnectionRefused | NotFound)) {
        return Ok(());
    }
    for file in LOCK_FILES.map(|name| data.join(name)) {
        let written = file.metadata().and_then(|file| file.modified());
        // A time in the future comes from a clock that the power cut has reset.
        if written.is_ok_and(|written| written.elapsed().ok().is_none_or(|age| age > TIME_TO_LISTEN)) {
            fs::remove_file(&file).at(&file)?;
        }
    }
    Ok(())
}
