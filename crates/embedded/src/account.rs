//! Whom the server runs as. Postgres refuses root, so root runs it as an unprivileged user.

use std::{
    fs::File,
    os::unix::fs::{MetadataExt, chown},
    path::Path,
    process::Stdio,
};

use nix::unistd::{Uid, User};
use tokio::process::Command;

use crate::error::{AtPath, Error};

/// In order of preference. An administrator may create the first to keep the server apart from other services.
const UNPRIVILEGED_USERS: [&str; 2] = ["tidegate", "nobody"];

pub(crate) enum Account {
    Ours,
    Unprivileged { uid: u32, gid: u32 },
}

pub(crate) fn is_root() -> bool {
    Uid::effective().is_root()
}

impl Account {
    /// The account for the data folder `data`, which keeps its owner once it exists.
    pub fn for_data(data: &Path) -> Result<Self, Error> {
        if !is_root() {
            return Ok(Self::Ours);
        }
        if let Some(existing) = data.metadata().ok().filter(|existing| existing.uid() != 0) {
            return Ok(Self::Unprivileged { uid: existing.uid(), gid: existing.gid() });
        }
        let user = UNPRIVILEGED_USERS.iter().find_map(|name| User::from_name(name).ok().flatten());
        let user = user.ok_or_else(|| {
            Error::Unsupported(
                "Postgres refuses root, and there is no user `tidegate` or `nobody` to run it as".to_owned(),
            )
        })?;
        Ok(Self::Unprivileged { uid: user.uid.as_raw(), gid: user.gid.as_raw() })
    }

    /// Hands `folder` and all in it to this account, unless it has it already. Root's copy of a home needs this.
    pub fn own(&self, folder: &Path) -> Result<(), Error> {
        let Self::Unprivileged { uid, gid } = *self else {
            return Ok(());
        };
        if folder.metadata().at(folder)?.uid() == uid {
            return Ok(());
        }
        // The folder goes last, so that an interrupted handover is done again.
        for entry in walkdir::WalkDir::new(folder).contents_first(true) {
            let entry = entry.map_err(Into::into).at(folder)?;
            if !entry.path_is_symlink() {
                chown(entry.path(), Some(uid), Some(gid)).at(entry.path())?;
            }
        }
        Ok(())
    }

    /// One of Postgres's programs, to run in `data` with none of this process's environment.
    pub fn command(&self, program: &Path, data: &Path) -> Result<Command, Error> {
        let mut command = Command::new(program);
        command.env_clear().env("PATH", "/usr/bin:/bin").env("PGDATA", data).current_dir(data).stdin(Stdio::null());
        // Its own process group keeps a Ctrl-C at the terminal from reaching it.
        command.process_group(0);
        if let Self::Unprivileged { uid, gid } = *self {
            command.uid(uid).gid(gid);
            if cfg!(target_os = "linux") {
                // The user may not walk the path to `data`, as under /root. It enters through a
                // descriptor that root opened, and from there knows the folder as its working one.
                command
                    .stdin(File::open(data).at(data)?)
                    .current_dir("/proc/self/fd/0")
                    .env("PGDATA", "/proc/self/cwd");
            }
        }
        Ok(command)
    }
}
