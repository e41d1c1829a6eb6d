//! Turn-taking between processes.

use std::{fs::File, io, path::Path};

use crate::error::{AtPath, Error};

/// Waits for the lock on `path`, which lasts until the file is dropped or the process dies.
pub(crate) async fn exclusive(path: &Path) -> Result<File, Error> {
    let file = File::create(path).at(path)?;
    let locked = tokio::task::spawn_blocking(move || file.lock().map(|()| file)).await;
    locked.map_err(io::Error::other).flatten().at(path)
}
